//! `@FILE`: more arguments, one a line.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ingrain::{Input, Size};

/// Room for a million long paths. It is what stops a wrong or endless file.
const MAX_SIZE: Size = Size(256 << 20);

/// The arguments with each `@FILE` replaced, and those files. After `--`, and inside a file, an `@`
/// is an ordinary character.
pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<(Vec<OsString>, Vec<PathBuf>)> {
    let (mut expanded, mut files, mut literal) = (Vec::new(), Vec::new(), false);
    for argument in arguments {
        literal |= argument == "--";
        match argument.to_str().and_then(|text| text.strip_prefix('@')).filter(|path| !literal && !path.is_empty()) {
            Some(path) => {
                let text =
                    read(Path::new(path)).with_context(|| format!("@{path}: cannot read arguments from that file"))?;
                let lines = text.split(['\r', '\n']);
                expanded.extend(lines.map(without_stray_spaces).filter(|line| !line.is_empty()).map(OsString::from));
                files.push(path.into());
            }
            None => expanded.push(argument),
        }
    }
    Ok((expanded, files))
}

/// Editors leave spaces at the end of a line. They stay only if a file's name really has them.
fn without_stray_spaces(line: &str) -> &str {
    let trimmed = line.trim_end();
    if trimmed != line && Input::parse(line).is_ok_and(|input| input.path.exists()) { line } else { trimmed }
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
