//! `ingrain verify`

use std::path::PathBuf;

use anyhow::Result;
use ingrain::Container;

use super::Context;

/// Check every bundle and updatable resource in a file against its hashes
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain verify game && echo intact")]
pub struct Args {
    /// A program, library, object, archive or bare bundle
    file: PathBuf,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    let mut container = Container::open(&args.file)?;
    container.progress = context.progress;
    Ok(container.verify()?)
}
