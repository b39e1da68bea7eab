//! Settings files that are secrets only if a token or password is written in them.

use memchr::memmem;

use super::is_template;

/// How a path ends, and how the names of its secret settings end.
const SETTINGS: [(&str, &[&str]); 5] = [
    (".env", &["KEY", "PASSWORD", "SECRET", "TOKEN"]),
    (".npmrc", &["_auth", "_authToken", "_password"]),
    (".yarnrc.yml", &["npmAuthIdent", "npmAuthToken"]),
    (".docker/config.json", &["\"auth", "\"identitytoken"]),
    ("credentials", &["aws_secret_access_key"]),
];

pub fn holds_token(path: &str, file: &[u8]) -> bool {
    let Some((_, names)) = SETTINGS.iter().find(|(end, _)| path.ends_with(end)) else { return false };
    let is_set = |name: &&str| memmem::find_iter(file, name).any(|at| starts_with_value(&file[at + name.len()..]));
    !path.rsplit('/').next().is_some_and(is_template) && names.iter().any(is_set)
}

/// An empty value is none, and nor is a reference such as `${NPM_TOKEN}`.
fn starts_with_value(rest: &[u8]) -> bool {
    let mut bytes = rest.iter().filter(|byte| !b" \t\"'".contains(byte));
    matches!(bytes.next(), Some(b'=' | b':')) && bytes.next().is_some_and(|byte| !b"\r\n$,}".contains(byte))
}
