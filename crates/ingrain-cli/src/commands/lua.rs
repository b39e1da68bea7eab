//! `ingrain lua`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use ingrain::{Glob, Target};
use ingrain_launch::{Launcher, LuaProgram, ScriptForm};

use super::Context;
use crate::options::{self, SelectArgs};
use crate::{advice, messages, progress_bar};

/// Write a Lua program as one executable, for this system or another
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain lua src/main.lua --isolated -o app && ./app")]
pub struct Args {
    /// The script to run; every .lua file under its folder goes in too
    main: PathBuf,
    /// More files and folders; each keeps its path relative to MAIN's folder, unless PATH= gives another
    #[arg(value_name = "[PATH=]INPUT")]
    inputs: Vec<OsString>,
    /// The program to write
    #[arg(short, long, value_name = "APP")]
    output: PathBuf,
    /// Make a program, not an interpreter: ignore LUA_INIT, LUA_PATH and modules on disk; be arg[0]
    #[arg(long)]
    isolated: bool,
    /// Let dofile, loadfile, io.open, io.lines and package.searchpath see the packed files
    #[arg(long)]
    hook_io: bool,
    /// Store the scripts compiled
    #[arg(long)]
    bytecode: bool,
    /// The same, without names and line numbers for error messages
    #[arg(long)]
    strip: bool,
    /// Store the .lua files that match as they are, neither checked nor compiled
    #[arg(long, value_name = "GLOB", value_parser = options::typed::<Glob>)]
    data: Vec<Glob>,
    /// Make a development build, in which a file in this folder wins over the packed one
    #[arg(long, value_name = "DIR")]
    overlay: Option<PathBuf>,
    #[command(flatten)]
    launcher: LauncherArgs,
    #[command(flatten)]
    select: SelectArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The launcher")]
struct LauncherArgs {
    /// The system to run on, compiled for with zig; two macOS targets make a fat file [default: this one]
    #[arg(long, value_name = "TRIPLE", value_parser = advice::parse::<Target>)]
    target: Vec<Target>,
    /// Compile the launcher with this command, which takes GCC's flags
    #[arg(long, value_name = "COMMAND")]
    cc: Option<String>,
    /// Link a C module in, from sources, objects or archives; the list may hold -I, -D, -L and -l flags
    #[arg(long, value_name = "NAME=FILE[,FILE...]")]
    module: Vec<String>,
    /// Start from this build of ingrain_launcher.c
    #[arg(long, value_name = "FILE", required = !cfg!(feature = "lua"), conflicts_with_all = ["target", "cc", "module"])]
    launcher: Option<PathBuf>,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    let LauncherArgs { target: targets, cc, module: modules, launcher } = args.launcher;
    let mut program = LuaProgram::default();
    program.launcher = launcher.map_or(Launcher::Own { targets, cc, modules }, Launcher::File);
    program.output = args.output;
    context.spare_argument_files(&program.output_path()?)?;
    program.main = args.main;
    program.inputs = options::inputs(args.inputs)?;
    program.select = args.select.resolve();
    program.overlay = args.overlay;
    program.hook_io = args.hook_io;
    program.isolated = args.isolated;
    program.data = args.data;
    program.progress = context.progress;
    program.form = match (args.strip, args.bytecode) {
        (true, _) => ScriptForm::Stripped,
        (false, true) => ScriptForm::Bytecode,
        (false, false) => ScriptForm::Source,
    };
    let report = program.run(&progress_bar::for_compiling(messages::say))?;
    messages::report(&report)
}
