//! Makes room for more program headers.
//!
//! The table itself stays: qemu, older kernels and `strip` all assume that it does. What follows it
//! *slides* forward into the zeros of our notes. Where those are used up or absent, some of it is
//! *evicted* to the annex, and the rest slides into the space that it leaves.

use std::ops::Range;

use object::elf;

use super::blocks::{Block, Kind, is_vacant};
use super::headers::{ElfFile, Extent, PAGE};
use crate::base::error::Result;
use crate::base::size::KIB;
use crate::format::common::spans::Span;

/// A note's padding is given up in multiples of this, to keep the notes after it aligned.
const STEP: u64 = 8;
/// An evicted table leaves a hole of its own size, so tables larger than this are evicted later.
const SMALL_TABLE: u64 = 4 * KIB;
/// More `SHT_NOBITS` sections than mold ever makes.
const MAX_NOBITS_SECTIONS: usize = 16;

#[derive(Default)]
pub(super) struct Room {
    /// Each with its new offset.
    pub slid: Vec<(Block, u64)>,
    pub evicted: Vec<Block>,
    /// Where the table and what slid now end.
    pub end: u64,
}

/// `None` if the table cannot grow to `table_size`. Any of `blocks` may move,
/// and `subject` goes to the annex in any case.
pub(super) fn make(elf: &ElfFile, blocks: &[Block], subject: &Block, table_size: u64) -> Result<Option<Room>> {
    let table_end = elf.segment_table.start + table_size;
    if table_end <= elf.segment_table.end {
        return Ok(Some(Room { end: table_end, ..Room::default() }));
    }
    let (front, limit) = front(elf, blocks)?;
    let zeros: Vec<_> = elf.notes.iter().filter_map(|note| note.zeros(elf)).collect();

    let staying: Vec<_> = front.into_iter().filter(|block| block.span != subject.span).collect();
    let mut by_cost: Vec<_> = staying.iter().copied().filter(|block| block.kind != Kind::Dynamic).collect();
    by_cost.sort_by_key(|block| eviction_cost(block));
    let mut attempts = (0..=by_cost.len()).map(|count| slide(&staying, &by_cost[..count], &zeros, table_end));
    Ok(attempts.find(|room| room.end <= limit))
}

/// The blocks that follow the table with only padding between them, and where that space ends.
fn front<'a>(elf: &ElfFile, blocks: &'a [Block]) -> Result<(Vec<&'a Block>, u64)> {
    let mut front = Vec::new();
    let mut end = elf.segment_table.end;
    // Go puts the section headers here, and they move to the end in any case.
    for span in [elf.section_table.clone()].into_iter().chain(leftovers(elf)?) {
        end = if (end..=end.next_multiple_of(STEP)).contains(&span.start) { span.end } else { end };
    }
    let Some(load) = elf.load_around(&elf.segment_table) else { return Ok((front, end)) };
    for block in blocks.iter().filter(|block| block.span.start >= elf.segment_table.end) {
        let gap = end..block.span.start;
        if block.is_data() || !load.in_file().covers(&block.span) || gap.size() > PAGE || !is_vacant(elf, &gap)? {
            break;
        }
        front.push(block);
        end = block.span.end;
    }

    // Without section headers, padding cannot be told apart from the program's own zeros.
    let load_end = load.in_file().end;
    if elf.sections.is_empty() && end < load_end {
        return Ok((front, end));
    }
    // The segment may grow to the end of its last page, if no other segment shares that page.
    let top = load.p_vaddr + load.p_memsz;
    let page_top = top.next_multiple_of(PAGE);
    let can_grow = load.p_filesz == load.p_memsz && !elf.loads().any(|other| (top..page_top).contains(&other.p_vaddr));
    let others = elf.occupied().chain(elf.loads().map(Extent::in_file));
    let starts = others.filter(|span| !span.is_empty() && span.start >= end).map(|span| span.start);
    let limit = starts.fold(if can_grow { load_end + (page_top - top) } else { load_end }, u64::min).min(end + PAGE);
    let is_free = load.p_flags.contains(elf::PF_R) && is_vacant(elf, &(end..limit))?;
    Ok((front, if is_free { limit } else { end }))
}

/// Describes, for an error message, the first thing after the table that cannot move.
pub(super) fn obstacle(elf: &ElfFile, blocks: &[Block]) -> Result<String> {
    let (_, end) = front(elf, blocks)?;
    let later = elf.sections.iter().filter(|section| !section.in_file().is_empty() && section.sh_offset >= end);
    Ok(match later.min_by_key(|section| section.sh_offset) {
        Some(section) if section.sh_type == elf::SHT_NOTE => "notes that the program may read by address".into(),
        Some(section) => format!("the section '{}'", String::from_utf8_lossy(elf.name_of(section))),
        None => format!("what lies at offset {end:#x}"),
    })
}

/// What other tools leave after the table. It is neither in use nor all zeros.
pub(super) fn leftovers(elf: &ElfFile) -> Result<Vec<Range<u64>>> {
    Ok(postject_leftover(elf).into_iter().chain(patchelf_leftovers(elf)?).collect())
}

/// The page by which postject widens `PT_PHDR`. It holds stale program headers.
fn postject_leftover(elf: &ElfFile) -> Option<Range<u64>> {
    let claimed = elf.segments_of(elf::PT_PHDR).next()?.in_file();
    let spare = elf.segment_table.end..claimed.end;
    let is_spare = claimed.start == elf.segment_table.start
        && !spare.is_empty()
        && elf.load_around(&claimed).is_some()
        && !elf.occupied().any(|other| other.overlaps(&spare));
    is_spare.then_some(spare)
}

/// The copies of the file's first bytes that patchelf makes, one for each section like `.bss` that
/// mold gave no offset. Nothing reads them, and they may hold the start of a payload.
fn patchelf_leftovers(elf: &ElfFile) -> Result<Vec<Range<u64>>> {
    let mut copies = Vec::new();
    for section in elf.sections.iter().filter(|section| section.sh_type == elf::SHT_NOBITS).take(MAX_NOBITS_SECTIONS) {
        let span = section.sh_offset..section.sh_offset + section.sh_size;
        let compared = section.sh_size.min(4);
        let is_loaded_as_such = elf.load_around(&(0..span.start)).is_some_and(|load| {
            load.p_flags.contains(elf::PF_W) && section.sh_size > 0 && load.p_vaddr + span.start == section.sh_addr
        });
        if is_loaded_as_such
            && span.end <= elf.file.len()
            && !elf.occupied().any(|other| other.overlaps(&span))
            && elf.file.read(span.start, compared)? == elf.file.read(0, compared)?
        {
            copies.push(span);
        }
    }
    Ok(copies)
}

/// Core dumps keep only the first page of a program, and that is where debuggers look for its build id.
fn eviction_cost(block: &Block) -> u8 {
    match block.kind {
        Kind::Table if block.span.size() <= SMALL_TABLE => 0,
        Kind::Segment => 1,
        Kind::Notes { has_build_id: true, .. } => 4,
        Kind::Table => 3,
        _ => 2,
    }
}

/// Pushes the blocks of `front` past `table_end`, evicting those in `to_evict`. It stops at the first
/// that is not in the way.
fn slide(front: &[&Block], to_evict: &[&Block], zeros: &[Range<u64>], table_end: u64) -> Room {
    let mut room = Room { end: table_end, ..Room::default() };
    for &block in front {
        if room.end <= block.span.start {
            break;
        }
        let mut block = block.clone();
        if to_evict.iter().any(|other| other.span == block.span) {
            room.evicted.push(block);
            continue;
        }
        let distance = (room.end - block.span.start).next_multiple_of(block.align);
        let mut wanted = distance.next_multiple_of(STEP);
        for zeros in zeros.iter().filter(|zeros| block.span.covers(zeros)) {
            let taken = wanted.min(zeros.size() / STEP * STEP);
            if taken > 0 {
                block.dropped.push(zeros.end - taken..zeros.end);
            }
            wanted -= taken;
        }
        let offset = block.span.start + distance;
        room.end = offset + block.len();
        room.slid.push((block, offset));
    }
    room
}
