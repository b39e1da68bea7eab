//! `ingrain pack`

use std::ffi::OsString;

use anyhow::Result;
use ingrain::{Decoders, Pack};

use super::Context;
use crate::messages;
use crate::options::{self, OutputArgs, SelectArgs};

/// Write files and folders as one linkable bundle, in which a program finds them by path
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain pack assets -o assets.o && cc main.c assets.o")]
pub struct Args {
    /// A folder's contents go at the root, and a file under its base name; PATH=INPUT puts either
    /// at PATH, and PATH/=FILE puts a file in that folder
    #[arg(required_unless_present = "empty", value_name = "[PATH=]INPUT")]
    inputs: Vec<OsString>,
    /// The bundle's name in C [default: the output's stem]
    #[arg(long)]
    name: Option<String>,
    /// What the program can decompress: zstd, gzip, both or none [default: what --compress names]
    #[arg(long, value_name = "LIST")]
    decoders: Option<Decoders>,
    /// Write the decoders' source beside the header, so that the program links no library
    #[arg(long)]
    standalone: bool,
    /// Allow a bundle with no files, for `ingrain update` to fill
    #[arg(long)]
    empty: bool,
    /// Don't write ingrain.h or the decoders beside the header
    #[arg(long)]
    no_runtime: bool,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    let mut pack = Pack::default();
    pack.inputs = options::inputs(args.inputs)?;
    pack.output = args.output.resolve(&context)?;
    pack.select = args.select.resolve();
    pack.name = args.name;
    pack.decoders = args.decoders;
    pack.standalone = args.standalone;
    pack.empty = args.empty;
    pack.no_runtime = args.no_runtime;
    pack.progress = context.progress;
    messages::report(&pack.run()?)
}
