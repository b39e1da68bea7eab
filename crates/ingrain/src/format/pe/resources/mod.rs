//! A tree of Windows resources: by type, then by name, then by language.
//!
//! `write` plans a section for it, and `linkable` a file for a linker. The patcher reads one from an image.
//! The `editpe` crate is not used because it keeps the image and every resource in memory.

mod linkable;
mod write;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use crate::base::error::{Result, fail};
use crate::format::pe::res::resource_name;
use crate::io::plan::{Plan, View};

/// The top bit of a field in a directory entry: the rest is the offset of a name, or of a subdirectory.
pub(super) const INDIRECT: u32 = 1 << 31;

#[derive(Default)]
pub(crate) struct Tree(pub(super) Directory<Directory<Directory<WinResource>>>);

pub(super) type Directory<T> = BTreeMap<Key, T>;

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
    pub code_page: u32,
    /// Where the bytes lie in the file, if it holds them.
    pub data_offset: Option<u64>,
}

impl Tree {
    /// Adds a Windows resource, or replaces it. Its other languages stay.
    pub(super) fn set(&mut self, kind: Key, name: Key, language: Key, data: Plan) {
        self.0.entry(kind).or_default().entry(name).or_default().insert(language, WinResource::New(data));
    }

    /// Also removes the type if this leaves it empty, since Windows would still enumerate it.
    pub(super) fn remove_every_language(&mut self, kind: &Key, name: &Key) {
        let Some(names) = self.0.get_mut(kind) else { return };
        names.remove(name);
        if names.is_empty() {
            self.0.remove(kind);
        }
    }

    pub(super) fn names(&self, kind: &Key) -> impl Iterator<Item = &Key> {
        self.0.get(kind).into_iter().flat_map(BTreeMap::keys)
    }

    pub(super) fn languages(&self, kind: &Key, name: &Key) -> impl Iterator<Item = (&Key, &WinResource)> {
        self.0.get(kind).and_then(|names| names.get(name)).into_iter().flatten()
    }

    /// The entries that must be patched if the tree's section moves.
    pub(super) fn data_entries(&self) -> impl Iterator<Item = &DataEntry> {
        self.leaves().filter_map(|(_, leaf)| match leaf {
            WinResource::Stored(entry) => Some(entry),
            WinResource::New(_) => None,
        })
    }

    /// Each resource, with its type, name and language.
    pub(super) fn leaves(&self) -> impl Iterator<Item = ([&Key; 3], &WinResource)> {
        let names = self.0.iter().flat_map(|(kind, names)| names.iter().map(move |(name, all)| (kind, name, all)));
        names.flat_map(|(kind, name, all)| all.iter().map(move |(language, leaf)| ([kind, name, language], leaf)))
    }
}

impl WinResource {
    /// `file` is the one that the tree was read from.
    pub fn data(&self, file: &View) -> Result<Plan> {
        match self {
            Self::Stored(entry) => file.slice(entry.offset()?, entry.size),
            Self::New(data) => Ok(data.clone()),
        }
    }
}

impl DataEntry {
    /// Where the bytes lie in the file.
    pub fn offset(&self) -> Result<u64> {
        match self.data_offset {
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
