//! Reads the headers and the section table of a PE image.

use std::mem::offset_of;
use std::ops::Range;

use object::pod::{self, Pod};
use object::{LittleEndian as LE, U16, U32, pe};

use crate::base::error::{ErrorKind, Result, fail};
use crate::io::plan::{Cursor, View};

/// The distance from the PE signature to the optional header.
const OPTIONAL_HEADER: u64 = offset_of!(pe::ImageNtHeaders64, optional_header) as u64;
/// Longer than any name that a compiler gives a section.
const MAX_NAME: u64 = 256;

pub(super) const RESOURCE_SECTION: &str = ".rsrc";
pub(super) const RELOCATION_SECTION: &str = ".reloc";

pub(super) struct Headers {
    /// The offset of `PE\0\0`.
    pub start: u64,
    file_header: pe::ImageFileHeader,
    /// Also used for a 32-bit header: the fields from the alignments to the subsystem lie at the same offsets.
    pub optional: pe::ImageOptionalHeader64,
    pub directories_offset: u64,
    pub directories: Vec<pe::ImageDataDirectory>,
    pub sections_offset: u64,
    pub sections: Vec<Section>,
    pub symbols: Option<Symbols>,
}

/// Where the symbol table lies in the file.
pub(super) struct Symbols {
    pub records: Range<u64>,
    /// The end of the string table, which follows the records.
    pub end: u64,
}

impl Symbols {
    fn at(file: &View, start: u64, count: u64) -> Self {
        let strings = start + count * size_of::<pe::ImageSymbol>() as u64;
        // The string table starts with its size.
        Self { records: start..strings, end: strings + record(&mut file.cursor(), strings).map_or(0, wide) }
    }
}

/// Addresses here count from the image's base.
#[derive(Clone)]
pub(super) struct Section {
    pub name: String,
    /// The original header. Its address, offset and sizes are superseded by the fields below.
    pub header: pe::ImageSectionHeader,
    pub address: u64,
    pub size: u64,
    pub offset: u64,
    pub file_size: u64,
}

/// Widens a 32-bit field, so that sums of fields cannot overflow.
pub(super) fn wide(field: U32<LE>) -> u64 {
    field.get(LE).into()
}

pub(super) fn record<T: Pod>(cursor: &mut Cursor, offset: u64) -> Result<T> {
    Ok(records(cursor, offset, 1)?[0])
}

pub(super) fn records<T: Pod>(cursor: &mut Cursor, offset: u64, count: u16) -> Result<Vec<T>> {
    let mut bytes = vec![0; usize::from(count) * size_of::<T>()];
    cursor.read_at(offset, &mut bytes)?;
    pod::slice_from_all_bytes(&bytes).map(<[T]>::to_vec).map_err(|()| ErrorKind::Damaged.because("damaged table"))
}

impl Headers {
    /// `None` for a DOS program, or any other file that only starts with `MZ`.
    pub fn read(file: &View) -> Result<Option<Self>> {
        if file.len() < size_of::<pe::ImageDosHeader>() as u64 {
            return Ok(None);
        }
        let cursor = &mut file.cursor();
        let start = wide(record::<pe::ImageDosHeader>(cursor, 0)?.e_lfanew);
        if start + 4 > file.len() || record::<U32<LE>>(cursor, start)?.get(LE) != pe::IMAGE_NT_SIGNATURE {
            return Ok(None);
        }
        let pe::ImageNtHeaders64 { file_header, optional_header: optional, .. } = record(cursor, start)?;
        let fixed_size = match optional.magic.get(LE) {
            pe::IMAGE_NT_OPTIONAL_HDR32_MAGIC => size_of::<pe::ImageOptionalHeader32>(),
            pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC => size_of::<pe::ImageOptionalHeader64>(),
            magic => fail!(Unsupported, "is a PE file of an unknown kind ({magic:#x})"),
        };

        // In both kinds, the number of directories is the last field before them.
        let directories_offset = start + OPTIONAL_HEADER + fixed_size as u64;
        let count = wide(record(cursor, directories_offset - 4)?).min(pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES as u64);
        let sections_offset = start + OPTIONAL_HEADER + u64::from(file_header.size_of_optional_header.get(LE));
        if directories_offset + count * size_of::<pe::ImageDataDirectory>() as u64 > sections_offset {
            fail!(Damaged, "damaged file: the optional header is too short for its directories");
        }
        let directories = records(cursor, directories_offset, count as u16)?;
        let table = records(cursor, sections_offset, file_header.number_of_sections.get(LE))?;
        let symbols = symbols(file, &file_header, &table);
        let strings = symbols.as_ref().map(|symbols| symbols.records.end);
        let sections = table.into_iter().map(|header| Section::new(file, strings, header)).collect::<Result<_>>()?;
        let mut headers =
            Self { start, file_header, optional, directories_offset, directories, sections_offset, sections, symbols };
        headers.follow_moved_relocations();
        Ok(Some(headers))
    }

    /// Wine's `UpdateResource` moves the base relocations, and leaves their directory at the old address.
    fn follow_moved_relocations(&mut self) {
        const DIRECTORY: usize = pe::IMAGE_DIRECTORY_ENTRY_BASERELOC;
        let Some(span) = self.directory(DIRECTORY) else { return };
        let mut after_resources = self.sections.iter().skip_while(|section| section.name != RESOURCE_SECTION);
        let is_table = |section: &&Section| section.name == RELOCATION_SECTION && section.size == span.end - span.start;
        if let Some(section) = after_resources.find(is_table) {
            self.directories[DIRECTORY].virtual_address = section.header.virtual_address;
        }
    }

    pub fn is_dll(&self) -> bool {
        self.file_header.characteristics.get(LE).contains(pe::IMAGE_FILE_DLL)
    }

    /// The address at which the linker expected the image.
    pub fn image_base(&self) -> u64 {
        let field = self.optional.image_base.get(LE);
        // The 32-bit header has another field in the lower half.
        if self.optional.magic.get(LE) == pe::IMAGE_NT_OPTIONAL_HDR32_MAGIC { field >> 32 } else { field }
    }

    /// The offset in the file of the optional header's field at `offset`.
    pub fn optional_field(&self, offset: usize) -> u64 {
        self.start + OPTIONAL_HEADER + offset as u64
    }

    /// Where a table of this many sections ends.
    pub fn table_end(&self, sections: usize) -> u64 {
        self.sections_offset + (sections * size_of::<pe::ImageSectionHeader>()) as u64
    }

    /// The addresses of a data directory, unless it is empty. The certificate's are file offsets instead.
    pub fn directory(&self, index: usize) -> Option<Range<u64>> {
        let directory = self.directories.get(index)?;
        let start = wide(directory.virtual_address);
        (start != 0 && wide(directory.size) != 0).then(|| start..start + wide(directory.size))
    }

    /// The section that holds `address`, or ends at it. The loader requires sections to be sorted by address.
    pub fn section_at(&self, address: u64) -> Option<usize> {
        let index = self.sections.partition_point(|section| section.address <= address).checked_sub(1)?;
        (address <= self.sections[index].address + self.sections[index].size).then_some(index)
    }

    /// Where the file holds the `len` bytes at `address`, if it holds them all.
    pub fn offset_of(&self, address: u64, len: u64) -> Option<u64> {
        let section = &self.sections[self.section_at(address)?];
        let skip = address.checked_sub(section.address)?;
        (skip.checked_add(len)? <= section.file_size).then_some(section.offset + skip)
    }

    /// Where the bytes that no section holds begin: symbols, appended data, the certificate.
    pub fn tail(&self) -> u64 {
        let ends = self.sections.iter().map(|section| section.offset + section.file_size);
        ends.fold(wide(self.optional.size_of_headers), u64::max)
    }

    /// Whether `span` is exactly the symbol table. A resource editor moves that, and leaves its offset stale.
    pub fn is_symbol_table(&self, file: &View, span: &Range<u64>) -> bool {
        let count = wide(self.file_header.number_of_symbols);
        count > 0 && Symbols::at(file, span.start, count).end == span.end
    }

    /// The symbols and their strings, if a resource editor has added its section after them.
    pub fn symbols_between_sections(&self) -> Option<Range<u64>> {
        let span = self.symbols.as_ref().map(|symbols| symbols.records.start..symbols.end)?;
        let overlaps = |section: &Section| section.offset < span.end && span.start < section.offset + section.file_size;
        (span.end <= self.tail() && !self.sections.iter().any(overlaps)).then_some(span)
    }

    /// The debug directory's offset in the file, and its entries.
    pub fn debug_entries(&self, file: &View) -> Result<Option<(u64, Vec<pe::ImageDebugDirectory>)>> {
        let Some(span) = self.directory(pe::IMAGE_DIRECTORY_ENTRY_DEBUG) else { return Ok(None) };
        let len = span.end - span.start;
        let count = u16::try_from(len / size_of::<pe::ImageDebugDirectory>() as u64);
        let (Some(offset), Ok(count)) = (self.offset_of(span.start, len), count) else {
            fail!(Damaged, "damaged file: the debug directory lies outside its section");
        };
        Ok(Some((offset, records(&mut file.cursor(), offset, count)?)))
    }

    /// The bytes of the signature. A tool that dropped them may have left the directory's entry.
    pub fn certificate(&self, file: &View) -> Result<Option<Range<u64>>> {
        let Some(span) = self.directory(pe::IMAGE_DIRECTORY_ENTRY_SECURITY).filter(|span| span.start < file.len())
        else {
            return Ok(None);
        };
        let is_sound = span.start >= self.tail()
            && span.end <= file.len()
            && matches!(record::<U16<LE>>(&mut file.cursor(), span.start + 4)?.get(LE), 0x100 | 0x200);
        if !is_sound {
            fail!(Damaged, "damaged or cut short: there is no signature at {:#x}, where one should be", span.start);
        }
        Ok(Some(span))
    }
}

impl Section {
    fn new(file: &View, strings: Option<u64>, header: pe::ImageSectionHeader) -> Result<Self> {
        let name = long_name(file, strings, &header)?.unwrap_or_else(|| header.raw_name().to_vec());
        let name = String::from_utf8_lossy(&name).into_owned();
        let raw_offset = wide(header.pointer_to_raw_data);
        let raw_size = wide(header.size_of_raw_data);
        let (offset, file_size) = if raw_offset == 0 || raw_size == 0 { (0, 0) } else { (raw_offset, raw_size) };
        if offset + file_size > file.len() {
            fail!(Damaged, "damaged or cut short: the section '{name}' lies outside the file");
        }
        // Old linkers state only the size in the file.
        let size = if wide(header.virtual_size) == 0 { raw_size } else { wide(header.virtual_size) };
        Ok(Self { name, header, address: wide(header.virtual_address), size, offset, file_size })
    }

    /// The bytes in the file, without their padding.
    pub fn contents(&self) -> Range<u64> {
        self.offset..self.offset + self.size.min(self.file_size)
    }

    pub fn has(&self, flag: pe::SectionFlags) -> bool {
        self.header.characteristics.get(LE).contains(flag)
    }

    /// Whether `strip` would remove it. The flag rules out a user's section with a similar name, such as `.stable`.
    pub fn is_debug(&self) -> bool {
        // A name such as `/4` is an offset into a string table that has been stripped.
        let prefixes = [".debug_", ".zdebug_", ".stab", ".gnu_debug", "/"];
        self.has(pe::IMAGE_SCN_MEM_DISCARDABLE) && prefixes.iter().any(|prefix| self.name.starts_with(prefix))
    }
}

/// MinGW keeps the long names of debug sections in the string table, as an object does.
fn long_name(file: &View, strings: Option<u64>, header: &pe::ImageSectionHeader) -> Result<Option<Vec<u8>>> {
    let (Some(strings), Ok(Some(within))) = (strings, header.name_offset()) else { return Ok(None) };
    let offset = file.len().min(strings + u64::from(within));
    let text = file.read(offset, (file.len() - offset).min(MAX_NAME))?;
    Ok(memchr::memchr(0, &text).map(|len| text[..len].to_vec()))
}

/// The symbol table follows the sections, or has a section to itself, as in Go's programs.
/// An offset that points anywhere else was left stale by a resource editor, and is ignored.
fn symbols(file: &View, header: &pe::ImageFileHeader, sections: &[pe::ImageSectionHeader]) -> Option<Symbols> {
    let start = wide(header.pointer_to_symbol_table);
    let symbols = Symbols::at(file, start, wide(header.number_of_symbols));
    let is_inside = |section: &pe::ImageSectionHeader| {
        let offset = wide(section.pointer_to_raw_data);
        offset != 0 && offset < start && start < offset + wide(section.size_of_raw_data)
    };
    (start != 0 && symbols.end <= file.len() && !sections.iter().any(is_inside)).then_some(symbols)
}
