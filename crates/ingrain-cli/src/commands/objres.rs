//! `ingrain objres`, which is also what the binary does when it is named `objres`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::ArgAction;
use ingrain::{Embed, Header, OutputKind, Target};

use super::Context;
use crate::{messages, options};

/// The 32-bit and 64-bit targets of each family, and what Rust calls its members.
const FAMILIES: [(&[&str], [&str; 2]); 4] = [
    (&["x86", "x86_64"], ["i686-linux-gnu", "x86_64-linux-gnu"]),
    (&["arm", "aarch64"], ["arm-linux-gnueabihf", "aarch64-linux-gnu"]),
    (&["riscv32", "riscv64"], ["riscv32-linux-gnu", "riscv64-linux-gnu"]),
    (&["powerpc"], ["powerpc-linux-gnu", "powerpc64-linux-gnu"]),
];

/// Do what objres does, with its flags and defaults: sized, writable arrays, aligned to 32
#[derive(clap::Parser)]
#[command(name = "objres", version, disable_help_flag = true, infer_long_args = true, max_term_width = 100)]
#[command(before_help = "Example:\n  ingrain objres -r a-b.txt && cc main.c a_b_txt.o")]
pub struct Args {
    /// The files; a symbol defaults to the file's name
    #[arg(required = true, value_name = "[SYMBOL=]FILE")]
    files: Vec<OsString>,
    /// The object to write [default: the first symbol, with .o]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The header to write [default: the object's name, with .h]
    #[arg(short, long, value_name = "FILE")]
    header: Option<PathBuf>,
    /// Write an ELF object for this machine's 32-bit or 64-bit relative
    #[arg(short, long, value_name = "BITS", value_parser = ["32", "64"])]
    machine: Option<String>,
    /// Write for the same machine as this object
    #[arg(short = 'R', long, value_name = "OBJECT", conflicts_with = "machine")]
    reference: Option<PathBuf>,
    /// Make the arrays const
    #[arg(short, long)]
    read_only: bool,
    /// Print help
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
}

pub fn run(args: Args, context: Context) -> Result<()> {
    let mut embed = Embed::default();
    embed.inputs = options::inputs(args.files)?;
    for input in &mut embed.inputs {
        input.name.take_if(|name| name.is_empty());
    }
    embed.writable = !args.read_only;
    embed.sized = true;
    embed.symbols = "objres".parse()?;
    embed.progress = context.progress;

    let output = &mut embed.output;
    output.header = args.header.or_else(|| header_for(args.output.as_deref()?)).map_or(Header::Beside, Header::At);
    output.path = args.output;
    output.kind = Some(OutputKind::Object);
    output.align.push("32".parse()?);
    output.export = true;
    output.dependencies = context.argument_files;
    if let Some(bits) = args.machine {
        output.targets.push(relative_of_host(&bits)?);
    }
    if let Some(reference) = args.reference {
        output.targets = Target::like(&reference)?;
        output.dependencies.push(reference);
    }
    messages::report(&embed.run()?)
}

/// objres replaces only `.o`. After any other extension it adds `.h`.
fn header_for(object: &Path) -> Option<PathBuf> {
    object.extension().filter(|extension| *extension != "o").map(|_| object.with_added_extension("h"))
}

fn relative_of_host(bits: &str) -> Result<Target> {
    match FAMILIES.iter().find(|(members, _)| members.contains(&std::env::consts::ARCH)) {
        Some((_, triples)) => Ok(triples[usize::from(bits == "64")].parse()?),
        None => (bits == usize::BITS.to_string())
            .then(|| Target::host().ok())
            .flatten()
            .with_context(|| format!("no {bits}-bit relative of this machine is known; give --reference")),
    }
}
