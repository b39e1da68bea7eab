//! `ingrain extract`

use std::path::PathBuf;

use anyhow::Result;
use ingrain::Container;

use super::Context;
use crate::messages;

/// Write the data in a program, object, archive or bare bundle out to a folder
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain extract game -o assets")]
pub struct Args {
    /// The file to look in
    file: PathBuf,
    /// The folder to write in; with several bundles, each gets a subfolder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Only this bundle or resource
    #[arg(long)]
    name: Option<String>,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    let mut container = Container::open(&args.file)?;
    messages::warn(container.check_name_is_used(args.name.as_deref()));
    container.progress = context.progress;
    Ok(container.extract(args.name.as_deref(), &args.output)?)
}
