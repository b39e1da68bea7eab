//! Joins each C source in `include/` with its parts, in the folders there, into the one file that users get.

mod zstd;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=include");
    let out = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?;
    let out = Path::new(&out);

    for name in ["ingrain.h", "ingrain_fs.c", "ingrain_inflate.c"] {
        fs::write(out.join(name), join(name, read_part)?)?;
    }
    let joined = match zstd::library()? {
        Some(library) => join("ingrain_zstd.c", |part| match part {
            "zstd/library.c" => Ok(library.clone()),
            _ => read_part(part),
        })?,
        None => String::new(),
    };
    Ok(fs::write(out.join("ingrain_zstd.c"), zstd::renamed(&joined))?)
}

fn read_part(name: &str) -> Result<String> {
    Ok(fs::read_to_string(Path::new("include").join(name))?)
}

/// The source `name`, with each `#include "FOLDER/PART"` replaced by that part.
fn join(name: &str, text_of: impl Fn(&str) -> Result<String>) -> Result<String> {
    let mut joined = String::new();
    for line in read_part(name)?.lines() {
        let included = line.strip_prefix("#include \"").and_then(|rest| rest.strip_suffix('"'));
        let text = match included.filter(|part| part.contains('/')) {
            Some(part) => text_of(part)?,
            None => format!("{line}\n"),
        };
        // A checkout on Windows may have CRLF.
        joined.extend(text.lines().flat_map(|line| [line, "\n"]));
    }
    Ok(joined)
}
