//! Corrects what points to the blocks that move: anchors, notes, dynamic tags and symbols.
//! All offsets here are those of the old file.

use object::elf;
use object::write::elf::SectionHeader;

use super::blocks::Kind;
use super::dynamic;
use super::headers::{Elf, Extent, Span};
use super::layout::Layout;
use super::notes::Note;
use super::sections::Sections;
use crate::anchor::Anchor;
use crate::error::{Result, fail};
use crate::image::{Patches, Site};
use crate::plan::Plan;

const SYMBOLS_AT_ONCE: u64 = 1024;

pub(super) fn follow(
    elf: &Elf,
    notes: &[Note],
    sites: &[Site],
    layout: &Layout,
    sections: &Sections,
    edited: &Plan,
) -> Result<Plan> {
    let mut patches = Patches::default();
    let new_address = |offset: u64| layout.place_of(&(offset..offset)).map(|place| place.address);
    let old_address = |offset: u64| elf.address_of(offset).unwrap_or_default();

    for moved in &layout.moved {
        let Kind::Payload { anchor_offset } = moved.block.kind else { continue };
        let Some(anchor) = Anchor::read(edited, anchor_offset)? else {
            fail!(Damaged, "damaged file: the anchor at {anchor_offset:#x} fails its check value");
        };
        let distance = moved.address.wrapping_sub(old_address(anchor_offset)).cast_signed();
        patches.add(anchor_offset, Anchor { distance, ..anchor }.to_bytes()?);
    }

    // Also those that stay, which another tool may have moved.
    for (note, site) in notes.iter().filter(|note| note.leads_to_anchor(elf)).zip(sites) {
        let start = note.descriptor.start;
        let (address, size) = match layout.place_of(&note.descriptor) {
            Some(place) => (place.address, place.size),
            None => (old_address(start), note.descriptor.size()),
        };
        patches.add(note.size_field(), elf.encode(size, 4));
        patches.add(start, elf.word(old_address(site.anchor_offset).wrapping_sub(address)));
    }

    for entry in dynamic::entries(elf)?.iter().filter(|entry| entry.names_movable_table()) {
        if let Some(address) = elf.offset_of(entry.value, 1).and_then(new_address) {
            patches.add(entry.value_offset, elf.word(address));
        }
    }

    let symbols = Symbols::new(elf, layout, sections);
    for kind in [elf::SHT_SYMTAB, elf::SHT_DYNSYM] {
        if let Some(table) = elf.sections.iter().find(|section| section.sh_type == kind) {
            symbols.follow(table, edited, &mut patches)?;
        }
    }
    patches.apply(edited)
}

struct Symbols<'a> {
    elf: &'a Elf,
    layout: &'a Layout,
    sections: &'a Sections,
    /// For each old section, whether its symbols may change.
    is_affected: Vec<bool>,
}

impl<'a> Symbols<'a> {
    fn new(elf: &'a Elf, layout: &'a Layout, sections: &'a Sections) -> Self {
        let is_affected = elf.sections.iter().zip(&sections.indices).enumerate().map(|(index, (old, &new_index))| {
            let new = &sections.headers[new_index];
            (index, old.sh_addr, old.sh_size) != (new_index, new.sh_addr, new.sh_size)
        });
        Self { elf, layout, sections, is_affected: is_affected.collect() }
    }

    /// A table can be huge, so only the records that change are kept in memory.
    fn follow(&self, table: &SectionHeader, file: &Plan, patches: &mut Patches) -> Result<()> {
        let (span, size) = (table.in_file(), self.elf.encoder.sym_size());
        for start in span.clone().step_by((SYMBOLS_AT_ONCE * size) as usize) {
            let mut records = file.read(start, (span.end - start).min(SYMBOLS_AT_ONCE * size))?;
            for (index, record) in (0..).zip(records.chunks_exact_mut(size as usize)) {
                if self.correct(record).is_some() {
                    patches.add(start + index * size, record.to_vec());
                }
            }
        }
        Ok(())
    }

    /// `None` if the symbol stays as it is.
    fn correct(&self, record: &mut [u8]) -> Option<()> {
        let elf = self.elf;
        let [index_field, value_field, size_field] =
            if elf.encoder.is_64() { [6..8, 8..16, 16..24] } else { [14..16, 4..8, 8..12] };
        let is_ordinary = |index: &usize| *index < elf::SHN_LORESERVE.into();
        let index = Some(elf.number(&record[index_field.clone()]) as usize).filter(is_ordinary)?;
        let section = self.is_affected.get(index)?.then(|| &elf.sections[index])?;
        let (mut value, mut size) = (elf.number(&record[value_field.clone()]), elf.number(&record[size_field.clone()]));

        // Linkers tie symbols such as `__ehdr_start` to a section that they lie outside. Those keep their address.
        let mut new_index = self.sections.indices[index];
        if let Some(skip) = value.checked_sub(section.sh_addr).filter(|&skip| skip <= section.sh_size) {
            let start = section.sh_offset + skip;
            let place = self.layout.place_of(&(start..start.saturating_add(size))).filter(|_| skip < section.sh_size);
            match self.sections.parted.as_ref().filter(|parted| parted.old == index) {
                Some(parted) if place.is_some() => new_index = parted.subject,
                Some(parted) if start >= self.layout.subject().block.span.end => new_index = parted.tail,
                _ => {}
            }
            if let Some(place) = place {
                let growth = if section.sh_type == elf::SHT_NOTE { 0 } else { place.growth };
                (value, size) = (place.address, place.size + growth);
            }
        }
        let new_index = Some(new_index).filter(is_ordinary)?;
        record[index_field].copy_from_slice(&elf.encode(new_index as u64, 2));
        record[value_field].copy_from_slice(&elf.word(value));
        record[size_field].copy_from_slice(&elf.word(size));
        Some(())
    }
}
