//! Decides where each section goes when one of them gets new contents.
//!
//! Code refers to most sections by address, so they must keep theirs. In order of preference:
//!
//! 1. If all later sections can move, the section is resized and they follow it.
//! 2. If the contents fit in its address range, only its size in the file changes.
//! 3. Otherwise it stays as an empty placeholder, and a new section is added at the end.
//!
//! The new section can always be resized, so repeated changes add no more sections.
//!
//! The movable sections at the end are sorted: payloads, then `.rsrc`, then the rest. Payloads come
//! first because a resource editor shifts all that follows `.rsrc` without updating anchors. Debug
//! sections come last because `strip` leaves a gap where they were, and Windows refuses a gap.

use object::{LittleEndian as LE, U32, pe};

use super::headers::{Headers, RESOURCE_SECTION, Section, wide};
use crate::base::error::{Result, fail};
use crate::base::size::align_up;
use crate::format::pe::object::{MAX_ALIGN, PAYLOAD_SECTION, READ_ONLY, check_image_size, short_name};
use crate::io::plan::View;
use crate::model::advice::LinkAdvice;

/// The name of a placeholder. With its old name, `strip` would mistake it for the section that replaced it.
const VACATED: &str = ".vacant";
/// Likewise, the name of a replaced `.rsrc` that keeps its bytes because the program refers to them.
const OLD_RESOURCES: &str = ".oldrsrc";

/// The section that gets new contents.
pub(super) struct Request<'a> {
    /// The section to reuse, if there is one that holds nothing but the old contents.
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
    /// The new index of each section, by its old one.
    pub successors: Vec<usize>,
    pub image_size: u64,
    /// The file offset after the last section. Symbols that lay between sections go here, and then the tail.
    pub sections_end: u64,
    tail: u64,
}

impl<'a> Layout<'a> {
    /// `can_move` takes the index of a section in `old`.
    pub fn new(file: &View, old: &'a Headers, request: Request, can_move: impl Fn(usize) -> bool) -> Result<Self> {
        check_understood(file, old)?;
        let section_align = wide(old.optional.section_alignment);
        let file_align = wide(old.optional.file_alignment);
        let mut sections = old.sections.clone();
        let is_fixed = |&index: &usize| request.old != Some(index) && !can_move(index);
        let first_movable = (0..sections.len()).rfind(is_fixed).map_or(0, |last| last + 1);
        let mut address = sections.get(first_movable).map_or(end_of(&sections, section_align)?, |first| first.address);

        let changed = make_room(&mut sections, &request, first_movable);
        sections[changed].file_size = align_up(request.len, file_align)?;
        let mut order: Vec<usize> = (0..sections.len()).collect();
        if changed >= first_movable {
            order[first_movable..].sort_by_key(|&index| rank(&sections[index]));
            for &index in &order[first_movable..] {
                sections[index].address = address;
                address = align_up(address + sections[index].size, section_align)?;
            }
        }
        let mut successors = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &index)| successors[index] = new);
        let changed = successors[changed];
        successors.truncate(old.sections.len());
        let mut sections: Vec<Section> = order.iter().map(|&index| sections[index].clone()).collect();

        let image_size = end_of(&sections, section_align)?;
        check_image_size(image_size)?;

        let headers_size = headers_size(file, old, sections.len())?;
        let mut sections_end = headers_size;
        for section in sections.iter_mut().filter(|section| section.file_size > 0) {
            section.offset = align_up(sections_end, file_align)?;
            sections_end = section.offset + section.file_size;
        }
        let tail = sections_end + old.symbols_between_sections().map_or(0, |span| span.end - span.start);
        Ok(Self { old, headers_size, sections, changed, successors, image_size, sections_end, tail })
    }

    /// The new section for an old index.
    pub fn successor(&self, index: usize) -> &Section {
        &self.sections[self.successors[index]]
    }

    /// The old section for a new index. `None` for a section that was added.
    pub fn predecessor(&self, index: usize) -> Option<&Section> {
        self.successors.iter().position(|&new| new == index).map(|old| &self.old.sections[old])
    }

    /// The new address of what was at `address`.
    pub fn address(&self, address: u64) -> u64 {
        let moved = |index: usize| address - self.old.sections[index].address + self.successor(index).address;
        self.old.section_at(address).map_or(address, moved)
    }

    /// The new offset of what was at `offset`.
    pub fn offset(&self, offset: u64) -> u64 {
        if let Some(symbols) = self.old.symbols_between_sections().filter(|span| span.contains(&offset)) {
            return self.sections_end + (offset - symbols.start);
        }
        let holds = |section: &Section| (section.offset..section.offset + section.file_size).contains(&offset);
        match self.old.sections.iter().position(holds) {
            Some(index) => offset - self.old.sections[index].offset + self.successor(index).offset,
            None => offset.checked_sub(self.old.tail()).map_or(offset, |skip| self.tail + skip),
        }
    }
}

/// Gives the requested section its size in memory, and returns its index. A new one is added last.
fn make_room(sections: &mut Vec<Section>, request: &Request, first_movable: usize) -> usize {
    match request.old {
        Some(index) if index >= first_movable => {
            sections[index].size = request.len;
            return index;
        }
        Some(index) if sections[index].address + request.len <= sections[index + 1].address => {
            sections[index].size = sections[index].size.max(request.len);
            return index;
        }
        Some(index) => sections[index] = vacate(&sections[index]),
        None if request.name == RESOURCE_SECTION => {
            for old in sections.iter_mut().filter(|section| section.name == RESOURCE_SECTION) {
                old.name = OLD_RESOURCES.to_owned();
                old.header.name = short_name(OLD_RESOURCES);
            }
        }
        None => {}
    }
    sections.push(section(request.name, READ_ONLY, 0, request.len));
    sections.len() - 1
}

/// Orders the sections that can move.
fn rank(section: &Section) -> u8 {
    match section.name.as_str() {
        PAYLOAD_SECTION => 0,
        RESOURCE_SECTION => 1,
        _ => 2,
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
fn headers_size(file: &View, old: &Headers, sections: usize) -> Result<u64> {
    let old_size = wide(old.optional.size_of_headers);
    let needed = old.table_end(sections);
    let size = align_up(old_size.max(needed), wide(old.optional.file_alignment))?;
    let taken = old.table_end(old.sections.len())..needed.min(old_size);
    if size > old.sections[0].address || !file.part(&taken)?.is_all(0)? {
        fail!(Unsupported, advice: LinkAdvice::ReserveOrDropSections, "has no room for another section header");
    }
    Ok(size)
}

/// Refuses an image in which moving the sections could lose data or break it.
fn check_understood(file: &View, headers: &Headers) -> Result<()> {
    let refuse = |why: &str| fail!(Unsupported, "cannot be laid out again, because {why}");
    let section_align = wide(headers.optional.section_alignment);
    let file_align = wide(headers.optional.file_alignment);
    // With a smaller alignment, each section's offset in the file must equal its address.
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
        let symbols = headers.symbols_between_sections().filter(|span| span.start == offset);
        if !file.part(&(symbols.map_or(offset, |span| span.end)..section.offset))?.is_all(0)? {
            return refuse("it has unknown data between its sections");
        }
        offset = section.offset + section.file_size;
    }
    Ok(())
}
