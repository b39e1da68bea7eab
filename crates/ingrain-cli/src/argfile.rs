//! `@FILE`: more arguments, usually one on each line.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ingrain::{Input, Size};

/// Room for a million long paths. The limit stops a wrong or endless file.
const MAX_SIZE: Size = Size(256 << 20);
/// As the first line of a file that a program wrote: each other line is exactly one argument.
const VERBATIM: &str = "--verbatim";
const QUOTES: [char; 2] = ['"', '\''];

/// The arguments with each `@FILE` replaced, and those files. After `--`, and inside a file, an `@`
/// is an ordinary character.
pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<(Vec<OsString>, Vec<PathBuf>)> {
    let mut expanded = Vec::new();
    let mut files = Vec::new();
    let mut literal = false;
    for argument in arguments {
        literal |= argument == "--";
        match argument.to_str().and_then(|text| text.strip_prefix('@')).filter(|path| !literal && !path.is_empty()) {
            Some(path) => {
                let text =
                    read(Path::new(path)).with_context(|| format!("@{path}: cannot read arguments from that file"))?;
                let mut lines = text.split(['\r', '\n']).filter(|line| !line.is_empty()).peekable();
                match lines.next_if(|line| line.trim() == VERBATIM) {
                    Some(_) => expanded.extend(lines.map(OsString::from)),
                    None => expanded.extend(lines.flat_map(arguments_in).map(OsString::from)),
                }
                files.push(path.into());
            }
            None => expanded.push(argument),
        }
    }
    Ok((expanded, files))
}

/// A line is one argument, spaces and all, unless it is plainly written as for a shell. Spaces and
/// quotes around it stay only if a file's name really has them.
fn arguments_in(line: &str) -> Vec<String> {
    let trimmed = line.trim();
    let words = is_shell_like(trimmed).then(|| split_words(trimmed)).flatten();
    if words.is_none() && trimmed == line {
        return if line.is_empty() { Vec::new() } else { vec![line.to_owned()] };
    }
    // Windows ignores spaces at the end of a name, so it would find a file under each spelling.
    let line = if cfg!(windows) { line.trim_end() } else { line };
    match [line, line.trim_start(), trimmed].into_iter().find(|text| names_a_file(text)) {
        Some(text) => vec![text.to_owned()],
        None => words.unwrap_or_else(|| arguments_in(trimmed)),
    }
}

fn names_a_file(argument: &str) -> bool {
    let is_plain = |name: &String| !name.starts_with(|c: char| c.is_whitespace() || c == '-' || QUOTES.contains(&c));
    Input::parse(argument).is_ok_and(|input| input.name.as_ref().is_none_or(is_plain) && input.path.exists())
}

/// Whether the line has quotes, or a flag beside other words. `--header=My Files/a.h` has neither.
fn is_shell_like(line: &str) -> bool {
    let is_long_flag = |word: &str| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_lowercase));
    let Some((first, rest)) = line.split_once(char::is_whitespace) else { return has_quotes(line) };
    let wants_value = is_long_flag(first) && !first.contains('=') || first.len() == 2 && first.starts_with('-');
    wants_value || has_quotes(line) || rest.split_whitespace().any(|word| word == "-o" || is_long_flag(word))
}

fn has_quotes(line: &str) -> bool {
    line.split('=').any(|part| part.starts_with(QUOTES))
}

/// `None` if a quote is left open. Unlike in a shell, `\` is an ordinary character, for Windows paths,
/// and a quote opens only at the start of a word or after `=`, for names such as `it's.txt`.
fn split_words(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        let mut word = String::new();
        while let Some(next) = rest.chars().next().filter(|next| !next.is_whitespace()) {
            rest = &rest[next.len_utf8()..];
            if QUOTES.contains(&next) && (word.is_empty() || word.ends_with('=')) {
                let (quoted, after) = rest.split_once(next)?;
                word += quoted;
                rest = after;
            } else {
                word.push(next);
            }
        }
        words.push(word);
        rest = rest.trim_start();
    }
    Some(words)
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SIZE.0 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_SIZE.0, "the file is longer than the limit of {MAX_SIZE}");
    // This follows a BOM, which MSBuild and Windows PowerShell put before their UTF-16.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "the file is not UTF-8 text; save it as UTF-8");
    Ok(text.into_owned())
}
