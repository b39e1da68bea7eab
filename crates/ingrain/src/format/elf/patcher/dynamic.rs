//! The tables that the loader finds through the dynamic section, and through nothing else.

use std::ops::Range;

use object::elf;

use super::headers::{ElfFile, Extent};
use crate::base::error::Result;
use crate::model::target::table::has_wide_hash;

/// The tables that linkers put straight after the program headers and notes.
pub(super) const MOVABLE: [elf::DynamicTag; 7] =
    [elf::DT_HASH, elf::DT_GNU_HASH, elf::DT_SYMTAB, elf::DT_STRTAB, elf::DT_VERSYM, elf::DT_VERDEF, elf::DT_VERNEED];

/// Far longer than any real chain or list of versions.
const MAX_STEPS: u64 = 10_000;

pub(super) struct Entry {
    pub tag: elf::DynamicTag,
    pub value: u64,
    /// Where the value is in the file.
    pub value_offset: u64,
}

pub(super) fn entries(elf: &ElfFile) -> Result<Vec<Entry>> {
    let Some(segment) = elf.segments_of(elf::PT_DYNAMIC).next() else { return Ok(Vec::new()) };
    let bytes = elf.read_table(segment.in_file())?;
    let word = elf.word_size() as usize;
    let entries = bytes.chunks_exact(2 * word).enumerate().map(|(index, entry)| Entry {
        tag: elf::DynamicTag(elf.number(&entry[..word]).cast_signed()),
        value: elf.number(&entry[word..]),
        value_offset: segment.p_offset + ((2 * index + 1) * word) as u64,
    });
    Ok(entries.take_while(|entry| entry.tag != elf::DT_NULL).collect())
}

/// The movable tables whose size is known, each with its alignment.
pub(super) fn tables(elf: &ElfFile) -> Result<Vec<(Range<u64>, u64)>> {
    let entries = entries(elf)?;
    let mut tables = Vec::new();
    for tag in MOVABLE {
        let Some(address) = value_of(&entries, tag) else { continue };
        let Some(start) = elf.offset_of(address, 1) else { continue };
        let (size, align) = if elf.sections.is_empty() {
            (Measure { elf, entries: &entries }.size(tag), elf.word_size())
        } else {
            let mut sections = elf.sections.iter().filter(|section| !section.in_file().is_empty());
            (sections.find(|section| section.sh_offset == start).map(|section| section.sh_size), 1)
        };
        tables.extend(size.map(|size| (start..start.saturating_add(size), align)));
    }
    Ok(tables)
}

pub(super) fn value_of(entries: &[Entry], tag: elf::DynamicTag) -> Option<u64> {
    entries.iter().find(|entry| entry.tag == tag).map(|entry| entry.value)
}

/// Works out the sizes of tables from their contents, for a file with no section headers.
struct Measure<'a> {
    elf: &'a ElfFile,
    entries: &'a [Entry],
}

/// The shape of a version table: a linked list of records, each with a linked list of items.
struct Versions {
    size: u64,
    /// Where a record keeps the distance to its first item.
    first_item: u64,
    item_size: u64,
}

impl Measure<'_> {
    fn size(&self, tag: elf::DynamicTag) -> Option<u64> {
        let address = value_of(self.entries, tag)?;
        match tag {
            elf::DT_STRTAB => value_of(self.entries, elf::DT_STRSZ),
            elf::DT_HASH => self.hash().map(|(size, _)| size),
            elf::DT_GNU_HASH => self.gnu_hash().map(|(size, _)| size),
            elf::DT_SYMTAB => Some(self.symbol_count()? * self.elf.encoder.sym_size()),
            elf::DT_VERSYM => Some(self.symbol_count()? * 2),
            elf::DT_VERNEED => self.versions(address, &Versions { size: 16, first_item: 8, item_size: 16 }),
            elf::DT_VERDEF => self.versions(address, &Versions { size: 20, first_item: 12, item_size: 8 }),
            _ => None,
        }
    }

    /// `count` numbers of 32 bits, from `skip` bytes into the table at `address`.
    fn numbers(&self, address: u64, skip: u64, count: u64) -> Option<Vec<u64>> {
        let start = self.elf.offset_of(address.checked_add(skip)?, 4 * count)?;
        let bytes = self.elf.read_table(start..start + 4 * count).ok()?;
        Some(bytes.chunks_exact(4).map(|number| self.elf.number(number)).collect())
    }

    fn symbol_count(&self) -> Option<u64> {
        self.hash().map(|(_, count)| count).or_else(|| self.gnu_hash()?.1)
    }

    /// The size of `DT_HASH`, and the number of symbols. It has two counts, the buckets, and a chain
    /// entry for each symbol.
    fn hash(&self) -> Option<(u64, u64)> {
        let has_wide_entries = self.elf.encoder.is_64() && has_wide_hash(self.elf.header.e_machine);
        let counts = self.numbers(value_of(self.entries, elf::DT_HASH).filter(|_| !has_wide_entries)?, 0, 2)?;
        Some((4 * (2 + counts[0] + counts[1]), counts[1]))
    }

    /// The size of `DT_GNU_HASH`, and the number of symbols unless none is hashed. It has a header, a Bloom
    /// filter, the buckets, and chains that each end in an odd number.
    fn gnu_hash(&self) -> Option<(u64, Option<u64>)> {
        let address = value_of(self.entries, elf::DT_GNU_HASH)?;
        let [bucket_count, first_symbol, filter_size] = self.numbers(address, 0, 3)?[..] else { return None };
        let buckets = 16 + filter_size * self.elf.word_size();
        let chains = buckets + 4 * bucket_count;
        let last_chain = self.numbers(address, buckets, bucket_count)?.into_iter().max()?;
        if last_chain == 0 {
            return Some((chains, None));
        }
        for symbol in last_chain..last_chain + MAX_STEPS {
            let skip = chains + 4 * symbol.checked_sub(first_symbol)?;
            if self.numbers(address, skip, 1)?[0] % 2 == 1 {
                return Some((skip + 4, Some(symbol + 1)));
            }
        }
        None
    }

    /// The size of a version table. The last field of a record or item is the distance to the next, or zero.
    fn versions(&self, address: u64, shape: &Versions) -> Option<u64> {
        let mut records = Some(0);
        let mut items = None;
        let mut end = 0;
        let next = |at: u64, size: u64| {
            self.numbers(address, at + size - 4, 1).map(|next| (next[0] > 0).then(|| at + next[0]))
        };
        for _ in 0..MAX_STEPS {
            if let Some(at) = items {
                items = next(at, shape.item_size)?;
                end = end.max(at + shape.item_size);
            } else if let Some(at) = records {
                items = Some(at + self.numbers(address, at + shape.first_item, 1)?[0]);
                records = next(at, shape.size)?;
                end = end.max(at + shape.size);
            } else {
                return Some(end);
            }
        }
        None
    }
}
