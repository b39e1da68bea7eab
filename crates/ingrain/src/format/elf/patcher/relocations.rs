//! Reads the dynamic relocations, for the addresses that they name.

use object::elf;

use super::dynamic;
use super::headers::{ElfFile, PAGE};
use crate::base::error::Result;

/// Visits each address that the loader writes to, and each that it writes without looking up a symbol.
pub(super) fn for_each_address(elf: &ElfFile, visit: impl Fn(u64)) -> Result<()> {
    let entries = dynamic::entries(elf)?;
    let table = |address_tag, size_tag| {
        let size = dynamic::value_of(&entries, size_tag).unwrap_or(0);
        let start = dynamic::value_of(&entries, address_tag).and_then(|address| elf.offset_of(address, size));
        start.map_or(0..0, |start| start..start + size)
    };
    let word = elf.word_size() as usize;
    let symbol_shift = if elf.encoder.is_64() { 32 } else { 8 };
    let has_symbol = |record: &[u8]| elf.number(&record[word..2 * word]) >> symbol_shift != 0;

    elf.file.for_each_record(&table(elf::DT_RELA, elf::DT_RELASZ), 3 * elf.word_size(), |_, record| {
        visit(elf.number(&record[..word]));
        if !has_symbol(record) {
            visit(elf.number(&record[2 * word..]));
        }
        Ok(())
    })?;

    // REL and RELR keep the addend in the relocated word.
    let mut memory = Memory { elf, start: 0, bytes: Vec::new() };
    let mut visit_with_addend = |address: u64| {
        visit(address);
        memory.word_at(address).map(|addend| addend.into_iter().for_each(&visit))
    };
    elf.file.for_each_record(&table(elf::DT_REL, elf::DT_RELSZ), 2 * elf.word_size(), |_, record| {
        let address = elf.number(&record[..word]);
        if has_symbol(record) {
            visit(address);
            return Ok(());
        }
        visit_with_addend(address)
    })?;

    // An even RELR record is an address. An odd one is a bitmap of the words that follow.
    let bits = 8 * elf.word_size();
    let mut next = 0;
    elf.file.for_each_record(&table(elf::DT_RELR, elf::DT_RELRSZ), elf.word_size(), |_, record| {
        let record = elf.number(record);
        if record & 1 == 0 {
            next = elf.add_wrapping(record, elf.word_size());
            return visit_with_addend(record);
        }
        for bit in (1..bits).filter(|bit| record >> bit & 1 == 1) {
            visit_with_addend(elf.add_wrapping(next, (bit - 1) * elf.word_size()))?;
        }
        next = elf.add_wrapping(next, (bits - 1) * elf.word_size());
        Ok(())
    })
}

/// Reads loaded words through a one-page cache, which suffices because linkers sort relocations by address.
struct Memory<'a> {
    elf: &'a ElfFile,
    /// The offset of `bytes` in the file.
    start: u64,
    bytes: Vec<u8>,
}

impl Memory<'_> {
    /// `None` if the file holds no bytes for `address`.
    fn word_at(&mut self, address: u64) -> Result<Option<u64>> {
        let size = self.elf.word_size();
        let Some(offset) = self.elf.offset_of(address, size) else { return Ok(None) };
        if offset < self.start || offset + size > self.start + self.bytes.len() as u64 {
            self.bytes = self.elf.file.read(offset, PAGE.min(self.elf.file.len() - offset))?;
            self.start = offset;
        }
        Ok(Some(self.elf.number(&self.bytes[(offset - self.start) as usize..][..size as usize])))
    }
}
