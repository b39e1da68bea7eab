//! Changes the data inside a linked program, a firmware image or a bare bundle.
//!
//! Each module uses only those below it. The `inject` and `template` jobs build on them too.
//!
//! - `bundle`, `resource` and `section` make the new data.
//! - `edit` holds a bundle's new files, for the maker of the program to convert. `remount` checks them against the
//!   build's globs.
//! - `collect` adds to those files in steps, and `tree` carries a change through the bundle's links.
//! - `place` decides whether a payload stays or moves. The format's patcher does the rest.
//! - `flash` has the rules for firmware.
//! - `original` opens and locks the file, and replaces it.
//! - `check` reads the result back before that.

pub(crate) mod advice;
pub(super) mod bundle;
pub(super) mod check;
pub(crate) mod collect;
pub(crate) mod edit;
mod flash;
pub(super) mod original;
mod place;
mod remount;
mod resource;
mod section;
mod tree;

use std::path::PathBuf;

use edit::Edit;
use original::Original;

use crate::base::error::{IfSound, Result, fail};
use crate::base::message::OptionName;
use crate::base::progress::Progress;
use crate::bundle::Bundle;
use crate::io::input::Input;
use crate::job::container::advice::ReadAdvice;
use crate::job::container::{Found, ItemKind, names};
use crate::job::report::Report;
use crate::job::update::advice::UpdateAdvice;
use crate::select::Select;

/// Replaces files of a bundle, an updatable resource or a section, with no relink.
///
/// The program is replaced in one step, keeping its mode, owner and extended attributes. A second
/// update of the same file waits for the first.
///
/// ```no_run
/// let mut update = ingrain::Update::default();
/// update.file = "game".into();
/// update.inputs.push(ingrain::Input::named("levels/1.json", "new.json"));
/// update.run()?;
/// # Ok::<(), ingrain::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Update {
    /// The program, library, firmware image or bare bundle.
    pub file: PathBuf,
    /// The bundle or resource to change, where there are several.
    pub name: Option<String>,
    /// For a bundle, files and folders as [`Pack`](crate::Pack) takes them. For a resource, one file.
    pub inputs: Vec<Input>,
    /// Which files to take. Its compression rules go after the bundle's own, and are kept.
    pub select: Select,
    /// Replaces the `include`, `exclude` and `allow_secret` that the bundle was packed with by those of `select`.
    /// Otherwise both apply, and the bundle keeps its own.
    pub reselect: bool,
    /// Allows paths that are not in the bundle yet.
    pub add: bool,
    /// Files and folders to take out of the bundle.
    pub remove: Vec<String>,
    /// Takes every file out first. The bundle's rules and settings stay.
    pub clear: bool,
    /// Sections to replace at the same size, instead of all the above. An input's name is the section's.
    pub sections: Vec<Input>,
    /// Writes the result here, and leaves `file` as it is.
    pub output: Option<PathBuf>,
    /// Allows a change that breaks a signature, and removes the signature. A Mach-O file gets an ad hoc
    /// one instead, with no entitlements and no hardened runtime.
    pub remove_signature: bool,
    /// Advanced as the job runs.
    pub progress: Progress,
}

impl Update {
    /// Leaves the old program or the new one, whatever happens.
    pub fn run(&self) -> Result<Report> {
        self.run_with(|edit| match edit.old_setting(edit::MAKER) {
            Some(maker) => fail!(Unsupported, "was made by {maker}, which converts its files; use that crate's update"),
            None => edit.select(&self.inputs, None),
        })
    }

    /// If it is a bundle that changes, `prepare` selects the new files, and may convert them.
    #[doc(hidden)]
    pub fn run_with(&self, prepare: impl FnOnce(&mut Edit) -> Result<()>) -> Result<Report> {
        self.check_options()?;
        let mut original = Original::open_any(&self.file, self.output.as_deref())?;
        original.container.progress = self.progress.clone();
        original.remove_signature = self.remove_signature;
        let misnamed = self.output.iter().map(|output| flash::check_extension(&original.container, output));
        let misnamed = misnamed.collect::<Result<Vec<_>>>()?;
        let mut report = original.container.in_file(|| {
            if !self.sections.is_empty() {
                return section::update(self, &original);
            }
            let found = self.choose(&original)?;
            for found in &found {
                let Some(image) = &original.container.units[found.unit].flash else { continue };
                flash::check_anchor(image, found)?;
                flash::check_has_own_sectors(image, found)?;
            }
            match found[0].kind {
                ItemKind::Bundle => {
                    let mut edit = Edit::open(self, &original, &found)?;
                    prepare(&mut edit)?;
                    bundle::store(edit)
                }
                ItemKind::Resource => resource::update(self, &original, &found),
                ItemKind::Injected => fail!(Usage, advice: UpdateAdvice::InjectAgain, "{} was injected", names(&found)),
            }
        })?;
        report.warn(misnamed.into_iter().flatten());
        Ok(report)
    }

    /// The payload to change, once for each slice that has it.
    pub(super) fn choose(&self, original: &Original) -> Result<Vec<Found>> {
        let mut found = original.container.find(self.name.as_deref())?;
        // Firmware may also hold a bundle as plain data, which is no candidate.
        let is_plain_data = |found: &Found| found.partition.as_ref().is_some_and(|bundle| !bundle.is_updatable);
        if !found.iter().all(is_plain_data) {
            found.retain(|found| !is_plain_data(found));
        }
        let has_bundle = found.iter().any(|found| found.kind == ItemKind::Bundle);
        if has_bundle {
            found.retain(|found| found.kind == ItemKind::Bundle);
        }
        // `NAME=FILE` means a resource, unless it could mean a file of a bundle.
        if let (None, [Input { name: Some(name), .. }]) = (&self.name, &self.inputs[..]) {
            match original.container.find(Some(name)) {
                named if !has_bundle => found = named?,
                Ok(named) if named[0].kind == ItemKind::Resource && !self.add && !holds_path(&found, name)? => {
                    found = named;
                }
                named => _ = named.if_sound()?,
            }
        }
        if found.iter().any(|other| other.name != found[0].name) {
            fail!(Usage, advice: ReadAdvice::ChooseByName, "holds {}", names(&found));
        }
        if found.array_windows().any(|[a, b]| a.unit == b.unit) {
            if original.container.is_firmware() {
                return Err(original.container.ambiguity("holds", &found.iter().collect::<Vec<_>>()));
            }
            fail!(Unsupported, advice: ReadAdvice::UsePrefixes, "holds {} twice", names(&found));
        }
        Ok(found)
    }

    fn has_bundle_options(&self) -> bool {
        let Select { include, exclude, allow_secret, compress, .. } = &self.select;
        let lists = [include.len(), exclude.len(), allow_secret.len(), compress.len(), self.remove.len()];
        self.add || self.clear || self.reselect || lists != [0; 5]
    }

    fn check_options(&self) -> Result<()> {
        if self.sections.is_empty() {
            if self.inputs.is_empty() && self.remove.is_empty() && !self.clear {
                fail!(Usage, advice: UpdateAdvice::NameAChange, "there is nothing to change");
            }
        } else if !self.inputs.is_empty() || self.name.is_some() || self.has_bundle_options() {
            fail!(Usage, advice: UpdateAdvice::UpdateTwice, [OptionName("sections"), " does not go with changes to a bundle or a resource"]);
        }
        Ok(())
    }
}

fn holds_path(bundles: &[Found], path: &str) -> Result<bool> {
    for found in bundles {
        if Bundle::open(&found.bytes).if_sound()?.is_some_and(|bundle| bundle.find(path).is_some()) {
            return Ok(true);
        }
    }
    Ok(false)
}
