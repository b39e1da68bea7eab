//! `ingrain winres`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ingrain::{Subsystem, Target, Winres};

use super::Context;
use crate::{advice, messages};

/// Give a Windows program an icon, a manifest and a version, before or after linking
#[derive(clap::Args)]
#[command(before_help = "Examples:\n  \
    ingrain winres app.exe --icon app.ico --info ProductName=App --info FileVersion=1.2.3\n  \
    ingrain winres --icon app.ico --manifest app.manifest -o app.res")]
pub struct Args {
    /// The .exe or .dll to change; with none, a .res file or an object is written for the linker
    program: Option<PathBuf>,
    /// An .ico file, or a PNG, which is scaled down to 256 by 256 pixels
    #[arg(long, value_name = "FILE")]
    icon: Option<PathBuf>,
    /// An XML manifest
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// Set FileVersion, ProductVersion, ProductName, FileDescription, CompanyName, LegalCopyright or another of
    /// Windows' keys; +KEY is one of your own, and an empty value removes a key
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    info: Vec<(String, String)>,
    /// Whether PROGRAM gets a console, or only its own windows
    #[arg(long, value_parser = PossibleValuesParser::new(["console", "windows"]).map(subsystem))]
    subsystem: Option<Subsystem>,
    /// The machine that an object is for [default: this one]
    #[arg(long, value_name = "TRIPLE", value_parser = advice::parse::<Target>, conflicts_with = "program")]
    target: Option<Target>,
    /// Write an object for the machine that this object, library or program was built for
    #[arg(long, value_name = "OBJECT", conflicts_with_all = ["program", "target"])]
    like: Option<PathBuf>,
    /// The output will be linked into a DLL, whose manifest has another number
    #[arg(long, conflicts_with = "program")]
    dll: bool,
    /// Write the result here, and leave PROGRAM as it is; or the .res, .o or .obj file to write
    /// [default: winres.res, or an object if there is a target]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Change a signed PROGRAM, and remove its signature
    #[arg(long, requires = "program")]
    remove_signature: bool,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE, as in ProductName=App")?;
    Ok((key.into(), value.into()))
}

fn subsystem(name: String) -> Subsystem {
    if name == "console" { Subsystem::Console } else { Subsystem::Windows }
}

pub fn run(args: Args, mut context: Context) -> Result<()> {
    let mut winres = Winres::default();
    winres.target = args.target;
    if let Some(model) = args.like {
        winres.target = Target::like(&model)?.pop();
        // The output must spare this file too.
        context.argument_files.push(model);
    }
    args.output.iter().try_for_each(|output| context.spare_argument_files(output))?;
    winres.program = args.program;
    winres.icon = args.icon;
    winres.manifest = args.manifest;
    winres.info = args.info;
    winres.subsystem = args.subsystem;
    winres.dll = args.dll;
    winres.output = args.output;
    winres.remove_signature = args.remove_signature;
    winres.progress = context.progress;
    messages::report(&winres.run()?)
}
