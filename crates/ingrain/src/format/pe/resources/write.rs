//! Plans a section that holds a resource tree.
//!
//! ```text
//! directories     each with its entries: names first, then numbers, in order
//! data entries    these hold addresses; every other offset counts from the start of the tree
//! names           UTF-16, each after its length
//! data            what was in the file, then what is new
//! ```

use std::collections::BTreeMap;

use object::pod::bytes_of;
use object::{LittleEndian as LE, U16, U32, pe};

use super::{Directory, INDIRECT, Key, Tree, WinResource};
use crate::base::error::Result;
use crate::base::size::narrow;
use crate::format::pe::object::field;
use crate::io::plan::{Plan, View};

const DATA_ALIGN: u64 = 16;

/// The contents of a resource section, complete but for its address.
pub(in crate::format::pe) struct Rebuilt {
    pub(super) contents: Plan,
    pub(super) entries_offset: u64,
    /// Their addresses count from the start of `contents`.
    pub(super) entries: Vec<pe::ImageResourceDataEntry>,
}

impl Tree {
    /// `file` is the one that the tree was read from.
    pub(in crate::format::pe) fn rebuild(&self, file: &View) -> Result<Rebuilt> {
        let (tables, entries_offset) = self.tables()?;
        let mut contents = Plan::from(tables);
        // New data comes last, so that no offset in the section depends on its size.
        let mut leaves: Vec<_> = self.leaves().map(|(_, leaf)| leaf).enumerate().collect();
        leaves.sort_by_key(|(_, leaf)| matches!(leaf, WinResource::New(_)));

        let mut entries = BTreeMap::new();
        for (index, leaf) in leaves {
            let data = leaf.data(file)?;
            let code_page = if let WinResource::Stored(old) = leaf { old.code_page } else { 0 };
            let entry = pe::ImageResourceDataEntry {
                offset_to_data: field(contents.align(DATA_ALIGN)?, "the size of all resources")?,
                size: field(data.len(), "the size of a resource")?,
                code_page: U32::new(LE, code_page),
                reserved: U32::default(),
            };
            entries.insert(index, entry);
            contents.append(data)?;
        }
        Ok(Rebuilt { contents, entries_offset, entries: entries.into_values().collect() })
    }

    /// Returns the directories, zeros for the data entries, and the names; and the offset of those zeros.
    fn tables(&self) -> Result<(Vec<u8>, u64)> {
        let types = &self.0;
        let names = || types.values();
        let languages = || names().flat_map(BTreeMap::values);
        let entries_offset = size(types) + names().map(size).sum::<usize>() + languages().map(size).sum::<usize>();
        let entry_size = size_of::<pe::ImageResourceDataEntry>();
        let names_offset = entries_offset + self.leaves().count() * entry_size;

        let mut writer = Writer { tables: Vec::new(), names: Vec::new(), names_offset, next: size(types) };
        writer.directory(types, INDIRECT, size)?;
        names().try_for_each(|names| writer.directory(names, INDIRECT, size))?;
        languages().try_for_each(|languages| writer.directory(languages, 0, |_| entry_size))?;
        writer.tables.resize(names_offset, 0);
        Ok(([writer.tables, writer.names].concat(), entries_offset as u64))
    }
}

impl Rebuilt {
    pub fn len(&self) -> u64 {
        self.contents.len()
    }

    /// The finished contents, for a section at `address`.
    pub fn at(mut self, address: u64) -> Result<Plan> {
        let mut entries = Vec::new();
        for mut entry in self.entries {
            let offset = u64::from(entry.offset_to_data.get(LE));
            entry.offset_to_data = field(address + offset, "the address of a resource")?;
            entries.extend(bytes_of(&entry));
        }
        self.contents.overwrite(self.entries_offset, entries)?;
        Ok(self.contents)
    }
}

fn size<T>(directory: &Directory<T>) -> usize {
    size_of::<pe::ImageResourceDirectory>() + directory.len() * size_of::<pe::ImageResourceDirectoryEntry>()
}

/// Writes directories a level at a time, so that children lie in the order of the entries that lead to them.
struct Writer {
    tables: Vec<u8>,
    names: Vec<u8>,
    names_offset: usize,
    /// Where the next child will lie.
    next: usize,
}

impl Writer {
    fn directory<T>(&mut self, directory: &Directory<T>, flag: u32, size: impl Fn(&T) -> usize) -> Result<()> {
        const OFFSET: &str = "the size of the resource tree";
        let count = |count: usize| narrow(count, "the number of resources").map(|count| U16::new(LE, count));
        let named = directory.keys().filter(|key| matches!(key, Key::Name(_))).count();
        self.tables.extend(bytes_of(&pe::ImageResourceDirectory {
            characteristics: U32::default(),
            time_date_stamp: U32::default(),
            major_version: U16::default(),
            minor_version: U16::default(),
            number_of_named_entries: count(named)?,
            number_of_id_entries: count(directory.len() - named)?,
        }));
        for (key, child) in directory {
            let key = match key {
                Key::Number(number) => *number,
                Key::Name(name) => {
                    let offset: u32 = narrow(self.names_offset + self.names.len(), OFFSET)?;
                    let len: u16 = narrow(name.len(), "the length of a resource's name")?;
                    self.names.extend([len].iter().chain(name).flat_map(|unit| unit.to_le_bytes()));
                    offset | INDIRECT
                }
            };
            let link = narrow::<u32>(self.next, OFFSET)? | flag;
            self.tables.extend([key, link].into_iter().flat_map(u32::to_le_bytes));
            self.next += size(child);
        }
        Ok(())
    }
}
