//! The records of a COFF object.
//!
//! ```text
//! file header
//! section headers
//! each section's contents
//! each section's relocations
//! symbols                     18 bytes each; an auxiliary record takes an index too
//! strings                     names that are longer than 8 bytes
//! ```

use object::pod::{bytes_of, bytes_of_slice};
use object::{LittleEndian as LE, U16, U32, pe};

use crate::base::error::{Result, fail};
use crate::base::size::narrow;
use crate::format::common::strings::StringTable;
use crate::io::plan::Plan;

/// A section header has room for `/` and seven digits.
const MAX_SECTION_NAME_OFFSET: u32 = 9_999_999;

pub(in crate::format::pe) struct File {
    machine: pe::Machine,
    sections: Vec<Section>,
    symbols: Vec<u8>,
    /// Its first four bytes are for its size.
    strings: StringTable,
}

struct Section {
    header: pe::ImageSectionHeader,
    contents: Plan,
    relocations: Vec<pe::ImageRelocation>,
}

/// Counts from 1.
#[derive(Clone, Copy)]
pub(in crate::format::pe) struct SectionNumber(u16);

impl SectionNumber {
    pub const UNDEFINED: Self = Self(0);
    pub const ABSOLUTE: Self = Self(u16::MAX);
}

#[derive(Clone, Copy, Default)]
pub(in crate::format::pe) struct SymbolIndex(u32);

/// `value` in a 32-bit field.
pub(in crate::format::pe) fn field(value: impl TryInto<u64>, what: &str) -> Result<U32<LE>> {
    Ok(U32::new(LE, narrow(value, what)?))
}

/// A name of at most 8 bytes, as a header holds it.
pub(in crate::format::pe) fn short_name(name: &str) -> [u8; 8] {
    std::array::from_fn(|at| name.as_bytes().get(at).copied().unwrap_or(0))
}

impl File {
    pub fn new(machine: pe::Machine) -> Self {
        Self { machine, sections: Vec::new(), symbols: Vec::new(), strings: StringTable(vec![0; 4]) }
    }

    /// `align` is a power of two, at most 8192.
    pub fn add_section(
        &mut self,
        name: &str,
        flags: pe::SectionFlags,
        align: u64,
        contents: Plan,
    ) -> Result<SectionNumber> {
        let align = pe::SectionFlags(pe::IMAGE_SCN_ALIGN_1BYTES.0 * (align.ilog2() + 1));
        let header = pe::ImageSectionHeader {
            name: self.section_name(name)?,
            size_of_raw_data: field(contents.len(), "the size of a section")?,
            characteristics: U32::new(LE, flags | align),
            ..Default::default()
        };
        self.sections.push(Section { header, contents, relocations: Vec::new() });
        narrow(self.sections.len(), "the number of sections").map(SectionNumber)
    }

    pub fn add_symbol(
        &mut self,
        name: &str,
        class: pe::SymbolClass,
        section: SectionNumber,
        value: u64,
    ) -> Result<SymbolIndex> {
        self.add_record(name, class, section, value, &[])
    }

    /// Adds the section's own symbol. If the section is a COMDAT, the next symbol is its key.
    pub fn add_section_symbol(
        &mut self,
        name: &str,
        section: SectionNumber,
        relocations: usize,
    ) -> Result<SymbolIndex> {
        let header = self.section(section).header;
        // With SELECT_ANY, a linker would silently pick one of two resources that have the same name.
        let is_comdat = header.characteristics.get(LE).contains(pe::IMAGE_SCN_LNK_COMDAT);
        let definition = pe::ImageAuxSymbolSection {
            length: header.size_of_raw_data,
            number_of_relocations: U16::new(LE, narrow(relocations, "the number of relocations")?),
            number_of_linenumbers: U16::default(),
            check_sum: U32::default(),
            number: U16::default(),
            selection: if is_comdat { pe::IMAGE_COMDAT_SELECT_NODUPLICATES } else { pe::ComdatSelection(0) },
            reserved: 0,
            high_number: U16::default(),
        };
        self.add_record(name, pe::IMAGE_SYM_CLASS_STATIC, section, 0, bytes_of(&definition))
    }

    /// `@feat.00` declares that all of the object's exception handlers are registered. On i386,
    /// `/SAFESEH` refuses an object without it.
    pub fn mark_safe(&mut self) -> Result<()> {
        if self.machine == pe::IMAGE_FILE_MACHINE_I386 {
            self.add_symbol("@feat.00", pe::IMAGE_SYM_CLASS_STATIC, SectionNumber::ABSOLUTE, 1)?;
        }
        Ok(())
    }

    /// The addend is what the section holds at `offset`.
    pub fn relocate(
        &mut self,
        section: SectionNumber,
        offset: u64,
        kind: pe::RelocationType,
        symbol: SymbolIndex,
    ) -> Result<()> {
        self.section(section).relocations.push(pe::ImageRelocation {
            virtual_address: field(offset, "the offset of a relocation")?,
            symbol_table_index: U32::new(LE, symbol.0),
            typ: U16::new(LE, kind),
        });
        Ok(())
    }

    pub fn finish(mut self) -> Result<Plan> {
        const OFFSET: &str = "an offset in the object";
        let mut body = Plan::default();
        let headers_size = size_of::<pe::ImageFileHeader>() + self.sections.len() * size_of::<pe::ImageSectionHeader>();
        body.fill(0, headers_size as u64)?;
        for Section { header, contents, .. } in self.sections.iter_mut().filter(|section| section.contents.len() > 0) {
            header.pointer_to_raw_data = field(body.place(std::mem::take(contents), 4)?, OFFSET)?;
        }
        for section in self.sections.iter_mut().filter(|section| !section.relocations.is_empty()) {
            let Section { header, relocations, .. } = section;
            header.pointer_to_relocations = field(body.len(), OFFSET)?;
            header.number_of_relocations = U16::new(LE, narrow(relocations.len(), "the number of relocations")?);
            body.push(bytes_of_slice(relocations))?;
        }

        let header = pe::ImageFileHeader {
            machine: U16::new(LE, self.machine),
            number_of_sections: U16::new(LE, narrow(self.sections.len(), "the number of sections")?),
            time_date_stamp: U32::default(),
            pointer_to_symbol_table: field(body.len(), OFFSET)?,
            number_of_symbols: U32::new(LE, self.next_symbol()?.0),
            size_of_optional_header: U16::default(),
            characteristics: U16::default(),
        };
        let mut headers = bytes_of(&header).to_vec();
        headers.extend(self.sections.iter().flat_map(|section| bytes_of(&section.header)));
        body.overwrite(0, headers)?;

        let StringTable(mut strings) = self.strings;
        let strings_size: u32 = narrow(strings.len(), "the size of all names")?;
        strings[..4].copy_from_slice(&strings_size.to_le_bytes());
        body.append(self.symbols.into())?;
        body.append(strings.into())?;
        narrow::<u32>(body.len(), "the size of the object")?;
        Ok(body)
    }

    fn section(&mut self, number: SectionNumber) -> &mut Section {
        &mut self.sections[usize::from(number.0) - 1]
    }

    fn add_record(
        &mut self,
        name: &str,
        storage_class: pe::SymbolClass,
        section: SectionNumber,
        value: u64,
        auxiliary: &[u8],
    ) -> Result<SymbolIndex> {
        let index = self.next_symbol()?;
        let record = pe::ImageSymbol {
            // A long name is four zeros and an offset.
            name: if name.len() > 8 {
                (u64::from(self.strings.add(name)?) << 32).to_le_bytes()
            } else {
                short_name(name)
            },
            value: field(value, "the value of a symbol")?,
            section_number: U16::new(LE, section.0),
            typ: U16::default(),
            storage_class,
            number_of_aux_symbols: (!auxiliary.is_empty()).into(),
        };
        self.symbols.extend(bytes_of(&record).iter().chain(auxiliary));
        Ok(index)
    }

    fn section_name(&mut self, name: &str) -> Result<[u8; 8]> {
        if name.len() <= 8 && !name.starts_with('/') {
            return Ok(short_name(name));
        }
        match self.strings.add(name)? {
            offset @ ..=MAX_SECTION_NAME_OFFSET => Ok(short_name(&format!("/{offset}"))),
            _ => fail!(Limit, "the names of the sections pass {MAX_SECTION_NAME_OFFSET} bytes; use a shorter one"),
        }
    }

    fn next_symbol(&self) -> Result<SymbolIndex> {
        narrow(self.symbols.len() / size_of::<pe::ImageSymbol>(), "the number of symbols").map(SymbolIndex)
    }
}
