//! Groups of flags that several commands take.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ingrain::{Alignment, Compression, Glob, Header, Input, Output, OutputKind, Result, Rule, Select, Size, Target};

use crate::{advice, wildcards};

pub fn optional_inputs(arguments: Vec<OsString>) -> anyhow::Result<Vec<Input>> {
    let parse = |argument: OsString| {
        let input = Input::parse(argument)?;
        let matches = wildcards::expand(&input)?;
        Ok(if matches.is_empty() { vec![wildcards::awaited(input)] } else { matches })
    };
    Ok(arguments.into_iter().map(parse).collect::<anyhow::Result<Vec<_>>>()?.concat())
}

pub fn inputs(arguments: Vec<OsString>) -> anyhow::Result<Vec<Input>> {
    let parse = |argument: OsString| {
        let input = Input::parse(&argument)?;
        if let Some(meant) = argument.to_str().and_then(|typed| misspelled_pair(typed, &input)) {
            let path = input.path.display();
            anyhow::bail!(
                "{path}: cannot read: there is no such file; the form is NAME=FILE, with no / or ./ before NAME, so try {meant}"
            );
        }
        let matches = wildcards::expand(&input)?;
        anyhow::ensure!(!matches.is_empty(), "{}: matches no file", input.path.display());
        Ok(matches)
    };
    Ok(arguments.into_iter().map(parse).collect::<anyhow::Result<Vec<_>>>()?.concat())
}

/// Parses a glob, or a rule with one. On Windows `\` is a separator here, and not an escape.
pub fn typed<T: FromStr<Err = ingrain::Error>>(text: &str) -> Result<T, String> {
    advice::parse(&ingrain::with_slashes(text))
}

/// A correction for `A=B` that names no file, if its halves are swapped or its name starts with `/` or `./`.
fn misspelled_pair(typed: &str, input: &Input) -> Option<String> {
    let (left, right) = typed.split_once('=')?;
    if input.path == Path::new("-") || input.path.try_exists().unwrap_or(true) {
        return None;
    }
    let as_name = |path: &str| path.trim_start_matches("./").trim_start_matches('/').to_owned();
    let orders = [(as_name(left), right), (as_name(right), left)];
    let mut guesses =
        orders.into_iter().filter(|(name, _)| !name.contains("..")).map(|(name, file)| format!("{name}={file}"));
    guesses.find(|guess| {
        Input::parse(guess).is_ok_and(|input| input.name.is_some() && (input.path.exists() || guess.ends_with("=-")))
    })
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The file to write, or - for standard output; its extension picks the kind
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The kind of file to write, whatever its extension
    #[arg(long, value_name = "KIND")]
    #[arg(value_parser = PossibleValuesParser::new(OutputKind::names()).try_map(|name| name.parse::<OutputKind>()))]
    emit: Option<OutputKind>,
    /// Where to write the C header [default: beside the output]
    #[arg(long, value_name = "FILE")]
    header: Option<PathBuf>,
    /// Write no header
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// The machine to write for; several Apple targets make a fat file [default: this one]
    #[arg(long, value_name = "TRIPLE", value_parser = advice::parse::<Target>)]
    target: Vec<Target>,
    /// Write for the machine that this object, library or program was built for
    #[arg(long, value_name = "OBJECT", conflicts_with = "target")]
    like: Option<PathBuf>,
    /// Align all files, or those that match; the last match wins [default: 16]
    #[arg(long, value_name = "[GLOB=]N", value_parser = typed::<Rule<Alignment>>)]
    align: Vec<Rule<Alignment>>,
    /// Put the data in this section, which the linker keeps (Mach-O: SEGMENT,SECTION)
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Put the anchor in --section too, so that an update changes nothing outside it (ELF and Wasm)
    #[arg(long)]
    self_contained: bool,
    /// Make the symbols visible outside the program or library that they are linked into
    #[arg(long)]
    export: bool,
    /// Put this before each link symbol; the header's names stay the same
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// Leave room for `ingrain update` to grow the data to this size without moving it; with --self-contained or
    /// for a flash partition, the size of the whole section or partition
    #[arg(long, value_name = "SIZE")]
    reserve: Option<Size>,
    /// Write a Make rule that lists the inputs
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

impl OutputArgs {
    /// The output also depends on the `@FILE`s that the arguments came from.
    pub fn resolve(self, argument_files: Vec<PathBuf>) -> Result<Output> {
        let mut output = Output::default();
        output.path = self.output;
        output.kind = self.emit;
        output.header = if self.no_header { Header::None } else { self.header.map_or(Header::Beside, Header::At) };
        output.targets = self.target;
        output.align = self.align;
        output.section = self.section;
        output.self_contained = self.self_contained;
        output.export = self.export;
        output.prefix = self.prefix.unwrap_or_default();
        output.reserve = self.reserve.unwrap_or_default().0;
        output.depfile = self.depfile;
        output.dependencies = argument_files;
        if let Some(model) = self.like {
            output.targets = Target::like(&model)?;
            output.dependencies.push(model);
        }
        Ok(output)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Choosing files")]
pub struct SelectArgs {
    /// Take only files that match, or lie in a folder that does; globs match the path in the bundle
    #[arg(long, value_name = "GLOB", value_parser = typed::<Glob>)]
    include: Vec<Glob>,
    /// Leave out files and folders that match, whatever --include says
    #[arg(long, value_name = "GLOB", value_parser = typed::<Glob>)]
    exclude: Vec<Glob>,
    /// Take these files although they look like secrets: .env, .git, private keys and their kin
    #[arg(long, value_name = "GLOB", value_parser = typed::<Glob>)]
    allow_secret: Vec<Glob>,
    /// For the Bazel rules, which name each file of a glob: look for secrets among those too
    #[arg(long, hide = true)]
    globbed: bool,
    /// Compress all files, or those that match, where that saves enough; the last match wins
    #[arg(long, value_name = "[GLOB=]zstd|gzip|br|none[:LEVEL]", value_parser = typed::<Rule<Compression>>)]
    compress: Vec<Rule<Compression>>,
    /// Write nothing, and say what is in, what is out, and why
    #[arg(long)]
    dry_run: bool,
}

impl SelectArgs {
    pub fn resolve(self) -> Select {
        let mut select = Select::default();
        select.include = self.include;
        select.exclude = self.exclude;
        select.allow_secret = self.allow_secret;
        select.inputs_are_globbed = self.globbed;
        select.compress = self.compress;
        select.dry_run = self.dry_run;
        select
    }
}

#[derive(Args)]
#[command(next_help_heading = "Result")]
pub struct ChangeArgs {
    /// Write the result here, and leave FILE as it is
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Change a signed program, and remove its signature. Mach-O gets an ad hoc one instead, with no
    /// entitlements and no hardened runtime
    #[arg(long)]
    pub remove_signature: bool,
}
