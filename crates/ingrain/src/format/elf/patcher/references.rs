//! Corrects what points to the blocks that move: anchors, notes, dynamic tags and symbols.
//! All offsets here are those of the old file.

use object::elf;
use object::write::elf::SectionHeader;

use super::blocks::Kind;
use super::dynamic;
use super::headers::ElfFile;
use super::layout::Layout;
use super::sections::Sections;
use super::symbols::{self, Symbol};
use crate::base::error::{Result, fail};
use crate::format::common::image::Site;
use crate::format::common::patches::Patches;
use crate::io::plan::Plan;
use crate::model::anchor::Anchor;

pub(super) fn follow(
    elf: &ElfFile,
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
    for (note, site) in elf.notes.iter().filter(|note| note.leads_to_anchor(elf)).zip(sites) {
        let start = note.descriptor.start;
        let address = new_address(start).unwrap_or_else(|| old_address(start));
        patches.add(start, elf.word(old_address(site.anchor_offset).wrapping_sub(address)));
    }

    for note in elf.notes.iter().filter(|note| note.is_ours()) {
        if let Some(placement) = layout.placement_of(&note.descriptor) {
            patches.add(note.size_field(), elf.encode(placement.size, 4));
        }
    }

    for entry in dynamic::entries(elf)?.iter().filter(|entry| dynamic::MOVABLE.contains(&entry.tag)) {
        if let Some(address) = elf.offset_of(entry.value, 1).and_then(new_address) {
            patches.add(entry.value_offset, elf.word(address));
        }
    }

    let is_affected = |(index, (old, &new_index)): (usize, (&SectionHeader, &usize))| {
        let new = &sections.headers[new_index];
        (index, old.sh_addr, old.sh_size) != (new_index, new.sh_addr, new.sh_size)
    };
    let affected: Vec<_> = elf.sections.iter().zip(&sections.indices).enumerate().map(is_affected).collect();
    symbols::for_each(elf, |symbol| {
        if symbols::is_ordinary(symbol.section()) && affected.get(symbol.section()) == Some(&true) {
            patches.add(symbol.offset, corrected(symbol, elf, layout, sections).unwrap_or_default());
        }
        Ok(())
    })?;
    patches.apply(edited)
}

/// The new record of a symbol whose section has changed. `None` if no record can hold the new section's index.
fn corrected(symbol: &Symbol, elf: &ElfFile, layout: &Layout, sections: &Sections) -> Option<Vec<u8>> {
    let index = symbol.section();
    let section = &elf.sections[index];
    let mut record = symbol.record.clone();

    // Linkers assign symbols such as `__ehdr_start` to a section that does not contain them. Those
    // keep their address.
    let mut new_index = sections.indices[index];
    if let Some(skip) = record.st_value.checked_sub(section.sh_addr).filter(|&skip| skip <= section.sh_size) {
        let start = section.sh_offset + skip;
        let span = start..start.saturating_add(record.st_size);
        let placement = layout.placement_of(&span).filter(|_| skip < section.sh_size);
        match sections.split.as_ref().filter(|split| split.old == index) {
            Some(split) if placement.is_some() => new_index = split.subject,
            Some(split) if start >= layout.subject().block.span.end => new_index = split.tail,
            _ => {}
        }
        if let Some(placement) = placement {
            record.st_value = placement.address;
            record.st_size = placement.size + if section.sh_type == elf::SHT_NOTE { 0 } else { placement.growth };
        }
    }
    record.section = Some(new_index as u32);
    let mut bytes = Vec::new();
    elf.encoder.symbol(&mut bytes, &record).is_none().then_some(bytes)
}
