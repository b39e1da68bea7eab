//! An injection is a mapped note that bears the injection's name, as postject writes and reads it.
//! All such notes share one `PT_NOTE`, so only the first needs a program header.

use super::blocks::{Block, Kind};
use super::headers::{ElfFile, Note};
use super::notes;
use crate::base::error::{Result, fail};
use crate::format::common::advice::FormatAdvice;
use crate::format::common::image::Injection;
use crate::format::common::spans::Span;
use crate::format::elf::object::note_header;

/// The blocks that could hold the new note, the best first. Each has it appended, and lacks the one that it replaces.
pub(super) fn candidates(elf: &ElfFile, blocks: &[Block], injection: &Injection) -> Result<Vec<Block>> {
    let Injection { name, data, overwrite, .. } = injection;
    if name.is_empty() || name.contains('\0') || name.len() as u64 >= notes::MAX_NAME_SIZE {
        fail!(Usage, "a name in an ELF file has 1 to {} bytes, and no NUL", notes::MAX_NAME_SIZE - 1);
    }
    if data.len() == 0 {
        fail!(Input, "the data is empty, and a program passes over an empty note; give at least one byte");
    }
    if data.len() > u32::MAX.into() {
        fail!(Limit, "the data has {} bytes, and an ELF note holds less than 4 GiB", data.len());
    }
    let replaced = replaced(elf, name, *overwrite)?;

    let existing = blocks.iter().rfind(|block| match replaced {
        Some(note) => matches!(block.kind, Kind::Notes { .. }) && block.span.covers(&note.span),
        None => elf.notes.iter().any(|note| note.is_injected() && note.span.end == block.span.end),
    });
    let mut candidates = match (existing, replaced) {
        (Some(existing), _) => {
            vec![Block { dropped: replaced.iter().map(|note| note.span.clone()).collect(), ..existing.clone() }]
        }
        (None, Some(_)) => fail!(Unsupported, "'{name}' lies among notes that cannot move; inject into a fresh copy"),
        // Joining existing notes needs one program header fewer, and a static program may have room for only one.
        (None, None) => {
            let kind = Kind::Notes { has_build_id: false, has_injected: true };
            let mut others: Vec<_> = blocks.iter().filter(|block| matches!(block.kind, Kind::Notes { .. })).collect();
            // A BSD kernel would miss its own note in a large segment.
            others.retain(|block| !elf.notes_in(&block.span).any(Note::is_for_bsd));
            others.sort_by_key(|block| block.align);
            [Block::new(kind, elf.file.len()..elf.file.len(), notes::ALIGN)]
                .into_iter()
                .chain(others.into_iter().cloned())
                .collect()
        }
    };

    let header = note_header(elf.encoder.endian(), name.as_bytes(), notes::INJECTED_TYPE, data.len());
    let size = data.len();
    let padding = |len: u64| len.next_multiple_of(notes::ALIGN) - len;
    for candidate in &mut candidates {
        candidate.appended.fill(0, padding(candidate.len()))?;
        candidate.appended.push(&header)?;
        candidate.appended.append(data.clone())?;
        candidate.appended.fill(0, padding(size))?;
    }
    Ok(candidates)
}

/// postject's reader takes the first note whose name agrees in as many bytes as a pointer has.
fn replaced<'a>(elf: &'a ElfFile, name: &str, overwrite: bool) -> Result<Option<&'a Note>> {
    let compared = elf.word_size() as usize;
    let is_alike = |note: &&Note| note.name.iter().take(compared).eq(name.as_bytes().iter().take(compared));
    let mut found = None;
    for note in elf.notes.iter().filter(is_alike) {
        let other = String::from_utf8_lossy(&note.name);
        if other != name || !note.is_injected() || found.is_some() {
            fail!(
                Conflict,
                "the program would take its note '{other}' for '{name}'; make the first {compared} bytes differ"
            );
        }
        if !overwrite {
            fail!(Conflict, advice: FormatAdvice::Overwrite, "already has a resource named '{name}'");
        }
        found = Some(note);
    }
    Ok(found)
}
