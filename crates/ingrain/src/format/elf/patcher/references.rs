//! Corrects what points to the blocks that move: anchors, notes, dynamic tags and symbols.
//! All offsets here are those of the old file.

use object::elf;

use super::blocks::Kind;
use super::dynamic;
use super::headers::ElfFile;
use super::layout::Layout;
use super::notes::Note;
use super::sections::Sections;
use super::symbols::{self, Symbol};
use crate::base::error::{Result, fail};
use crate::format::common::image::Site;
use crate::format::common::patches::Patches;
use crate::io::plan::Plan;
use crate::model::anchor::Anchor;

pub(super) fn follow(
    elf: &ElfFile,
    notes: &[Note],
    sites: &[Site],
    layout: &Layout,
    sections: &Sections,
    edited: &Plan,
) -> Result<Plan> {
    let mut patches = Patches::default();
    let new_address = |offset: u64| layout.placement_of(&(offset..offset)).map(|placement| placement.address);
    let old_address = |offset: u64| elf.address_of(offset).unwrap_or_default();

    for moved in &layout.moved {
        let Kind::Payload { anchor_offset } = moved.block.kind else { continue };
        let Some(anchor) = Anchor::read(edited, anchor_offset)? else {
            fail!(Damaged, "damaged file: the anchor at {anchor_offset:#x} fails its check value");
        };
        let distance = moved.address.wrapping_sub(old_address(anchor_offset)).cast_signed();
        patches.add(anchor_offset, Anchor { distance, ..anchor }.to_bytes()?);
    }

    // Notes that stay are corrected too, since patchelf may have moved them.
    for (note, site) in notes.iter().filter(|note| note.leads_to_anchor(elf)).zip(sites) {
        let start = note.descriptor.start;
        let address = new_address(start).unwrap_or_else(|| old_address(start));
        patches.add(start, elf.word(old_address(site.anchor_offset).wrapping_sub(address)));
    }

    for note in notes.iter().filter(|note| note.is_ours()) {
        if let Some(placement) = layout.placement_of(&note.descriptor) {
            patches.add(note.size_field(), elf.encode(placement.size, 4));
        }
    }

    for entry in dynamic::entries(elf)?.iter().filter(|entry| entry.names_movable_table()) {
        if let Some(address) = elf.offset_of(entry.value, 1).and_then(new_address) {
            patches.add(entry.value_offset, elf.word(address));
        }
    }

    let corrector = SymbolCorrector::new(elf, layout, sections);
    symbols::for_each(elf, |symbol| {
        if let Some(record) = corrector.correct(symbol) {
            patches.add(symbol.offset, record);
        }
        Ok(())
    })?;
    patches.apply(edited)
}

struct SymbolCorrector<'a> {
    elf: &'a ElfFile,
    layout: &'a Layout,
    sections: &'a Sections,
    /// For each old section, whether its symbols may change.
    is_affected: Vec<bool>,
}

impl<'a> SymbolCorrector<'a> {
    fn new(elf: &'a ElfFile, layout: &'a Layout, sections: &'a Sections) -> Self {
        let is_affected = elf.sections.iter().zip(&sections.indices).enumerate().map(|(index, (old, &new_index))| {
            let new = &sections.headers[new_index];
            (index, old.sh_addr, old.sh_size) != (new_index, new.sh_addr, new.sh_size)
        });
        Self { elf, layout, sections, is_affected: is_affected.collect() }
    }

    /// The new record, or `None` if the symbol stays as it is.
    fn correct(&self, symbol: &Symbol) -> Option<Vec<u8>> {
        let index = Some(symbol.section()).filter(|&index| symbols::is_ordinary(index))?;
        let section = self.is_affected.get(index)?.then(|| &self.elf.sections[index])?;
        let mut value = symbol.record.st_value;
        let mut size = symbol.record.st_size;

        // Linkers assign symbols such as `__ehdr_start` to a section that does not contain them. Those
        // keep their address.
        let mut new_index = self.sections.indices[index];
        if let Some(skip) = value.checked_sub(section.sh_addr).filter(|&skip| skip <= section.sh_size) {
            let start = section.sh_offset + skip;
            let placement =
                self.layout.placement_of(&(start..start.saturating_add(size))).filter(|_| skip < section.sh_size);
            match self.sections.split.as_ref().filter(|split| split.old == index) {
                Some(split) if placement.is_some() => new_index = split.subject,
                Some(split) if start >= self.layout.subject().block.span.end => new_index = split.tail,
                _ => {}
            }
            if let Some(placement) = placement {
                let growth = if section.sh_type == elf::SHT_NOTE { 0 } else { placement.growth };
                value = placement.address;
                size = placement.size + growth;
            }
        }
        symbols::is_ordinary(new_index).then(|| symbol.moved(new_index, value, size))
    }
}
