//! `ingrain wrap`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use ingrain::{Glob, Input};
use ingrain_launch::Wrap;

use super::Context;
use crate::options::{self, SelectArgs};
use crate::{messages, progress_bar};

/// Write a built program, its libraries and its data as one executable
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain wrap /usr/bin/git /usr/lib/git-core /usr/share/git-core -o git")]
#[command(mut_arg("compress", |compress| compress.value_name("[GLOB=]zstd|none[:LEVEL]")))]
pub struct Args {
    /// The Linux or Windows program to run
    program: OsString,
    /// More files and folders. The program finds an absolute path where it was, and relative ones beside each other
    /// in a folder of its own; PATH= gives the path in the bundle
    #[arg(value_name = "[PATH=]INPUT")]
    inputs: Vec<OsString>,
    /// The program to write
    #[arg(short, long, value_name = "APP")]
    output: PathBuf,
    /// An argument before the caller's; {app} stands for the program's own folder
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    arg: Vec<String>,
    /// A variable that replaces the caller's; {app} is as for --arg
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// Search this folder first for libraries
    #[arg(long, value_name = "DIR")]
    library_path: Vec<PathBuf>,
    /// Take the libraries that match from the machine that APP runs on, as graphics drivers are
    #[arg(long, value_name = "GLOB", value_parser = options::typed::<Glob>)]
    host: Vec<Glob>,
    /// Look absolute paths and libraries up under this folder, which may hold another system
    #[arg(long, value_name = "DIR")]
    sysroot: Option<PathBuf>,
    /// Unpack into the cache and run there, as Windows, static and Go programs always do
    #[arg(long)]
    unpack: bool,
    /// Train a dictionary on the small files, and store it once
    #[arg(long)]
    dictionary: bool,
    /// Write a Make rule that lists the inputs and the libraries
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Compile the launcher with this command, which takes GCC's flags [default: none for this machine's glibc, else zig]
    #[arg(long, value_name = "COMMAND")]
    cc: Option<String>,
    #[command(flatten)]
    select: SelectArgs,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    let mut wrap = Wrap::default();
    wrap.program = Input::parse(args.program)?;
    wrap.output = args.output;
    wrap.inputs = options::inputs(args.inputs)?;
    wrap.select = args.select.resolve();
    wrap.arguments = args.arg;
    wrap.env = args.env;
    wrap.library_path = args.library_path;
    wrap.host = args.host;
    wrap.sysroot = args.sysroot;
    wrap.unpack = args.unpack;
    wrap.dictionary = args.dictionary;
    wrap.depfile = args.depfile;
    wrap.dependencies = context.argument_files;
    wrap.cc = args.cc;
    wrap.progress = context.progress;
    messages::report(&wrap.run(&progress_bar::for_compiling(messages::say))?)
}
