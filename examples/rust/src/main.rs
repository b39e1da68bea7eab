//! With no argument, lists the packed files. With a path, prints that file, from the folder named by
//! `ASSETS_OVERLAY` if it is there.

#![forbid(unsafe_code)]

use std::error::Error;
use std::io::Write;

use ingrain_runtime::{Bundle, bundle};

static ASSETS: Bundle = bundle!("assets");

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(path) = std::env::args().nth(1) {
        let overlay = std::env::var_os("ASSETS_OVERLAY").unwrap_or_default();
        std::io::stdout().write_all(&ASSETS.open_with_overlay(overlay, path)?)?;
    } else {
        for file in ASSETS.files() {
            let file = file?;
            println!("{} {}", file.size(), file.path());
        }
    }
    Ok(())
}
