//! The files that ingrain packs only when it is told to, known by their names or by marks in them.

#[cfg(feature = "secrets")]
mod keys;
#[cfg(feature = "secrets")]
mod tokens;

/// Names of files and folders, and what each holds.
const NAMES: [(&str, &str); 17] = [
    (".env", "environment variables"),
    (".envrc", "environment variables"),
    (".dev.vars", "environment variables"),
    (".git", "version history"),
    (".hg", "version history"),
    (".svn", "version history"),
    (".aws", "credentials"),
    (".gnupg", "credentials"),
    (".kube", "credentials"),
    (".ssh", "credentials"),
    (".vault-token", "credentials"),
    (".git-credentials", "passwords"),
    (".htpasswd", "passwords"),
    (".netrc", "passwords"),
    ("_netrc", "passwords"),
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

/// What `file` holds, if that makes it a secret.
#[cfg(feature = "secrets")]
pub fn by_contents(path: &str, file: &[u8]) -> Option<&'static str> {
    let token = || tokens::holds_token(path, file).then_some("a token or password");
    keys::holds_private_key(file).then_some("a private key").or_else(token)
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', '-', '_', '~'])
}

fn is_template(name: &str) -> bool {
    words(name).any(|word| TEMPLATE_WORDS.iter().any(|template| word.eq_ignore_ascii_case(template)))
}

/// The file of which `name` is an editor's copy: `#.env#` by Emacs, `.env.swp` or `..env.swp` by Vim, `.env~` by many.
fn original_of(name: &str) -> &str {
    if let Some(swapped) = name.strip_suffix(".swp").or(name.strip_suffix(".swo")) {
        return swapped.strip_prefix('.').filter(|rest| rest.starts_with(['.', '_'])).unwrap_or(swapped);
    }
    name.strip_prefix('#').and_then(|rest| rest.strip_suffix('#')).unwrap_or(name).trim_end_matches('~')
}

fn holds(name: &str) -> Option<&'static str> {
    let name = original_of(name);
    let first_word = words(name.strip_prefix(['.', '_'])?).next()?;
    let is_env = name.starts_with('.') && first_word.eq_ignore_ascii_case("env") && !is_template(name);
    let name = if is_env { ".env" } else { name };
    NAMES.iter().find(|(secret, _)| name.eq_ignore_ascii_case(secret)).map(|(_, what)| *what)
}

#[cfg(test)]
mod tests {
    use super::by_name;

    #[test]
    fn an_editors_copy_is_as_secret_as_its_original() {
        for name in ["#.env#", "#.env.local#", ".env~", ".env.swp", "..env.swp", ".netrc~", ".netrc.swo", "._netrc.swp"]
        {
            assert!(by_name(name).is_some(), "{name}");
        }
        for name in ["#.env.example#", ".env.example.swp", "#env#", "#", "~", ".swp", ".gitignore~", ".index.html.swp"]
        {
            assert_eq!(by_name(name), None);
        }
    }
}
