//! Reads the symbol tables a batch at a time, since one can be huge.

use std::ops::Range;

use object::elf;
use object::write::elf::SectionHeader;

use super::headers::{ElfFile, Extent};
use crate::base::error::Result;

const SYMBOLS_AT_ONCE: u64 = 4096;
/// Longer than any name that is looked for.
const MAX_NAME_SIZE: u64 = 2048;

pub(super) struct Symbol<'a> {
    elf: &'a ElfFile,
    table: &'a SectionHeader,
    /// Where its record is in the file.
    pub offset: u64,
    record: &'a [u8],
}

/// Where a record keeps what a move can change.
struct Fields {
    info: usize,
    section: Range<usize>,
    value: Range<usize>,
    size: Range<usize>,
}

const FIELDS_32: Fields = Fields { info: 12, section: 14..16, value: 4..8, size: 8..12 };
const FIELDS_64: Fields = Fields { info: 4, section: 6..8, value: 8..16, size: 16..24 };

/// Visits `.symtab` and `.dynsym`.
pub(super) fn for_each(elf: &ElfFile, mut visit: impl FnMut(&Symbol) -> Result<()>) -> Result<()> {
    let size = elf.encoder.sym_size();
    for kind in [elf::SHT_SYMTAB, elf::SHT_DYNSYM] {
        let Some(table) = elf.sections.iter().find(|section| section.sh_type == kind) else { continue };
        let span = table.in_file();
        for start in span.clone().step_by((SYMBOLS_AT_ONCE * size) as usize) {
            let records = elf.file.read(start, (span.end - start).min(SYMBOLS_AT_ONCE * size))?;
            for (index, record) in (0..).zip(records.chunks_exact(size as usize)) {
                visit(&Symbol { elf, table, offset: start + index * size, record })?;
            }
        }
    }
    Ok(())
}

/// Whether this `st_shndx` is the index of a section.
pub(super) fn is_ordinary(index: usize) -> bool {
    index < elf::SHN_LORESERVE.into()
}

impl Symbol<'_> {
    fn fields(&self) -> Fields {
        if self.elf.encoder.is_64() { FIELDS_64 } else { FIELDS_32 }
    }

    pub fn info(&self) -> elf::SymbolInfo {
        elf::SymbolInfo(self.record[self.fields().info])
    }

    pub fn section(&self) -> usize {
        self.elf.number(&self.record[self.fields().section]) as usize
    }

    pub fn value(&self) -> u64 {
        self.elf.number(&self.record[self.fields().value])
    }

    pub fn size(&self) -> u64 {
        self.elf.number(&self.record[self.fields().size])
    }

    /// Whether its value can be a loaded address. GNU ld makes a script's symbols absolute, even in a PIE.
    pub fn is_address(&self) -> bool {
        let section = self.elf.sections.get(self.section()).filter(|_| is_ordinary(self.section()));
        let is_loaded = section.is_none_or(|section| section.sh_flags.contains(elf::SHF_ALLOC));
        is_loaded && !matches!(self.info().st_type(), elf::STT_SECTION | elf::STT_FILE | elf::STT_TLS)
    }

    /// Costs a read of the file.
    pub fn name(&self) -> Result<Vec<u8>> {
        let names = self.elf.sections.get(self.table.sh_link as usize).map(Extent::in_file).unwrap_or_default();
        let start = names.start.saturating_add(self.elf.number(&self.record[..4]));
        let mut name = self.elf.read_table(start..names.end.min(start.saturating_add(MAX_NAME_SIZE)))?;
        name.truncate(memchr::memchr(0, &name).unwrap_or(name.len()));
        Ok(name)
    }

    /// The record of this symbol with a new section, value and size.
    pub fn moved(&self, section: usize, value: u64, size: u64) -> Vec<u8> {
        let fields = self.fields();
        let mut record = self.record.to_vec();
        record[fields.section].copy_from_slice(&self.elf.encode(section as u64, 2));
        record[fields.value].copy_from_slice(&self.elf.word(value));
        record[fields.size].copy_from_slice(&self.elf.word(size));
        record
    }
}
