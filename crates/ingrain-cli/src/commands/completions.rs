//! `ingrain completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;

/// Print a script that lets a shell complete ingrain's commands and flags
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain completions bash > ~/.local/share/bash-completion/completions/ingrain")]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics if a write fails, so it writes to a buffer and not to a pipe that may close.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "ingrain", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
