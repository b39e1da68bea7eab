//! Finds the anchors: through their notes, or by a scan where there are none.

use std::collections::HashSet;

use object::elf;

use super::headers::{Elf, Extent, Span};
use super::notes::Note;
use crate::anchor::{Anchor, FIXED_SIZE};
use crate::error::{Result, fail};
use crate::image::{Site, scan};

/// Whether the file was made for an operating system's loader, as far as it shows.
pub(super) fn is_hosted(elf: &Elf, notes: &[Note]) -> bool {
    elf.segments.iter().any(|segment| matches!(segment.p_type, elf::PT_INTERP | elf::PT_DYNAMIC))
        || notes.iter().any(|note| note.leads_to_anchor(elf) || note.is_gnu(elf::NT_GNU_ABI_TAG))
}

/// If there are notes that lead to anchors, there is one site for each, in their order.
pub(super) fn find(elf: &Elf, notes: &[Note]) -> Result<Vec<Site>> {
    let (mut leads, mut cursor) = (Vec::new(), elf.file.cursor());
    for note in notes.iter().filter(|note| note.leads_to_anchor(elf)) {
        let distance = &mut [0; 8][..elf.word_size() as usize];
        cursor.read_at(note.descriptor.start, distance)?;
        let from = elf.address_of(note.descriptor.start).unwrap_or_default();
        leads.push(Lead { from, to: elf.step(from, elf.number(distance)) });
    }
    cursor.finish()?;

    if leads.is_empty() {
        // A linker script may have discarded the notes.
        let has_payloads = elf.sections.iter().any(|section| elf.name_of(section).starts_with(b".ingrain."));
        return if has_payloads || !is_hosted(elf, notes) { scan_loads(elf, notes) } else { Ok(Vec::new()) };
    }
    if let Some(sites) = follow(elf, &leads, 0)? {
        return Ok(sites);
    }
    match follow(elf, &leads, displacement(elf, notes, &leads)?)? {
        Some(sites) => Ok(sites),
        None if is_debug_file(elf) => fail!(Input, "holds only debug information; name the program itself"),
        None => fail!(Damaged, "damaged file: a note names an anchor that is not there"),
    }
}

/// A split debug file keeps the notes and the headers of all sections, but no code or data.
fn is_debug_file(elf: &Elf) -> bool {
    elf.sections.iter().any(|code| code.sh_flags.contains(elf::SHF_EXECINSTR) && code.sh_type == elf::SHT_NOBITS)
}

/// The address of a note's distance, and the address that it points to.
struct Lead {
    from: u64,
    to: u64,
}

/// `None` unless each lead, corrected by `displacement`, ends at an anchor.
fn follow(elf: &Elf, leads: &[Lead], displacement: u64) -> Result<Option<Vec<Site>>> {
    let site = |lead: &Lead| {
        let Some(offset) = elf.offset_of(elf.step(lead.to, displacement), FIXED_SIZE as u64) else { return Ok(None) };
        let Some(anchor) = Anchor::read(&elf.file, offset)? else { return Ok(None) };
        let payload_offset = locate(elf, &anchor, offset);
        Site::new(&elf.file, anchor, offset, payload_offset).map(Some)
    };
    leads.iter().map(site).collect()
}

/// How far the notes are from where they were linked: patchelf moves them, and corrects nothing.
///
/// They move together, so one displacement must bring each to an anchor. An embedded program's
/// anchors could match too, but only from a later place than the notes had, or from outside the image.
fn displacement(elf: &Elf, notes: &[Note], leads: &[Lead]) -> Result<u64> {
    let anchors: HashSet<u64> =
        scan_loads(elf, notes)?.iter().filter_map(|site| elf.address_of(site.anchor_offset)).collect();
    let first = &leads[0];
    let displacements = anchors.iter().map(|anchor| anchor.wrapping_sub(first.to));
    let best = displacements
        .filter(|&by| elf.offset_of(elf.step(first.from, by), 1).is_some())
        .filter(|&by| leads.iter().all(|lead| anchors.contains(&elf.step(lead.to, by))))
        .min_by_key(|&by| elf.step(first.from, by));
    Ok(best.unwrap_or(0))
}

fn scan_loads(elf: &Elf, notes: &[Note]) -> Result<Vec<Site>> {
    let mut loads: Vec<_> = elf.loads().map(Extent::in_file).filter(|span| !span.is_empty()).collect();
    loads.sort_by_key(|span| span.start);
    // Each byte once, however the segments overlap, and nothing that was injected.
    let (mut spans, mut from) = (Vec::new(), 0);
    let mut injected = notes.iter().filter(|note| note.is_injected()).peekable();
    for load in loads {
        from = load.start.max(from);
        while let Some(note) = injected.next_if(|note| load.covers(&note.span)) {
            spans.push(from..note.span.start);
            from = note.span.end.max(from);
        }
        spans.push(from..load.end);
        from = load.end.max(from);
    }
    scan(&elf.file, spans, |anchor, offset| locate(elf, anchor, offset))
}

fn locate(elf: &Elf, anchor: &Anchor, anchor_offset: u64) -> Option<u64> {
    let address = elf.step(elf.address_of(anchor_offset)?, anchor.distance.cast_unsigned());
    elf.offset_of(address, anchor.capacity)
}
