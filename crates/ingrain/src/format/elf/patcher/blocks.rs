//! Finds the *blocks*: the runs of bytes that may move, because we can correct the headers and anchors that
//! point to them. `named` then takes out those that the program itself may refer to.

use std::cmp::Reverse;
use std::ops::Range;

use object::elf;

use super::dynamic;
use super::headers::{ElfFile, Extent, Note, PAGE};
use super::notes;
use crate::base::error::{Error, Result};
use crate::format::common::image::Site;
use crate::format::common::patches::{overlap_at, without};
use crate::format::common::spans::{Span, first_overlap};
use crate::io::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Found through its anchor, which is at this offset.
    Payload { anchor_offset: u64 },
    /// A whole `PT_NOTE`, since a part of one would need a program header of its own.
    Notes { has_build_id: bool, has_injected: bool },
    /// Found through another program header, as `.interp` is.
    Segment,
    /// The dynamic section, where patchelf has put it. It must stay writable, so it can only slide.
    Dynamic,
    /// Found through the dynamic section.
    Table,
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub kind: Kind,
    /// Where it lies in the old file. Empty for a new block.
    pub span: Range<u64>,
    pub align: u64,
    /// The parts of `span` that are left out when it moves, in order.
    pub dropped: Vec<Range<u64>>,
    pub appended: Plan,
}

impl Block {
    pub fn new(kind: Kind, span: Range<u64>, align: u64) -> Self {
        Self { kind, span, align: align.max(1), dropped: Vec::new(), appended: Plan::default() }
    }

    pub fn of_payload(site: &Site) -> Self {
        Self::new(Kind::Payload { anchor_offset: site.anchor_offset }, site.payload(), site.anchor.align)
    }

    /// Whether it is the user's data, and not something that the loader reads.
    pub fn is_data(&self) -> bool {
        matches!(self.kind, Kind::Payload { .. } | Kind::Notes { has_injected: true, .. })
    }

    /// How far into the moved block the byte at `offset` of the old file lands.
    pub fn position_of(&self, offset: u64) -> u64 {
        let dropped: u64 = self.dropped.iter().map(|span| (span.start..span.end.min(offset)).size()).sum();
        offset - self.span.start - dropped
    }

    /// The size after the move.
    pub fn len(&self) -> u64 {
        self.position_of(self.span.end) + self.appended.len()
    }

    pub fn contents(&self, file: &Plan) -> Result<Plan> {
        let mut contents = without(file, self.span.clone(), self.dropped.clone())?;
        contents.append(self.appended.clone())?;
        Ok(contents)
    }
}

/// Returns the blocks in the order of the file. No two overlap.
pub(super) fn find(elf: &ElfFile, sites: &[Site]) -> Result<Vec<Block>> {
    let tables = dynamic::tables(elf)?.into_iter();
    let mut blocks: Vec<_> = tables.map(|(span, align)| Block::new(Kind::Table, span, align)).collect();
    let is_near_table = |span: &Range<u64>| span.start.checked_sub(elf.segment_table.end).is_some_and(|gap| gap < PAGE);
    for segment in &elf.segments {
        let span = segment.in_file();
        let kind = match segment.p_type {
            elf::PT_NOTE if !holds_only_movable_notes(elf, &span)? => continue,
            elf::PT_NOTE => Kind::Notes {
                has_build_id: elf.notes_in(&span).any(|note| note.is_gnu(elf::NT_GNU_BUILD_ID)),
                has_injected: elf.notes_in(&span).any(Note::is_injected),
            },
            elf::PT_INTERP | elf::PT_GNU_PROPERTY => Kind::Segment,
            elf::PT_MIPS_ABIFLAGS | elf::PT_MIPS_REGINFO if elf.header.e_machine == elf::EM_MIPS => Kind::Segment,
            // Only patchelf puts it next to the program headers. In its linked position, code may refer to it.
            elf::PT_DYNAMIC if is_writable(elf, &(elf.segment_table.start..span.end)) && is_near_table(&span) => {
                Kind::Dynamic
            }
            _ => continue,
        };
        let least = if segment.p_type == elf::PT_NOTE { notes::ALIGN } else { 1 };
        blocks.push(Block::new(kind, span, segment.p_align.max(least)));
    }
    blocks.retain(|block| {
        !block.span.is_empty() && elf.load_around(&block.span).is_some() && stands_alone(elf, &block.span)
    });
    for block in &mut blocks {
        let sections = elf.sections.iter().filter(|section| section.in_file().overlaps(&block.span));
        block.align = sections.map(|section| section.sh_addralign).fold(block.align, u64::max);
    }
    blocks.extend(unshared(sites).filter(|site| !site.anchor.pinned).map(Block::of_payload));
    blocks.sort_by_key(|block| (block.span.start, Reverse(block.span.end), block.kind == Kind::Segment));

    // `PT_GNU_PROPERTY` covers a note that a `PT_NOTE` covers too.
    blocks.dedup_by(|inner, outer| inner.kind == Kind::Segment && outer.span.covers(&inner.span));
    first_overlap(blocks.iter().map(|block| block.span.clone())).map_or(Ok(blocks), |offset| Err(overlap_at(offset)))
}

fn holds_only_movable_notes(elf: &ElfFile, span: &Range<u64>) -> Result<bool> {
    let is_gap = |gap: Range<u64>| Ok::<_, Error>(gap.is_empty() || is_padding(elf, &gap)?);
    let mut end = span.start;
    for note in elf.notes_in(span) {
        if !note.is_of_movable_kind(elf) || !is_gap(end..note.span.start)? {
            return Ok(false);
        }
        end = note.span.end;
    }
    Ok(span.end <= elf.file.len() && is_gap(end..span.end)?)
}

/// The sites whose payload no other anchor leads into, as happens when a linker folds equal sections.
fn unshared(sites: &[Site]) -> impl Iterator<Item = &Site> {
    let mut sites: Vec<_> = sites.iter().filter(|site| site.anchor.capacity > 0).collect();
    sites.sort_by_key(|site| site.payload_offset);
    let mut end = 0;
    (0..sites.len()).filter_map(move |index| {
        let span = sites[index].payload();
        let is_alone = end <= span.start && sites.get(index + 1).is_none_or(|next| span.end <= next.payload_offset);
        end = span.end.max(end);
        is_alone.then_some(sites[index])
    })
}

fn is_writable(elf: &ElfFile, span: &Range<u64>) -> bool {
    elf.load_around(span).is_some_and(|load| load.p_flags.contains(elf::PF_W))
}

/// Whether no section or table lies partly in `span` and partly outside.
fn stands_alone(elf: &ElfFile, span: &Range<u64>) -> bool {
    elf.occupied().all(|other| !other.overlaps(span) || span.covers(&other))
}

/// Whether nothing lives in `span`: no header covers it, and it holds only padding.
pub(super) fn is_vacant(elf: &ElfFile, span: &Range<u64>) -> Result<bool> {
    let is_claimed = span.end > elf.file.len() || elf.occupied().any(|other| other.overlaps(span));
    Ok(span.is_empty() || !is_claimed && is_padding(elf, span)?)
}

/// Zeros, or the `X` or `Z` with which patchelf overwrites what it has moved away.
pub(super) fn is_padding(elf: &ElfFile, span: &Range<u64>) -> Result<bool> {
    Ok(!elf.file.any_chunk(span, |chunk| chunk.iter().any(|byte| !matches!(byte, 0 | b'X' | b'Z')))?)
}
