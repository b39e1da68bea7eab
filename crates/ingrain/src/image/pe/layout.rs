//! Decides where each section goes when one of them gets new contents.
//!
//! Code refers to most sections by address, so they must keep theirs. In order of preference:
//!
//! 1. If all later sections can move, the section is resized and they follow it.
//! 2. If the contents fit in its addresses, only its size in the file changes.
//! 3. It keeps its addresses and loses its bytes, and a new section is added. That goes before the
//!    debug sections: after them, `strip` would leave a gap, which Windows refuses.
//!
//! After the third, the first applies, so no number of changes adds more.

use std::ops::Range;

use object::{LittleEndian as LE, U32, pe};

use super::headers::{Headers, Section, wide};
use crate::error::{Result, fail};
use crate::object::coff::{MAX_ALIGN, READ_ONLY, check_image_size, short_name};
use crate::plan::Plan;
use crate::size::align_up;

/// `strip` takes the first section with a well-known name for the real one, so the old name must go.
const VACATED: &str = ".vacant";

/// The section that gets new contents.
pub(super) struct Request<'a> {
    /// Where they were, if nothing else is there.
    pub old: Option<usize>,
    pub name: &'a str,
    pub len: u64,
}

pub(super) struct Layout<'a> {
    pub old: &'a Headers,
    pub headers_size: u64,
    pub sections: Vec<Section>,
    /// The section with the new contents.
    pub changed: usize,
    /// Whether that was added, so that later sections have other numbers.
    pub is_added: bool,
    pub image_size: u64,
    pub tail: u64,
}

impl<'a> Layout<'a> {
    /// `can_move` is asked about sections by their index, from the last one back.
    pub fn new(file: &Plan, old: &'a Headers, request: Request, can_move: impl Fn(usize) -> bool) -> Result<Self> {
        check_understood(file, old)?;
        let (section_align, file_align) = (wide(old.optional.section_alignment), wide(old.optional.file_alignment));
        let mut sections = old.sections.clone();
        let (changed, shifts) = match request.old {
            Some(index) if (index + 1..sections.len()).rev().all(can_move) => (index, true),
            Some(index) if sections[index].address + request.len <= sections[index + 1].address => (index, false),
            _ => {
                if let Some(index) = request.old {
                    sections[index] = vacate(&sections[index]);
                }
                let index = sections.iter().rposition(|section| !section.is_debug()).map_or(0, |last| last + 1);
                let address = sections.get(index).map_or(end_of(&sections, section_align)?, |next| next.address);
                sections.insert(index, section(request.name, READ_ONLY, address, 0));
                (index, true)
            }
        };

        sections[changed].file_size = align_up(request.len, file_align)?;
        if shifts {
            sections[changed].size = request.len;
            for index in changed + 1..sections.len() {
                sections[index].address = end_of(&sections[..index], section_align)?;
            }
        } else {
            sections[changed].size = sections[changed].size.max(request.len);
        }
        let image_size = end_of(&sections, section_align)?;
        check_image_size(image_size)?;

        let headers_size = headers_size(file, old, sections.len())?;
        let mut tail = headers_size;
        for section in sections.iter_mut().filter(|section| section.file_size > 0) {
            section.offset = align_up(tail, file_align)?;
            tail = section.offset + section.file_size;
        }
        let is_added = sections.len() > old.sections.len();
        Ok(Self { old, headers_size, sections, changed, is_added, image_size, tail })
    }

    /// What became of the section that had this index.
    pub fn successor(&self, index: usize) -> &Section {
        &self.sections[index + usize::from(self.is_added && index >= self.changed)]
    }

    /// The section that the one with this index was, if it was not added.
    pub fn predecessor(&self, index: usize) -> Option<&Section> {
        let is_new = self.is_added && index == self.changed;
        (!is_new).then(|| &self.old.sections[index - usize::from(self.is_added && index > self.changed)])
    }

    /// The new address of what was at `address`.
    pub fn address(&self, address: u64) -> u64 {
        let moved = |index: usize| address - self.old.sections[index].address + self.successor(index).address;
        self.old.section_at(address).map_or(address, moved)
    }

    /// The new offset of what was at `offset`.
    pub fn offset(&self, offset: u64) -> u64 {
        let holds = |section: &Section| (section.offset..section.offset + section.file_size).contains(&offset);
        match self.old.sections.iter().position(holds) {
            Some(index) => offset - self.old.sections[index].offset + self.successor(index).offset,
            None => offset.checked_sub(self.old.tail()).map_or(offset, |skip| self.tail + skip),
        }
    }
}

fn section(name: &str, flags: pe::SectionFlags, address: u64, size: u64) -> Section {
    let header =
        pe::ImageSectionHeader { name: short_name(name), characteristics: U32::new(LE, flags), ..Default::default() };
    Section { name: name.to_owned(), header, address, size, offset: 0, file_size: 0 }
}

/// GNU strip keeps the addresses of a section with no bytes only if it is marked like `.bss`.
fn vacate(old: &Section) -> Section {
    section(VACATED, pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA | pe::IMAGE_SCN_MEM_READ, old.address, old.size)
}

fn end_of(sections: &[Section], align: u64) -> Result<u64> {
    align_up(sections.last().map_or(0, |last| last.address + last.size), align)
}

/// The headers can grow in the file, as far as the first section's address.
fn headers_size(file: &Plan, old: &Headers, sections: usize) -> Result<u64> {
    let (old_size, needed) = (wide(old.optional.size_of_headers), old.table_end(sections));
    let size = align_up(old_size.max(needed), wide(old.optional.file_alignment))?;
    if size > old.sections[0].address || !is_zero(file, old.table_end(old.sections.len())..needed.min(old_size))? {
        fail!(Unsupported, "has no room for another section header; link it with fewer sections, or with --reserve");
    }
    Ok(size)
}

fn check_understood(file: &Plan, headers: &Headers) -> Result<()> {
    let refuse = |why: &str| fail!(Unsupported, "cannot be laid out again, because {why}");
    let (section_align, file_align) = (wide(headers.optional.section_alignment), wide(headers.optional.file_alignment));
    // Below a page, each section's offset in the file must equal its address.
    if section_align < MAX_ALIGN {
        return refuse("its sections are aligned to less than a page");
    }
    if !section_align.is_power_of_two() || !file_align.is_power_of_two() || file_align > section_align {
        return refuse("its alignments are not valid");
    }
    let mut offset = wide(headers.optional.size_of_headers);
    if headers.sections.is_empty() || headers.table_end(headers.sections.len()) > offset {
        return refuse("its headers hold no section table");
    }
    let mut address = offset;
    for section in &headers.sections {
        if section.address < address || !section.address.is_multiple_of(section_align) {
            return refuse("its sections overlap in memory, or are out of order");
        }
        address = section.address + section.size;
        if section.file_size == 0 {
            continue;
        }
        if section.offset < offset || !section.offset.is_multiple_of(file_align) {
            return refuse("its sections overlap in the file, or are out of order");
        }
        if !is_zero(file, offset..section.offset)? {
            return refuse("it has unknown data between its sections");
        }
        offset = section.offset + section.file_size;
    }
    Ok(())
}

pub(super) fn is_zero(file: &Plan, span: Range<u64>) -> Result<bool> {
    file.slice(span.start, span.end.saturating_sub(span.start))?.is_all(0)
}
