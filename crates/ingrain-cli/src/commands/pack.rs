//! `ingrain pack`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ingrain::{Decoders, Glob, IndexKind, Pack, Percent, Size};

use super::Context;
use crate::messages;
use crate::options::{self, OutputArgs, SelectArgs};

/// The UF2 families that picotool has names for.
const FAMILIES: [(&str, u32); 6] = [
    ("rp2040", 0xe48b_ff56),
    ("absolute", 0xe48b_ff57),
    ("data", 0xe48b_ff58),
    ("rp2350-arm-s", 0xe48b_ff59),
    ("rp2350-riscv", 0xe48b_ff5a),
    ("rp2350-arm-ns", 0xe48b_ff5b),
];

/// Write files and folders as one linkable bundle, in which a program finds them by path
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain pack assets -o assets.o && cc main.c assets.o")]
pub struct Args {
    /// A folder's contents go at the root, and a file under its base name; PATH=INPUT puts either
    /// at PATH, and PATH/=FILE puts a file in that folder
    #[arg(required_unless_present_any = ["empty", "optional"], value_name = "[PATH=]INPUT")]
    inputs: Vec<OsString>,
    /// An input that need not exist; the depfile notices when it appears
    #[arg(long, value_name = "[PATH=]INPUT")]
    optional: Vec<OsString>,
    /// The bundle's name in C [default: the output's stem]
    #[arg(long)]
    name: Option<String>,
    /// What the program can decompress: any of zstd, gzip and br, or none [default: what --compress names]
    #[arg(long, value_name = "LIST")]
    decoders: Option<Decoders>,
    /// Write the decoders' source beside the header, so that the program links no library
    #[arg(long)]
    standalone: bool,
    /// A compact index is for flash: 16 bytes for each file, no hash for each, and alignment 1 by default
    #[arg(long, value_name = "KIND", default_value = "full")]
    #[arg(value_parser = PossibleValuesParser::new(["full", "compact"]).try_map(|name| name.parse::<IndexKind>()))]
    index: IndexKind,
    /// Train a dictionary on the small files that zstd compresses, and store it once
    #[arg(long)]
    dictionary: bool,
    /// The most history that a decoder must keep, such as 4K
    #[arg(long, value_name = "SIZE")]
    window: Option<Size>,
    /// Store a file compressed only if that saves this much of it [default: 3]
    #[arg(long, value_name = "PERCENT")]
    min_saving: Option<Percent>,
    /// Files that ingrain_unpack and `ingrain extract` make executable
    #[arg(long, value_name = "GLOB", value_parser = options::typed::<Glob>)]
    executable: Vec<Glob>,
    /// Also write NAME_intercept.c and the sources that it needs. Linked in, they make open, stat and their kin find
    /// the files under PATH (Linux)
    #[arg(long, value_name = "PATH")]
    intercept: Option<String>,
    /// Give the header a macro for each path, such as ASSETS_IMG_LOGO_PNG, so that a misspelled path does not compile
    #[arg(long)]
    path_names: bool,
    /// Where in flash a .hex, .srec or .uf2 output starts, such as 0x3F000
    #[arg(long, value_parser = address)]
    address: Option<u64>,
    /// The family of a .uf2 output: a number, or rp2040, rp2350-arm-s, rp2350-arm-ns, rp2350-riscv, absolute or data
    #[arg(long, value_name = "ID", value_parser = family)]
    family: Option<u32>,
    /// A program, as ELF, Intel HEX, S-records or UF2, for a .hex, .srec or .uf2 output to hold too
    #[arg(long, value_name = "FIRMWARE")]
    merge: Option<PathBuf>,
    /// Allow a bundle with no files, for `ingrain update` to fill
    #[arg(long)]
    empty: bool,
    /// Don't write ingrain.h, or the other sources that all bundles share, beside the header
    #[arg(long)]
    no_runtime: bool,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn address(text: &str) -> Result<u64, &'static str> {
    if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        return Err("with a leading zero it looks like hexadecimal; put 0x before it");
    }
    text.to_ascii_lowercase().parse().map(|Size(address)| address).or(Err("write an address as 0x3F000 or 252K"))
}

fn family(text: &str) -> Result<u32, String> {
    let text = text.to_ascii_lowercase();
    let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
    let named = FAMILIES.iter().find(|(name, _)| *name == text).map(|(_, id)| *id);
    number.ok().or(named).ok_or_else(|| {
        format!("give a 32-bit number such as 0xada52840, or one of {}", FAMILIES.map(|(name, _)| name).join(", "))
    })
}

pub fn run(args: Args, context: Context) -> Result<()> {
    let mut pack = Pack::default();
    pack.inputs = options::inputs(args.inputs)?;
    pack.optional = options::optional_inputs(args.optional)?;
    pack.output = args.output.resolve(context.argument_files)?;
    pack.select = args.select.resolve();
    pack.name = args.name;
    pack.reading.decoders = args.decoders;
    pack.reading.standalone = args.standalone;
    pack.storage.index = args.index;
    pack.storage.dictionary = args.dictionary;
    pack.storage.window = args.window.map(|Size(size)| size);
    pack.storage.min_saving = args.min_saving;
    pack.storage.executable = args.executable;
    pack.reading.intercept = args.intercept;
    pack.partition.address = args.address;
    pack.partition.family = args.family;
    pack.reading.path_names = args.path_names;
    pack.partition.merge = args.merge;
    pack.empty = args.empty;
    pack.reading.no_runtime = args.no_runtime;
    pack.progress = context.progress;
    messages::report(&pack.run()?)
}
