//! Encodes a bundle's header and index.

use ingrain_runtime::format::{self, Entry, HASHED_HEADER_SIZE, HEADER_SIZE, Header, POSITION_BITS};

use super::{IndexKind, Record, Settings, id};
use crate::base::error::{Result, fail};
use crate::base::size::narrow;
use crate::io::hash::{self, Hash};
use crate::io::plan::Plan;

/// `records` are sorted, and `front` is the bundle up to the end of their contents. `table` is the settings' own.
pub(super) fn encode(records: &[Record], settings: &Settings, table: &[u8], front: &Plan) -> Result<(Header, Vec<u8>)> {
    let slots = if settings.index == IndexKind::Full { slots(records) } else { Vec::new() };
    let names_size: usize = records.iter().map(|record| record.path.len() + 1).sum();
    let mut header = Header {
        version: settings.version,
        count: narrow(records.len(), "the number of files")?,
        slot_count: narrow(slots.len(), "the number of slots")?,
        names_size: narrow(names_size, "the size of all paths")?,
        settings_size: narrow(table.len(), "the size of the settings")?,
        dictionary_size: narrow(settings.dictionary.len(), "the size of the dictionary")?,
        align: narrow(records.iter().map(|record| record.stored.align()).max().unwrap_or(1), "the alignment")?,
        index_offset: front.len(),
        hash: Hash::default(),
    };

    let mut index = Vec::with_capacity(narrow(header.index_size(), "the size of the index")?);
    index.extend(slots.into_iter().flat_map(u32::to_le_bytes));
    push_entries(&mut index, records, settings.index)?;
    match settings.index {
        IndexKind::Full => records.iter().for_each(|Record { stored, .. }| {
            index.extend(stored.hash);
            index.extend(stored.stored_hash);
        }),
        IndexKind::Compact => index.extend([contents_hash(front, front.len())?, id(records)].as_flattened()),
    }
    for Record { path, .. } in records {
        index.extend(path.as_bytes());
        index.push(0);
    }
    index.extend(table);
    index.extend(&settings.dictionary);

    header.hash = hasher(&header).update(&index).finalize().into();
    Ok((header, index))
}

fn push_entries(index: &mut Vec<u8>, records: &[Record], kind: IndexKind) -> Result<()> {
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
        match kind {
            IndexKind::Full => index.extend(entry.to_bytes()),
            IndexKind::Compact => match entry.to_compact_bytes() {
                Some(bytes) => index.extend(bytes),
                None => {
                    fail!(Limit, "a compact index holds 256 MiB of paths and files under 4 GiB, and so not '{path}'")
                }
            },
        }
        path_offset += u32::from(entry.path_len) + 1;
    }
    Ok(())
}

/// What a compact index has in place of a hash for each file: that of all bytes between the header and the index.
pub(super) fn contents_hash(bundle: &Plan, index_offset: u64) -> Result<Hash> {
    let start = HEADER_SIZE as u64;
    hash::of_plan(&bundle.slice(start, index_offset - start)?, |_, _| Ok(()))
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
