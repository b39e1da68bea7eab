//! The `ingrain` command: arguments in, messages out. The work is the library's.

mod argfile;
mod commands;
mod display;
mod interrupt;
#[cfg(feature = "lua")]
mod lua;
mod messages;
mod options;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use commands::{Command, Context};

/// Puts files inside programs
#[derive(Parser)]
#[command(name = "ingrain", version, max_term_width = 100, args_override_self = true)]
#[command(after_help = "An argument @FILE stands for the arguments in FILE, one a line.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    run().map_or_else(|error| messages::fail(&error), |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let (arguments, argument_files) = argfile::expand(std::env::args_os())?;
    let cli = Cli::parse_from(arguments);
    interrupt::handle();
    cli.command.run(Context { argument_files, progress: ingrain::Progress::default() })
}
