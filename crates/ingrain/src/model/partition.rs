//! A bundle in a flash partition of its own. It has no anchor, so its settings say what an anchor would.

use ingrain_runtime::format::{HEADER_SIZE, Header};

use crate::base::error::Result;
use crate::base::size::MIB;
use crate::io::hash::Hash;
use crate::io::plan::View;

/// Every firmware format has addresses of 32 bits.
pub(crate) const ADDRESS_SPACE: u64 = 1 << 32;

// The keys in the settings. Every partition has `DECODERS`.
pub(crate) const NAME: &str = "name";
pub(crate) const RESERVE: &str = "reserve";
pub(crate) const DECODERS: &str = "decoders";

/// How much of the settings is read, on the word of a header that has not been checked.
const MAX_TABLE_SIZE: u64 = 4 * MIB;

/// A bundle that no anchor leads to.
#[derive(Clone, Debug)]
pub(crate) struct Partition {
    pub offset: u64,
    /// Of the bundle.
    pub size: u64,
    pub hash: Hash,
    /// Without one in the settings, it goes by its offset.
    pub name: String,
    /// The partition's size, if it was given.
    pub reserve: Option<u64>,
    /// If not, it is a bare bundle or a C array, and other code may hold its size.
    pub is_updatable: bool,
}

impl Partition {
    /// The bundle at `offset`, if its header is sound and it takes at most `limit` bytes. No hash is checked.
    pub fn read(file: &View, offset: u64, limit: u64) -> Result<Option<Self>> {
        let available = limit.min(file.len() - offset);
        let Ok(header) = Header::parse(&file.read(offset, available.min(HEADER_SIZE as u64))?, available) else {
            return Ok(None);
        };
        let table_size = u64::from(header.settings_size);
        let table_end = offset + header.size() - u64::from(header.dictionary_size);
        let table = file.read(table_end - table_size, table_size.min(MAX_TABLE_SIZE))?;

        let size = header.size();
        let name = format!("{offset:#x}");
        let mut partition = Self { offset, size, hash: header.hash, name, reserve: None, is_updatable: false };
        let mut texts = str::from_utf8(&table).unwrap_or_default().split_terminator('\0');
        while let (Some(key), Some(value)) = (texts.next(), texts.next()) {
            match key {
                NAME => value.clone_into(&mut partition.name),
                RESERVE => partition.reserve = value.parse().ok(),
                DECODERS => partition.is_updatable = true,
                _ => {}
            }
        }
        Ok(Some(partition))
    }

    /// The offset after the bundle.
    pub fn end(&self) -> u64 {
        self.offset + self.size
    }
}
