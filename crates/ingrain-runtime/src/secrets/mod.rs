//! The files that ingrain packs only when it is told to, known by their names or by marks in them.

#[cfg(feature = "secrets")]
mod keys;

#[cfg(feature = "secrets")]
pub use keys::holds_private_key;

/// Names of files and folders, and what each holds.
const NAMES: [(&str, &str); 12] = [
    (".env", "environment variables"),
    (".envrc", "environment variables"),
    (".git", "version history"),
    (".hg", "version history"),
    (".svn", "version history"),
    (".aws", "credentials"),
    (".ssh", "credentials"),
    (".git-credentials", "passwords"),
    (".htpasswd", "passwords"),
    (".netrc", "passwords"),
    (".pgpass", "passwords"),
    (".pypirc", "passwords"),
];
/// `.env.production` is a secret too, but not a name with one of these words, such as `.env.example`.
const TEMPLATE_WORDS: [&str; 5] = ["dist", "example", "sample", "schema", "template"];

/// If `path` is a secret or lies in one: the path up to that name, and what the secret holds.
pub fn by_name(path: &str) -> Option<(&str, &'static str)> {
    let mut end = 0;
    path.split('/').find_map(|name| {
        end += name.len() + 1;
        holds(name).map(|what| (&path[..end - 1], what))
    })
}

fn holds(name: &str) -> Option<&'static str> {
    let mut words = name.strip_prefix('.')?.split(['.', '-', '_', '~']);
    let is_env = words.next()?.eq_ignore_ascii_case("env");
    if words.any(|word| TEMPLATE_WORDS.iter().any(|template| word.eq_ignore_ascii_case(template))) {
        return None;
    }
    let name = if is_env { ".env" } else { name };
    NAMES.iter().find(|(secret, _)| name.eq_ignore_ascii_case(secret)).map(|(_, what)| *what)
}
