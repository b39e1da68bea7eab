//! Decides where the changed segment goes, in memory and in the file.
//!
//! | the segment                             | what happens                                        |
//! |-----------------------------------------|-----------------------------------------------------|
//! | is the last before `__LINKEDIT`         | it takes its new size, and `__LINKEDIT` follows     |
//! | has another after it, and still fits    | it keeps its addresses, and only its bytes change   |
//! | has another after it, and does not fit  | it is left empty, and a new one is added            |
//! | is not there                            | a new one is added just before `__LINKEDIT`         |
//!
//! A segment whose addresses the program may know never moves, and never shrinks in memory.
//! Of the other segments, only `__LINKEDIT` changes its address or index, and no fixup refers to it.

use std::collections::BTreeMap;
use std::ops::Range;

use object::macho;
use object::write::macho::{SectionHeader, SegmentCommand};

use super::parse::{Binary, HEADER_SIZE, Segment, has_bytes};
use super::refill::Refill;
use crate::base::error::{ErrorKind, Result, fail};
use crate::base::size::{GIB, Size, add, align_up};
use crate::format::macho::object::{LINKEDIT, Name, fixed};
use crate::io::plan::Plan;
use crate::model::advice::LinkAdvice;
use crate::model::target::NEAR_LIMIT;

const SEGMENT_COMMAND_SIZE: u64 = size_of::<macho::SegmentCommand64<object::LittleEndian>>() as u64;
const SECTION_HEADER_SIZE: u64 = size_of::<macho::Section64<object::LittleEndian>>() as u64;
const SIGNATURE_COMMAND_SIZE: u64 = size_of::<macho::LinkeditDataCommand<object::LittleEndian>>() as u64;
/// A symbol has one byte for its section.
const MAX_SECTIONS: usize = 255;
/// On arm64, a larger program runs into the system's shared libraries and does not launch.
const MAX_SPAN: u64 = 2 * GIB;

pub(super) struct Layout {
    /// With their new addresses and sizes. Their offsets are still those of the old file.
    pub segments: Vec<Segment>,
    pub linkedit: usize,
    pub changed: Option<ChangedSegment>,
}

/// The segment with new contents.
pub(super) struct ChangedSegment {
    /// Its index in the old file and in the new. They differ if a segment was added.
    pub old: Option<usize>,
    pub new: usize,
    /// The span to remove from the old file, and the offset in that file at which to insert `contents`.
    pub removed: Range<u64>,
    pub inserted_at: u64,
    /// Padded to whole pages.
    pub contents: Plan,
    /// For the old address of each payload or section, its offset in `contents`.
    pub moves: BTreeMap<u64, u64>,
}

impl Layout {
    /// The file's present layout. Refuses one that cannot be changed.
    pub fn of(binary: &Binary) -> Result<Self> {
        if ![macho::MH_EXECUTE, macho::MH_DYLIB, macho::MH_BUNDLE, macho::MH_PRELOAD].contains(&binary.header.filetype)
        {
            fail!(Unsupported, "is Mach-O, but not an executable, a dylib or a bundle, so it cannot be changed");
        }
        let segments = binary.segments.clone();
        let is_last = |&linkedit: &usize| {
            let last = &segments[linkedit].header;
            segments.iter().enumerate().filter(|(at, _)| *at != linkedit).all(|(at, segment)| {
                // Go lists its debug information after `__LINKEDIT`, and does not map it.
                let is_below = segment.header.vmsize == 0 || at < linkedit && segment.addresses().end <= last.vmaddr;
                is_below && (segment.header.filesize == 0 || segment.offsets().end <= last.fileoff)
            })
        };
        let Some(linkedit) = binary.segment_named(LINKEDIT).filter(is_last) else {
            fail!(Unsupported, "does not end with a __LINKEDIT segment, so it cannot be changed");
        };
        Ok(Self { segments, linkedit, changed: None })
    }

    /// Finds room for `refill`, and returns its address.
    pub fn place(&mut self, binary: &Binary, refill: Refill) -> Result<u64> {
        let Refill { name, old, can_move, mut sections, mut contents, moves, advice } = refill;
        let data_size = contents.len();
        // Even empty data gets a page, so that its address lies in the segment.
        contents.fill(0, align_up(data_size.max(1), binary.page_size())? - data_size)?;
        let size = contents.len();

        let end = self.segments[self.linkedit].header.clone();
        let removed = old.map_or(Ok(end.fileoff..end.fileoff), |old| self.pages_of(binary, old))?;
        let room = old.and_then(|old| self.room_of(old));
        let (new, inserted_at) = match old {
            Some(old) if room.is_none_or(|room| size <= room) => (old, removed.end),
            Some(old) if !can_move => {
                let name = self.segments[old].name();
                let room = Size(room.unwrap_or(0));
                fail!(Limit, "the linker left the segment {name} room for {room}; inject into a new segment");
            }
            _ => (self.add_segment(name, old), end.fileoff),
        };
        // dyld refuses a library with an export, such as an end label, past the end of its segments.
        let least = if can_move { 0 } else { self.segments[new].header.vmsize };
        let vmsize = room.filter(|_| old == Some(new)).unwrap_or(size.max(least));

        let segment = &mut self.segments[new];
        let address = segment.header.vmaddr;
        if ![address, removed.start, inserted_at].iter().all(|start| start.is_multiple_of(binary.page_size())) {
            fail!(Unsupported, "its segments are not aligned to pages, so they cannot be changed");
        }
        let top = add(address, vmsize)?;
        sections.iter_mut().for_each(|section| section.addr += address);
        segment.header.vmsize = vmsize;
        segment.header.filesize = size;
        segment.sections = sections;
        if room.is_none() || old != Some(new) {
            self.segments[self.linkedit].header.vmaddr = top;
        }

        self.check_limits(data_size, end.vmaddr)?;
        self.check_header_room(binary, advice)?;
        self.changed = Some(ChangedSegment { old, new, removed, inserted_at, contents, moves });
        Ok(address)
    }

    /// The bytes that a segment takes in the file. For one with none, where they would be.
    fn pages_of(&self, binary: &Binary, index: usize) -> Result<Range<u64>> {
        let own = self.segments[index].offsets();
        let filled = |segments: &[Segment]| -> Vec<_> {
            segments.iter().map(Segment::offsets).filter(|offsets| !offsets.is_empty()).collect()
        };
        let earlier = filled(&self.segments[..index]);
        let later = filled(&self.segments[index + 1..]);
        let next =
            later.iter().map(|offsets| offsets.start).fold(self.segments[self.linkedit].header.fileoff, u64::min);
        let pages = if own.is_empty() { next..next } else { own.start..align_up(own.end, binary.page_size())? };
        if pages.start == 0 || pages.end > next || earlier.iter().any(|offsets| offsets.end > pages.start) {
            fail!(Unsupported, "the segment {} is out of order, so it cannot be changed", self.segments[index].name());
        }
        Ok(pages)
    }

    /// How far a segment can grow before it meets another. `None` if that is `__LINKEDIT`, which can move.
    fn room_of(&self, index: usize) -> Option<u64> {
        let others = self.segments.iter().enumerate().filter(|(at, _)| ![index, self.linkedit].contains(at));
        let mapped = others.map(|(_, segment)| &segment.header).filter(|header| header.vmsize > 0);
        mapped.filter_map(|header| header.vmaddr.checked_sub(self.segments[index].header.vmaddr)).min()
    }

    /// Adds an empty segment where `__LINKEDIT` is, to take over from `old`, and returns its index.
    fn add_segment(&mut self, segname: Name, old: Option<usize>) -> usize {
        if let Some(old) = old {
            // The old command stays, because fixups and symbols refer to later segments and sections
            // by number. It is renamed, because a search by name stops at the first match.
            let Segment { header, sections } = &mut self.segments[old];
            header.segname = fixed(&format!("__INGRAIN_{old}"));
            header.filesize = 0;
            for section in sections {
                let offset = header.fileoff as u32;
                *section = SectionHeader { segname: header.segname, addr: header.vmaddr, size: 0, offset, ..*section };
            }
            self.segments[old].make_read_only();
        }
        let new = self.linkedit;
        let header = SegmentCommand { segname, flags: macho::SegmentFlags(0), ..self.segments[new].header };
        self.segments.insert(new, Segment { header, sections: Vec::new() });
        self.segments[new].make_read_only();
        self.linkedit += 1;
        new
    }

    fn check_limits(&self, data_size: u64, old_top: u64) -> Result<()> {
        if data_size > NEAR_LIMIT {
            let size = Size(data_size);
            let limit = Size(NEAR_LIMIT);
            fail!(Limit, "{size:#} of data is more than a Mach-O program can hold; the limit is {limit:#}");
        }
        let top = self.segments[self.linkedit].header.vmaddr;
        let base = self.segments.iter().find(|it| it.header.filesize > 0).map_or(0, |first| first.header.vmaddr);
        if top > old_top && top.saturating_sub(base) > MAX_SPAN {
            let size = Size(top - base);
            let limit = Size(MAX_SPAN);
            fail!(Limit, "the program would take {size:#} of memory and not launch; the limit is {limit}");
        }
        if self.segments.iter().map(|segment| segment.sections.len()).sum::<usize>() > MAX_SECTIONS {
            fail!(Limit, "has no room for another section; the limit for Mach-O is {MAX_SECTIONS}");
        }
        Ok(())
    }

    /// Load commands can grow only into the padding before the first section: code cannot move.
    fn check_header_room(&self, binary: &Binary, advice: LinkAdvice) -> Result<()> {
        let size = |segments: &[Segment]| -> u64 {
            segments.iter().map(|it| SEGMENT_COMMAND_SIZE + it.sections.len() as u64 * SECTION_HEADER_SIZE).sum()
        };
        let growth = size(&self.segments) - size(&binary.segments);
        // Leave room for `LC_CODE_SIGNATURE`, or a signing tool would refuse the file or overwrite its code.
        let is_signed = binary.table(macho::LC_CODE_SIGNATURE)?.is_some();
        let for_signing = if growth == 0 || is_signed { 0 } else { SIGNATURE_COMMAND_SIZE };
        let needed = growth + for_signing;
        let sections = binary.section_headers().filter(|it| has_bytes(it)).map(|it| u64::from(it.offset));
        let segments = binary.segments.iter().map(|it| it.header.fileoff).filter(|&offset| offset > 0);
        let end = HEADER_SIZE + u64::from(binary.header.sizeofcmds);
        let padding =
            binary.file.read(end, sections.chain(segments).min().unwrap_or(0).saturating_sub(end).min(needed))?;
        let room = padding.iter().take_while(|&&byte| byte == 0).count() as u64;
        if room < needed {
            let signing = if is_signed { String::new() } else { format!(", signing {for_signing} more") };
            let fact =
                format!("a new load command needs {growth} bytes of header padding{signing}, and there are {room}");
            return Err(ErrorKind::Limit.because(fact).advising(advice));
        }
        Ok(())
    }
}
