//! One file for each command: its arguments, and the call that they become.

mod cat;
mod completions;
mod embed;
mod extract;
mod inject;
mod inspect;
mod list;
mod lua;
mod man;
pub mod objres;
mod pack;
mod runtime;
mod targets;
mod update;
mod verify;
mod winres;
mod wrap;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Subcommand;
use ingrain::Progress;
use ingrain::toolkit::is_same_file;

/// What every command is given beside its own arguments.
pub struct Context {
    /// The `@FILE`s that the arguments came from.
    pub argument_files: Vec<PathBuf>,
    pub progress: Progress,
}

impl Context {
    /// Refuses an output that would replace an `@FILE`.
    fn spare_argument_files(&self, output: &Path) -> Result<()> {
        let is_input = output.is_file() && self.argument_files.iter().any(|file| is_same_file(file, output));
        ensure!(!is_input, "{}: is an input too; name another output", output.display());
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Command {
    Embed(embed::Args),
    Pack(pack::Args),
    Runtime(runtime::Args),
    Targets(targets::Args),
    List(list::Args),
    Cat(cat::Args),
    Extract(extract::Args),
    Verify(verify::Args),
    Inspect(inspect::Args),
    Update(update::Args),
    Inject(inject::Args),
    Lua(lua::Args),
    Wrap(wrap::Args),
    Winres(winres::Args),
    Objres(objres::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    pub fn run(self, context: Context) -> Result<()> {
        match self {
            Self::Embed(args) => embed::run(args, context),
            Self::Pack(args) => pack::run(args, context),
            Self::Runtime(args) => runtime::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Targets(_) => targets::run(),
            Self::List(args) => list::run(args),
            Self::Cat(args) => cat::run(args),
            Self::Extract(args) => extract::run(args, context),
            Self::Verify(args) => verify::run(args, context),
            Self::Update(args) => update::run(args, context),
            Self::Inject(args) => inject::run(args, context),
            Self::Lua(args) => lua::run(args, context),
            Self::Wrap(args) => wrap::run(args, context),
            Self::Winres(args) => winres::run(args, context),
            Self::Objres(args) => objres::run(args, context),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
        }
    }
}
