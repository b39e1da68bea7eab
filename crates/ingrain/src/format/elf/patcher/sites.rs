//! Finds the anchors: through their notes, or by a search where there are none.

use std::collections::HashSet;

use object::elf;

use super::headers::{ElfFile, Note};
use super::search;
use crate::base::error::{Result, fail};
use crate::format::common::image::Site;
use crate::model::anchor::FIXED_SIZE;

/// Whether the file was made for an operating system's loader, as far as it shows.
pub(super) fn is_hosted(elf: &ElfFile) -> bool {
    elf.segments.iter().any(|segment| matches!(segment.p_type, elf::PT_INTERP | elf::PT_DYNAMIC))
        || elf.notes.iter().any(|note| note.is_ours() || note.identifies_system() || note.name == b"Go")
}

/// Whether it is a hosted file whose headers show no sign of an anchor. A linker script, or Go's
/// linker, may still have merged some with other data.
pub(super) fn is_unmarked(elf: &ElfFile) -> bool {
    is_hosted(elf) && !elf.notes.iter().any(Note::is_ours) && search::payload_sections(elf).next().is_none()
}

/// The sites that notes lead to come first, in the order of those notes.
pub(super) fn find(elf: &ElfFile) -> Result<Vec<Site>> {
    if !is_hosted(elf) {
        return search::all(elf);
    }
    let mut sites = through_notes(elf)?;
    if sites.is_empty() || elf.notes.iter().any(Note::is_shared) {
        let known: HashSet<u64> = sites.iter().map(|site| site.anchor_offset).collect();
        sites.extend(search::own(elf)?.into_iter().filter(|site| !known.contains(&site.anchor_offset)));
    }
    Ok(sites)
}

fn through_notes(elf: &ElfFile) -> Result<Vec<Site>> {
    let mut pointers = Vec::new();
    let mut cursor = elf.file.cursor();
    for note in elf.notes.iter().filter(|note| note.leads_to_anchor(elf)) {
        let distance = &mut [0; 8][..elf.word_size() as usize];
        cursor.read_at(note.descriptor.start, distance)?;
        let from = elf.address_of(note.descriptor.start).unwrap_or_default();
        pointers.push(NotePointer { from, to: elf.add_wrapping(from, elf.number(distance)) });
    }
    cursor.finish()?;

    if let Some(sites) = follow(elf, &pointers, 0)? {
        return Ok(sites);
    }
    match follow(elf, &pointers, displacement(elf, &pointers)?)? {
        Some(sites) => Ok(sites),
        None if is_debug_file(elf) => fail!(Input, "holds only debug information; name the program itself"),
        None => fail!(Damaged, "damaged file: a note names an anchor that is not there"),
    }
}

/// A split debug file keeps the notes and the headers of all sections, but no code or data.
fn is_debug_file(elf: &ElfFile) -> bool {
    elf.sections.iter().any(|code| code.sh_flags.contains(elf::SHF_EXECINSTR) && code.sh_type == elf::SHT_NOBITS)
}

/// A note's pointer to its anchor: the address of the distance field, and the address that it gives.
struct NotePointer {
    from: u64,
    to: u64,
}

/// `None` unless each pointer, corrected by `displacement`, ends at an anchor.
fn follow(elf: &ElfFile, pointers: &[NotePointer], displacement: u64) -> Result<Option<Vec<Site>>> {
    let site = |pointer: &NotePointer| {
        let offset = elf.offset_of(elf.add_wrapping(pointer.to, displacement), FIXED_SIZE as u64);
        offset.map_or(Ok(None), |offset| search::site_at(elf, offset))
    };
    pointers.iter().map(site).collect()
}

/// How far the notes are from where they were linked: patchelf moves them, and corrects nothing.
///
/// They move together, so one displacement must bring each to an anchor. An embedded program's
/// anchors could match too, but they would put the notes at a higher address, or outside the image.
fn displacement(elf: &ElfFile, pointers: &[NotePointer]) -> Result<u64> {
    let anchors: HashSet<u64> =
        search::all(elf)?.iter().filter_map(|site| elf.address_of(site.anchor_offset)).collect();
    let first = &pointers[0];
    // From 0.17 on, patchelf leaves the notes' old addresses out of every segment.
    let lowest = elf.loads().map(|load| load.p_vaddr).min().unwrap_or(0);
    let top = elf.loads().map(|load| load.p_vaddr.saturating_add(load.p_filesz)).max().unwrap_or(0);
    let displacements = anchors.iter().map(|anchor| anchor.wrapping_sub(first.to));
    let best = displacements
        .filter(|&by| (lowest..top).contains(&elf.add_wrapping(first.from, by)))
        .filter(|&by| pointers.iter().all(|pointer| anchors.contains(&elf.add_wrapping(pointer.to, by))))
        .min_by_key(|&by| elf.add_wrapping(first.from, by));
    Ok(best.unwrap_or(0))
}
