//! `ingrain targets`

use std::io::{self, Write};

use anyhow::Result;
use ingrain::Target;

/// List the known targets
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain targets | grep windows")]
#[command(after_help = "--target also takes other vendors, systems and versions, as rustc, clang, gcc and zig \
    spell them. For a machine that is not listed, use --like OBJECT.")]
pub struct Args {}

pub fn run() -> Result<()> {
    let width = Target::known().map(|target| target.to_string().len()).max().unwrap_or(0);
    let mut out = io::stdout().lock();
    for target in Target::known() {
        writeln!(out, "{target:width$}  {}", target.description())?;
    }
    Ok(())
}
