//! `ingrain embed`

use std::ffi::OsString;

use anyhow::Result;
use ingrain::{Embed, Symbols};

use super::Context;
use crate::messages;
use crate::options::{self, OutputArgs};

/// Write files as a linkable object and a C header, each under its own symbol
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain embed logo.png && cc main.c logo_png.o")]
pub struct Args {
    /// The files; a symbol defaults to the file's name, and SYMBOL=- reads standard input
    #[arg(required = true, value_name = "[SYMBOL=]FILE")]
    files: Vec<OsString>,
    /// Let the program change the bytes
    #[arg(long)]
    writable: bool,
    /// Put each array's size in the header, so that sizeof works
    #[arg(long)]
    sized: bool,
    /// Let `ingrain update` replace the bytes after linking, at any size
    #[arg(long)]
    updatable: bool,
    /// 'gnu' for the names of `ld -b binary`, 'objres' for the array alone, or patterns such as 'start_of_{},end_of_{}'
    #[arg(long, value_name = "STYLE")]
    symbols: Option<Symbols>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    let mut embed = Embed::default();
    embed.inputs = options::inputs(args.files)?;
    embed.output = args.output.resolve(context.argument_files)?;
    embed.writable = args.writable;
    embed.sized = args.sized;
    embed.updatable = args.updatable;
    embed.symbols = args.symbols.unwrap_or_default();
    embed.progress = context.progress;
    messages::report(&embed.run()?)
}
