//! Encodes a bundle's header and index.

use ingrain_runtime::format::{self, Entry, HASHED_HEADER_SIZE, Header, POSITION_BITS};

use super::{Record, Settings};
use crate::base::error::Result;
use crate::base::size::narrow;
use crate::io::hash::Hash;

/// `records` are sorted, and their contents end at `index_offset`.
pub(super) fn encode(records: &[Record], settings: &Settings, index_offset: u64) -> Result<(Header, Vec<u8>)> {
    let (slots, settings) = (slots(records), settings.to_bytes()?);
    let names_size: usize = records.iter().map(|record| record.path.len() + 1).sum();
    let mut header = Header {
        version: 1,
        count: narrow(records.len(), "the number of files")?,
        slot_count: narrow(slots.len(), "the number of slots")?,
        names_size: narrow(names_size, "the size of all paths")?,
        settings_size: narrow(settings.len(), "the size of the settings")?,
        dictionary_size: 0,
        align: narrow(records.iter().map(|record| record.stored.align()).max().unwrap_or(1), "the alignment")?,
        index_offset,
        hash: Hash::default(),
    };

    let mut index = Vec::with_capacity(narrow(header.index_size(), "the size of the index")?);
    index.extend(slots.into_iter().flat_map(u32::to_le_bytes));
    let mut path_offset = 0;
    for Record { path, stored } in records {
        let entry = Entry {
            offset: stored.offset,
            stored_size: stored.stored_size,
            size: stored.size,
            path_offset,
            path_len: narrow(path.len(), "the length of a path")?,
            encoding: stored.encoding_number,
            align_log2: stored.align_log2,
        };
        index.extend(entry.to_bytes());
        path_offset += u32::from(entry.path_len) + 1;
    }
    for Record { stored, .. } in records {
        index.extend(stored.hash);
        index.extend(stored.stored_hash);
    }
    for Record { path, .. } in records {
        index.extend(path.as_bytes());
        index.push(0);
    }
    index.extend(settings);

    header.hash = hasher(&header).update(&index).finalize().into();
    Ok((header, index))
}

/// Given the index too, it makes the header's hash.
pub(super) fn hasher(header: &Header) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&header.to_bytes()[..HASHED_HEADER_SIZE]);
    hasher
}

/// At most half full, so that most look-ups end at their first slot.
fn slots(records: &[Record]) -> Vec<u32> {
    let mut slots = vec![0; (2 * records.len()).next_power_of_two()];
    let mask = slots.len() - 1;
    // For a full slot, how many of those after it are known to be full too. Paths that collide then
    // end up where plain linear probing puts them, without each walking past all the others.
    let mut full_after = vec![0u32; slots.len()];
    for (position_plus_1, record) in (1..).zip(records) {
        let hash = format::path_hash(record.path.as_bytes());
        let mut at = hash as usize & mask;
        while slots[at] != 0 {
            let next = (at + 1 + full_after[at] as usize) & mask;
            if slots[next] != 0 {
                full_after[at] += 1 + full_after[next];
            }
            at = (at + 1 + full_after[at] as usize) & mask;
        }
        slots[at] = format::tag(hash) << POSITION_BITS | position_plus_1;
    }
    slots
}
