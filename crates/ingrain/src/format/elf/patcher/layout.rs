//! Decides where everything that is loaded goes.

use std::ops::Range;

use object::elf;
use object::write::elf::ProgramHeader;

use super::blocks::{Block, Kind};
use super::headers::{ElfFile, Extent, PAGE};
use super::reclaim::{self, Reclaimed};
use super::room::{self, Room};
use crate::base::error::{Result, fail};
use crate::base::size::{GIB, MIB, add};
use crate::format::common::spans::Span;
use crate::format::elf::segment::segment;
use crate::io::plan::{BULK, BULK_ALIGN};

/// Most versions of Linux refuse a program whose table is larger.
const MAX_TABLE_SIZE: u64 = PAGE;
/// Unused addresses below the annex. eu-elflint takes a relocation to be as wide as its symbol, and
/// would say that those near the top of memory write to the annex.
const GAP: u64 = MIB;
/// Above any address in user space. Below it, sums of a few offsets and sizes cannot overflow.
const MAX_VALUE: u64 = 1 << 57;

/// A block with its place in the new file.
pub(super) struct Moved {
    pub block: Block,
    pub offset: u64,
    pub address: u64,
    pub is_in_annex: bool,
}

/// Where a part of a block lies in the new file.
pub(super) struct Placement {
    pub offset: u64,
    pub address: u64,
    pub size: u64,
    /// How much was appended straight after it.
    pub growth: u64,
}

#[derive(Default)]
pub(super) struct Layout {
    /// In the order of the old file.
    pub moved: Vec<Moved>,
    /// The position in `moved` of the subject.
    subject: usize,
    pub has_evicted: bool,
    /// Whether a note or table moves that was not in an annex, and so may lie where the linker put it.
    pub moves_linked_block: bool,
    pub segments: Vec<ProgramHeader>,
    /// Those of `segments` that lie past the loaded bytes, as RISC-V's attributes do. They still have
    /// their old offsets.
    pub unloaded_segments: Vec<usize>,
    /// The old file is kept up to here, less the `cuts`.
    pub loaded_end: u64,
    pub cuts: Vec<Range<u64>>,
    pub annex_end: u64,
}

/// Refuses what the passes that follow could misread.
pub(super) fn check(elf: &ElfFile) -> Result<()> {
    let segments = elf.segments.iter().filter(|segment| segment.p_type != elf::PT_NULL);
    let segments = segments.map(|s| ([s.p_offset, s.p_vaddr, s.p_filesz, s.p_memsz], s.p_align));
    let sections = elf.sections.iter().map(|s| ([s.sh_offset, s.sh_addr, s.sh_size, 0], s.sh_addralign));
    let is_plausible = |(values, align): ([u64; 4], u64)| {
        values.iter().all(|&value| value < MAX_VALUE) && align.max(1).is_power_of_two() && align <= GIB
    };
    let header = 0..elf.encoder.file_header_size();
    let fault = if !matches!(elf.header.e_type, elf::ET_EXEC | elf::ET_DYN) {
        "it is neither a program nor a shared library"
    } else if elf.segment_table.size() > 16 * MAX_TABLE_SIZE {
        "it has too many program headers"
    } else if !segments.chain(sections).all(is_plausible) {
        "a header has an impossible address, size or alignment"
    } else if elf.load_around(&elf.segment_table).is_none() || elf.segment_table.start < header.end {
        "its program headers are not loaded with it"
    } else if !elf.loads().is_sorted_by_key(|load| load.p_vaddr) || elf.loads().any(|s| s.p_filesz > s.p_memsz) {
        "its segments are out of order, or larger in the file than in memory"
    } else {
        return Ok(());
    };
    fail!(Unsupported, "its layout is not understood: {fault}")
}

impl Layout {
    /// Puts `subject` in the annex. It is new, or is one of `blocks` with other contents.
    /// `None` if there is no room for the program headers that this takes.
    pub fn decide(elf: &ElfFile, blocks: &[Block], subject: Block) -> Result<Option<Self>> {
        let annexes = reclaim::annexes(elf, blocks)?;
        let is_in_annex = |block: &Block| annexes.iter().any(|annex| annex.overlaps(&block.span));
        let (mut annexed, others): (Vec<_>, Vec<_>) = blocks.iter().cloned().partition(is_in_annex);
        annexed.retain(|block| block.span != subject.span);

        let Some((Reclaimed { mut segments, cuts }, room)) = make_room(elf, &others, &annexes, &subject)? else {
            return Ok(None);
        };
        for load in &mut segments {
            if load.p_type == elf::PT_LOAD && load.in_file().covers(&elf.segment_table) {
                let growth = room.end.saturating_sub(load.in_file().end);
                load.p_filesz += growth;
                load.p_memsz += growth;
            }
        }
        let loads = || segments.iter().filter(|segment| segment.p_type == elf::PT_LOAD);
        let loaded_end = loads().map(|load| load.in_file().end).filter(|&end| end <= elf.file.len()).fold(0, u64::max);
        let top = loads().map(|load| load.p_vaddr + load.p_memsz).fold(0, u64::max);
        let cuts = cuts.into_iter().filter(|cut| cut.end <= loaded_end).collect();

        let subject_span = subject.span.clone();
        let has_evicted = !room.evicted.is_empty();
        let joins_notes = matches!(subject.kind, Kind::Notes { .. }) && !subject.span.is_empty();
        let moves_linked_block = has_evicted || !room.slid.is_empty() || joins_notes && !is_in_annex(&subject);
        let moved = room.slid.into_iter().map(|(block, offset)| {
            let address = elf.address_of(block.span.start).unwrap_or_default() + (offset - block.span.start);
            Moved { block, offset, address, is_in_annex: false }
        });
        let moved = moved.collect();
        let mut layout = Self { moved, has_evicted, moves_linked_block, segments, loaded_end, cuts, ..Self::default() };

        // Blocks that were in the annex keep their order, so that the same contents give the same file again.
        annexed.extend(room.evicted.into_iter().chain([subject]));
        annexed.sort_by_key(|block| (block.is_data(), !is_in_annex(block), block.span.start));
        let annex = layout.build_annex(elf, annexed, top)?;
        layout.moved.sort_by_key(|moved| moved.block.span.start);
        layout.subject = layout.moved.iter().position(|moved| moved.block.span == subject_span).unwrap_or_default();
        layout.finish_segments(elf, annex);
        Ok(Some(layout))
    }

    pub fn subject(&self) -> &Moved {
        &self.moved[self.subject]
    }

    /// Where `span` of the old file went, if it lies in a block that moved.
    pub fn placement_of(&self, span: &Range<u64>) -> Option<Placement> {
        let after = self.moved.partition_point(|moved| moved.block.span.start <= span.start);
        let Moved { block, offset, address, .. } = self.moved[..after].last()?;
        (block.span.contains(&span.start) && span.end <= block.span.end).then(|| {
            let start = block.position_of(span.start);
            let end = block.position_of(span.end);
            let growth = if span.end == block.span.end { block.appended.len() } else { 0 };
            Placement { offset: offset + start, address: address + start, size: end - start, growth }
        })
    }

    /// The new offset of a loaded byte that keeps its address.
    pub fn shift(&self, offset: u64) -> u64 {
        offset - self.cuts.iter().filter(|cut| cut.end <= offset).map(Span::size).sum::<u64>()
    }

    /// The annex takes its address from its offset, so it needs no padding in the file.
    fn build_annex(&mut self, elf: &ElfFile, annexed: Vec<Block>, top: u64) -> Result<ProgramHeader> {
        let aligns = elf.loads().map(|load| load.p_align).chain(annexed.iter().map(|block| block.align));
        let p_align = aligns.fold(PAGE, u64::max);
        let loaded_end = self.shift(self.loaded_end);
        let start = annexed.first().map_or(Ok(loaded_end), |first| best_offset(elf, first, loaded_end))?;
        let base = (top + GAP).next_multiple_of(p_align) + start % p_align;
        let mut end = start;
        for block in annexed {
            let offset = best_offset(elf, &block, end)?;
            end = add(offset, block.len())?;
            if end >= MAX_VALUE || !elf.encoder.is_64() && base + (end - start) > u32::MAX.into() {
                fail!(Limit, "{} more bytes do not fit in the program's address space", block.len());
            }
            self.moved.push(Moved { block, offset, address: base + (offset - start), is_in_annex: true });
        }
        self.annex_end = end;
        Ok(segment(elf::PT_LOAD, elf::PF_R, start, base, end - start, p_align))
    }

    fn finish_segments(&mut self, elf: &ElfFile, annex: ProgramHeader) {
        let mut segments = std::mem::take(&mut self.segments);
        // Loaders take the size of the image from the first and last `PT_LOAD`, so the annex must be the last.
        let last_load = segments.iter().rposition(|segment| segment.p_type == elf::PT_LOAD);
        let annex_index = last_load.map_or(0, |index| index + 1);
        segments.insert(annex_index, annex);
        for (index, header) in segments.iter_mut().enumerate().filter(|(index, _)| *index != annex_index) {
            let span = header.in_file();
            let covers_bytes = header.p_type != elf::PT_LOAD && !span.is_empty();
            match self.placement_of(&span).filter(|_| covers_bytes) {
                Some(Placement { offset, address, size, growth }) => {
                    *header = segment(header.p_type, header.p_flags, offset, address, size + growth, header.p_align);
                }
                None if covers_bytes && span.end > self.loaded_end => self.unloaded_segments.push(index),
                None => header.p_offset = self.shift(header.p_offset),
            }
        }
        let subject = self.subject();
        if needs_note_header(&subject.block) {
            let Placement { offset, address, size, .. } = subject.appended();
            segments.push(segment(elf::PT_NOTE, elf::PF_R, offset, address, size, subject.block.align));
        }
        let table_size = segments.len() as u64 * elf.encoder.program_header_size();
        for table in segments.iter_mut().filter(|segment| segment.p_type == elf::PT_PHDR) {
            table.p_filesz = table_size;
            table.p_memsz = table_size;
        }
        self.segments = segments;
    }
}

impl Moved {
    /// Where the bytes lie that were appended to the block.
    pub fn appended(&self) -> Placement {
        let kept = self.block.position_of(self.block.span.end);
        let size = self.block.appended.len();
        Placement { offset: self.offset + kept, address: self.address + kept, size, growth: 0 }
    }
}

/// Splitting a segment around the old data takes a program header. If there is no room for it, that
/// data is only zeroed.
fn make_room(
    elf: &ElfFile,
    others: &[Block],
    annexes: &[Range<u64>],
    subject: &Block,
) -> Result<Option<(Reclaimed, Room)>> {
    // When an injection joins the linker's notes, their old space is not cut out: the table grows into it.
    let hole = if subject.is_data() { subject.span.clone() } else { 0..0 };
    for split in [true, false] {
        let reclaimed = reclaim::reclaim(elf, annexes, &hole, split)?;
        let count = reclaimed.segments.len() as u64 + 1 + u64::from(needs_note_header(subject));
        let size = count * elf.encoder.program_header_size();
        if size <= MAX_TABLE_SIZE.max(elf.segment_table.size())
            && let Some(room) = room::make(elf, others, subject, size)?
        {
            return Ok(Some((reclaimed, room)));
        }
    }
    Ok(None)
}

fn needs_note_header(subject: &Block) -> bool {
    matches!(subject.kind, Kind::Notes { .. }) && subject.span.is_empty()
}

/// Large contents keep their offset within a file system block, so that they can be cloned and not copied.
fn best_offset(elf: &ElfFile, block: &Block, earliest: u64) -> Result<u64> {
    if !matches!(block.kind, Kind::Payload { .. }) {
        return block.contents(&elf.file)?.best_offset(earliest, block.align);
    }
    // Go by the old payload, since the new one may be a placeholder with no position of its own.
    let offset = earliest.next_multiple_of(block.align);
    let padding = if block.span.size() >= BULK { block.span.start.wrapping_sub(offset) % BULK_ALIGN } else { 0 };
    Ok(if padding.is_multiple_of(block.align) { offset + padding } else { offset })
}
