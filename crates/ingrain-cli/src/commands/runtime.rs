//! `ingrain runtime`

use std::path::PathBuf;

use anyhow::Result;

/// Write the C, C++ and Lua runtime sources
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain runtime third_party/ingrain")]
pub struct Args {
    /// The folder to write them in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    Ok(ingrain::write_runtime(args.folder)?)
}
