//! `@FILE`: more arguments, one a line.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ingrain::Size;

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
                let text = read(Path::new(path)).with_context(|| format!("{path}: cannot read arguments"))?;
                let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']);
                expanded.extend(lines.filter(|line| !line.trim().is_empty()).map(OsString::from));
                files.push(path.into());
            }
            None => expanded.push(argument),
        }
    }
    Ok((expanded, files))
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SIZE.0 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_SIZE.0, "the file is longer than the limit of {MAX_SIZE}");
    // MSBuild and Windows PowerShell write UTF-16.
    let text = match bytes.as_chunks() {
        ([[0xff, 0xfe], units @ ..], []) => from_utf16(units, u16::from_le_bytes),
        ([[0xfe, 0xff], units @ ..], []) => from_utf16(units, u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    text.filter(|text| !text.contains('\0')).ok_or_else(|| anyhow!("the file is not UTF-8 text; save it as UTF-8"))
}

fn from_utf16(units: &[[u8; 2]], decode: fn([u8; 2]) -> u16) -> Option<String> {
    char::decode_utf16(units.iter().copied().map(decode)).map(Result::ok).collect()
}
