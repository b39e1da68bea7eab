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

use std::mem::offset_of;
use std::ops::Range;
use std::sync::OnceLock;

use headers::{Headers, RELOCATION_SECTION, RESOURCE_SECTION, Section, wide};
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

pub(crate) struct Pe {
    file: View,
    headers: Headers,
    /// For each section, whether the program refers to it. Computed only when a section has to move.
    referenced: OnceLock<Vec<bool>>,
}

/// Plans `file` with a new icon, manifest, version or subsystem. No other format has those, so this is no [`Change`].
pub(crate) fn apply(file: &View, settings: &Settings, subsystem: Option<pe::Subsystem>) -> Result<Rewritten> {
    let Some(image) = Pe::read(file)? else { fail!(Unsupported, "is not a Windows program or DLL") };
    let mut edited = file.clone();
    if let Some(subsystem) = subsystem {
        image.set_subsystem(&mut edited, subsystem)?;
    }
    if !settings.is_empty() {
        edited = image.change_resources(&edited, |tree| settings.apply(tree, file, image.headers.is_dll()))?;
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
        let Some(section) = self.anchor_section() else { return Ok(Vec::new()) };
        scan_section(&self.file, section.contents(), |anchor, offset| {
            self.headers.offset_of(self.address_of_anchor(offset).wrapping_add_signed(anchor.distance), anchor.capacity)
        })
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
    pub fn read(file: &View) -> Result<Option<Self>> {
        Ok(Headers::read(file)?.map(|headers| Self { file: file.clone(), headers, referenced: OnceLock::new() }))
    }

    fn set_subsystem(&self, edited: &mut Plan, subsystem: pe::Subsystem) -> Result<()> {
        if self.headers.is_dll() {
            fail!(Unsupported, "is a DLL, and only a program's subsystem decides whether there is a console");
        }
        let old = self.headers.optional.subsystem.get(LE);
        if ![pe::IMAGE_SUBSYSTEM_WINDOWS_CUI, pe::IMAGE_SUBSYSTEM_WINDOWS_GUI].contains(&old) {
            fail!(Unsupported, "has subsystem {}, as a driver or firmware has, and would not run in another", old.0);
        }
        let offset = self.headers.optional_field(offset_of!(pe::ImageOptionalHeader64, subsystem));
        edited.overwrite(offset, subsystem.0.to_le_bytes().to_vec())
    }

    fn anchor_section(&self) -> Option<&Section> {
        self.headers.sections.iter().find(|section| section.name == ANCHOR_SECTION)
    }

    fn address_of_anchor(&self, offset: u64) -> u64 {
        self.anchor_section().map_or(0, |section| section.address + (offset - section.offset))
    }

    fn address_of_payload(&self, site: &Site) -> u64 {
        self.address_of_anchor(site.anchor_offset).wrapping_add_signed(site.anchor.distance)
    }

    /// Replaces the anchor of `site` with `anchor`, pointed at `address`.
    fn point(&self, site: &Site, anchor: Anchor, address: u64, patches: &mut Patches) -> Result<()> {
        let distance = address.wrapping_sub(self.address_of_anchor(site.anchor_offset)).cast_signed();
        Anchor { distance, ..anchor }.to_bytes().map(|bytes| patches.add(site.anchor_offset, bytes))
    }

    /// Rebuilds the whole section of payloads, so that none of its old space is wasted.
    fn move_payload(&self, edited: &View, site: &Site, anchor: Anchor, payload: Plan) -> Result<Plan> {
        let sites = self.sites()?;
        let mut patches = Patches::default();
        let old_section = self.payload_section(&sites)?;
        let residents: Vec<_> = old_section.into_iter().flat_map(|section| self.residents(section, &sites)).collect();
        let mut parts = Vec::new();
        for &other in residents.iter().filter(|other| other.anchor_offset != site.anchor_offset) {
            parts.push((other, other.anchor.clone(), edited.part(&other.payload())?));
        }
        // The changed payload comes last, so that no offset in the section depends on its size.
        parts.push((site, anchor, payload));

        let mut contents = Plan::default();
        let mut moved = Vec::new();
        for (site, anchor, payload) in parts {
            let Anchor { name, align, .. } = &anchor;
            if *align > MAX_ALIGN {
                fail!(Limit, "{name} cannot be aligned to {align} on Windows; the limit is {MAX_ALIGN}");
            }
            moved.push((contents.align(*align)?, site, anchor));
            contents.append(payload)?;
        }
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
        for (offset, site, anchor) in moved {
            self.point(site, anchor, layout.sections[layout.changed].address + offset, &mut patches)?;
        }
        write::plan(edited, &layout, contents, patches)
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

        let sites = self.sites()?;
        let mut patches = Patches::default();
        let old = old.filter(|&index| !self.is_referenced(index) && self.residents(index, &sites).count() == 0);
        let request = Request { old, name: RESOURCE_SECTION, len: rebuilt.len() };
        let layout = self.layout(request, self.payload_section(&sites)?, &sites)?;
        for site in &sites {
            let address = self.address_of_payload(site);
            if layout.address(address) != address {
                self.point(site, site.anchor.clone(), layout.address(address), &mut patches)?;
            }
        }
        let contents = rebuilt.at(layout.sections[layout.changed].address)?;
        write::plan(edited, &layout, contents, patches)
    }

    /// `movable` is a section whose anchors or resource entries the caller will bring up to date.
    fn layout(&self, request: Request, movable: Option<usize>, sites: &[Site]) -> Result<Layout<'_>> {
        let relocations = self.dedicated_section(pe::IMAGE_DIRECTORY_ENTRY_BASERELOC, RELOCATION_SECTION);
        let can_move = |index| {
            let section = &self.headers.sections[index];
            ([movable, relocations].contains(&Some(index)) || section.is_debug())
                && !self.is_referenced(index)
                && (section.name == PAYLOAD_SECTION || self.residents(index, sites).count() == 0)
        };
        Layout::new(&self.file, &self.headers, request, can_move)
    }

    fn is_referenced(&self, section: usize) -> bool {
        self.referenced.get_or_init(|| references::referenced_sections(&self.file, &self.headers))[section]
    }

    /// The sites whose payloads lie in a section.
    fn residents<'a>(&self, section: usize, sites: &'a [Site]) -> impl Iterator<Item = &'a Site> {
        sites.iter().filter(move |site| self.headers.section_at(self.address_of_payload(site)) == Some(section))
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
    fn payload_section(&self, sites: &[Site]) -> Result<Option<usize>> {
        let last = self.headers.sections.iter().rposition(|section| section.name == PAYLOAD_SECTION);
        let Some(index) = last.filter(|&index| !self.is_referenced(index)) else {
            return Ok(None);
        };
        let payloads: Vec<_> = self.residents(index, sites).map(Site::payload).collect();
        let has_payloads = !payloads.is_empty();
        for gap in subtract([self.headers.sections[index].contents()], payloads) {
            if !self.file.part(&gap)?.is_all(0)? {
                return Ok(None);
            }
        }
        Ok(has_payloads.then_some(index))
    }
}
