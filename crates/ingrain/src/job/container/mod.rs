//! Any file that may hold our data, taken apart into images, and the data found in them.

pub(crate) mod advice;
mod cat;
mod extract;
mod list;
mod verify;

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use list::{Item, ItemFile};

use crate::base::error::{Cannot, Error, ErrorKind, Result, fail};
use crate::base::message::{Message, OptionName, message};
use crate::base::progress::Progress;
pub use crate::format::common::image::ItemKind;
use crate::format::common::image::{Image, Part, Site};
use crate::format::detect::{FileType, detect};
use crate::format::envelope::{self, Envelope, EnvelopeKind, Member, Opened};
use crate::format::firmware::flash::Flash;
use crate::format::open::open;
use crate::format::pe::res::resource_name;
use crate::io::hash::{self, Hash};
use crate::io::plan::View;
use crate::io::source::Source;
use crate::job::container::advice::ReadAdvice;
use crate::model::partition::Partition;

/// How many names a message lists.
const NAMES_SHOWN: usize = 8;
const UNKNOWN_FORMAT: &str = "is not an ELF, PE, COFF, Mach-O or Wasm file, an archive or a bundle";

/// A program, library, object, archive, firmware image or bare bundle, open for reading.
///
/// Where a method takes a `name`, it is that of a bundle or resource, with or without its prefix.
///
/// ```no_run
/// let program = ingrain::Container::open("game")?;
/// program.cat(None, Some("levels/1.json"), &mut std::io::stdout())?;
/// # Ok::<(), ingrain::Error>(())
/// ```
pub struct Container {
    pub(crate) path: PathBuf,
    pub(crate) envelope: Envelope,
    pub(crate) units: Vec<Unit>,
    /// Advanced by [`Container::extract`] and [`Container::verify`].
    pub progress: Progress,
}

/// One image in the file: the file itself, a slice or an archive's member. A bare bundle is one unit too.
pub(crate) struct Unit {
    /// The name of the slice or member, where there can be several.
    pub label: Option<String>,
    pub bytes: View,
    /// `None` for a bare bundle.
    pub image: Option<Rc<dyn Image>>,
    /// The same image, if it is firmware.
    pub flash: Option<Rc<Flash>>,
}

/// A bundle, resource or injection, and where it was found.
#[derive(Clone)]
pub(crate) struct Found {
    /// A position in [`Container::units`].
    pub unit: usize,
    pub name: String,
    pub kind: ItemKind,
    /// Where its bytes start in the unit. In firmware that is an address.
    offset: u64,
    pub bytes: View,
    pub site: Option<Site>,
    pub partition: Option<Partition>,
}

impl Container {
    /// Reads the file's headers, and none of its data. Firmware has no headers, and is read once.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::of(path.as_ref(), open_whole(path.as_ref())?)
    }

    pub(crate) fn of(path: &Path, file: View) -> Result<Self> {
        Self::like(&[], path, file)
    }

    /// Opens a changed copy of this file.
    pub(crate) fn changed_to(&self, file: View) -> Result<Self> {
        Self::like(&self.units, &self.path, file)
    }

    fn like(earlier: &[Unit], path: &Path, file: View) -> Result<Self> {
        let Opened { envelope, members } = envelope::open(file).map_err(|error| error.in_file(path))?;
        let units = units(envelope.kind, members, earlier).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), envelope, units, progress: Progress::default() })
    }

    pub(crate) fn is_bare_bundle(&self) -> bool {
        self.units.first().is_some_and(|unit| unit.image.is_none())
    }

    pub(crate) fn is_firmware(&self) -> bool {
        matches!(self.envelope.kind, EnvelopeKind::RawFirmware | EnvelopeKind::Firmware { .. })
    }

    pub(crate) fn in_file<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| error.in_file(&self.path))
    }

    /// All that goes by `name`, or all that there is, in every unit. Never empty.
    pub(crate) fn find(&self, name: Option<&str>) -> Result<Vec<Found>> {
        let mut all = Vec::new();
        for (at, unit) in self.units.iter().enumerate() {
            all.extend(self.found_in(at, unit)?);
        }
        if all.is_empty() {
            self.units.iter().filter_map(|unit| unit.flash.as_ref()).try_for_each(|flash| flash.check_is_legible())?;
            fail!(NotFound, "holds no bundle, updatable resource or injected data");
        }
        let Some(name) = name else { return Ok(all) };
        let address = name.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        let spellings: [&dyn Fn(&&Found) -> bool; 4] = [
            &|found| found.name == name,
            &|found| found.site.as_ref().is_some_and(|site| site.anchor.name[site.anchor.prefix_len..] == *name),
            // Merged flash may hold two of one name, as in two slots for the program.
            &|found| self.is_firmware() && address == Some(found.offset),
            // Windows keeps the names of its resources in upper case, and reads `#7` as a number.
            &|found| {
                found.kind == ItemKind::Injected
                    && resource_name(&found.name) == resource_name(name.trim_start_matches('#'))
            },
        ];
        let mut matches = spellings.iter().map(|is_match| all.iter().filter(is_match).cloned().collect::<Vec<_>>());
        match matches.find(|matches| !matches.is_empty()) {
            Some(matches) if matches.iter().all(|other| other.name == matches[0].name) => Ok(matches),
            Some(matches) => fail!(Usage, "'{name}' could be any of {}; give the whole name", names(&matches)),
            // A bare bundle has no name of its own, so any name will do.
            None if self.is_bare_bundle() => Ok(all),
            None => fail!(NotFound, "holds nothing named '{name}', only {}", names(&all)),
        }
    }

    /// As [`Container::find`], but data that several slices or members hold is returned once.
    fn distinct(&self, name: Option<&str>) -> Result<Vec<Found>> {
        let found = self.find(name)?;
        let mut lookalikes = HashMap::new();
        for found in &found {
            *lookalikes.entry((&found.name, found.bytes.len())).or_insert(0) += 1;
        }
        let mut first_unit = HashMap::new();
        let mut distinct = Vec::new();
        for found in &found {
            let outline = (&found.name, found.bytes.len());
            let hash = match found.stated_hash() {
                Some(hash) => Some(hash),
                None if lookalikes[&outline] > 1 => Some(hash::of_plan(&found.bytes, |_, _| Ok(()))?),
                None => None,
            };
            if *first_unit.entry((outline, hash)).or_insert(found.unit) == found.unit {
                distinct.push(found.clone());
            }
        }
        Ok(distinct)
    }

    /// The error for finding several items where one is needed. The advice depends on whether their names differ.
    pub(crate) fn ambiguity(&self, lead: &str, found: &[&Found]) -> Error {
        let all = names(found.iter().copied());
        if found.iter().any(|other| other.name != found[0].name) {
            return ErrorKind::Usage.because(format_args!("{lead} {all}")).advising(ReadAdvice::ChooseByName);
        }
        let labels = found.iter().filter_map(|found| self.units[found.unit].label.as_deref());
        let labels = labels.take(NAMES_SHOWN).collect::<Vec<_>>().join(", ");
        let (place, advice) = match self.envelope.kind {
            EnvelopeKind::Archive => (format!(", in {labels}"), ReadAdvice::TakeMemberOut),
            EnvelopeKind::Fat => (format!(", in {labels}"), ReadAdvice::TakeSliceOut),
            EnvelopeKind::Firmware { .. } if found.iter().any(|other| other.unit != found[0].unit) => {
                (format!(", in {labels}"), ReadAdvice::TakeFamilyOut)
            }
            _ if self.is_firmware() => {
                let starts: Vec<_> =
                    found.iter().take(NAMES_SHOWN).map(|found| format!("{:#x}", found.offset)).collect();
                (format!(", at {}", starts.join(", ")), ReadAdvice::ChooseByAddress)
            }
            _ => (String::new(), ReadAdvice::UsePrefixes),
        };
        let count = found.len();
        let things = if self.is_firmware() { "things" } else { "different things" };
        ErrorKind::Conflict.because(format_args!("{lead} {count} {things} named {all}{place}")).advising(advice)
    }

    /// A warning, if `name` was given for a bare bundle, where there is nothing to choose from.
    #[doc(hidden)]
    pub fn check_name_is_used(&self, name: Option<&str>) -> Option<Message> {
        let is_ignored = self.is_bare_bundle() && self.path.file_stem()? != name?;
        let reason = format!(" has no effect: {} is one bare bundle, with no name", self.path.display());
        is_ignored.then(|| message!([OptionName("name"), reason]))
    }

    fn found_in(&self, at: usize, unit: &Unit) -> Result<Vec<Found>> {
        let found = |Part { name, span }, kind, site, partition| {
            Ok(Found { unit: at, name, kind, offset: span.start, bytes: unit.bytes.part(&span)?, site, partition })
        };
        let Some(image) = &unit.image else {
            let name = self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            return Ok(vec![found(Part { name, span: 0..unit.bytes.len() }, ItemKind::Bundle, None, None)?]);
        };
        let anchored = image.sites()?.into_iter().map(|site| {
            found(Part { name: site.anchor.name.clone(), span: site.used() }, site.anchor.kind.into(), Some(site), None)
        });
        let resources = image.resources()?.into_iter().map(|part| found(part, ItemKind::Resource, None, None));
        let injected = image.injected()?.into_iter().map(|part| found(part, ItemKind::Injected, None, None));
        let partitions = unit.flash.iter().flat_map(|flash| &flash.partitions).map(|partition| {
            let part = Part { name: partition.name.clone(), span: partition.offset..partition.end() };
            found(part, ItemKind::Bundle, None, Some(partition.clone()))
        });
        anchored.chain(resources).chain(injected).chain(partitions).collect()
    }

    /// The section in each unit that has it. Never empty.
    pub(crate) fn find_section(&self, name: &str) -> Result<Vec<(usize, Part)>> {
        let mut found = Vec::new();
        for (at, image) in self.units.iter().enumerate().filter_map(|(at, unit)| Some((at, unit.image.as_ref()?))) {
            let mut parts = image.sections()?;
            parts.retain(|part| part.name == name || part.name.split_once(',').is_some_and(|(_, last)| last == name));
            found.extend(parts.into_iter().map(|part| (at, part)));
        }
        let is_fat = self.envelope.kind == EnvelopeKind::Fat;
        if found.array_windows().any(|[a, b]| a.0 == b.0 || !is_fat) {
            fail!(Unsupported, "has {} sections named '{name}', and ingrain cannot tell which is meant", found.len());
        }
        if found.is_empty() {
            fail!(NotFound, advice: ReadAdvice::ListSections, "has no section '{name}' with bytes in it");
        }
        Ok(found)
    }
}

impl Found {
    /// What its anchor, or a partition's header, says.
    pub fn stated_hash(&self) -> Option<Hash> {
        self.site.as_ref().map(|site| site.anchor.hash).or(self.partition.as_ref().map(|partition| partition.hash))
    }

    /// Passes a resource's bytes to `take`. Trust them only if this succeeds: the hash is checked last.
    fn read(&self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let Some(site) = &self.site else { return self.bytes.for_each_chunk(take) };
        let mut hasher = blake3::Hasher::new();
        self.bytes.for_each_chunk(|chunk| {
            hasher.update(chunk);
            take(chunk)
        })?;
        if hasher.finalize() != site.anchor.hash {
            fail!(Damaged, "the resource '{}' is damaged: it does not match its hash", self.name);
        }
        Ok(())
    }
}

/// Their names, quoted and sorted, for a message.
pub(crate) fn names<'a>(found: impl IntoIterator<Item = &'a Found>) -> String {
    let mut names: Vec<_> = found.into_iter().map(|found| format!("'{}'", found.name)).collect();
    names.sort();
    names.dedup();
    if names.len() > NAMES_SHOWN {
        let more = format!("{} more", names.len() - NAMES_SHOWN);
        names.splice(NAMES_SHOWN.., [more]);
    }
    names.join(", ")
}

/// The type is checked first, since opening a FIFO would block.
pub(crate) fn open_file(path: &Path) -> Result<(Arc<File>, Metadata)> {
    if !fs::metadata(path).cannot("read", path)?.is_file() {
        fail!(Input in path, "is not a regular file");
    }
    let file = File::open(path).cannot("read", path)?;
    let metadata = file.metadata().cannot("read", path)?;
    Ok((Arc::new(file), metadata))
}

pub(crate) fn open_whole(path: &Path) -> Result<View> {
    let (file, metadata) = open_file(path)?;
    Ok(View::range(Source::held(path.to_owned(), file, Some(&metadata)), 0, metadata.len()))
}

/// `earlier` has the units of the file that this one is a changed copy of, if any.
fn units(envelope: EnvelopeKind, members: Vec<Member>, earlier: &[Unit]) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    for Member { label, bytes, is_in_archive, program } in members {
        if let Some(program) = program {
            let flash = Rc::new(Flash::scan(program, earlier.get(units.len()).and_then(|unit| unit.flash.as_deref()))?);
            if envelope == EnvelopeKind::RawFirmware && !flash.holds_our_data() {
                flash.check_is_legible()?;
                fail!(Unsupported, "{UNKNOWN_FORMAT}, and as a raw image it holds no bundle or updatable resource");
            }
            units.push(Unit { label, bytes, image: Some(flash.clone()), flash: Some(flash) });
            continue;
        }
        let image = open(&bytes)?.map(Rc::from);
        if image.is_some() || envelope == EnvelopeKind::None && detect(&bytes)? == FileType::Bundle {
            units.push(Unit { label, bytes, image, flash: None });
        } else if !is_in_archive {
            // An archive may hold other things, such as a Rust library's metadata. Nothing else may.
            fail!(Unsupported, "{UNKNOWN_FORMAT}");
        }
    }
    Ok(units)
}
