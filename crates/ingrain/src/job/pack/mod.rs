//! Files and folders as one bundle, in which a program finds them by path.

pub(crate) mod advice;
mod header;
mod intercept;
mod options;
#[cfg(feature = "update")]
mod partition;
mod path_names;
mod previous;

use std::path::Path;

pub use options::{Partition, Reading, Storage};

use crate::base::HAS_ALL_JOBS;
use crate::base::error::{Result, fail};
use crate::base::message::{Message, OptionName, message};
use crate::base::progress::Progress;
use crate::bundle::rule::Unmatched;
use crate::bundle::{self, Decoders, Settings, dictionary};
use crate::io::hash::Hash;
use crate::io::input::Input;
use crate::io::output::Draft;
use crate::io::plan::Plan;
use crate::job::outputs::earlier;
use crate::job::outputs::{Job, NOT_LINKED, Output, OutputKind};
use crate::job::pack::advice::PackAdvice;
use crate::job::report::Report;
use crate::model::anchor::{Anchor, PayloadKind};
use crate::model::module::{Module, Section, SectionKind};
use crate::model::partition::ADDRESS_SPACE;
use crate::model::symbol;
use crate::model::target::{FAR_LIMIT, Format, Target};
use crate::select::{Select, Selection};

/// Writes files and folders as an object that holds one bundle, and a header that declares it. The output
/// can also be the bundle alone, as a file or for a flash partition.
///
/// ```no_run
/// let mut pack = ingrain::Pack::default();
/// pack.inputs.push(ingrain::Input::new("assets"));
/// pack.select.compress.push("*.json=zstd".parse()?);
/// pack.run()?; // assets.o, assets.h and ingrain.h
/// # Ok::<(), ingrain::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pack {
    /// Files and folders. An input's name is where it goes; one that ends in `/` is a folder to go in.
    /// Without a name, a folder's contents go at the root, and a file under its base name.
    pub inputs: Vec<Input>,
    /// More inputs, which need not exist. With only these, the bundle may be empty.
    pub optional: Vec<Input>,
    /// What to write.
    pub output: Output,
    /// Which files to take, and which to compress.
    pub select: Select,
    /// The bundle's name in C. By default it comes from the output, or else the first input.
    pub name: Option<String>,
    /// Allows a bundle with no files, to be filled after linking.
    pub empty: bool,
    /// How the files are stored.
    pub storage: Storage,
    /// How the program reads them.
    pub reading: Reading,
    /// Where a flash partition lies.
    pub partition: Partition,
    /// Advanced as the job runs.
    pub progress: Progress,
}

/// A bundle's options with every default filled in.
struct Packer<'a> {
    output: &'a Output,
    kind: OutputKind,
    name: String,
    settings: Settings,
    decoders: Decoders,
    standalone: bool,
}

impl Pack {
    /// Writes every output, or none.
    pub fn run(&self) -> Result<Report> {
        let optional = self.optional.iter().map(Input::to_optional);
        let inputs: Vec<_> = self.inputs.iter().cloned().chain(optional).collect();
        if inputs.is_empty() && !self.empty {
            fail!(Usage, advice: PackAdvice::NameAnInput, "there is nothing to pack");
        }
        let name = self.name(&inputs)?;
        let mut job = Job::new(&self.output, &name, &self.progress)?;
        let settings = self.settings()?;
        let decoders = self.reading.decoders.unwrap_or(settings.codecs());
        let standalone = self.reading.standalone;
        let mut packer = Packer { output: &self.output, kind: job.kind, name, settings, decoders, standalone };
        if self.output.reserve > 0 && matches!(job.kind, OutputKind::Bundle | OutputKind::C) {
            let needs = " needs an output that is linked as it is, such as an object, or a flash partition";
            fail!(Usage, [OptionName("reserve"), needs]);
        }
        #[cfg(not(feature = "update"))]
        if job.kind.is_partition() || !matches!(self.partition, Partition { address: None, family: None, merge: None })
        {
            fail!(Unsupported, "writing a flash partition needs ingrain's `update` feature");
        }
        #[cfg(feature = "update")]
        let program = partition::check_options(self, &packer, &mut job)?;
        #[cfg(feature = "update")]
        if job.kind.is_partition() {
            packer.settings.set(&partition::settings(&packer.name, self.output.reserve, decoders));
        }
        self.warn_of_ignored_options(&mut job, &packer);
        job.report.warn(self.needs_library_on_bare_metal(&job, decoders));
        if HAS_ALL_JOBS && job.header.is_some() {
            job.report.warn(symbol::hides_another(&packer.name, PackAdvice::RenameBundle));
        }
        if HAS_ALL_JOBS && !self.reading.no_runtime {
            header::add_runtime(&packer, &mut job)?;
        }
        if HAS_ALL_JOBS && let Some(path) = &self.reading.intercept {
            intercept::add_sources(&packer, path, !self.reading.no_runtime, &mut job)?;
        }

        let select = Select { keeps_tree: self.reading.intercept.is_some(), ..self.select.clone() };
        let mut selection = Selection::of(&inputs, &select, &earlier::own_outputs(job.outputs()))?;
        job.report.warn(selection.warnings.drain(..));
        packer.settings.filter = selection.filter.clone();
        packer.settings.tree = selection.tree.take();
        if selection.shows_unused_rules() {
            job.report.warn(packer.settings.align.check_used(OptionName("align"), selection.paths(), &inputs));
            let unmatched = Unmatched::among(OptionName("executable"), &self.storage.executable, selection.paths());
            job.report.warn(Unmatched::explain(&unmatched, selection.paths(), &inputs));
        }
        if HAS_ALL_JOBS && self.select.dry_run {
            job.report.choices = selection.choices(&packer.settings);
            return Ok(job.report);
        }
        if let (Some(input), [], false) = (self.inputs.first(), &selection.members[..], self.empty) {
            let input = input.path.display();
            fail!(Input, advice: PackAdvice::AllowEmpty, "{input}: there is no file to pack");
        }

        if self.storage.dictionary {
            packer.settings.dictionary = dictionary::train(&selection.members, &packer.settings)?;
            let reason = "too few small files are compressed with zstd to train one on";
            job.ignores(packer.settings.dictionary.is_empty(), OptionName("dictionary"), reason);
        }
        packer.settings.version = packer.settings.lowest_version(decoders);

        let draft = job.draft()?;
        let stored = packer.store(&job, &draft, &mut selection);
        let (bundle, hash, paths) = stored.map_err(|error| error.in_file(job.destination.path()))?;
        job.report.paths = paths;
        job.entrances.append(&mut selection.entrances);
        job.report.dependencies.extend(selection.into_dependencies());
        #[cfg(feature = "update")]
        if job.kind.is_partition() {
            let plan = partition::plan(self, job.kind, program, bundle)
                .map_err(|error| error.in_file(job.destination.path()))?;
            return job.commit(draft, plan, String::new());
        }
        if job.kind == OutputKind::Bundle {
            return job.commit(draft, bundle, String::new());
        }
        let mut header = String::new();
        if HAS_ALL_JOBS && job.header.is_some() {
            let macros = self.reading.path_names.then(|| path_names::definitions(&packer.name, &job.report.paths));
            header = header::text(&packer, &macros.transpose()?.unwrap_or_default());
        }
        job.finish(draft, |target| packer.module(bundle.clone(), hash, target), header)
    }

    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::new(&self.output.align, &self.select.compress);
        settings.index = self.storage.index;
        settings.set_executable(self.storage.executable.clone());
        settings.min_saving = self.storage.min_saving.unwrap_or(settings.min_saving);
        if let Some(size) = self.storage.window {
            settings.set_window(size)?;
        }
        if self.storage.dictionary && settings.codecs().codecs().all(|codec| codec.with_dictionary.is_none()) {
            fail!(Usage, [OptionName("dictionary"), " needs a ", OptionName("compress"), " rule that names zstd"]);
        }
        Ok(settings)
    }

    fn warn_of_ignored_options(&self, job: &mut Job, Packer { settings, decoders, .. }: &Packer) {
        // With a decoder, an update may yet compress files, and would follow both.
        if settings.codecs().codecs().chain(decoders.codecs()).next().is_none() {
            job.ignores(self.storage.window.is_some(), OptionName("window"), "no file is compressed");
            job.ignores(self.storage.min_saving.is_some(), OptionName("min_saving"), "no file is compressed");
        }
        let Reading { standalone, path_names, decoders: stated, .. } = self.reading;
        if job.header.is_none() {
            job.ignores(standalone, OptionName("standalone"), "it changes only the header and the files beside it");
            job.ignores(path_names, OptionName("path_names"), "it changes only the header, and none is written");
        } else if decoders.c_decoders().next().is_none() {
            job.ignores(standalone, OptionName("standalone"), "the program needs no decoder for zstd or gzip");
        }
        if job.kind == OutputKind::Bundle {
            job.ignores(self.name.is_some(), OptionName("name"), NOT_LINKED);
            let reason = "the program that loads a bare bundle brings its own";
            job.ignores(stated.is_some(), OptionName("decoders"), reason);
        } else if job.kind == OutputKind::C && job.header.is_none() {
            let reason = "for C it changes only the header, and none is written";
            job.ignores(stated.is_some(), OptionName("decoders"), reason);
        }
    }

    /// A warning, if the header will include a codec's own header that the toolchain is unlikely to have.
    fn needs_library_on_bare_metal(&self, job: &Job, decoders: Decoders) -> Option<Message> {
        let is_bare_metal = matches!(job.target().format, Format::Elf(abi) if !abi.hosted);
        if !is_bare_metal || job.header.is_none() || self.reading.decoders.is_some() || self.reading.standalone {
            return None;
        }
        let needed = decoders.c_decoders().map(|(codec, decoder)| (codec.name.to_owned(), decoder.library));
        let (codecs, libraries): (Vec<_>, Vec<_>) = needed.unzip();
        (!codecs.is_empty()).then(|| {
            let libraries = libraries.join(" and ");
            message!(advice: PackAdvice::StateDecoders { codecs }, "the program will need {libraries} built for {}", job.target())
        })
    }

    fn name(&self, inputs: &[Input]) -> Result<String> {
        if let Some(name) = &self.name {
            return symbol::check(name).map(|()| name.clone());
        }
        let output = self.output.path.as_deref().filter(|path| path.as_os_str() != "-" && !path.starts_with("/dev"));
        // `.` and `..` have their names only once they are resolved.
        let resolve = |path: &Path| path.file_name().map(Into::into).or_else(|| path.canonicalize().ok());
        let input = inputs.first().filter(|input| !input.is_stdin()).and_then(|input| resolve(&input.path));
        match output.and_then(Path::file_stem).or(input.as_deref().and_then(Path::file_name)) {
            Some(stem) => Ok(symbol::derive(&stem.to_string_lossy())),
            None => fail!(Usage, advice: PackAdvice::NameTheBundle, "the bundle has no name"),
        }
    }
}

impl Packer<'_> {
    fn store(&self, job: &Job, draft: &Draft, selection: &mut Selection) -> Result<(Plan, Hash, Vec<String>)> {
        let (offset, limit) = match self.kind {
            OutputKind::Bundle => (0, FAR_LIMIT),
            kind if kind.is_partition() => (0, ADDRESS_SPACE),
            _ => {
                let trial = job.plan(|target| self.module(draft.stand_in(0, 1), Hash::default(), target))?;
                (draft.places(&trial).remove(&0).unwrap_or(0), job.target().max_size())
            }
        };
        let mut writer = bundle::Writer::new(draft, offset, &self.settings, limit)?;
        if let Some(old) = writer.can_reuse().then(|| previous::bundle(&job.destination, offset)).flatten() {
            writer.reuse(&old);
        }
        writer.add(&mut selection.members)?;
        writer.finish()
    }

    fn module(&self, bundle: Plan, hash: Hash, target: &Target) -> Result<Module> {
        let output = self.output;
        let align = self.settings.widest_alignment();
        let mut module = Module::default();
        if self.kind == OutputKind::C {
            // Portable C cannot say how far one object is from another, so there is no anchor.
            let name = self.array_name();
            let kind = output.section_kind(SectionKind::ReadOnly);
            let len = bundle.len();
            module.define(output.scope(), Section::new(&name, kind, align, bundle));
            module.define_size(&format!("{name}_size"), output.scope(), len, target);
            return Ok(module);
        }
        let far = target.is_far(bundle.len().max(output.reserve));
        let anchor = Anchor { decoders: self.decoders.0, hash, ..output.anchor(PayloadKind::Bundle, &self.name) };
        let payload = Section::new(&anchor.name, output.section_kind(SectionKind::Payload), align, bundle);
        anchor.define(&mut module, Section { far, ..payload }, output.scope(), target)?;
        Ok(module)
    }

    fn anchor_name(&self) -> String {
        Anchor::symbol(&format!("{}{}", self.output.prefix, self.name))
    }

    fn array_name(&self) -> String {
        format!("{}{}_bundle", self.output.prefix, self.name)
    }
}
