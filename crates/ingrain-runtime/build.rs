//! Joins `include/ingrain.h` and its parts in `include/ingrain/` into the one file that users get.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=include/ingrain.h");
    println!("cargo::rerun-if-changed=include/ingrain");

    let mut joined = String::new();
    for line in fs::read_to_string("include/ingrain.h")?.lines() {
        let text = match line.strip_prefix("#include \"ingrain/").and_then(|rest| rest.strip_suffix('"')) {
            Some(part) => fs::read_to_string(Path::new("include/ingrain").join(part))?,
            None => format!("{line}\n"),
        };
        // A checkout on Windows may have CRLF.
        joined.extend(text.lines().flat_map(|line| [line, "\n"]));
    }
    let out = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?;
    Ok(fs::write(Path::new(&out).join("ingrain.h"), joined)?)
}
