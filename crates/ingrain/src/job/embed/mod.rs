//! Files as resources: each under its own symbol.

mod header;
mod module;
mod names;
mod res;

use std::collections::HashMap;
use std::path::Path;

use names::Names;
pub use names::Symbols;

use crate::base::error::{Result, fail};
use crate::base::message::OptionName;
use crate::base::progress::Progress;
use crate::bundle::rule::{Alignment, Rules};
use crate::format::common::advice::FormatAdvice;
use crate::io::hash::Hash;
use crate::io::host;
use crate::io::input::{Contents, Input};
use crate::io::output::Draft;
use crate::io::plan::Plan;
use crate::job::outputs::advice::OutputAdvice;
use crate::job::outputs::{Job, Output, OutputKind};
use crate::job::report::Report;
use crate::model::anchor::Anchor;
use crate::model::module::Module;
use crate::model::symbol;
use crate::model::target::Target;

/// Well above what a linker handles in good time; `pack` is the tool for many files.
const MAX_FILES: usize = 1_000_000;
/// Finding a stream's final offset means planning the whole file. Past this many, streams are copied twice instead.
const MAX_PLACED_STREAMS: usize = 16;

/// Writes files as an object that a linker takes, and a header that declares them.
///
/// ```no_run
/// let mut embed = ingrain::Embed::default();
/// embed.inputs.push(ingrain::Input::new("logo.png"));
/// embed.run()?; // logo_png.o and logo_png.h
/// # Ok::<(), ingrain::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Embed {
    /// The files. An input's name is its symbol.
    pub inputs: Vec<Input>,
    /// What to write.
    pub output: Output,
    /// Lets the program change the bytes.
    pub writable: bool,
    /// Puts each array's size in the header, so that `sizeof` works.
    pub sized: bool,
    /// Reaches the bytes through an anchor, so that they can be replaced after linking.
    pub updatable: bool,
    /// Which symbols each file gets.
    pub symbols: Symbols,
    /// Advanced as the job runs.
    pub progress: Progress,
}

/// One file on its way into the object.
struct Resource<'a> {
    path: &'a Path,
    names: Names,
    align: u64,
    contents: Plan,
    /// Known only for an updatable resource.
    hash: Hash,
}

impl Embed {
    /// Writes every output, or none.
    pub fn run(&self) -> Result<Report> {
        // A copy relocation would fix an exported array's size when the program is linked. An anchor does not.
        if self.output.is_shared() && !self.updatable {
            return Self { updatable: true, ..self.clone() }.run();
        }
        self.check_options()?;
        let names = self.inputs.iter().map(|input| Names::of(input, &self.symbols)).collect::<Result<Vec<_>>>()?;
        names::check_distinct(&self.inputs, self.claims(&names))?;
        let mut job = Job::new(&self.output, &names[0].base, &self.progress)?;
        if job.kind == OutputKind::C {
            self.check_c_can_express()?;
        }
        if job.kind == OutputKind::Res {
            res::check(self, &names)?;
        }
        if !self.output.prefix.is_empty() {
            names.iter().flat_map(Names::all).try_for_each(|name| symbol::check(&self.link_name(name)))?;
        }

        if job.kind != OutputKind::Res {
            let hides_another = |names: &Names| symbol::hides_another(&names.start, OutputAdvice::RenameSymbol);
            job.report.warn(names.iter().filter_map(hides_another));
        }

        job.ignores(
            self.sized && job.header.is_none(),
            OptionName("sized"),
            "it changes only the header, and none is written",
        );
        let alignments = Rules::new(&self.output.align);
        let paths: Vec<_> = self.inputs.iter().map(|input| path_for_globs(&input.path)).collect();
        job.report.warn(alignments.check_used(OptionName("align"), paths.iter().map(AsRef::as_ref), &[]));

        let draft = job.draft()?;
        let mut resources = Vec::with_capacity(names.len());
        let mut to_stream = Vec::new();
        for (at, (input, names)) in self.inputs.iter().zip(names).enumerate() {
            let (contents, id) = Contents::of(&input.path)?;
            match contents {
                Contents::Sized(_) => job.depend_on(&input.path, id)?,
                Contents::Stream(_) => job.protect(&input.path, id)?,
            }
            let contents = match contents {
                Contents::Sized(plan) if !self.updatable => plan,
                contents => {
                    let len = if let Contents::Sized(plan) = &contents { plan.len() } else { 0 };
                    to_stream.push((at, contents));
                    draft.stand_in(at, len)
                }
            };
            let align = Alignment::of(&alignments, &paths[at]);
            resources.push(Resource { path: &input.path, names, align, contents, hash: Hash::default() });
        }
        self.stream(&job, &draft, &mut resources, to_stream)?;

        let kind = job.kind;
        let header = match kind {
            OutputKind::Res => res::header(self, &resources),
            _ => header::text(self, &resources, module::is_far(self, &resources, job.target())),
        };
        job.finish(draft, |target| self.module(kind, &resources, target), header)
    }

    fn module(&self, kind: OutputKind, resources: &[Resource], target: &Target) -> Result<Module> {
        match kind {
            OutputKind::Res => Ok(res::module(self, resources)),
            _ => module::build(self, resources, target),
        }
    }

    /// Copies the inputs that have no known size, or must be hashed, straight to their final offsets in the draft.
    fn stream(
        &self,
        job: &Job,
        draft: &Draft,
        resources: &mut [Resource],
        to_stream: Vec<(usize, Contents)>,
    ) -> Result<()> {
        let mut places = HashMap::new();
        let mut places_are_stale = true;
        let mut streams = 0;
        let mut end = 0;
        for (at, contents) in to_stream {
            if places_are_stale && streams < MAX_PLACED_STREAMS {
                places = draft.places(&job.plan(|target| self.module(job.kind, resources, target))?);
            }
            let offset = places.get(&at).map_or(end, |&place| place.max(end));
            places_are_stale = matches!(contents, Contents::Stream(_));
            let resource = &mut resources[at];
            (resource.contents, resource.hash) = match contents {
                Contents::Sized(plan) => {
                    self.progress.expect(plan.len());
                    draft.store(&plan, offset)?
                }
                Contents::Stream(stream) => {
                    streams += 1;
                    let mut hasher = blake3::Hasher::new();
                    let watch = |chunk: &[u8]| {
                        if self.updatable {
                            hasher.update(chunk);
                        }
                    };
                    (draft.stream(&stream, offset, job.target().max_size(), watch)?, hasher.finalize().into())
                }
            };
            end = offset + resource.contents.len();
        }
        Ok(())
    }

    fn check_options(&self) -> Result<()> {
        if self.inputs.is_empty() {
            fail!(Usage, "there is no file to embed");
        }
        if self.inputs.len() > MAX_FILES {
            fail!(Limit, "there are {} files; the limit for one object is {MAX_FILES}", self.inputs.len());
        }
        Input::check_stdin_is_read_once(&self.inputs)?;
        let fixed = [
            (self.sized, OptionName("sized")),
            (self.writable, OptionName("writable")),
            (!self.symbols.is_plain(), OptionName("symbols")),
        ];
        if let Some((_, option)) = fixed.into_iter().find(|(is_set, _)| *is_set && self.updatable) {
            let other = match self.output.is_shared() {
                true => "a shared library, whose data is read-only and may be swapped",
                false => "updatable resources, which are read-only and may move or grow",
            };
            fail!(Usage, [option, " does not go with ", other]);
        }
        let Output { reserve, self_contained, .. } = self.output;
        if (reserve > 0 || self_contained) && !self.updatable {
            let option = if reserve > 0 { OptionName("reserve") } else { OptionName("self_contained") };
            fail!(Usage, [option, " needs ", OptionName("updatable")]);
        }
        if reserve > 0 && self_contained && self.inputs.len() > 1 {
            let fact = " is the size of a self-contained section, which several files cannot share";
            fail!(Usage, advice: FormatAdvice::PackInstead, [OptionName("reserve"), fact]);
        }
        Ok(())
    }

    fn check_c_can_express(&self) -> Result<()> {
        if self.updatable {
            fail!(Usage, [OptionName("updatable"), " needs a relocation that C cannot express; write an object"]);
        }
        if self.symbols.has_end_symbol() {
            let fault = " needs a symbol at an array's end, which C cannot define; write an object";
            fail!(Usage, [OptionName("symbols"), fault]);
        }
        Ok(())
    }

    /// Every name that the header defines or declares, with the position of its input.
    fn claims<'a>(&'a self, names: &'a [Names]) -> impl Iterator<Item = (usize, String)> + 'a {
        names.iter().enumerate().flat_map(move |(at, names)| {
            let anchor = self.updatable.then(|| Anchor::symbol(&self.link_name(&names.start)));
            let prefixed = names.all().filter(|_| !self.output.prefix.is_empty()).map(|name| self.link_name(name));
            names.all().map(str::to_owned).chain(prefixed).chain(anchor).map(move |name| (at, name))
        })
    }

    fn link_name(&self, name: &str) -> String {
        format!("{}{name}", self.output.prefix)
    }

    /// The pointer by which code reaches a symbol that is too far away for it.
    fn far_name(&self, name: &str) -> String {
        format!("ingrain_far_{}", self.link_name(name))
    }
}

/// As it was typed, with `/` between its parts and no `./` before them.
fn path_for_globs(path: &Path) -> String {
    host::with_slashes(&path.strip_prefix(".").unwrap_or(path).to_string_lossy()).into_owned()
}
