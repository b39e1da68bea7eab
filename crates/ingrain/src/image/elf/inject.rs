//! Injected data is a mapped note that has the resource's name, as postject writes and reads it.
//! All such notes share one `PT_NOTE`, so only the first needs a program header.

use super::blocks::{Block, Kind};
use super::headers::{Elf, Span};
use super::notes::{self, Note};
use crate::error::{Result, fail};
use crate::image::Injection;
use crate::object::elf::note_header;
use crate::plan::Plan;
use crate::size::narrow;

pub(super) const SECTION: &str = ".note.injected";

/// The notes that the new one joins, with it and without the one that it replaces.
pub(super) fn block(elf: &Elf, notes: &[Note], blocks: &[Block], injection: Injection) -> Result<Block> {
    let Injection { name, data, overwrite, .. } = injection;
    if name.is_empty() || name.contains('\0') || name.len() as u64 >= notes::MAX_NAME_SIZE {
        fail!(Usage, "a name in an ELF file has 1 to {} bytes, and no NUL", notes::MAX_NAME_SIZE - 1);
    }
    if data.len() == 0 {
        fail!(Input, "the data is empty, and a program passes over an empty note; give at least one byte");
    }
    narrow::<u32>(data.len(), "the size of the data")?;
    let replaced = replaced(elf, notes, name, overwrite)?;

    let home = blocks.iter().rfind(|block| match replaced {
        Some(note) => matches!(block.kind, Kind::Notes { .. }) && block.span.covers(&note.span),
        None => notes.iter().any(|note| note.is_injected() && note.span.end == block.span.end),
    });
    let mut block = match (home, replaced) {
        (Some(home), _) => Block { dropped: replaced.iter().map(|note| note.span.clone()).collect(), ..home.clone() },
        (None, Some(_)) => fail!(Unsupported, "'{name}' lies among notes that cannot move; inject into a fresh copy"),
        (None, None) => {
            let kind = Kind::Notes { has_build_id: false, has_injected: true };
            Block::new(kind, elf.file.len()..elf.file.len(), notes::ALIGN)
        }
    };

    let padding = |len: u64| len.next_multiple_of(notes::ALIGN) - len;
    let (mut note, size) = (Plan::default(), data.len());
    note.fill(0, padding(block.len()))?;
    note.push(&note_header(elf.encoder.endian(), name.as_bytes(), notes::INJECTED_TYPE, size))?;
    note.append(data)?;
    note.fill(0, padding(size))?;
    block.appended = note;
    Ok(block)
}

/// postject's reader takes the first note whose name agrees in as many bytes as a pointer has.
fn replaced<'a>(elf: &Elf, notes: &'a [Note], name: &str, overwrite: bool) -> Result<Option<&'a Note>> {
    let compared = elf.word_size() as usize;
    let is_alike = |note: &&Note| note.name.iter().take(compared).eq(name.as_bytes().iter().take(compared));
    let mut found = None;
    for note in notes.iter().filter(is_alike) {
        let other = String::from_utf8_lossy(&note.name);
        if other != name || !note.is_injected() || found.is_some() {
            fail!(
                Conflict,
                "the program would take its note '{other}' for '{name}'; make the first {compared} bytes differ"
            );
        }
        if !overwrite {
            fail!(Conflict, "already has a resource named '{name}'; give --overwrite to replace it");
        }
        found = Some(note);
    }
    Ok(found)
}
