//! An image's tree of Windows resources: by type, then by name, then by language.
//!
//! `read` finds the tree in a file, and `write` plans a section for it. The `editpe` crate is not
//! used because it keeps the image and every resource in memory.

mod read;
mod write;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::headers::Headers;
use crate::base::error::{Result, fail};
use crate::format::pe::res::resource_name;
use crate::io::plan::Plan;

/// The top bit of a field in a directory entry: the rest is the offset of a name, or of a subdirectory.
const INDIRECT: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Tree(Directory<Directory<Directory<WinResource>>>);

type Directory<T> = BTreeMap<Key, T>;

/// A type, a name or a language. Keys sort as directory entries must, for Windows' binary search.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Name(Vec<u16>),
    Number(u32),
}

pub(super) enum WinResource {
    /// It is in the file that the tree was read from.
    Stored(DataEntry),
    New(Plan),
}

/// The record that leads to the bytes of a Windows resource.
pub(super) struct DataEntry {
    /// Where the record itself lies in the file.
    pub entry_offset: u64,
    pub address: u64,
    pub size: u64,
    code_page: u32,
}

impl Tree {
    pub fn get(&self, kind: &Key, name: &Key, language: &Key) -> Option<&WinResource> {
        self.0.get(kind)?.get(name)?.get(language)
    }

    /// Adds a Windows resource, or replaces it. Its other languages stay.
    pub fn set(&mut self, kind: Key, name: Key, language: Key, data: Plan) {
        self.0.entry(kind).or_default().entry(name).or_default().insert(language, WinResource::New(data));
    }

    /// Also removes the directories that this leaves empty, which Windows would still enumerate.
    pub fn remove(&mut self, kind: &Key, name: &Key, language: &Key) -> Option<WinResource> {
        let names = self.0.get_mut(kind)?;
        let languages = names.get_mut(name)?;
        let removed = languages.remove(language)?;
        if languages.is_empty() {
            names.remove(name);
        }
        if names.is_empty() {
            self.0.remove(kind);
        }
        Some(removed)
    }

    pub fn names(&self, kind: &Key) -> impl Iterator<Item = &Key> {
        self.0.get(kind).into_iter().flat_map(BTreeMap::keys)
    }

    pub fn languages(&self, kind: &Key, name: &Key) -> impl Iterator<Item = &Key> {
        self.0.get(kind).and_then(|names| names.get(name)).into_iter().flat_map(BTreeMap::keys)
    }

    /// The entries that must be patched if the tree's section moves.
    pub fn data_entries(&self) -> impl Iterator<Item = &DataEntry> {
        self.leaves().filter_map(|leaf| match leaf {
            WinResource::Stored(entry) => Some(entry),
            WinResource::New(_) => None,
        })
    }

    fn leaves(&self) -> impl Iterator<Item = &WinResource> {
        self.0.values().flat_map(BTreeMap::values).flat_map(BTreeMap::values)
    }
}

impl DataEntry {
    /// Where the bytes lie in the file.
    pub fn data_offset(&self, headers: &Headers) -> Result<u64> {
        match headers.offset_of(self.address, self.size) {
            Some(offset) => Ok(offset),
            None if self.size == 0 => Ok(0),
            None => fail!(Unsupported, "has a resource whose bytes are not in the file; if it is packed, unpack it"),
        }
    }
}

impl Key {
    /// Reads a type or a name as `FindResource` does: `#5` is a number, and text is made upper case.
    pub fn parse(text: &str) -> Self {
        match text.strip_prefix('#').and_then(|digits| digits.parse::<u16>().ok()) {
            Some(number) => Self::Number(number.into()),
            None => Self::Name(resource_name(text)),
        }
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(&String::from_utf16_lossy(name)),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}
