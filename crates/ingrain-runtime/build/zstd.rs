//! Zstandard's decoder as one text, from the source that comes with the zstd-sys crate.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Result;

const SOURCES: [&str; 8] = [
    "common/entropy_common.c",
    "common/error_private.c",
    "common/fse_decompress.c",
    "common/zstd_common.c",
    "decompress/huf_decompress.c",
    "decompress/zstd_ddict.c",
    "decompress/zstd_decompress.c",
    "decompress/zstd_decompress_block.c",
];

/// Headers that `c/codecs/parts/zstd_configure.c` replaces or turns off.
const LEFT_OUT: [&str; 5] = ["zstd_deps.h", "zstd_legacy.h", "zstd_trace.h", "stdlib.h", "string.h"];

/// What the name of each function with external linkage starts with.
const PREFIXES: [&str; 4] = ["ZSTD_", "HUF_", "FSE_", "ERR_"];

/// The licence and the code. `None` without the feature `standalone`, or if
/// zstd-sys was told to use the system's library, since it then does not say where its source is.
pub fn library() -> Result<Option<String>> {
    let Some(root) = env::var_os("DEP_ZSTD_INCLUDE").map(PathBuf::from) else { return Ok(None) };
    if !cfg!(feature = "standalone") || !root.join(SOURCES[0]).exists() {
        return Ok(None);
    }
    let mut code = String::new();
    let mut seen = Vec::new();
    for source in SOURCES {
        append(&root.join(source), &mut seen, &mut code)?;
    }
    let licence = fs::read_to_string(root.with_file_name("LICENSE"))?;
    Ok(Some(format!("/*\n{licence}*/\n\n{code}")))
}

/// Appends a file, with each of Zstandard's own headers in the place of the first `#include` of it.
fn append(path: &Path, seen: &mut Vec<String>, code: &mut String) -> Result<()> {
    let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    for line in without_comments(&text).lines().map(str::trim_end) {
        let included = directive(line, "include").unwrap_or_default();
        let header = included.trim_matches(['"', '<', '>']);
        let name = header.rsplit('/').next().unwrap_or(header);
        // A blank line matters only where it ends a macro.
        if LEFT_OUT.contains(&name) || (line.is_empty() && !code.ends_with("\\\n")) {
            continue;
        }
        if !included.starts_with('"') {
            code.extend([line, "\n"]);
        } else if !seen.iter().any(|other| other == name) {
            seen.push(name.to_owned());
            append(&path.with_file_name(header), seen, code)?;
        }
    }
    Ok(())
}

/// What follows `#name` in this line.
fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start().strip_prefix(name)?.trim_start())
}

/// Comments are half of the text, which every copy of ingrain carries, and some of them hold `#include` lines.
fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(first) = text.chars().next() {
        let up_to = |end: &str| text[2..].find(end).map_or(text.len(), |at| at + 2);
        if text.starts_with("/*") {
            text = text.get(up_to("*/") + 2..).unwrap_or_default();
            code.push(' ');
        } else if text.starts_with("//") {
            text = &text[up_to("\n")..];
        } else {
            let (token, rest) = text.split_at(if first == '"' { string_length(text) } else { first.len_utf8() });
            code.push_str(token);
            text = rest;
        }
    }
    code
}

/// The length of the string literal that `text` starts with.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (at, letter) in text.char_indices().skip(1) {
        if !is_escaped && matches!(letter, '"' | '\n') {
            return at + 1;
        }
        is_escaped = !is_escaped && letter == '\\';
    }
    text.len()
}

/// Puts `ingrain_` before Zstandard's names, so that no symbol is also libzstd's. Names that are all capitals stay,
/// since they are macros that the user may set.
pub fn renamed(code: &str) -> String {
    let words = code.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let is_theirs = |word: &str| PREFIXES.iter().any(|p| word.starts_with(p)) && word.contains(char::is_lowercase);
    words.flat_map(|word| [if is_theirs(word) { "ingrain_" } else { "" }, word]).collect()
}
