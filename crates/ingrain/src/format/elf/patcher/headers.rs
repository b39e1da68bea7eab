//! The file header, program headers and section headers of a linked ELF file, in one form for both
//! classes and byte orders.

use std::ops::Range;

use object::read::elf::FileHeader as RawHeader;
use object::write::elf::{Encoder, FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, elf};

use crate::base::endian::{decode, encode};
use crate::base::error::{Result, fail};
use crate::base::size::{KIB, MIB};
use crate::format::common::spans::Span;
use crate::io::plan::View;
use crate::io::tables::{Tables, with_tables};

/// The smallest page size of any system.
pub(super) const PAGE: u64 = 4 * KIB;
/// Far more than any real table takes. It keeps a damaged size from filling the memory.
const MAX_TABLE_SIZE: u64 = 256 * MIB;

/// All the file ranges of its sections and loaded segments lie within `file`.
#[derive(Clone)]
pub(super) struct ElfFile {
    pub file: View,
    pub encoder: Encoder<Endianness>,
    pub header: FileHeader,
    pub segments: Vec<ProgramHeader>,
    pub segment_table: Range<u64>,
    /// With the null section first. Empty if the file has no section headers.
    pub sections: Vec<SectionHeader>,
    pub section_table: Range<u64>,
    pub names: Vec<u8>,
    /// The index of `.shstrtab`, whose contents are `names`, or 0.
    pub names_index: usize,
    /// Those that the loader maps, in the order of the file. `notes::read` finds them.
    pub notes: Vec<Note>,
}

#[derive(Clone)]
pub(super) struct Note {
    /// Without the NUL.
    pub name: Vec<u8>,
    pub kind: u32,
    /// All of it, padding included.
    pub span: Range<u64>,
    pub descriptor: Range<u64>,
}

/// A segment or a section, either of which covers a range of the file.
pub(super) trait Extent {
    fn in_file(&self) -> Range<u64>;
}

impl Extent for ProgramHeader {
    fn in_file(&self) -> Range<u64> {
        self.p_offset..self.p_offset.saturating_add(self.p_filesz)
    }
}

impl Extent for SectionHeader {
    fn in_file(&self) -> Range<u64> {
        let has_bytes = !matches!(self.sh_type, elf::SHT_NOBITS | elf::SHT_NULL);
        self.sh_offset..self.sh_offset.saturating_add(if has_bytes { self.sh_size } else { 0 })
    }
}

impl ElfFile {
    pub fn parse(file: &View) -> Result<Self> {
        let mut elf = if file.read(4, 1)? == [elf::ELFCLASS64.0] {
            with_tables(file, |data| Self::parse_class::<elf::FileHeader64<Endianness>>(file, data))?
        } else {
            with_tables(file, |data| Self::parse_class::<elf::FileHeader32<Endianness>>(file, data))?
        };
        let extents = elf.loads().map(Extent::in_file).chain(elf.sections.iter().map(Extent::in_file));
        if let Some(end) = extents.filter(|span| !span.is_empty()).map(|span| span.end).find(|&end| end > file.len()) {
            fail!(Damaged, "damaged or cut short: its headers speak of {end} bytes, and it has {}", file.len());
        }
        match elf.sections.get(elf.names_index) {
            Some(names) => elf.names = elf.read_table(names.in_file())?,
            None if elf.sections.is_empty() => {}
            None => fail!(Damaged, "damaged file: the section that holds the names of sections is missing"),
        }
        Ok(elf)
    }

    fn parse_class<Raw: RawHeader<Endian = Endianness>>(file: &View, data: &Tables) -> Result<Self> {
        let raw = Raw::parse(data)?;
        let endian = raw.endian()?;
        let segments = raw.program_headers(endian, data)?;
        let sections = raw.section_headers(endian, data)?;
        let table = |start: u64, size: usize| if size == 0 { 0..0 } else { start..start + size as u64 };
        let has_names = !sections.is_empty() && raw.e_shstrndx(endian) != elf::SHN_UNDEF;
        Ok(Self {
            file: file.clone(),
            encoder: Encoder::new(endian, raw.is_class_64(), raw.e_machine(endian)),
            header: FileHeader::from_raw(endian, raw),
            segments: segments.iter().map(|segment| ProgramHeader::from_raw(endian, segment)).collect(),
            segment_table: table(raw.e_phoff(endian).into(), size_of_val(segments)),
            sections: sections.iter().map(|section| SectionHeader::from_raw(endian, section)).collect(),
            section_table: table(raw.e_shoff(endian).into(), size_of_val(sections)),
            names: Vec::new(),
            notes: Vec::new(),
            names_index: if has_names { raw.shstrndx(endian, data)? as usize } else { 0 },
        })
    }

    pub fn segments_of(&self, kind: elf::ProgramType) -> impl Iterator<Item = &ProgramHeader> + Clone {
        self.segments.iter().filter(move |segment| segment.p_type == kind)
    }

    pub fn loads(&self) -> impl Iterator<Item = &ProgramHeader> + Clone {
        self.segments_of(elf::PT_LOAD)
    }

    pub fn notes_in(&self, span: &Range<u64>) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(|note| span.covers(&note.span))
    }

    /// Each part of the file that has a purpose of its own: the headers, the sections, and the
    /// segments other than those which only say how to map them.
    pub fn occupied(&self) -> impl Iterator<Item = Range<u64>> {
        let headers = [0..self.encoder.file_header_size(), self.segment_table.clone(), self.section_table.clone()];
        let segments = self.segments.iter().filter(|segment| {
            !matches!(segment.p_type, elf::PT_NULL | elf::PT_LOAD | elf::PT_PHDR | elf::PT_GNU_RELRO)
        });
        headers.into_iter().chain(segments.map(Extent::in_file)).chain(self.sections.iter().map(Extent::in_file))
    }

    /// The loaded segment that maps all of `span`.
    pub fn load_around(&self, span: &Range<u64>) -> Option<&ProgramHeader> {
        self.loads().find(|load| load.in_file().covers(span))
    }

    /// Where the file holds the `len` bytes that are mapped at `address`.
    pub fn offset_of(&self, address: u64, len: u64) -> Option<u64> {
        self.loads().find_map(|load| {
            let skip = address.checked_sub(load.p_vaddr)?;
            (skip.checked_add(len)? <= load.p_filesz).then_some(load.p_offset.checked_add(skip)?)
        })
    }

    pub fn address_of(&self, offset: u64) -> Option<u64> {
        let load = self.loads().find(|load| load.in_file().contains(&offset))?;
        load.p_vaddr.checked_add(offset - load.p_offset)
    }

    /// Adds as the target does, wrapping at the width of a pointer.
    pub fn add_wrapping(&self, address: u64, distance: u64) -> u64 {
        address.wrapping_add(distance) & (u64::MAX >> (64 - 8 * self.word_size()))
    }

    pub fn name_of(&self, section: &SectionHeader) -> &[u8] {
        let rest = self.names.get(section.sh_name as usize..).unwrap_or_default();
        &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
    }

    pub fn read_table(&self, span: Range<u64>) -> Result<Vec<u8>> {
        match span.size() {
            0 => Ok(Vec::new()),
            size if size <= MAX_TABLE_SIZE => self.file.read(span.start, size),
            size => fail!(Damaged, "damaged file: the table at {:#x} claims to have {size} bytes", span.start),
        }
    }

    /// Passes each aligned word in `spans` to `take`, in any order.
    pub fn read_words(&self, spans: &[Range<u64>], take: impl Fn(u64) + Sync) -> Result<()> {
        let size = self.word_size();
        let spans = spans.iter().filter(|span| !span.is_empty());
        let spans: Vec<_> = spans.map(|span| span.start.next_multiple_of(size)..span.end).collect();
        self.file.read_windows(&spans, 0, |_, window| {
            window.chunks_exact(size as usize).for_each(|word| take(self.number(word)));
        })
    }

    pub fn word_size(&self) -> u64 {
        self.encoder.address_size()
    }

    pub fn number(&self, bytes: &[u8]) -> u64 {
        decode(self.encoder.endian(), bytes)
    }

    pub fn encode(&self, value: u64, size: u64) -> Vec<u8> {
        encode(self.encoder.endian(), value, size)
    }

    pub fn word(&self, value: u64) -> Vec<u8> {
        self.encode(value, self.word_size())
    }
}
