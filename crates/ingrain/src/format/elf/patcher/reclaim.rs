//! Gives back the space of data that moves away. No address of anything else changes.

use std::ops::Range;

use object::elf;
use object::write::elf::ProgramHeader;

use super::blocks::{Block, is_padding, is_vacant};
use super::headers::{ElfFile, Extent, PAGE};
use crate::base::error::Result;
use crate::format::common::spans::Span;
use crate::io::plan::BULK_ALIGN;

/// The program headers with the space taken out. Their offsets are still those of the old file.
pub(super) struct Reclaimed {
    pub segments: Vec<ProgramHeader>,
    /// What to leave out of the file, in order. Each is a multiple of every segment's alignment.
    pub cuts: Vec<Range<u64>>,
}

/// The annexes of earlier changes: read-only segments that hold a payload or an injection, and only
/// movable blocks. They are recognised by their contents, because `strip` could remove any marker.
pub(super) fn annexes(elf: &ElfFile, blocks: &[Block]) -> Result<Vec<Range<u64>>> {
    let mut annexes = Vec::new();
    for load in elf.loads().filter(|load| load.p_flags == elf::PF_R && load.p_filesz == load.p_memsz) {
        let span = load.in_file();
        let inside: Vec<_> = blocks.iter().filter(|block| span.covers(&block.span)).collect();
        let is_in_a_block = |other: Range<u64>| {
            let after = inside.partition_point(|block| block.span.start <= other.start);
            inside[..after].last().is_some_and(|block| block.span.covers(&other))
        };
        let mut is_annex = inside.iter().any(|block| block.is_data())
            && inside.first().is_some_and(|block| block.span.start == span.start)
            && inside.last().is_some_and(|block| block.span.end == span.end)
            && elf.occupied().filter(|other| other.overlaps(&span)).all(is_in_a_block)
            && elf.loads().filter(|other| other.in_file().overlaps(&span)).count() == 1;
        for pair in inside.windows(2) {
            let gap = pair[0].span.end..pair[1].span.start;
            is_annex = is_annex && gap.size() < BULK_ALIGN + pair[1].align && is_padding(elf, &gap)?;
        }
        if is_annex {
            annexes.push(span);
        }
    }
    Ok(annexes)
}

/// Drops the `annexes`, and takes `hole` out of its segment. A hole in the middle costs a
/// program header, and is taken out only with `split`.
pub(super) fn reclaim(elf: &ElfFile, annexes: &[Range<u64>], hole: &Range<u64>, split: bool) -> Result<Reclaimed> {
    let mut kept = elf.segments.clone();
    kept.retain(|segment| match segment.p_type {
        elf::PT_LOAD => !annexes.contains(&segment.in_file()),
        kind => kind != elf::PT_NULL,
    });
    let loads = kept.iter().filter(|segment| segment.p_type == elf::PT_LOAD);
    let align = loads.map(|load| load.p_align).fold(PAGE, u64::max);

    let mut segments = Vec::new();
    let mut freed = annexes.to_vec();
    for segment in kept {
        let has_hole = segment.p_type == elf::PT_LOAD && segment.in_file().overlaps(hole);
        let parts = if has_hole { around(elf, &segment, hole)? } else { None };
        match parts.filter(|parts| parts.len() < 2 || split && hole.size() >= align) {
            Some(parts) => {
                segments.extend(parts);
                freed.push(hole.clone());
            }
            None => segments.push(segment),
        }
    }

    // Older kernels take the table's address from its offset, so nothing before it is cut.
    freed.retain(|span| span.start >= elf.segment_table.end);
    freed.sort_by_key(|span| span.start);
    let cuts = freed.iter().map(|span| span.start..span.start + span.size() / align * align).collect();
    Ok(Reclaimed { segments, cuts })
}

/// What is left of `load` before and after `hole`, or `None` if it must stay whole.
fn around(elf: &ElfFile, load: &ProgramHeader, hole: &Range<u64>) -> Result<Option<Vec<ProgramHeader>>> {
    let span = load.in_file();
    let others = elf.segments.iter().map(Extent::in_file).filter(|other| other.overlaps(hole) && !hole.covers(other));
    if !span.covers(hole) || others.count() > usize::from(span != *hole) || load.p_memsz != load.p_filesz {
        return Ok(None);
    }
    let mut parts = Vec::new();
    for part in [span.start..hole.start, hole.end..span.end] {
        if part.is_empty() || !elf.sections.is_empty() && is_vacant(elf, &part)? {
            continue;
        }
        let mut sections = elf.sections.iter().filter(|section| section.in_file().overlaps(&part));
        let has_code = elf.sections.is_empty() || sections.any(|section| section.sh_flags.contains(elf::SHF_EXECINSTR));
        let skip = part.start - span.start;
        parts.push(ProgramHeader {
            p_flags: if has_code { load.p_flags } else { elf::ProgramFlags(load.p_flags.0 & !elf::PF_X.0) },
            p_offset: part.start,
            p_vaddr: load.p_vaddr + skip,
            p_paddr: load.p_paddr.wrapping_add(skip),
            p_filesz: part.size(),
            p_memsz: part.size(),
            ..load.clone()
        });
    }
    Ok(Some(parts))
}
