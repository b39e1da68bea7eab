//! One file for each command: its arguments, and the call that they become.

mod embed;
mod pack;
mod runtime;
mod targets;

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use ingrain::Progress;

/// What every command is given beside its own arguments.
pub struct Context {
    /// The `@FILE`s that the arguments came from.
    pub argument_files: Vec<PathBuf>,
    pub progress: Progress,
}

#[derive(Subcommand)]
pub enum Command {
    Embed(embed::Args),
    Pack(pack::Args),
    Runtime(runtime::Args),
    Targets(targets::Args),
}

impl Command {
    pub fn run(self, context: Context) -> Result<()> {
        match self {
            Self::Embed(args) => embed::run(args, context),
            Self::Pack(args) => pack::run(args, context),
            Self::Runtime(args) => runtime::run(args),
            Self::Targets(_) => targets::run(),
        }
    }
}
