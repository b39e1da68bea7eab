//! `ingrain update`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use ingrain::Update;

use super::Context;
use crate::messages;
use crate::options::{self, ChangeArgs, SelectArgs};

/// Replace the data inside a linked program, a firmware image or a bare bundle
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain update game levels/1.json=new.json")]
pub struct Args {
    /// The program, library, bare bundle or firmware image (.bin, .hex, .srec or .uf2)
    file: PathBuf,
    /// For a bundle, files and folders as `ingrain pack` takes them; for a resource, one file
    #[arg(value_name = "[PATH=]INPUT")]
    inputs: Vec<OsString>,
    /// The bundle or resource, where there are several
    #[arg(long)]
    name: Option<String>,
    /// Allow paths that are not in the bundle yet
    #[arg(long)]
    add: bool,
    /// Take this file or folder out of the bundle
    #[arg(long, value_name = "PATH")]
    remove: Vec<String>,
    /// Take every file out first
    #[arg(long)]
    clear: bool,
    /// Drop the --include, --exclude and --allow-secret that the bundle was packed with, and keep those given here
    #[arg(long)]
    reselect: bool,
    /// Replace a section of any program, with a file of the same size
    #[arg(long, value_name = "NAME=INPUT")]
    section: Vec<OsString>,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    change: ChangeArgs,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    args.change.output.iter().try_for_each(|output| context.spare_argument_files(output))?;
    let mut update = Update::default();
    update.file = args.file;
    update.name = args.name;
    update.inputs = options::inputs(args.inputs)?;
    update.select = args.select.resolve();
    update.add = args.add;
    update.remove = args.remove;
    update.clear = args.clear;
    update.reselect = args.reselect;
    update.sections = options::inputs(args.section)?;
    update.output = args.change.output;
    update.remove_signature = args.change.remove_signature;
    update.progress = context.progress;
    messages::report(&ingrain_launch::update(&update)?)
}
