//! Plans a job's output, and writes it together with its header and depfile.

use std::fs;

use super::{Job, OutputKind, depfile, links};
use crate::base::HAS_ALL_JOBS;
use crate::base::error::{Result, fail};
use crate::base::progress::Progress;
use crate::format::common::advice::FormatAdvice;
use crate::format::pe::object::Checksums;
use crate::format::pe::res;
use crate::format::{c, fat, link, write};
use crate::io::output::{self, Crcs, Destination, Draft, Finished};
use crate::io::plan::Plan;
use crate::job::report::Report;
use crate::model::module::{Module, Scope};
use crate::model::target::{Format, Target};

impl Job {
    pub fn draft(&self) -> Result<Draft> {
        Ok(Draft::create(self.destination.clone(), output::DATA, &self.progress)?.with_crcs(self.crcs.clone()))
    }

    /// The output, given a way to make the module for each target.
    pub fn plan(&self, module: impl Fn(&Target) -> Result<Module>) -> Result<Plan> {
        let module = |target: &Target| -> Result<Module> {
            let mut module = module(target)?;
            let linked = module.symbols.iter_mut().filter(|symbol| !matches!(symbol.scope, Scope::Local));
            linked.for_each(|symbol| symbol.name += &self.symbol_suffix);
            Ok(module)
        };
        let plan = fat::plan(&self.targets, |target| match self.kind {
            OutputKind::Object => write::plan(module(target)?, target),
            OutputKind::Static => write::static_library(module(target)?, target),
            OutputKind::Res => res::plan(module(target)?),
            OutputKind::Shared => link::plan(module(target)?, target, self.file_name()),
            // This plan only gives streams a place in the draft. `write_c` later turns them into text.
            OutputKind::C => c::check(&module(target)?),
            OutputKind::Bundle | OutputKind::Bin | OutputKind::Hex | OutputKind::Srec | OutputKind::Uf2 => {
                fail!(Usage, advice: FormatAdvice::PackInstead, "resources cannot be a bare bundle")
            }
        });
        plan.map_err(|error| error.in_file(self.destination.path()))
    }

    /// Writes the output, the header and the depfile: all, or none.
    pub fn finish(
        mut self,
        draft: Draft,
        module: impl Fn(&Target) -> Result<Module>,
        header: String,
    ) -> Result<Report> {
        if let (Some(destination), Format::Coff(abi)) = (self.import_library.take(), self.target().format) {
            let library = link::import_library(&module(self.target())?, self.target(), &abi, self.file_name());
            let library = library.map_err(|error| error.in_file(self.destination.path()))?;
            self.companions.push((destination, library.read(0, library.len())?));
        }
        let (draft, plan) = match self.kind {
            OutputKind::C => self.write_c(&module(self.target())?)?,
            _ => (draft, self.plan(module)?),
        };
        self.commit(draft, plan, header)
    }

    /// As [`Job::finish`], for an output that is not made from a module.
    pub fn commit(mut self, draft: Draft, plan: Plan, header: String) -> Result<Report> {
        self.companions.extend(self.header.take().map(|destination| (destination, header.into_bytes())));

        self.report.links = links::on_the_way_to(self.entrances);
        self.report.dependencies.extend(self.report.links.iter().map(|link| links::folder_of(link).join(".")));

        let mut files = Vec::new();
        if HAS_ALL_JOBS && let Some(destination) = self.depfile {
            let rule = depfile::rule(&self.destination, &self.report.dependencies);
            files.push(Finished::new(destination, rule.into(), &self.progress)?);
        }
        for (destination, text) in self.companions {
            files.extend(if_changed(destination, text, &self.progress)?);
        }
        // Last, so that a build which sees a new object can trust the files beside it.
        let output = match &self.crcs {
            Some(crcs) => finish_with_checksums(draft, plan, crcs)?,
            None => draft.finish(plan)?,
        };
        output::commit(files.into_iter().chain([output]))?;
        // The rename touched the folder. If that is an input, Make would find it newer than the output. A failure
        // here only costs a rebuild.
        let _ = self.destination.touch();
        Ok(self.report)
    }

    /// C source is generated from the first draft, which holds the raw bytes, so it needs a second one.
    fn write_c(&self, module: &Module) -> Result<(Draft, Plan)> {
        let draft = self.draft()?;
        let mut len = 0;
        let append = |text: &[u8]| {
            draft.write_at(len, text)?;
            len += text.len() as u64;
            Ok(())
        };
        c::write(module, append).map_err(|error| error.in_file(self.destination.path()))?;
        let plan = draft.drafted(0, len);
        Ok((draft, plan))
    }

    /// The output's name without its folder, unless it is a stream.
    fn file_name(&self) -> Option<&str> {
        self.destination.path().file_name().filter(|_| self.destination.is_file())?.to_str()
    }
}

fn finish_with_checksums(draft: Draft, plan: Plan, crcs: &Crcs) -> Result<Finished> {
    let checksums = Checksums::locate(&plan)?;
    crcs.expect(&checksums.sections);
    let mut output = draft.finish(plan)?;
    let contents = output.contents();
    for (offset, bytes) in checksums.fill(contents, |span, initial| crcs.of(contents, span, initial))? {
        output.amend(offset, bytes)?;
    }
    Ok(output)
}

/// `None` if the file already has this text. It then keeps its time, and causes no rebuild.
pub(crate) fn if_changed(destination: Destination, text: Vec<u8>, progress: &Progress) -> Result<Option<Finished>> {
    let holds_it = destination.resolved().is_some_and(|path| {
        fs::metadata(path).is_ok_and(|old| old.len() == text.len() as u64)
            && fs::read(path).is_ok_and(|old| old == text)
    });
    (!holds_it).then(|| Finished::new(destination, text.into(), progress)).transpose()
}
