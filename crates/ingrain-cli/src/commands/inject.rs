//! `ingrain inject`

use std::path::PathBuf;

use anyhow::Result;
use ingrain::Inject;

use super::Context;
use crate::messages;
use crate::options::ChangeArgs;

/// Add data to any ELF, PE or Mach-O program, as postject does
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain inject app NODE_SEA_BLOB sea.blob \\\n    \
    --sentinel-fuse NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2 --macho-segment-name NODE_SEA")]
pub struct Args {
    /// The program or library
    file: PathBuf,
    /// The name by which the program looks for the data
    resource_name: String,
    /// The file to add, or - for standard input
    data: PathBuf,
    /// The segment for the data on Mach-O [default: __POSTJECT]
    #[arg(long, value_name = "NAME")]
    macho_segment_name: Option<String>,
    /// The text in the program whose ':0' becomes ':1' [default: postject's]
    #[arg(long, value_name = "FUSE")]
    sentinel_fuse: Option<String>,
    /// Replace data of the same name
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    change: ChangeArgs,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    args.change.output.iter().try_for_each(|output| context.spare_argument_files(output))?;
    let mut inject = Inject::new(args.file, args.resource_name, args.data);
    inject.macho_segment = args.macho_segment_name.unwrap_or(inject.macho_segment);
    inject.fuse = args.sentinel_fuse.unwrap_or(inject.fuse);
    inject.overwrite = args.overwrite;
    inject.output = args.change.output;
    inject.remove_signature = args.change.remove_signature;
    inject.progress = context.progress;
    messages::report(&inject.run()?)
}
