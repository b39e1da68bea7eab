//! `ingrain lua`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use ingrain::LuaProgram;

use super::Context;
use crate::messages;
use crate::options::{self, SelectArgs};

/// Write a Lua program as one executable, with no compiler and no Lua
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain lua src/main.lua -o app && ./app")]
pub struct Args {
    /// The script to run; every .lua file under its folder goes in too
    main: PathBuf,
    /// More files and folders; each keeps its path relative to MAIN's folder, unless PATH= gives another
    #[arg(value_name = "[PATH=]INPUT")]
    inputs: Vec<OsString>,
    /// The program to write
    #[arg(short, long, value_name = "APP")]
    output: PathBuf,
    /// Start from this build of ingrain_launcher.c, and check no syntax [default: Lua 5.4, for this machine]
    #[arg(long, value_name = "FILE", required = !cfg!(feature = "lua"))]
    launcher: Option<PathBuf>,
    /// Make a development build, in which a file in this folder wins over the packed one
    #[arg(long, value_name = "DIR")]
    overlay: Option<PathBuf>,
    /// Let dofile, loadfile, io.open and io.lines read the packed files
    #[arg(long)]
    hook_io: bool,
    #[command(flatten)]
    select: SelectArgs,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    context.spare_argument_files(&args.output)?;
    let mut program = LuaProgram::default();
    program.main = args.main;
    program.inputs = options::inputs(args.inputs)?;
    program.select = args.select.resolve();
    program.output = args.output;
    program.overlay = args.overlay;
    program.hook_io = args.hook_io;
    program.progress = context.progress;
    messages::report(&match args.launcher {
        #[cfg(feature = "lua")]
        None => {
            program.check_syntax = Some(crate::lua::check_syntax);
            program.run_on(crate::lua::LAUNCHER)?
        }
        launcher => program.run(&launcher.unwrap_or_default())?,
    })
}
