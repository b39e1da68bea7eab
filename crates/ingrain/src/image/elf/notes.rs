//! The notes that the loader maps. They are read from the program headers, which `strip` keeps.
//!
//! ```text
//! name size, descriptor size, type    4 bytes each
//! name and NUL                        padded to 4
//! descriptor                          padded to 4
//! ```

use std::ops::Range;

use object::elf;

use super::headers::{Elf, Extent, Span};
use crate::anchor::{NOTE_NAME, NOTE_TYPE};
use crate::error::Result;

pub(super) const ALIGN: u64 = 4;
/// postject's notes have no type of their own.
pub(super) const INJECTED_TYPE: u32 = 0;
pub(super) const MAX_NAME_SIZE: u64 = 4096;
const HEADER_SIZE: u64 = 12;
/// The most zeros that are taken for padding between two notes.
const MAX_GAP: u64 = 64;

pub(super) struct Note {
    /// Without the NUL.
    pub name: Vec<u8>,
    pub kind: u32,
    /// All of it, padding included.
    pub span: Range<u64>,
    pub descriptor: Range<u64>,
}

impl Note {
    pub fn leads_to_anchor(&self, elf: &Elf) -> bool {
        self.name == NOTE_NAME && self.kind == NOTE_TYPE && self.descriptor.size() >= elf.word_size()
    }

    /// The offset of the descriptor's size.
    pub fn size_field(&self) -> u64 {
        self.span.start + 4
    }

    pub fn is_injected(&self) -> bool {
        self.kind == INJECTED_TYPE && !self.name.is_empty()
    }

    /// Crashpad's and HWASan's notes hold distances to other data, so they cannot move.
    pub fn is_self_relative(&self) -> bool {
        matches!(&self.name[..], b"Crashpad" | b"LLVM")
    }

    pub fn is_gnu(&self, kind: elf::NoteType) -> bool {
        self.name == b"GNU" && self.kind == kind.0
    }
}

/// In the order of the file. The rest of a segment is passed over from where it makes no sense.
///
/// A segment's own alignment is no guide: some linkers put notes aligned to 4 in a segment that is
/// aligned to 8. The notes that are aligned to 8 have sizes which read the same either way.
pub(super) fn read(elf: &Elf) -> Result<Vec<Note>> {
    let mut spans: Vec<_> = elf.segments_of(elf::PT_NOTE).map(Extent::in_file).collect();
    spans.retain(|span| !span.is_empty() && elf.load_around(span).is_some());
    spans.sort_by_key(|span| span.start);

    let (mut notes, mut cursor, mut done) = (Vec::new(), elf.file.cursor(), 0);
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
