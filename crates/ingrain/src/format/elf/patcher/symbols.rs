//! Reads the symbol tables a batch at a time, since one can be huge.

use object::write::elf::{SectionHeader, Sym};
use object::{Endianness, elf, pod};

use super::headers::{ElfFile, Extent};
use crate::base::error::Result;

/// Longer than any name that is looked for.
const MAX_NAME_SIZE: u64 = 2048;

pub(super) struct Symbol<'a> {
    elf: &'a ElfFile,
    table: &'a SectionHeader,
    /// Where its record is in the file.
    pub offset: u64,
    pub record: Sym,
}

/// Visits `.symtab` and `.dynsym`.
pub(super) fn for_each(elf: &ElfFile, mut visit: impl FnMut(&Symbol) -> Result<()>) -> Result<()> {
    let endian = elf.encoder.endian();
    for kind in [elf::SHT_SYMTAB, elf::SHT_DYNSYM] {
        let Some(table) = elf.sections.iter().find(|section| section.sh_type == kind) else { continue };
        elf.file.for_each_record(&table.in_file(), elf.encoder.sym_size(), |offset, bytes| {
            let record =
                match elf.encoder.is_64() {
                    true => pod::from_bytes::<elf::Sym64<Endianness>>(bytes)
                        .map(|(raw, _)| Sym::from_raw(endian, raw, None)),
                    false => pod::from_bytes::<elf::Sym32<Endianness>>(bytes)
                        .map(|(raw, _)| Sym::from_raw(endian, raw, None)),
                };
            record.map_or(Ok(()), |record| visit(&Symbol { elf, table, offset, record }))
        })?;
    }
    Ok(())
}

/// Whether this `st_shndx` is the index of a section.
pub(super) fn is_ordinary(index: usize) -> bool {
    index < elf::SHN_LORESERVE.into()
}

impl Symbol<'_> {
    pub fn section(&self) -> usize {
        self.record.st_shndx.0.into()
    }

    /// Whether its value can be a loaded address. GNU ld makes a script's symbols absolute, even in a PIE.
    pub fn is_address(&self) -> bool {
        let section = self.elf.sections.get(self.section()).filter(|_| is_ordinary(self.section()));
        let is_loaded = section.is_none_or(|section| section.sh_flags.contains(elf::SHF_ALLOC));
        is_loaded && !matches!(self.record.st_info.st_type(), elf::STT_SECTION | elf::STT_FILE | elf::STT_TLS)
    }

    /// Costs a read of the file.
    pub fn name(&self) -> Result<Vec<u8>> {
        let names = self.elf.sections.get(self.table.sh_link as usize).map(Extent::in_file).unwrap_or_default();
        let start = names.start.saturating_add(self.record.st_name.into());
        let mut name = self.elf.read_table(start..names.end.min(start.saturating_add(MAX_NAME_SIZE)))?;
        name.truncate(memchr::memchr(0, &name).unwrap_or(name.len()));
        Ok(name)
    }
}
