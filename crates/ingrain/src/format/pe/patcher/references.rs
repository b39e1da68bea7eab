//! Finds the sections whose addresses the program may know, which therefore cannot move.
//!
//! The evidence is the entry point, the exports, the base relocations and the global symbols.
//! Data directories, anchors and the resource tree don't count, since the patcher updates them.

use object::{LittleEndian as LE, U16, U32, U64, pe, pod};

use super::headers::{Headers, record, records, wide};
use crate::base::error::{Result, fail};
use crate::io::plan::View;

const SYMBOL_SIZE: u64 = size_of::<pe::ImageSymbol>() as u64;

/// For each section, by its index, whether something refers to it.
pub(super) fn referenced_sections(file: &View, headers: &Headers) -> Vec<bool> {
    let mut search = Search { file, headers, is_referenced: vec![false; headers.sections.len()] };
    search.mark(wide(headers.optional.address_of_entry_point));
    match search.exports().and_then(|()| search.base_relocations()).and_then(|()| search.symbols()) {
        Ok(()) => search.is_referenced,
        // A table that cannot be read might refer to anything.
        Err(_) => vec![true; headers.sections.len()],
    }
}

struct Search<'a> {
    file: &'a View,
    headers: &'a Headers,
    is_referenced: Vec<bool>,
}

impl Search<'_> {
    fn mark(&mut self, address: u64) {
        if let Some(index) = self.headers.section_at(address) {
            self.is_referenced[index] = true;
        }
    }

    fn locate(&self, address: u64, len: u64) -> Result<u64> {
        match self.headers.offset_of(address, len) {
            Some(offset) => Ok(offset),
            None => fail!(Damaged, "damaged file: the table at {address:#x} lies outside its section"),
        }
    }

    fn exports(&mut self) -> Result<()> {
        let Some(span) = self.headers.directory(pe::IMAGE_DIRECTORY_ENTRY_EXPORT) else { return Ok(()) };
        let offset = self.locate(span.start, size_of::<pe::ImageExportDirectory>() as u64)?;
        let directory: pe::ImageExportDirectory = record(&mut self.file.cursor(), offset)?;
        let len = wide(directory.number_of_functions) * size_of::<u32>() as u64;
        if len == 0 {
            return Ok(());
        }
        let table = self.locate(wide(directory.address_of_functions), len)?;
        self.file.visit(&(table..table + len), |_, chunk| {
            chunk.as_chunks().0.iter().for_each(|address| self.mark(u32::from_le_bytes(*address).into()));
        })
    }

    /// Each relocation marks a pointer, which pins the section that holds it and the one that it points to.
    fn base_relocations(&mut self) -> Result<()> {
        const BLOCK_HEADER_SIZE: u64 = size_of::<pe::ImageBaseRelocation>() as u64;
        let Some(span) = self.headers.directory(pe::IMAGE_DIRECTORY_ENTRY_BASERELOC) else { return Ok(()) };
        let mut cursor = self.file.cursor();
        let mut offset = self.locate(span.start, span.end - span.start)?;
        let end = offset + (span.end - span.start);
        while offset + BLOCK_HEADER_SIZE <= end {
            let block: pe::ImageBaseRelocation = record(&mut cursor, offset)?;
            let size = wide(block.size_of_block);
            let count = match size.checked_sub(BLOCK_HEADER_SIZE).map(|len| u16::try_from(len / 2)) {
                Some(Ok(count)) => count,
                None if size == 0 => break,
                _ => fail!(Damaged, "damaged file: the base relocations at {offset:#x} have a false size"),
            };
            self.pointers_in_page(
                wide(block.virtual_address),
                &records(&mut cursor, offset + BLOCK_HEADER_SIZE, count)?,
            )?;
            offset += size;
        }
        Ok(())
    }

    /// An entry has four bits of type, and twelve for the pointer's offset in the page.
    fn pointers_in_page(&mut self, page: u64, entries: &[U16<LE>]) -> Result<()> {
        const PADDING: u16 = 0;
        const HIGHLOW: u16 = 3;
        const DIR64: u16 = 10;
        // The page's last pointer may reach into the next.
        const REACH: u64 = 0x1000 + 8;
        let start = self.headers.offset_of(page, 0).unwrap_or(self.file.len()).min(self.file.len());
        let bytes = self.file.read(start, REACH.min(self.file.len() - start))?;
        for entry in entries.iter().map(|entry| entry.get(LE)) {
            let within = entry & 0xfff;
            let field = bytes.get(within.into()..).unwrap_or_default();
            let pointer = match entry >> 12 {
                PADDING => continue,
                HIGHLOW => pod::from_bytes::<U32<LE>>(field).ok().map(|(pointer, _)| wide(*pointer)),
                DIR64 => pod::from_bytes::<U64<LE>>(field).ok().map(|(pointer, _)| pointer.get(LE)),
                _ => None,
            };
            self.mark(page + u64::from(within));
            if let Some(pointer) = pointer {
                self.mark(pointer.wrapping_sub(self.headers.image_base()));
            }
        }
        Ok(())
    }

    /// A PC-relative reference leaves no base relocation, so a symbol is the only trace of it.
    fn symbols(&mut self) -> Result<()> {
        let Some(table) = self.headers.symbols.as_ref().map(|symbols| symbols.records.clone()) else { return Ok(()) };
        let mut auxiliary = 0;
        self.file.for_each_record(&table, SYMBOL_SIZE, |_, record| {
            if auxiliary > 0 {
                auxiliary -= 1;
                return Ok(());
            }
            let Ok((symbol, _)) = pod::from_bytes::<pe::ImageSymbol>(record) else { return Ok(()) };
            auxiliary = symbol.number_of_aux_symbols;
            let index = usize::from(symbol.section_number.get(LE)).wrapping_sub(1);
            if symbol.storage_class == pe::IMAGE_SYM_CLASS_EXTERNAL
                && self.is_referenced.get(index) == Some(&false)
                && !self.is_linker_defined(symbol, table.end)?
            {
                self.is_referenced[index] = true;
            }
            Ok(())
        })
    }

    /// GNU ld assigns its own symbols, such as `__end__`, to whichever section lies near them.
    fn is_linker_defined(&self, symbol: &pe::ImageSymbol, strings: u64) -> Result<bool> {
        Ok(match symbol.name {
            [0, 0, 0, 0, offset @ ..] => self.file.read(strings + u64::from(u32::from_le_bytes(offset)), 2)? == b"__",
            name => name.starts_with(b"__"),
        })
    }
}
