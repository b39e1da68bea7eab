//! The Make rule that lists an output's inputs. Ninja and CMake read it too.

use std::collections::HashSet;
use std::fs;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use crate::io::host;
use crate::io::output::Destination;

/// Matches one character, as `?` would. Ninja's depfile parser does not accept `?` in a name.
const WILDCARD: &[u8] = b"[!a]";
/// Make reads these as keywords, even among a rule's inputs.
const KEYWORDS: [&str; 6] = ["define", "export", "override", "private", "undefine", "unexport"];
/// Pairs of `FROM:TO` extensions. Make's built-in rules make a TO file from a FROM file, overwriting any that exists.
const BUILT_IN_RULES: &str = "sh: c: cc: cpp: C: o: s: S: f: F: p: r: mod: y:c l:c";
/// More than any path takes, with every byte escaped.
const MAX_LINE: u64 = 1 << 20;

/// Each input also gets an empty rule, so that deleting it causes a rebuild and not an error.
pub(crate) fn rule(output: &Destination, inputs: &[PathBuf]) -> Vec<u8> {
    let mut seen = HashSet::new();
    let inputs: Vec<_> = inputs.iter().filter(|input| seen.insert(*input)).collect();
    let endangered = endangered(&inputs);
    let mut text = head(output);
    for input in &inputs {
        text.extend(b" \\\n  ");
        text.extend(word(input, Role::Input));
    }
    text.push(b'\n');
    for input in inputs.iter().filter(|input| !is_special_target(input)) {
        text.extend(word(input, Role::Input));
        // An empty recipe turns the built-in rules off. It would turn the user's rules off too, so it
        // is given only where needed.
        text.extend(if endangered.contains(input.as_path()) { &b":\n\t\n"[..] } else { b":\n" });
    }
    text
}

/// Whether `text` has the shape that [`rule`] gives it. It has no mark, since Ninja reads no comments.
pub(super) fn is_rule(mut text: impl BufRead, output: &Destination) -> io::Result<bool> {
    let mut next_line = || {
        let mut line = Vec::new();
        text.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).map(|_| line)
    };
    let mut line = next_line()?;
    if !line.ends_with(b": \\\n") {
        return Ok(line.strip_suffix(b"\n") == Some(&head(output)) && next_line()?.is_empty());
    }
    while line.ends_with(b" \\\n") {
        line = next_line()?;
    }
    let mut has_empty_rules = false;
    loop {
        match &next_line()?[..] {
            [] => return Ok(has_empty_rules),
            [.., b':', b'\n'] | b"\t\n" => has_empty_rules = true,
            _ => return Ok(false),
        }
    }
}

fn head(output: &Destination) -> Vec<u8> {
    let target = if matches!(output, Destination::Stdout) { Path::new("-") } else { output.path() };
    [word(target, Role::Target), vec![b':']].concat()
}

/// A dependency that is a folder ends in `/.`.
pub(crate) fn is_folder(dependency: &Path) -> bool {
    matches!(dependency.as_os_str().as_encoded_bytes(), [.., b'/' | b'\\', b'.'])
}

/// The files that Make's built-in rules would overwrite from an input, or from a file that was left out of a packed folder.
fn endangered(inputs: &[&PathBuf]) -> HashSet<PathBuf> {
    let (folders, files): (Vec<&PathBuf>, Vec<_>) = inputs.iter().partition(|input| is_folder(input));
    let could_be_made = |file: &&&PathBuf| file.extension().is_none_or(|extension| extension == "c");
    let at_risk: HashSet<_> = files.iter().filter(could_be_made).filter_map(|file| file.parent()).collect();
    let listings = folders.iter().filter(|folder| at_risk.contains(folder.as_path())).flat_map(fs::read_dir);
    let made = listings.flatten().flatten().filter_map(|entry| made_by_built_in_rule(&entry.path()));
    made.chain(files.iter().filter_map(|file| made_by_built_in_rule(file))).collect()
}

fn made_by_built_in_rule(source: &Path) -> Option<PathBuf> {
    let extension = source.extension()?;
    let mut rules = BUILT_IN_RULES.split(' ').filter_map(|rule| rule.split_once(':'));
    rules.find(|(from, _)| extension == *from).map(|(_, to)| source.with_extension(to))
}

/// Which side of the colon a path is on.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Target,
    Input,
}

/// A path as one word of a rule.
///
/// Some characters have no escape that both Make and Ninja read, and would start a recipe, an
/// assignment or a new line. A wildcard stands for each: Make expands it to the same file, and Ninja,
/// finding no such file, rebuilds. Neither misses a change.
fn word(path: &Path, role: Role) -> Vec<u8> {
    let path = &*host::without_verbatim_prefix(path);
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut word = Vec::with_capacity(bytes.len());
    if KEYWORDS.iter().any(|keyword| keyword.as_bytes() == bytes) {
        word.extend(b"./");
    }
    for (at, &byte) in bytes.iter().enumerate() {
        let is_first = at == 0;
        let is_last = at + 1 == bytes.len();
        match byte {
            b'\\' if std::path::is_separator('\\') => word.push(b'/'),
            b':' if at == 1 && std::path::is_separator('\\') => word.push(byte),
            b';' | b'=' | b'|' | b'\\' | b'*' | b'?' | b'<' | b'>' | b'^' | b'`' | ..b' ' | 0x7f => {
                word.extend(WILDCARD)
            }
            // `~user` is a home folder, `lib(member)` an archive's member and `a&:` a group.
            b'~' if is_first => word.extend(WILDCARD),
            b')' | b'&' | b' ' | b':' if is_last => word.extend(WILDCARD),
            // CMake drops the escape of a colon, and then writes a rule that stops Make.
            b':' if role == Role::Input => word.extend(WILDCARD),
            b'[' if role == Role::Input && may_match_another_file(path) => word.extend(WILDCARD),
            b' ' | b'#' | b':' => word.extend([b'\\', byte]),
            b'$' => word.extend(b"$$"),
            _ => word.push(byte),
        }
    }
    word
}

/// Make reads `tile[1].png` as a pattern, and as a name only if nothing matches.
fn may_match_another_file(path: &Path) -> bool {
    let text = path.to_string_lossy();
    let Some((before, (choices, after))) = text.split_once('[').and_then(|(a, b)| Some((a, b.split_once(']')?))) else {
        return false;
    };
    let is_plain = !choices.is_empty() && !choices.contains(['!', '^', '-', '[']) && !after.contains('[');
    !is_plain || choices.chars().any(|choice| Path::new(&format!("{before}{choice}{after}")).exists())
}

/// A rule for a name such as `.IGNORE` would change how Make works.
fn is_special_target(path: &Path) -> bool {
    let name = path.strip_prefix(".").unwrap_or(path).as_os_str().as_encoded_bytes();
    matches!(name, [b'.', rest @ ..] if rest.len() > 3 && rest.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_'))
}
