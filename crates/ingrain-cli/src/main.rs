//! The `ingrain` command: arguments in, messages out. The work is the library's.

mod advice;
mod argfile;
mod commands;
mod display;
mod interrupt;
mod messages;
mod options;
mod progress_bar;
mod wildcards;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use commands::{Command, Context, objres};

/// Puts files inside programs
#[derive(Parser)]
#[command(name = "ingrain", version, max_term_width = 100, args_override_self = true)]
#[command(before_help = "Example:\n  ingrain embed logo.png && cc main.c logo_png.o")]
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
    let command = parse(arguments);
    interrupt::handle();
    let progress = ingrain::Progress::default();
    progress_bar::watch(progress.clone());
    let prints = matches!(
        command,
        Command::Cat(_) | Command::List(_) | Command::Inspect(_) | Command::Targets(_) | Command::Completions(_)
    );
    let result = command.run(Context { argument_files, progress });
    progress_bar::remove();
    result?;
    if prints {
        ingrain::check_stdout()?;
    }
    Ok(())
}

fn parse(arguments: Vec<OsString>) -> Command {
    match arguments.first().and_then(|program| Path::new(program).file_stem()) {
        Some(name) if name.eq_ignore_ascii_case("objres") => Command::Objres(objres::Args::parse_from(arguments)),
        _ => Cli::parse_from(arguments).command,
    }
}
