//! The tables that the loader finds through the dynamic section, and through nothing else.

use object::elf;

use super::blocks::{Block, Kind};
use super::headers::{Elf, Extent, Span};
use crate::error::Result;

/// Those that linkers put straight after the program headers and notes.
const MOVABLE: [elf::DynamicTag; 7] =
    [elf::DT_HASH, elf::DT_GNU_HASH, elf::DT_SYMTAB, elf::DT_STRTAB, elf::DT_VERSYM, elf::DT_VERDEF, elf::DT_VERNEED];

pub(super) struct Entry {
    tag: elf::DynamicTag,
    pub value: u64,
    /// Where the value is in the file.
    pub value_offset: u64,
}

impl Entry {
    pub fn names_movable_table(&self) -> bool {
        MOVABLE.contains(&self.tag)
    }
}

pub(super) fn entries(elf: &Elf) -> Result<Vec<Entry>> {
    let Some(segment) = elf.segments_of(elf::PT_DYNAMIC).next() else { return Ok(Vec::new()) };
    let (bytes, word) = (elf.read_table(segment.in_file())?, elf.word_size() as usize);
    let entries = bytes.chunks_exact(2 * word).enumerate().map(|(index, entry)| Entry {
        tag: elf::DynamicTag(elf.number(&entry[..word]).cast_signed()),
        value: elf.number(&entry[word..]),
        value_offset: segment.p_offset + ((2 * index + 1) * word) as u64,
    });
    Ok(entries.take_while(|entry| entry.tag != elf::DT_NULL).collect())
}

/// The movable tables whose size is known.
pub(super) fn tables(elf: &Elf) -> Result<Vec<Block>> {
    let (entries, mut tables) = (entries(elf)?, Vec::new());
    for tag in MOVABLE {
        let Some(address) = value_of(&entries, tag) else { continue };
        let Some(start) = elf.offset_of(address, 1) else { continue };
        let (size, align) = if elf.sections.is_empty() {
            (measure(elf, &entries, tag, address)?, elf.word_size())
        } else {
            let mut sections = elf.sections.iter().filter(|section| !section.in_file().is_empty());
            (sections.find(|section| section.sh_offset == start).map(|section| section.sh_size), 1)
        };
        tables.extend(size.map(|size| Block::new(Kind::Table, start..start.saturating_add(size), align)));
    }
    Ok(tables)
}

fn value_of(entries: &[Entry], tag: elf::DynamicTag) -> Option<u64> {
    entries.iter().find(|entry| entry.tag == tag).map(|entry| entry.value)
}

/// A table's size in a file with no section headers.
fn measure(elf: &Elf, entries: &[Entry], tag: elf::DynamicTag, address: u64) -> Result<Option<u64>> {
    if tag == elf::DT_STRTAB {
        return Ok(value_of(entries, elf::DT_STRSZ));
    }
    // Nothing states the size of the others. Linkers write them back to back, so each ends where the next
    // begins, provided that the sizes of its own records bear that out.
    let later = entries.iter().filter(|entry| entry.names_movable_table() && entry.value > address);
    let Some(room) = later.map(|entry| entry.value - address).min() else { return Ok(None) };
    let Some(start) = elf.offset_of(address, room) else { return Ok(None) };
    let span = start..start + room;
    let is_sound = match tag {
        elf::DT_SYMTAB => span.size().is_multiple_of(elf.encoder.sym_size()),
        elf::DT_HASH | elf::DT_GNU_HASH => {
            let table = elf.read_table(span)?;
            let words: Vec<u64> = table.chunks_exact(4).map(|word| elf.number(word)).collect();
            let count = if tag == elf::DT_HASH { hash_words(&words) } else { gnu_hash_words(&words, elf.word_size()) };
            count.is_some_and(|count| (4 * count..4 * count + 8).contains(&room))
        }
        _ => false,
    };
    Ok(is_sound.then_some(room))
}

/// The number of buckets, the number of chains, and then both.
fn hash_words(words: &[u64]) -> Option<u64> {
    Some(2 + words.first()? + words.get(1)?)
}

/// A header, a Bloom filter, buckets, and chains that each end in an odd number.
fn gnu_hash_words(words: &[u64], word_size: u64) -> Option<u64> {
    let &[bucket_count, first_symbol, filter_size, ..] = words else { return None };
    let buckets = 4 + filter_size * word_size / 4;
    let chains = buckets + bucket_count;
    let from = |index: u64| words.get(usize::try_from(index).ok()?..);
    let last_symbol = from(buckets)?.iter().take(bucket_count as usize).max()?;
    let Some(last_chain) = last_symbol.checked_sub(first_symbol).filter(|_| *last_symbol > 0) else {
        return Some(chains);
    };
    Some(chains + last_chain + from(chains + last_chain)?.iter().position(|hash| hash % 2 == 1)? as u64 + 1)
}
