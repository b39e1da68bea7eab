//! Windows programs and DLLs, of 32 and 64 bits.
//!
//! ```text
//! DOS stub, headers, section table
//! sections    ascending and adjacent in memory; among them .ingra, .ingrain and .rsrc
//! tail        symbols, data that was appended, the certificate
//! ```
//!
//! Each change gives one section new contents: `.ingrain` all the payloads, or `.rsrc` all the
//! Windows resources.
//!
//! - `headers` and `resources` read the file;
//! - `injection` puts injected data in the resource tree, as `pe::winres` does icons and versions;
//! - `references` finds the sections that cannot move;
//! - `layout` decides where each section goes;
//! - `write` plans the new file;
//! - `check` verifies its headers once it is written.

mod check;
mod headers;
mod injection;
mod layout;
pub(crate) mod likeness;
mod references;
mod resources;
mod write;

use std::collections::HashMap;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::OnceLock;

use headers::{Headers, RELOCATION_SECTION, RESOURCE_SECTION, wide};
use layout::{Layout, Request};
use object::{LittleEndian as LE, pe};

use crate::base::error::{IfSound, Result, fail};
use crate::format::common::image::{Change, Image, Part, Rewritten, Site};
use crate::format::common::patches::Patches;
use crate::format::common::scan::scan_section;
use crate::format::common::spans::subtract;
use crate::format::pe::object::{ANCHOR_SECTION, MAX_ALIGN, PAYLOAD_SECTION};
use crate::format::pe::resources::Tree;
use crate::format::pe::winres::{Manifest, Settings};
use crate::io::plan::{Piece, Plan, View};
use crate::model::anchor::Anchor;

struct Pe {
    file: View,
    headers: Headers,
    /// For each section, whether the program refers to it. Computed only when a section has to move.
    referenced: OnceLock<Vec<bool>>,
}

/// A site, with the addresses of its anchor and its payload.
struct Mapped {
    site: Site,
    anchor: u64,
    payload: u64,
}

pub(crate) fn open(file: &View) -> Result<Option<Box<dyn Image>>> {
    Ok(Pe::read(file)?.map(|image| Box::new(image) as _))
}

/// Plans `file` with a new icon, manifest, version or subsystem. No other format has those, so this is no [`Change`].
pub(crate) fn apply(file: &View, settings: &Settings, subsystem: Option<pe::Subsystem>) -> Result<Rewritten> {
    let Some(image) = Pe::read(file)? else { fail!(Unsupported, "is not a Windows program or DLL") };
    let mut edited = file.clone();
    if let Some(subsystem) = subsystem {
        image.set_subsystem(&mut edited, subsystem)?;
    }
    if !settings.is_empty() {
        edited = image.change_resources(&edited, |tree| settings.apply(tree, file, image.headers.is_dll))?;
    }
    write::finish(edited, file, &image.headers)
}

/// Whether the program's manifest chooses a code page.
pub(crate) fn has_code_page(file: &View) -> Result<bool> {
    let Some(image) = Pe::read(file)? else { return Ok(false) };
    let manifest = Manifest::of_program(&Tree::read(file, &image.headers)?, file)?;
    manifest.map_or(Ok(false), |manifest| manifest.has_code_page())
}

impl Image for Pe {
    fn sites(&self) -> Result<Vec<Site>> {
        Ok(self.mapped()?.into_iter().map(|mapped| mapped.site).collect())
    }

    fn sections(&self) -> Result<Vec<Part>> {
        let parts =
            self.headers.sections.iter().map(|section| Part { name: section.name.clone(), span: section.contents() });
        Ok(parts.filter(|part| !part.span.is_empty()).collect())
    }

    fn injected(&self) -> Result<Vec<Part>> {
        injection::list(&Tree::read(&self.file, &self.headers)?)
    }

    fn appended(&self) -> Result<Vec<Range<u64>>> {
        let Self { file, headers, .. } = self;
        let debug = headers.debug_entries(file).if_sound()?.flatten().into_iter().flat_map(|(_, entries)| entries);
        let debug_ends = debug.map(|entry| wide(entry.pointer_to_raw_data) + wide(entry.size_of_data));
        let ends = debug_ends.chain(headers.symbols.as_ref().map(|symbols| symbols.end));
        let end = ends.filter(|end| *end <= file.len()).fold(headers.tail(), u64::max);
        let certificate = headers.certificate(file)?.unwrap_or(file.len()..file.len());
        let around = [end..certificate.start, certificate.end.max(end)..file.len()];
        Ok(around.into_iter().filter(|span| !span.is_empty() && !headers.is_symbol_table(file, span)).collect())
    }

    fn is_signed(&self) -> Result<bool> {
        Ok(self.headers.certificate(&self.file)?.is_some())
    }

    fn can_move_payloads(&self) -> bool {
        true
    }

    fn check(&self) -> Result<()> {
        check::check(&self.headers)?;
        self.headers.certificate(&self.file)?;
        self.injected().map(drop)
    }

    fn rewrite(&self, edited: Plan, change: Change) -> Result<Rewritten> {
        let image = match change {
            Change::InPlace => edited,
            Change::Move { site, anchor, payload } => self.move_payload(&edited, site, anchor, payload)?,
            Change::Inject(injection) => self.change_resources(&edited, |tree| injection::add(tree, injection))?,
        };
        write::finish(image, &self.file, &self.headers)
    }
}

impl Pe {
    fn read(file: &View) -> Result<Option<Self>> {
        Ok(Headers::read(file)?.map(|headers| Self { file: file.clone(), headers, referenced: OnceLock::new() }))
    }

    fn set_subsystem(&self, edited: &mut Plan, subsystem: pe::Subsystem) -> Result<()> {
        if self.headers.is_dll {
            fail!(Unsupported, "is a DLL, and only a program's subsystem decides whether there is a console");
        }
        let old = self.headers.optional.subsystem.get(LE);
        if ![pe::IMAGE_SUBSYSTEM_WINDOWS_CUI, pe::IMAGE_SUBSYSTEM_WINDOWS_GUI].contains(&old) {
            fail!(Unsupported, "has subsystem {}, as a driver or firmware has, and would not run in another", old.0);
        }
        let offset = self.headers.optional_field(offset_of!(pe::ImageOptionalHeader64, subsystem));
        edited.overwrite(offset, subsystem.0.to_le_bytes().to_vec())
    }

    fn mapped(&self) -> Result<Vec<Mapped>> {
        let Some(section) = self.headers.sections.iter().find(|section| section.name == ANCHOR_SECTION) else {
            return Ok(Vec::new());
        };
        let addresses = |anchor: &Anchor, offset: u64| {
            let address = section.address + (offset - section.offset);
            (address, address.wrapping_add_signed(anchor.distance))
        };
        let locate = |anchor: &Anchor, offset| self.headers.offset_of(addresses(anchor, offset).1, anchor.capacity);
        let map = |site: Site| {
            let (anchor, payload) = addresses(&site.anchor, site.anchor_offset);
            Mapped { site, anchor, payload }
        };
        Ok(scan_section(&self.file, section.contents(), locate)?.into_iter().map(map).collect())
    }

    /// Rebuilds the whole section of payloads, so that none of its old space is wasted.
    fn move_payload(&self, edited: &View, site: &Site, anchor: Anchor, payload: Plan) -> Result<Plan> {
        let sites = self.mapped()?;
        let mut patches = Patches::default();
        let old_section = self.payload_section(&sites)?;
        let is_in_old_section =
            |mapped: &&Mapped| old_section.is_some() && self.headers.section_at(mapped.payload) == old_section;

        let mut contents = Plan::default();
        let mut moved = HashMap::new();
        let mut append = |site: &Site, anchor: Anchor, payload: Plan| {
            if anchor.align > MAX_ALIGN {
                fail!(
                    Limit,
                    "{} cannot be aligned to {} on Windows; the limit is {MAX_ALIGN}",
                    anchor.name,
                    anchor.align
                );
            }
            let offset = contents.align(anchor.align)?;
            moved.insert(site.anchor_offset, (anchor, offset));
            contents.append(payload)
        };
        let residents: Vec<&Site> = sites.iter().filter(is_in_old_section).map(|mapped| &mapped.site).collect();
        for other in residents.iter().filter(|other| other.anchor_offset != site.anchor_offset) {
            append(other, other.anchor.clone(), edited.slice(other.payload_offset, other.anchor.capacity)?)?;
        }
        // The changed payload comes last, so that no offset in the section depends on its size.
        append(site, anchor, payload)?;
        if !residents.iter().any(|other| other.anchor_offset == site.anchor_offset) {
            patches.add(site.payload_offset, Plan::of(site.anchor.capacity, Piece::Fill(0)));
        }

        // A tree that cannot be read stays where it is, and does not stop an update.
        let tree = Tree::read(&self.file, &self.headers).if_sound()?;
        let resources = tree.as_ref().and(self.dedicated_section(pe::IMAGE_DIRECTORY_ENTRY_RESOURCE, RESOURCE_SECTION));
        let layout =
            self.layout(Request { old: old_section, name: PAYLOAD_SECTION, len: contents.len() }, resources, &sites)?;
        for entry in tree.iter().flat_map(Tree::data_entries) {
            if layout.address(entry.address) != entry.address {
                patches.add_field(entry.entry_offset, layout.address(entry.address))?;
            }
        }
        for mapped in &sites {
            if let Some((anchor, offset)) = moved.remove(&mapped.site.anchor_offset) {
                mapped.point(anchor, layout.sections[layout.changed].address + offset, &mut patches)?;
            }
        }
        write::plan(edited, &layout, contents, None, patches)
    }

    fn change_resources(&self, edited: &View, change: impl FnOnce(&mut Tree) -> Result<()>) -> Result<Plan> {
        const DIRECTORY: usize = pe::IMAGE_DIRECTORY_ENTRY_RESOURCE;
        let old = self.dedicated_section(DIRECTORY, RESOURCE_SECTION);
        let mut tree = Tree::read(&self.file, &self.headers)?;
        // A packer shares the tree's section, and points its entries at bytes that are there only once it has run.
        let home = self.headers.directory(DIRECTORY).and_then(|span| self.headers.section_at(span.start));
        let is_packed =
            old.is_none() && tree.data_entries().any(|entry| self.headers.section_at(entry.address) != home);
        if self.headers.directories.len() <= DIRECTORY || is_packed {
            fail!(Unsupported, "its resources cannot have a section to themselves; if it is packed, unpack it");
        }
        change(&mut tree)?;
        let rebuilt = tree.rebuild(edited)?;

        let sites = self.mapped()?;
        let mut patches = Patches::default();
        let old = old.filter(|&index| !self.is_referenced(index) && !self.holds_payload(index, &sites));
        let request = Request { old, name: RESOURCE_SECTION, len: rebuilt.len() };
        let layout = self.layout(request, self.payload_section(&sites)?, &sites)?;
        for mapped in sites.iter().filter(|mapped| layout.address(mapped.payload) != mapped.payload) {
            mapped.point(mapped.site.anchor.clone(), layout.address(mapped.payload), &mut patches)?;
        }
        let contents = rebuilt.at(layout.sections[layout.changed].address)?;
        write::plan(edited, &layout, contents, Some(DIRECTORY), patches)
    }

    /// `movable` is a section whose anchors or resource entries the caller will bring up to date.
    fn layout(&self, request: Request, movable: Option<usize>, sites: &[Mapped]) -> Result<Layout<'_>> {
        let relocations = self.dedicated_section(pe::IMAGE_DIRECTORY_ENTRY_BASERELOC, RELOCATION_SECTION);
        let can_move = |index| {
            let section = &self.headers.sections[index];
            ([movable, relocations].contains(&Some(index)) || section.is_debug())
                && !self.is_referenced(index)
                && (section.name == PAYLOAD_SECTION || !self.holds_payload(index, sites))
        };
        Layout::new(&self.file, &self.headers, request, can_move)
    }

    fn is_referenced(&self, section: usize) -> bool {
        self.referenced.get_or_init(|| references::referenced_sections(&self.file, &self.headers))[section]
    }

    fn holds_payload(&self, section: usize, sites: &[Mapped]) -> bool {
        sites.iter().any(|mapped| self.headers.section_at(mapped.payload) == Some(section))
    }

    /// The section with this name that starts with a data directory, and holds no other.
    fn dedicated_section(&self, directory: usize, name: &str) -> Option<usize> {
        let headers = &self.headers;
        let start = headers.directory(directory)?.start;
        let index = headers.section_at(start)?;
        let is_shared = (0..headers.directories.len())
            .filter(|&other| other != directory && other != pe::IMAGE_DIRECTORY_ENTRY_SECURITY)
            .any(|other| headers.directory(other).is_some_and(|span| headers.section_at(span.start) == Some(index)));
        let section = &headers.sections[index];
        (section.name == name && section.address == start && !is_shared).then_some(index)
    }

    /// The section of payloads, if it can be rebuilt: it holds nothing else, and only anchors refer to it.
    fn payload_section(&self, sites: &[Mapped]) -> Result<Option<usize>> {
        let last = self.headers.sections.iter().rposition(|section| section.name == PAYLOAD_SECTION);
        let Some(index) = last.filter(|&index| !self.is_referenced(index)) else {
            return Ok(None);
        };
        let inside = sites.iter().filter(|mapped| self.headers.section_at(mapped.payload) == Some(index));
        let payloads: Vec<_> = inside.map(|mapped| mapped.site.payload()).collect();
        let has_payloads = !payloads.is_empty();
        for gap in subtract([self.headers.sections[index].contents()], payloads) {
            if !self.file.part(&gap)?.is_all(0)? {
                return Ok(None);
            }
        }
        Ok(has_payloads.then_some(index))
    }
}

impl Mapped {
    /// Replaces this site's anchor with `anchor`, pointed at `address`.
    fn point(&self, anchor: Anchor, address: u64, patches: &mut Patches) -> Result<()> {
        let anchor = Anchor { distance: address.wrapping_sub(self.anchor).cast_signed(), ..anchor };
        patches.add(self.site.anchor_offset, anchor.to_bytes()?);
        Ok(())
    }
}
