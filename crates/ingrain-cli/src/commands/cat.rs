//! `ingrain cat`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ingrain::Container;

use crate::messages;

/// Print one file, resource or section from a program, object, archive or bare bundle
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain cat game levels/1.json")]
pub struct Args {
    /// The file to look in
    file: PathBuf,
    /// The path in the bundle; a resource has none
    path: Option<String>,
    /// The bundle or resource, where there are several
    #[arg(long)]
    name: Option<String>,
    /// Print this section instead, whoever made it (Mach-O: SEGMENT,SECTION)
    #[arg(long, value_name = "NAME", conflicts_with_all = ["path", "name"])]
    section: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let container = Container::open(&args.file)?;
    messages::warn(container.check_name_is_used(args.name.as_deref()));
    let mut out = io::stdout().lock();
    match &args.section {
        Some(section) => container.cat_section(section, &mut out)?,
        None => container.cat(args.name.as_deref(), args.path.as_deref(), &mut out)?,
    }
    Ok(out.flush()?)
}
