//! The notes of an object: those that lead `update` to the anchors, and the one that keeps hardening on.

use object::write::elf::{Encoder, SectionHeader};
use object::{Endianness, elf};

use super::{Writer, index};
use crate::base::endian::encode;
use crate::base::error::Result;
use crate::io::plan::Plan;
use crate::model::anchor::{
    NOTE_HEADER_ROOM, NOTE_NAME, NOTE_SECTION, NOTE_TYPE, SHARED_NOTE_HEADER_ROOM, SHARED_NOTE_TYPE,
};
use crate::model::module::{Relocation, RelocationKind, Scope, SectionId, Symbol, SymbolId};
use crate::model::target::{Elf, Target};

/// The header and name of a note. Its descriptor follows.
pub(in crate::format::elf) fn note_header(endian: Endianness, name: &[u8], kind: u32, descriptor_size: u64) -> Vec<u8> {
    let fields = [name.len() as u64 + 1, descriptor_size, kind.into()];
    let mut note: Vec<u8> = fields.iter().flat_map(|&field| encode(endian, field, 4)).collect();
    note.extend(name);
    note.resize((note.len() + 1).next_multiple_of(4), 0);
    note
}

/// A note that holds the `distance` to an anchor, and the offset of that field within the note.
/// The padding that follows is room for program headers (docs/format.md).
pub(in crate::format::elf) fn anchor_note(target: &Target, distance: u64) -> (Vec<u8>, u64) {
    let room = NOTE_HEADER_ROOM * Encoder::new(target.endian, target.is_64, elf::EM_NONE).program_header_size();
    let header = note_header(target.endian, NOTE_NAME, NOTE_TYPE, target.word_size() + room);
    let field = header.len() as u64;
    ([header, target.word(distance), vec![0; room as usize]].concat(), field)
}

pub(in crate::format::elf) fn property_note(target: &Target, abi: &Elf) -> Option<Vec<u8>> {
    let (kind, bits) = abi.property?;
    let mut property: Vec<u8> = [kind.0, 4, bits].iter().flat_map(|&n| target.encode(n.into(), 4)).collect();
    property.resize(property.len().next_multiple_of(target.word_size() as usize), 0);
    let header = note_header(target.endian, b"GNU", elf::NT_GNU_PROPERTY_TYPE_0.0, property.len() as u64);
    Some([header, property].concat())
}

impl Writer<'_> {
    /// Linkers merge our notes with the system's, and a BSD kernel skips a `PT_NOTE` of more than
    /// 1 KiB or a page. In a COMDAT group, there is one note however many objects are linked.
    pub(super) fn add_shared_note(&mut self) -> Result<()> {
        let member = index(SectionId(self.headers.len() + 1))?;
        let members = [elf::GRP_COMDAT.0, member].map(|word| self.target.encode(word.into(), 4)).concat();
        let group = self.add(".group", self.encoder.comdat_section_header(), members.into())?;
        let name = NOTE_SECTION.to_owned();
        self.group = Some((group, SymbolId(self.symbols.len())));
        self.symbols.push(Symbol { name, scope: Scope::Local, section: Some(group), value: 0, size: 0 });

        let room = SHARED_NOTE_HEADER_ROOM * self.encoder.program_header_size();
        let mut note = Plan::from(note_header(self.target.endian, NOTE_NAME, SHARED_NOTE_TYPE, room));
        note.fill(0, room)?;
        let header = note_section(elf::SHF_ALLOC | elf::SHF_GNU_RETAIN | elf::SHF_GROUP, 4);
        self.add(NOTE_SECTION, header, note).map(drop)
    }

    pub(super) fn add_anchor_notes(&mut self, anchors: &[SymbolId]) -> Result<()> {
        let (note, field) = anchor_note(self.target, 0);
        let mut notes = Plan::default();
        let mut relocations = Vec::new();
        for &symbol in anchors {
            let offset = notes.len() + field;
            relocations.push(Relocation { offset, kind: RelocationKind::Offset, symbol, addend: 0 });
            notes.push(&note)?;
        }
        let header = note_section(elf::SHF_ALLOC | elf::SHF_GNU_RETAIN, 4);
        self.add_relocated(NOTE_SECTION.to_owned(), header, notes, &relocations).map(drop)
    }

    pub(super) fn add_property_note(&mut self) -> Result<()> {
        let Some(note) = property_note(self.target, self.abi) else { return Ok(()) };
        let word = self.target.word_size();
        self.add(".note.gnu.property", note_section(elf::SHF_ALLOC, word), note.into()).map(drop)
    }
}

fn note_section(sh_flags: elf::SectionFlags, sh_addralign: u64) -> SectionHeader {
    SectionHeader { sh_type: elf::SHT_NOTE, sh_flags, sh_addralign, ..Default::default() }
}
