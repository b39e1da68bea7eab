//! What a file holds, from its indexes alone.

use std::collections::HashSet;

use super::{Container, ItemKind};
use crate::base::error::Result;
use crate::bundle::{Bundle, Encoding, Record, Stored};

/// A bundle, a resource, or injected data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// With its prefix. A bare bundle goes by its file's stem.
    pub name: String,
    /// What it is.
    pub kind: ItemKind,
    /// The archive's member or the fat file's slice that holds it. What slices share is listed once.
    pub member: Option<String>,
    /// How many bytes it takes.
    pub size: u64,
    /// How many bytes belong to it, if it can be updated.
    pub capacity: Option<u64>,
    /// BLAKE3 of an updatable resource, or of a bundle's index, which covers all its files.
    pub hash: Option<[u8; 32]>,
    /// A hash of a bundle's paths and contents, which is the same however they are stored.
    pub id: Option<[u8; 32]>,
    /// A bundle's files, sorted by folder and then by name.
    pub files: Vec<ItemFile>,
}

/// One file of a bundle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ItemFile {
    /// With `/` between its parts.
    pub path: String,
    /// Of the contents, uncompressed.
    pub size: u64,
    /// How many bytes it takes in the bundle. Equal files share them.
    pub stored_size: u64,
    /// Whether an earlier file of the bundle has the same stored bytes, so that this one takes no room.
    pub is_copy: bool,
    /// How it is stored.
    pub encoding: Encoding,
    /// Of the stored bytes, in memory.
    pub align: u64,
    /// BLAKE3 of the contents, or zeros in a bundle with a compact index.
    pub hash: [u8; 32],
}

impl ItemFile {
    /// BLAKE3 of the contents, unless the bundle has a compact index.
    pub fn try_hash(&self) -> Option<&[u8; 32]> {
        Some(&self.hash).filter(|hash| **hash != [0; 32])
    }
}

impl Container {
    /// Everything that the file holds, or what goes by `name`.
    pub fn list(&self, name: Option<&str>) -> Result<Vec<Item>> {
        self.in_file(|| {
            let mut items = Vec::new();
            for found in self.distinct(name)? {
                let anchor = found.site.as_ref().map(|site| &site.anchor);
                let mut item = Item {
                    name: found.name,
                    kind: found.kind,
                    member: self.units[found.unit].label.clone(),
                    size: found.bytes.len(),
                    capacity: anchor.map(|anchor| anchor.capacity).or(found.partition.and_then(|it| it.reserve)),
                    hash: anchor.map(|anchor| anchor.hash),
                    id: None,
                    files: Vec::new(),
                };
                if found.kind == ItemKind::Bundle {
                    let bundle = Bundle::open(&found.bytes)?;
                    item.hash = Some(bundle.header.hash);
                    item.id = Some(bundle.id());
                    let mut offsets = HashSet::new();
                    item.files = bundle.records.into_iter().map(|record| describe(record, &mut offsets)).collect();
                }
                items.push(item);
            }
            Ok(items)
        })
    }
}

fn describe(Record { path, stored }: Record, offsets_seen: &mut HashSet<u64>) -> ItemFile {
    let Stored { size, stored_size, hash, .. } = stored;
    let is_copy = !offsets_seen.insert(stored.offset);
    ItemFile { path, size, stored_size, is_copy, encoding: stored.encoding(), align: stored.align(), hash }
}
