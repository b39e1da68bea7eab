//! `ingrain man`

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Command, CommandFactory};
use clap_mangen::Man;

use crate::Cli;

/// Write a manual page for ingrain and for each of its commands
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain man ~/.local/share/man/man1 && man ingrain-pack")]
pub struct Args {
    /// The folder to write them in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Args { folder }: Args) -> Result<()> {
    let mut top = with_example_last(Cli::command()).mut_subcommands(with_example_last).disable_help_subcommand(true);
    top.build();
    let mut pages = Vec::new();
    for command in top.get_subcommands().chain([&top]) {
        let page = Man::new(command.clone());
        let mut text = Vec::new();
        page.render(&mut text)?;
        pages.push((folder.join(page.get_filename()), text));
    }
    fs::create_dir_all(&folder).with_context(|| format!("{}: cannot make the folder", folder.display()))?;
    Ok(ingrain::write_files(pages)?)
}

/// `clap_mangen` leaves out `before_help`, where the example is, but shows `after_help`.
fn with_example_last(command: Command) -> Command {
    let parts = [command.get_after_help(), command.get_before_help()];
    let text = parts.into_iter().flatten().map(ToString::to_string).collect::<Vec<_>>().join("\n\n");
    command.after_help(text)
}
