//! Decides the new section table, and where the bytes that are not loaded go.
//!
//! The loader needs none of this, but `strip` keeps only what a section covers. New headers go at the
//! end of the table, so that few symbols change.

use std::ops::Range;

use object::elf;
use object::write::elf::{ProgramHeader, SectionHeader};

use super::blocks::Kind;
use super::headers::{ElfFile, Extent, PAGE};
use super::layout::Layout;
use crate::base::error::{Result, fail};
use crate::base::size::narrow;
use crate::format::common::spans::Span;
use crate::io::plan::BULK;

/// A section this large keeps its offset within a page, so that a file system can share its blocks.
const LARGE_SECTION: u64 = 8 * BULK;

#[derive(Default)]
pub(super) struct Sections {
    /// Empty if the file had none.
    pub headers: Vec<SectionHeader>,
    /// The new index of each old section.
    pub indices: Vec<usize>,
    pub names: Vec<u8>,
    pub names_offset: u64,
    pub table_offset: u64,
    /// Set if the subject shared its section with other data.
    pub split: Option<SplitSection>,
    /// The sections that are copied after the annex: the old span and the new offset of each, in order.
    pub carried: Vec<(Range<u64>, u64)>,
    /// The trailing data that no header covers, and its new offset.
    pub appended: (Range<u64>, u64),
}

/// A section that the subject was taken out of, and the indices of its new parts.
pub(super) struct SplitSection {
    pub old: usize,
    pub subject: usize,
    /// What came after the subject.
    pub tail: usize,
}

impl Sections {
    pub fn decide(elf: &ElfFile, layout: &Layout, subject_name: &str) -> Result<Self> {
        let headers = elf.sections.clone();
        let names = elf.names.clone();
        let indices = (0..elf.sections.len()).collect();
        let mut sections = Self { headers, names, indices, ..Self::default() };
        let mut end = layout.annex_end;
        if !elf.sections.is_empty() {
            let unloaded = sections.follow_blocks(elf, layout);
            sections.cover_subject(elf, layout, subject_name)?;
            end = sections.carry(elf, unloaded, end)?;
            sections.move_empty_ones_out(layout.annex_end);
            if layout.has_evicted {
                sections.sort_leading(elf, layout);
            }
        }
        let known = elf.sections.iter().map(Extent::in_file).chain(elf.loads().map(Extent::in_file));
        let ends = known.chain([elf.section_table.clone()]).filter(|span| !span.is_empty()).map(|span| span.end);
        sections.appended = (ends.fold(layout.loaded_end, u64::max)..elf.file.len(), end);
        Ok(sections)
    }

    /// The new offset of something that is not loaded.
    pub fn offset_of(&self, span: &Range<u64>) -> Option<u64> {
        let (old, offset) = self.carried.iter().chain([&self.appended]).find(|(old, _)| old.covers(span))?;
        Some(offset + (span.start - old.start))
    }

    /// Updates the headers of loaded sections, and returns the indices of those that lie beyond the loaded bytes.
    fn follow_blocks(&mut self, elf: &ElfFile, layout: &Layout) -> Vec<usize> {
        let mut unloaded = Vec::new();
        for (index, header) in self.headers.iter_mut().enumerate().skip(1) {
            let span = header.in_file();
            let is_loaded = header.sh_flags.contains(elf::SHF_ALLOC);
            if let Some(placement) = layout.placement_of(&span).filter(|_| !span.is_empty()) {
                header.sh_offset = placement.offset;
                header.sh_size = placement.size;
                header.sh_addr = if is_loaded { placement.address } else { 0 };
                header.sh_addralign = header.sh_addralign.min(alignment_of(placement.address));
            } else if let Some(load) = layout.segments.iter().find(|load| has_no_offset_in(header, load)) {
                header.sh_offset = load.in_file().end;
            } else if span.end <= layout.loaded_end
                || is_loaded && (span.is_empty() || elf.load_around(&span).is_some())
            {
                header.sh_offset = layout.shift(header.sh_offset);
            } else if index != elf.names_index {
                unloaded.push(index);
            }
        }
        unloaded
    }

    /// Gives the subject's new bytes a section, so that `strip` keeps them.
    fn cover_subject(&mut self, elf: &ElfFile, layout: &Layout, name: &str) -> Result<()> {
        let subject = &layout.subject().block;
        let placement = layout.subject().appended();
        let is_notes = matches!(subject.kind, Kind::Notes { .. });
        let old = elf.sections.iter().rposition(|section| section.in_file().overlaps(&subject.span));
        let is_own = |&old: &usize| {
            let section = &elf.sections[old];
            let span = section.in_file();
            if is_notes {
                span.end == subject.span.end && elf.name_of(section) == name.as_bytes()
            } else {
                span == subject.span
            }
        };
        if let Some(own) = old.filter(is_own) {
            self.headers[own].sh_size += placement.size;
            return Ok(());
        }
        let index = self.headers.len();
        let sh_name = if elf.names_index == 0 { 0 } else { narrow(self.names.len(), "the size of all names")? };
        self.names.extend(name.bytes().chain([0]));
        self.headers.push(SectionHeader {
            sh_name,
            sh_type: if is_notes { elf::SHT_NOTE } else { elf::SHT_PROGBITS },
            sh_flags: elf::SHF_ALLOC,
            sh_addr: placement.address,
            sh_offset: placement.offset,
            sh_size: placement.size,
            sh_addralign: subject.align.min(alignment_of(placement.address)),
            ..SectionHeader::default()
        });

        // Linker scripts, and the rule for `.lrodata.*`, merge payloads with other data.
        let Some(old) = old.filter(|_| !is_notes) else { return Ok(()) };
        let section = &elf.sections[old];
        let span = section.in_file();
        if !span.covers(&subject.span) {
            fail!(Unsupported, "its layout is not understood: the data at {:#x} is in several parts", span.start);
        }
        let part = |part: Range<u64>| {
            let sh_addr = section.sh_addr + (part.start - span.start);
            let sh_addralign = section.sh_addralign.min(alignment_of(sh_addr));
            SectionHeader {
                sh_addr,
                sh_offset: layout.shift(part.start),
                sh_size: part.size(),
                sh_addralign,
                ..section.clone()
            }
        };
        let head = span.start..subject.span.start;
        let tail = subject.span.end..span.end;
        let has_both = !head.is_empty() && !tail.is_empty();
        self.headers[old] = part(if head.is_empty() { tail.clone() } else { head });
        self.headers.extend(has_both.then(|| part(tail)));
        self.split = Some(SplitSection { old, subject: index, tail: if has_both { index + 1 } else { old } });
        Ok(())
    }

    /// Lays out the `unloaded` sections, the names and the table from `end` on, and returns where they end.
    fn carry(&mut self, elf: &ElfFile, mut unloaded: Vec<usize>, mut end: u64) -> Result<u64> {
        unloaded.sort_by_key(|&index| elf.sections[index].sh_offset);
        let mut old_end = 0;
        let mut keeps_page_offset = false;
        for index in unloaded {
            let span = elf.sections[index].in_file();
            let header = &mut self.headers[index];
            end = end.next_multiple_of(header.sh_addralign.clamp(1, PAGE));
            if span.size() >= LARGE_SECTION && !keeps_page_offset {
                end += span.start.wrapping_sub(end) % PAGE;
                keeps_page_offset = true;
            }
            header.sh_offset = end;
            if span.is_empty() {
                continue;
            }
            if span.start < old_end {
                fail!(Unsupported, "its layout is not understood: two sections overlap at {:#x}", span.start);
            }
            self.carried.push((span.clone(), end));
            old_end = span.end;
            end += span.size();
        }

        self.names_offset = end;
        if elf.names_index == 0 {
            self.names.clear();
        } else {
            let header = &mut self.headers[elf.names_index];
            header.sh_offset = end;
            header.sh_size = self.names.len() as u64;
            header.sh_flags = elf::SectionFlags(header.sh_flags.0 & !elf::SHF_ALLOC.0);
            header.sh_addr = 0;
        }
        self.table_offset = (end + self.names.len() as u64).next_multiple_of(elf.word_size());
        Ok(self.table_offset + self.headers.len() as u64 * elf.encoder.section_header_size())
    }

    /// An empty section can have an offset past its segment, where other bytes have now come to lie.
    /// eu-strip would take all from there to the next section for a gap, and fill it with zeros.
    /// If the file has shrunk, the offset may be past its end, and GNU strip would refuse it.
    fn move_empty_ones_out(&mut self, annex_end: u64) {
        let mut spans: Vec<_> = self.headers.iter().map(Extent::in_file).filter(|span| !span.is_empty()).collect();
        spans.sort_by_key(|span| span.start);
        for header in self.headers.iter_mut().filter(|header| header.sh_size == 0) {
            let before = &spans[..spans.partition_point(|span| span.start < header.sh_offset)];
            if let Some(around) = before.last().filter(|span| header.sh_offset < span.end) {
                header.sh_offset = around.start;
            } else if header.sh_offset > self.table_offset {
                header.sh_offset = annex_end;
            }
        }
    }

    /// patchelf makes its own room by moving sections from the top of the table, until it meets one that
    /// lies far enough on. An evicted one would stop it early, and it would overwrite the next.
    /// So the leading headers are sorted by their new offsets.
    fn sort_leading(&mut self, elf: &ElfFile, layout: &Layout) {
        let is_leading = |section: &&SectionHeader| {
            let is_table = !matches!(section.sh_type, elf::SHT_PROGBITS | elf::SHT_NOBITS);
            section.sh_flags.contains(elf::SHF_ALLOC) && (is_table || layout.placement_of(&section.in_file()).is_some())
        };
        let mut order: Vec<usize> = (1..=elf.sections[1..].iter().take_while(is_leading).count()).collect();
        order.sort_by_key(|&old| self.headers[old].sh_offset);
        let headers = self.headers.clone();
        for (new, old) in (1..).zip(order) {
            self.headers[new] = headers[old].clone();
            self.indices[old] = new;
        }

        let renumber = |index: &mut u32| *index = self.indices.get(*index as usize).map_or(*index, |&new| new as u32);
        for header in &mut self.headers {
            renumber(&mut header.sh_link);
            if matches!(header.sh_type, elf::SHT_REL | elf::SHT_RELA) || header.sh_flags.contains(elf::SHF_INFO_LINK) {
                renumber(&mut header.sh_info);
            }
        }
    }
}

/// Whether `section` lies in `load` in memory, but has a file offset of 0.
/// mold leaves the offset of `.bss` at zero, and checkers then take it for a part of the first segment.
fn has_no_offset_in(section: &SectionHeader, load: &ProgramHeader) -> bool {
    (section.sh_type, section.sh_offset, load.p_type) == (elf::SHT_NOBITS, 0, elf::PT_LOAD)
        && !section.sh_flags.contains(elf::SHF_TLS)
        && (load.p_vaddr..load.p_vaddr + load.p_memsz).contains(&section.sh_addr)
}

fn alignment_of(address: u64) -> u64 {
    1 << address.trailing_zeros().min(63)
}
