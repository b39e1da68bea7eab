//! What `embed` and `pack` share: which files to write, and in what kind. `writing` writes them together.

pub(crate) mod advice;
pub(crate) mod depfile;
pub(crate) mod earlier;
pub(crate) mod header;
pub(crate) mod links;
mod options;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use options::{Header, Output, OutputKind};
pub(crate) use writing::if_changed;

use crate::base::error::{Result, fail};
use crate::base::message::{OptionName, message};
use crate::base::progress::Progress;
use crate::format::link;
use crate::io::host::{self, FileId};
use crate::io::output::{Crcs, Destination};
use crate::job::outputs::advice::OutputAdvice;
use crate::job::report::Report;
use crate::model::symbol;
use crate::model::target::advice::TargetAdvice;
use crate::model::target::{Format, Target};

pub(crate) const NOT_LINKED: &str = "a bare bundle is not linked, and has no symbols or sections";

/// The files that one run of `embed` or `pack` writes: [`Output`], with defaults filled in and paths checked.
pub(crate) struct Job {
    pub kind: OutputKind,
    /// Never empty.
    pub targets: Vec<Target>,
    pub destination: Destination,
    pub header: Option<Destination>,
    depfile: Option<Destination>,
    /// What a program links against to use a DLL.
    import_library: Option<Destination>,
    /// Files that go with the output, such as its header. They keep their time if unchanged.
    companions: Vec<(Destination, Vec<u8>)>,
    /// The paths by which inputs were reached. Symbolic links on them add their folders to the depfile.
    pub entrances: Vec<PathBuf>,
    /// Only for a COFF object or library, whose sections have checksums.
    crcs: Option<Arc<Crcs>>,
    symbol_suffix: String,
    pub report: Report,
    progress: Progress,
}

impl Job {
    /// `stem` names the output if the user does not.
    pub fn new(options: &Output, stem: &str, progress: &Progress) -> Result<Self> {
        check_names(options)?;
        let targets = if options.targets.is_empty() { vec![Target::host()?] } else { options.targets.clone() };
        let default_kind = options.kind.unwrap_or(OutputKind::Object);
        let path = options.path.clone().unwrap_or_else(|| default_kind.default_path(stem, &targets[0]));
        let destination = Destination::of(&path)?;
        let kind = match options.kind {
            Some(kind) => kind,
            None if destination.is_file() => OutputKind::from_extension(&path)?,
            None => OutputKind::from_extension(&path).unwrap_or(default_kind),
        };

        if kind == OutputKind::C {
            check_c_output(options, &path)?;
        }
        if kind == OutputKind::Shared {
            targets.iter().try_for_each(|target| link::check(&path, target)).map_err(|error| error.in_file(&path))?;
        }

        if kind == OutputKind::Res && targets.len() > 1 {
            fail!(Usage, advice: TargetAdvice::OmitTarget, "a .res file suits every Windows target");
        }

        if options.self_contained && !kind.is_bare() {
            check_can_be_self_contained(options, kind, &targets[0])?;
        }

        let mut report = Report::default();
        let header = match &options.header {
            Header::At(_) if kind.is_bare() => fail!(Usage, "a bare bundle has no header"),
            Header::At(path) => Some(Destination::of(path)?),
            Header::Beside if destination.is_file() && !kind.is_bare() => {
                let path = path.with_extension("h");
                report.warn(header::hides_another(&path));
                Some(header::derived_destination(&path, OutputAdvice::FreeHeaderPath)?)
            }
            Header::Beside | Header::None => None,
        };
        let depfile = options.depfile.as_deref().map(Destination::of).transpose()?;
        let is_dll =
            kind == OutputKind::Shared && matches!(targets[0].format, Format::Coff(_)) && destination.is_file();
        let import_library = is_dll.then(|| earlier::import_library_destination(&path)).transpose()?;

        let has_object = matches!(kind, OutputKind::Object | OutputKind::Static);
        let has_checksums = has_object && matches!(targets[0].format, Format::Coff(_));

        let mut job = Self {
            kind,
            targets,
            destination,
            header,
            depfile,
            import_library,
            companions: Vec::new(),
            entrances: Vec::new(),
            crcs: has_checksums.then(Arc::default),
            symbol_suffix: options.suffix.clone(),
            report,
            progress: progress.clone(),
        };
        job.check_outputs_differ()?;
        job.warn_of_ignored_options(options);
        for path in &options.dependencies {
            // Only regular files count: a pipe that supplied arguments has been read and is gone.
            if let Some(metadata) = fs::metadata(path).ok().filter(fs::Metadata::is_file) {
                job.depend_on(path, host::identity(path, &metadata))?;
            }
        }
        Ok(job)
    }

    /// Warns that an option, if it was given, changes nothing, and says why.
    pub fn ignores(&mut self, is_given: bool, option: OptionName, reason: &str) {
        self.report.warn(is_given.then(|| message!([option, " has no effect: ", reason])));
    }

    fn warn_of_ignored_options(&mut self, options: &Output) {
        let has_target = !options.targets.is_empty();
        if self.kind == OutputKind::C || self.kind.is_bare() {
            self.ignores(has_target, OptionName("targets"), "this kind of output is the same for every machine");
        }
        if self.kind == OutputKind::Res && !matches!(self.target().format, Format::Coff(_)) {
            self.ignores(has_target, OptionName("targets"), "a .res file is always for Windows");
        }
        if self.kind.is_bare() {
            self.ignores(options.self_contained, OptionName("self_contained"), NOT_LINKED);
            self.ignores(options.section.is_some(), OptionName("section"), NOT_LINKED);
            self.ignores(options.export, OptionName("export"), NOT_LINKED);
            self.ignores(!options.prefix.is_empty(), OptionName("prefix"), NOT_LINKED);
        }
    }

    /// The first target, for what all slices of a fat file have in common.
    pub fn target(&self) -> &Target {
        &self.targets[0]
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Destination> {
        let companions = self.companions.iter().map(|(destination, _)| destination);
        let optional = [&self.header, &self.depfile, &self.import_library].into_iter().flatten();
        [&self.destination].into_iter().chain(optional).chain(companions)
    }

    /// Refuses to go on if an output would replace the file at `path`.
    pub fn protect(&self, path: &Path, id: Option<FileId>) -> Result<()> {
        self.outputs().try_for_each(|output| output.spare(path, id))
    }

    /// Writes a file that the header includes, if the header is written to a file.
    pub fn add_beside_header(&mut self, name: &str, text: &str) -> Result<()> {
        let Some(header) = self.header.as_ref().filter(|header| header.is_file()) else { return Ok(()) };
        let destination =
            header::derived_destination(&header.path().with_file_name(name), OutputAdvice::FreeRuntimePath)?;
        self.companions.push((destination, text.into()));
        self.check_outputs_differ()
    }

    /// Protects an input, and lists it in the depfile.
    pub fn depend_on(&mut self, path: &Path, id: Option<FileId>) -> Result<()> {
        self.protect(path, id)?;
        self.report.dependencies.push(path.to_owned());
        self.entrances.extend(self.depfile.is_some().then(|| path.to_owned()));
        Ok(())
    }

    fn check_outputs_differ(&self) -> Result<()> {
        let outputs: Vec<_> = self.outputs().collect();
        for (at, output) in outputs.iter().enumerate() {
            if outputs[..at].iter().any(|earlier| earlier.is_same(output)) {
                fail!(Usage in output.path(), "is named for two outputs; give each its own file");
            }
        }
        Ok(())
    }
}

fn check_names(options: &Output) -> Result<()> {
    if !options.prefix.is_empty() && !symbol::is_identifier(&options.prefix) {
        fail!(Usage, "the prefix '{}' cannot start a C identifier", options.prefix);
    }
    match &options.section {
        Some(name) if name.is_empty() || name.contains(char::is_control) => {
            fail!(Usage, "'{name}' cannot be the name of a section")
        }
        _ => Ok(()),
    }
}

fn check_can_be_self_contained(options: &Output, kind: OutputKind, target: &Target) -> Result<()> {
    if options.section.is_none() {
        fail!(Usage, [OptionName("self_contained"), " needs ", OptionName("section")]);
    }
    if matches!(kind, OutputKind::C | OutputKind::Res) {
        fail!(Usage, [OptionName("self_contained"), " needs an output that can be updated, such as an object"]);
    }
    // There an update finds anchors by their section, and also changes a checksum or signature.
    if matches!(target.format, Format::Coff(_) | Format::MachO(_)) {
        fail!(Usage, [OptionName("self_contained"), format!(" is for ELF and Wasm, and not for {target}")]);
    }
    Ok(())
}

fn check_c_output(options: &Output, path: &Path) -> Result<()> {
    if options.targets.len() > 1 {
        fail!(Usage, advice: TargetAdvice::OmitTarget, "a C file suits every target");
    }
    // The default name may well be that of one of the user's own sources.
    if options.path.is_none() {
        header::derived_destination(path, OutputAdvice::FreeOutputPath)?;
    }
    Ok(())
}
