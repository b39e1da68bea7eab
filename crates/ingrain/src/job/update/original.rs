//! The file that is being changed: locking it, closing its envelope, and replacing it.

use std::fs::{self, File, Metadata};
use std::path::Path;
use std::sync::Arc;

use super::check::{self, Intent};
use crate::base::error::{Cannot, Result, fail};
use crate::format::common::image::{Image, Rewritten};
use crate::format::detect::Class::Bits32;
use crate::format::detect::{FileType, detect};
use crate::format::firmware::flash::check_is_not_sealed;
use crate::format::surroundings;
use crate::io::host::{self, UpdateLock};
use crate::io::input::Contents;
use crate::io::output::{self, Destination, Draft};
use crate::io::plan::{Plan, View};
use crate::io::source::{self, Source};
use crate::job::container::{self, Container};
use crate::job::report::Report;
use crate::job::update::advice::UpdateAdvice;

/// Nobody else may read the draft before it has the original's owner and mode.
const PRIVATE: u32 = 0o600;

pub(crate) struct Original {
    pub container: Container,
    pub destination: Destination,
    pub remove_signature: bool,
    /// What a new output is created with.
    pub mode: u32,
    /// Only if the output replaces this file.
    replaced: Option<Replaced>,
}

struct Replaced {
    source: Arc<Source>,
    /// As we found it.
    metadata: Metadata,
    /// Without one, the check just before the rename is the only guard.
    _lock: Option<UpdateLock>,
}

impl Original {
    /// For a job that needs a program's headers, which firmware lacks.
    pub fn open(path: &Path, output: Option<&Path>) -> Result<Self> {
        let original = Self::open_any(path, output)?;
        if original.container.is_firmware() {
            fail!(Unsupported in path, "is a firmware image, and not a program");
        }
        Ok(original)
    }

    pub fn open_any(path: &Path, output: Option<&Path>) -> Result<Self> {
        let (file, metadata) = container::open_file(path)?;
        let destination = Destination::of(output.unwrap_or(path))?;
        let read = |file, metadata: &Metadata| -> Result<_> {
            let source = Source::held(path.to_owned(), file, Some(metadata));
            Ok((Container::of(path, View::range(Arc::clone(&source), 0, metadata.len()))?, source))
        };
        if output.is_some() && !destination.replaces(path, host::identity(path, &metadata)) {
            return Self::new(read(file, &metadata)?.0, destination, host::mode(&metadata), None);
        }
        let Some(resolved) = destination.resolved() else {
            fail!(Usage, advice: UpdateAdvice::WriteElsewhere, "{}: cannot be replaced", path.display());
        };
        // The update that we may wait for replaces the file, and on Windows our handle would be in its way.
        drop(file);
        let lock = UpdateLock::take(resolved);
        let (file, metadata) = container::open_file(path)?;
        let (container, source) = read(file, &metadata)?;
        Self::new(container, destination, PRIVATE, Some(Replaced { source, metadata, _lock: lock }))
    }

    pub fn in_memory(name: &Path, program: &[u8], output: &Path) -> Result<Self> {
        Self::new(Container::of(name, program.to_vec().into())?, Destination::of(output)?, output::PROGRAM, None)
    }

    fn new(container: Container, destination: Destination, mode: u32, replaced: Option<Replaced>) -> Result<Self> {
        container.in_file(|| container.envelope.check_can_close())?;
        Ok(Self { container, destination, remove_signature: false, mode, replaced })
    }

    /// Refuses a file that a change would break, before any work is done. A dry run's draft is checked, and never written.
    pub fn draft(&self, dry_run: bool) -> Result<Draft> {
        self.check_is_unsigned()?;
        surroundings::check_envelope(&self.container.envelope)?;
        for unit in &self.container.units {
            surroundings::check_member(&unit.bytes, unit.image.as_deref(), unit.flash.as_deref())?;
        }
        if dry_run {
            return Draft::trial(&self.container.progress);
        }
        Draft::create(self.destination.clone(), self.mode, &self.container.progress)
    }

    /// Unless the signature may be removed.
    pub fn check_is_unsigned(&self) -> Result<()> {
        for unit in &self.container.units {
            let Some(image) = &unit.image else { continue };
            let is_bare_metal = unit.flash.is_none() && !image.can_move_payloads();
            if is_bare_metal && matches!(detect(&unit.bytes)?, FileType::Elf { class: Bits32, .. }) {
                check_is_not_sealed(&unit.bytes, &image.sites()?)?;
            }
            if !self.remove_signature && image.is_signed()? {
                fail!(Signed, advice: UpdateAdvice::RemoveSignature, "is signed, and any change breaks that");
            }
        }
        Ok(())
    }

    /// One file's bytes, with a known length.
    pub fn input(&self, path: &Path, draft: &Draft) -> Result<Plan> {
        let (contents, id) = Contents::of(path)?;
        self.destination.spare(path, id)?;
        match contents {
            Contents::Sized(plan) => Ok(plan),
            Contents::Stream(stream) => draft.stage(&stream),
        }
    }

    /// `change` gets each image with its position and bytes, and returns `None` to leave it alone.
    pub fn rewrite(&self, change: impl Fn(usize, &dyn Image, &View) -> Result<Option<Rewritten>>) -> Result<Rewritten> {
        let mut images = Vec::new();
        for (at, unit) in self.container.units.iter().enumerate() {
            let Some(image) = &unit.image else { fail!(Unsupported, "is a bare bundle, and not a program") };
            let changed = change(at, image.as_ref(), &unit.bytes)?.unwrap_or_else(|| unit.bytes.clone().into());
            if unit.flash.is_none() {
                surroundings::check_change(&unit.bytes, &changed.plan)?;
            }
            images.push(changed);
        }
        self.container.envelope.close(images)
    }

    pub fn commit(&self, draft: Draft, changed: Rewritten, intent: Intent, mut report: Report) -> Result<Report> {
        if draft.is_trial() {
            return check::read_back(&self.container, &changed.plan, &intent).map(|()| report);
        }
        let mut output = draft.finish(changed.plan)?;
        for last_pass in changed.last_passes {
            let (offset, bytes) = last_pass(output.contents())?;
            output.amend(offset, bytes)?;
        }
        check::read_back(&self.container, output.contents(), &intent)?;
        let Some(Replaced { source, metadata, .. }) = &self.replaced else {
            return output::commit([output]).map(|()| report);
        };

        let path = &self.container.path;
        let lost = host::inherit(output.file(), source.open()?.file(), metadata).cannot("write", path)?;
        let warn = |what| format!("{}: could not keep {what}", path.display());
        report.warnings.extend(lost.into_iter().map(warn));
        // This replaces the user's only copy, so its blocks must be on the disk before the rename is.
        output.file().sync_all().cannot("write", path)?;
        if !fs::metadata(path).is_ok_and(|now| source::is_unchanged(metadata, &now)) {
            fail!(Changed, "was changed by another program meanwhile, and is left so; run again");
        }
        // Windows replaces a file in one step only if nobody has it open.
        source.release();
        output::commit([output])?;
        if let Some(folder) = self.destination.resolved().and_then(Path::parent) {
            // Not every system can sync a folder.
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(report)
    }
}
