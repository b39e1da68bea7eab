//! `*` and `?` in an input's path. On Windows no shell expands them, and no file's name has them.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use ingrain::{Glob, Globs, Input};

/// One input for each match, in the order of their names. Each keeps the `NAME=` of the pattern.
pub fn expand(input: &Input) -> Result<Vec<Input>> {
    if !cfg!(windows) || !input.path.components().any(|part| pattern_in(part).is_some()) {
        return Ok(vec![input.clone()]);
    }
    let mut paths = vec![PathBuf::new()];
    for part in input.path.components() {
        match pattern_in(part) {
            Some(pattern) => {
                let found = paths.iter().map(|folder| matches_in(folder, pattern));
                paths = found.collect::<Result<Vec<_>>>()?.concat();
            }
            None => paths.iter_mut().for_each(|path| path.push(part)),
        }
    }
    paths.retain(|path| path.symlink_metadata().is_ok());
    let with_path = |path| {
        let mut input = input.clone();
        input.path = path;
        input
    };
    Ok(paths.into_iter().map(with_path).collect())
}

/// Stands for a pattern with no match: a path in the same folder that the system takes as valid, and as absent.
pub fn awaited(mut input: Input) -> Input {
    let folder: PathBuf = input.path.components().take_while(|part| pattern_in(*part).is_none()).collect();
    input.path = folder.join("(no match)");
    input
}

/// The `?` of a `\\?\` prefix is not a wildcard.
fn pattern_in(part: Component<'_>) -> Option<&str> {
    let Component::Normal(name) = part else { return None };
    name.to_str().filter(|name| name.contains(['*', '?']))
}

fn matches_in(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let listed = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    if !listed.is_dir() {
        return Ok(Vec::new());
    }
    let names = fs::read_dir(listed).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = names.with_context(|| format!("{}: cannot read", listed.display()))?;
    // As in cmd, `*.*` also takes names with no dot.
    let pattern = if pattern == "*.*" { "*" } else { pattern };
    // Only `*` and `?` have a meaning here.
    let pattern = ['[', '{', '}'].iter().fold(lower_case(pattern), |text, c| text.replace(*c, &format!("\\{c}")));
    let globs = Globs::new([pattern.parse::<Glob>()?]);
    names.retain(|name| globs.covers(&lower_case(&name.to_string_lossy())));
    names.sort();
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}

/// Letter by letter, so that `?` still matches one.
fn lower_case(text: &str) -> String {
    text.chars().map(|letter| letter.to_lowercase().next().unwrap_or(letter)).collect()
}
