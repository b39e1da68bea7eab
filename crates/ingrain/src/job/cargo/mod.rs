//! Packing from a Cargo build script.

mod generated;
mod watch;

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;

use super::pack::Pack;
use crate::base::error::{Cannot, Error, ErrorKind, Result, fail};
use crate::base::message::Message;
use crate::base::size::Size;
use crate::base::text::printable;
use crate::base::threads::lock;
use crate::bundle::secrets::SecretAdvice;
use crate::format::common::advice::FormatAdvice;
use crate::io::input::Input;
use crate::io::output::write_files;
use crate::job::outputs::{Header, OutputKind};
use crate::job::pack::advice::PackAdvice;
use crate::job::report::Report;
use crate::model::anchor::Anchor;
use crate::model::symbol;
use crate::model::target::Target;
use crate::select::advice::SelectAdvice;

/// Packs files for Cargo's target, and links them into the crate that is being built.
///
/// ```no_run
/// // build.rs
/// fn main() -> ingrain::Result<()> {
///     ingrain::Build::new().input("assets").compile("assets")
/// }
/// ```
///
/// The crate then gets the bundle with `ingrain_runtime::bundle!("assets")`. Options are spelled
/// as on the command line, and a wrong one is reported by [`Build::compile`].
#[derive(Debug, Default)]
pub struct Build {
    pack: Pack,
    first_error: Option<Error>,
}

impl Build {
    /// A bundle with no inputs yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder's contents at the root, or a file under its base name.
    pub fn input(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.pack.inputs.push(Input::new(path));
        self
    }

    /// Adds a folder or a file at a path of the bundle.
    pub fn mount(&mut self, at: &str, path: impl Into<PathBuf>) -> &mut Self {
        self.pack.inputs.push(Input::named(at, path));
        self
    }

    /// As [`Build::input`], for a path that need not exist.
    pub fn optional(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.pack.optional.push(Input::new(path));
        self
    }

    /// As [`Build::mount`], for a path that need not exist.
    pub fn mount_optional(&mut self, at: &str, path: impl Into<PathBuf>) -> &mut Self {
        self.pack.optional.push(Input::named(at, path));
        self
    }

    /// Takes only the files that match this glob, or the glob of another call.
    pub fn include(&mut self, glob: &str) -> &mut Self {
        self.set(glob, |pack, glob| pack.select.include.push(glob))
    }

    /// Leaves out the files and folders that match.
    pub fn exclude(&mut self, glob: &str) -> &mut Self {
        self.set(glob, |pack, glob| pack.select.exclude.push(glob))
    }

    /// Packs the files that match although they look like secrets, such as `.env` or a private key.
    pub fn allow_secret(&mut self, glob: &str) -> &mut Self {
        self.set(glob, |pack, glob| pack.select.allow_secret.push(glob))
    }

    /// `[GLOB=]zstd|gzip|br|none[:LEVEL]`. A codec needs its feature, `zstd`, `gzip` or `brotli`. To decode it,
    /// so does `ingrain-runtime`.
    ///
    /// In a debug build, `br` with no level means `br:4`: unoptimised, its default takes ten seconds for each megabyte.
    pub fn compress(&mut self, rule: &str) -> &mut Self {
        let is_slow = rule.rsplit('=').next() == Some("br") && env::var("OPT_LEVEL").is_ok_and(|level| level == "0");
        let rule = if is_slow { &format!("{rule}:4") } else { rule };
        self.set(rule, |pack, rule| pack.select.compress.push(rule))
    }

    /// What the program can decompress, as `zstd,gzip`, and so what an update may use. By default, the codecs of the
    /// rules. `none` is for a program that only passes the stored bytes on.
    pub fn decoders(&mut self, codecs: &str) -> &mut Self {
        self.set(codecs, |pack, decoders| pack.reading.decoders = Some(decoders))
    }

    /// Trains a dictionary on the small files that zstd compresses.
    pub fn dictionary(&mut self) -> &mut Self {
        self.pack.storage.dictionary = true;
        self
    }

    /// Bounds the history that a decoder must keep, to a size such as `4K`.
    pub fn window(&mut self, size: &str) -> &mut Self {
        self.set(size, |pack, Size(size)| pack.storage.window = Some(size))
    }

    /// Stores a file compressed only if that saves this percentage of it, and not the default of 3.
    pub fn min_saving(&mut self, percent: &str) -> &mut Self {
        self.set(percent, |pack, percent| pack.storage.min_saving = Some(percent))
    }

    /// `full` or `compact`.
    pub fn index(&mut self, kind: &str) -> &mut Self {
        self.set(kind, |pack, kind| pack.storage.index = kind)
    }

    /// Marks the files that match as executable, for when they are extracted.
    pub fn executable(&mut self, glob: &str) -> &mut Self {
        self.set(glob, |pack, glob| pack.storage.executable.push(glob))
    }

    /// `[GLOB=]N`.
    pub fn align(&mut self, rule: &str) -> &mut Self {
        self.set(rule, |pack, rule| pack.output.align.push(rule))
    }

    /// Leaves room for the bundle to be updated to this size, such as `64K`, without moving.
    pub fn reserve(&mut self, size: &str) -> &mut Self {
        self.set(size, |pack, Size(size)| pack.output.reserve = size)
    }

    /// Uses this triple in place of Cargo's target, whose name we cannot read if it is a custom one.
    pub fn target(&mut self, triple: &str) -> &mut Self {
        self.set(triple, |pack, target| pack.output.targets = vec![target])
    }

    /// Puts the bundle in a section of its own.
    pub fn section(&mut self, name: &str) -> &mut Self {
        self.pack.output.section = Some(name.to_owned());
        self
    }

    /// Puts the anchor in that section too, so that an update changes nothing outside it. The reserve is then the
    /// size of the whole section.
    pub fn self_contained(&mut self) -> &mut Self {
        self.pack.output.self_contained = true;
        self
    }

    /// Allows a bundle with no files.
    pub fn allow_empty(&mut self) -> &mut Self {
        self.pack.empty = true;
        self
    }

    /// Writes the bundle, and tells Cargo to link it, when to run the script again, and what to warn of.
    pub fn compile(&mut self, name: &str) -> Result<()> {
        self.first_error.take().map_or(Ok(()), Err)?;
        let mut pack = self.pack.clone();
        if pack.output.targets.is_empty() {
            pack.output.targets.push(Target::from_str(&variable("TARGET")?)?);
        }
        let folder = PathBuf::from(variable("OUT_DIR")?);
        claim_name(name, &folder)?;
        let package = format!("{}_{}_", variable("CARGO_PKG_NAME")?, variable("CARGO_PKG_VERSION")?);
        pack.output.prefix = symbol::derive(&package);
        pack.output.suffix = format!("_{}", unique_id(&package, name, &folder));
        let stem = format!("{}{}", pack.output.prefix, symbol::derive(name));
        let [symbol, library] = [Anchor::symbol(&stem), stem].map(|start| start + &pack.output.suffix);
        let file = if pack.output.targets[0].is_msvc() { format!("{library}.lib") } else { format!("lib{library}.a") };
        pack.name = Some(symbol::derive(name));
        pack.output.path = Some(folder.join(file));
        pack.output.kind = Some(OutputKind::Static);
        pack.output.header = Header::None;

        let mut directives = vec![format!("rustc-link-search=native={}", one_line(&folder)?)];
        let optional = pack.optional.iter().map(|input| watch::for_optional(input, &folder));
        let inputs = pack.inputs.iter().map(|input| input.path.clone()).chain(optional);
        // With a `/` at its end, Cargo would not see that the input is a link.
        let mut watched: Vec<_> = inputs.map(|path| path.components().as_path().to_owned()).collect();
        watched.iter().try_for_each(|path| one_line(path).map(drop))?;

        let mut report = pack.run().map_err(|error| error.reworded(with_advice))?;
        watched.extend(report.links.iter().filter_map(|link| watch::for_link(link, &folder)).map(Path::to_owned));
        let paths = watched.iter().filter_map(|path| one_line(path).ok());
        directives.extend(paths.map(|path| format!("rerun-if-changed={path}")));
        report.warn(watch::needless_searches(&watched, &report.dependencies));

        let of_rules = || pack.select.compress.iter().map(|rule| rule.value.encoding).collect();
        let handle = generated::handle(name, &library, &symbol, pack.reading.decoders.unwrap_or_else(of_rules));
        let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        let recipe = generated::recipe(&pack, &report.links, &package)?;
        write_files([
            (folder.join(format!("{name}.ingrain.rs")), handle.into_bytes()),
            (folder.join(format!("{name}.ingrain-paths")), generated::path_table(&report.paths)),
            (folder.join(format!("{name}.ingrain-inputs.rs")), recipe.into_bytes()),
        ])?;
        tell_cargo(directives, &report)
    }

    fn set<T: FromStr<Err = Error>>(&mut self, text: &str, apply: impl FnOnce(&mut Pack, T)) -> &mut Self {
        match text.parse() {
            Ok(value) => apply(&mut self.pack, value),
            Err(error) => _ = self.first_error.get_or_insert(error),
        }
        self
    }
}

/// A second bundle of one name would replace the first's files. So would one in another case, on macOS and Windows.
fn claim_name(name: &str, out_dir: &Path) -> Result<()> {
    static TAKEN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let (mut taken, claimed) = (lock(&TAKEN), out_dir.join(name.to_lowercase()));
    if taken.contains(&claimed) {
        fail!(Conflict, "this build script has already compiled a bundle named '{name}', in this or another case");
    }
    taken.push(claimed);
    Ok(())
}

/// Keeps a bundle's link symbol apart from all others in a program, where a linker would take one for both in silence.
///
/// Two crates may have one name and version, as a fork and its upstream do. Only Cargo's own hash of each tells them
/// apart, and that is in one of the last folders of `OUT_DIR`. The folders above would differ between checkouts.
fn unique_id(package: &str, name: &str, out_dir: &Path) -> String {
    let last_folders: Vec<_> = out_dir.iter().rev().take(3).collect();
    blake3::hash(format!("{:?}", (package, name, last_folders)).as_bytes()).to_hex()[..16].to_owned()
}

/// Prints the directives, and then the report's warnings.
pub(super) fn tell_cargo(directives: Vec<String>, report: &Report) -> Result<()> {
    let warnings = report.messages().map(|warning| format!("warning={}", printable(&with_advice(warning).to_string())));
    let tell = |directive| writeln!(io::stdout(), "cargo::{directive}").cannot("write", "standard output");
    directives.into_iter().chain(warnings).try_for_each(tell)
}

/// Adds the advice to the fact, where a method of [`Build`] can follow it.
fn with_advice(message: Message) -> Message {
    let advice = match (message.advice(), message.advice(), message.advice()) {
        (Some(SelectAdvice::Exclude), ..) => "; `exclude` leaves it out",
        (Some(SelectAdvice::RenameOrExclude), ..) => "; rename it, or leave it out with `exclude`",
        (Some(SelectAdvice::MountElsewhere), ..) => "; give one another place with `mount`",
        (Some(SelectAdvice::MountInput { .. }), ..) => "; give it a place with `mount`",
        (_, Some(PackAdvice::NameAnInput), _) => "; call `input`, or `allow_empty`",
        (_, Some(PackAdvice::AllowEmpty), _) => "; `allow_empty` allows it",
        (.., Some(FormatAdvice::NameSegment { section })) => &format!("; try `section(\"__TEXT,{section}\")`"),
        _ => match message.advice() {
            Some(SecretAdvice { glob }) => &format!("; call `exclude({glob:?})` or `allow_secret({glob:?})`, for each"),
            None => "",
        },
    };
    message.then(advice)
}

pub(super) fn variable(name: &str) -> Result<String> {
    env::var(name).map_err(|error| ErrorKind::Usage.because(format_args!("{name}: {error}; call this from build.rs")))
}

/// Cargo reads its directives as lines of UTF-8, so a line end in a path would start another.
pub(super) fn one_line(path: &Path) -> Result<&str> {
    let text = path.to_str().filter(|text| !text.contains(['\n', '\r']));
    text.ok_or_else(|| ErrorKind::Input.because("Cargo cannot be told of a path like this; rename it").in_file(path))
}
