//! The notes that the loader maps. They are read from the program headers, which `strip` keeps.
//!
//! ```text
//! name size, descriptor size, type    4 bytes each
//! name and NUL                        padded to 4
//! descriptor                          padded to 4
//! ```

use std::ops::Range;

use object::elf;

use super::headers::{ElfFile, Extent, Note};
use crate::base::error::Result;
use crate::format::common::spans::Span;
use crate::model::anchor::{NOTE_NAME, NOTE_TYPE, SHARED_NOTE_TYPE};

pub(super) const ALIGN: u64 = 4;
/// postject's notes have no type of their own.
pub(super) const INJECTED_TYPE: u32 = 0;
pub(super) const INJECTED_SECTION: &str = ".note.injected";
pub(super) const MAX_NAME_SIZE: u64 = 4096;
const HEADER_SIZE: u64 = 12;
/// The longest run of zeros that counts as padding between two notes.
const MAX_GAP: u64 = 64;

impl Note {
    pub fn leads_to_anchor(&self, elf: &ElfFile) -> bool {
        self.name == NOTE_NAME && self.kind == NOTE_TYPE && self.descriptor.size() >= elf.word_size()
    }

    /// Whether it says only that there are anchors, and leaves them to be searched for.
    pub fn is_shared(&self) -> bool {
        self.name == NOTE_NAME && self.kind == SHARED_NOTE_TYPE
    }

    pub fn is_ours(&self) -> bool {
        self.name == NOTE_NAME && matches!(self.kind, NOTE_TYPE | SHARED_NOTE_TYPE)
    }

    /// The padding in one of our notes, which can be given up to make room for program headers.
    pub fn zeros(&self, elf: &ElfFile) -> Option<Range<u64>> {
        let used = if self.leads_to_anchor(elf) { elf.word_size() } else { self.is_shared().then_some(0)? };
        Some(self.descriptor.start + used..self.descriptor.end)
    }

    /// The offset of `n_descsz`.
    pub fn size_field(&self) -> u64 {
        self.span.start + 4
    }

    pub fn is_injected(&self) -> bool {
        self.kind == INJECTED_TYPE && !self.name.is_empty()
    }

    /// Whether it comes from the C library's start files, to tell the loader which system is needed.
    pub fn identifies_system(&self) -> bool {
        self.is_gnu(elf::NT_GNU_ABI_TAG)
            || self.is_for_bsd()
            || matches!(&self.name[..], b"Android" | b"OHOS" | b"SuSE")
    }

    pub fn is_for_bsd(&self) -> bool {
        matches!(&self.name[..], b"FreeBSD" | b"NetBSD" | b"OpenBSD" | b"DragonFly" | b"PaX")
    }

    /// Whether it is of a kind that readers find through the program headers. Any other is the
    /// program's own: code may read it by address, and it may hold distances, as Crashpad's does.
    pub fn is_of_movable_kind(&self, elf: &ElfFile) -> bool {
        let is_from_linker = self.is_gnu(elf::NT_GNU_BUILD_ID)
            || self.is_gnu(elf::NT_GNU_PROPERTY_TYPE_0)
            || self.is_gnu(elf::NT_GNU_GOLD_VERSION)
            || matches!(&self.name[..], b"Go" | b"FDO");
        is_from_linker || self.is_ours() || self.identifies_system() || self.was_added(elf)
    }

    /// Whether a tool put it here after the link. Linkers put no notes above the writable data.
    fn was_added(&self, elf: &ElfFile) -> bool {
        let is_above_data = elf.load_around(&self.span).is_some_and(|load| {
            load.p_flags == elf::PF_R
                && elf.loads().any(|data| data.p_flags.contains(elf::PF_W) && data.p_vaddr < load.p_vaddr)
        });
        let mut sections = elf.sections.iter().filter(|section| section.in_file().overlaps(&self.span));
        is_above_data
            || self.is_injected() && sections.all(|section| elf.name_of(section) == INJECTED_SECTION.as_bytes())
    }

    pub fn is_gnu(&self, kind: elf::NoteType) -> bool {
        self.name == b"GNU" && self.kind == kind.0
    }
}

/// In the order of the file. A malformed note ends the reading of its segment.
///
/// A segment's own alignment is no guide: some linkers put notes aligned to 4 in a segment that is
/// aligned to 8. The notes that are aligned to 8 have sizes which read the same either way.
pub(super) fn read(elf: &ElfFile) -> Result<Vec<Note>> {
    let mut spans: Vec<_> = elf.segments_of(elf::PT_NOTE).map(Extent::in_file).collect();
    spans.retain(|span| !span.is_empty() && elf.load_around(span).is_some());
    spans.sort_by_key(|span| span.start);

    let mut notes = Vec::new();
    let mut cursor = elf.file.cursor();
    let mut done = 0;
    for span in spans {
        done = span.start.max(done);
        let mut start = done;
        while start + HEADER_SIZE <= span.end && start - done <= MAX_GAP {
            let mut header = [0; HEADER_SIZE as usize];
            cursor.read_at(start, &mut header)?;
            let [name_size, descriptor_size, kind] = [0, 4, 8].map(|at| elf.number(&header[at..at + 4]));
            if name_size == 0 {
                start += ALIGN;
                continue;
            }
            let descriptor = start + HEADER_SIZE + name_size.next_multiple_of(ALIGN);
            let descriptor = descriptor..descriptor + descriptor_size;
            if name_size > MAX_NAME_SIZE || descriptor.end > span.end {
                break;
            }
            let mut name = vec![0; name_size as usize];
            cursor.read_at(start + HEADER_SIZE, &mut name)?;
            name.truncate(memchr::memchr(0, &name).unwrap_or(name.len()));
            done = span.end.min(descriptor.start + descriptor_size.next_multiple_of(ALIGN));
            notes.push(Note { name, kind: kind as u32, span: start..done, descriptor });
            start = done;
        }
    }
    cursor.finish()?;
    Ok(notes)
}

/// Frees a program header by merging two adjacent `PT_NOTE`s, if they can be read as one. No byte moves.
pub(super) fn join_segments(elf: &ElfFile) -> Option<ElfFile> {
    let segments = || elf.segments.iter().enumerate().filter(|(_, segment)| segment.p_type == elf::PT_NOTE);
    let mut pairs = segments().flat_map(|first| segments().map(move |second| (first, second)));
    let ((kept, first), (spare, second)) = pairs.find(|((_, first), (_, second))| {
        let span = first.p_offset..second.in_file().end;
        let align = first.p_align.max(second.p_align).max(ALIGN);
        let is_aligned = |note: &Note| {
            [note.span.start, note.descriptor.start, note.span.end].iter().all(|at| at.is_multiple_of(align))
        };
        first.p_filesz > 0
            && first.in_file().end == second.p_offset
            && elf.load_around(&span).is_some()
            && elf.notes_in(&span).all(|note| is_aligned(note) && !note.is_for_bsd())
    })?;
    let mut joined = elf.clone();
    let both = &mut joined.segments[kept];
    both.p_filesz += second.p_filesz;
    both.p_memsz = both.p_filesz;
    both.p_align = first.p_align.max(second.p_align);
    joined.segments[spare].p_type = elf::PT_NULL;
    Some(joined)
}
