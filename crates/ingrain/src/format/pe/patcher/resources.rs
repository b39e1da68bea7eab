//! The resource tree: by type, then by name, then by language.
//!
//! ```text
//! directories     each with its entries: names first, then numbers, in order
//! data entries    the only addresses here; all else counts from the start of the tree
//! names           UTF-16, each after its length
//! data
//! ```
//!
//! The `editpe` crate is not used because it keeps the image and every resource in memory.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use object::pod::bytes_of;
use object::{LittleEndian as LE, U16, U32, pe};

use super::headers::{Headers, record, records, wide};
use crate::base::error::{Result, fail};
use crate::base::size::{MIB, narrow};
use crate::format::common::image::Part;
use crate::format::pe::object::field;
use crate::format::pe::res::{RCDATA, resource_name};
use crate::io::plan::{Cursor, Plan};

/// In an entry: this is the offset of a name, or of a directory.
const INDIRECT: u32 = 1 << 31;
const NEUTRAL_LANGUAGE: Key = Key::Number(0);
const DATA_ALIGN: u64 = 16;
/// Enough for 100,000 resources. It is also what stops a tree whose branches are shared.
const MAX_TABLES: u64 = 16 * MIB;

#[derive(Default)]
pub(super) struct Tree(Directory<Directory<Directory<Resource>>>);

type Directory<T> = BTreeMap<Key, T>;

/// Ordered as a directory must be, since Windows searches it by halves.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Name(Vec<u16>),
    Number(u32),
}

pub(super) struct Resource {
    /// Of its data entry, in the file.
    pub entry_offset: u64,
    pub address: u64,
    size: u64,
    code_page: U32<LE>,
}

/// A new section's worth of resources, complete but for its address.
pub(super) struct Rebuilt {
    contents: Plan,
    entries_offset: u64,
    /// Their addresses count from the start of `contents`.
    entries: Vec<pe::ImageResourceDataEntry>,
}

impl Tree {
    pub fn read(file: &Plan, headers: &Headers) -> Result<Self> {
        let Some(span) = headers.directory(pe::IMAGE_DIRECTORY_ENTRY_RESOURCE) else { return Ok(Self::default()) };
        let mut reader = Reader { cursor: file.cursor(), headers, root: span.start, spent: 0 };
        let languages = |reader: &mut Reader, at| reader.directory(at, Reader::resource);
        reader.directory(INDIRECT, |reader, at| reader.directory(at, languages)).map(Self)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.0.values().flat_map(BTreeMap::values).flat_map(BTreeMap::values)
    }

    /// Where a name has several languages, each but the first is `NAME@LANGUAGE`.
    pub fn raw_data(&self, headers: &Headers) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for (name, languages) in self.0.get(&Key::Number(RCDATA.into())).into_iter().flatten() {
            for (at, (language, resource)) in languages.iter().enumerate() {
                let name = if at == 0 { name.to_string() } else { format!("{name}@{language}") };
                parts.push(Part { name, offset: resource.offset(headers)?, len: resource.size });
            }
        }
        Ok(parts)
    }

    /// This tree with `data` as RCDATA, in place of all languages of that name.
    pub fn with(mut self, name: &str, data: Plan, overwrite: bool, file: &Plan, headers: &Headers) -> Result<Rebuilt> {
        // `FindResource` reads `#5` as a number.
        let number = name.strip_prefix('#').and_then(|digits| digits.parse::<u16>().ok());
        let key = number.map_or_else(|| Key::Name(resource_name(name)), |number| Key::Number(number.into()));
        let added = Resource { entry_offset: 0, address: 0, size: data.len(), code_page: U32::default() };
        let names = self.0.entry(Key::Number(RCDATA.into())).or_default();
        if names.insert(key.clone(), [(NEUTRAL_LANGUAGE, added)].into()).is_some() && !overwrite {
            fail!(Conflict, "already has a resource named '{key}'; give --overwrite to replace it");
        }

        let (tables, entries_offset) = self.tables()?;
        let (mut contents, mut entries, mut added) = (Plan::from(tables), Vec::new(), 0);
        for resource in self.resources() {
            if resource.entry_offset == 0 {
                added = entries.len();
                entries.push(resource.entry(0)?);
            } else {
                entries.push(resource.entry(contents.align(DATA_ALIGN)?)?);
                contents.append(file.slice(resource.offset(headers)?, resource.size)?)?;
            }
        }
        // Last, so that nothing's place depends on its size.
        entries[added].offset_to_data = field(contents.align(DATA_ALIGN)?, "the size of all resources")?;
        contents.append(data)?;
        Ok(Rebuilt { contents, entries_offset, entries })
    }

    /// The directories, room for the data entries, and the names; and the offset of that room.
    fn tables(&self) -> Result<(Vec<u8>, u64)> {
        let (types, names) = (&self.0, || self.0.values());
        let languages = || names().flat_map(BTreeMap::values);
        let entries_offset = size(types) + names().map(size).sum::<usize>() + languages().map(size).sum::<usize>();
        let entry_size = size_of::<pe::ImageResourceDataEntry>();
        let names_offset = entries_offset + self.resources().count() * entry_size;

        let mut writer = Writer { tables: Vec::new(), names: Vec::new(), names_offset, next: size(types) };
        writer.directory(types, INDIRECT, size)?;
        names().try_for_each(|names| writer.directory(names, INDIRECT, size))?;
        languages().try_for_each(|languages| writer.directory(languages, 0, |_| entry_size))?;
        writer.tables.resize(names_offset, 0);
        Ok(([writer.tables, writer.names].concat(), entries_offset as u64))
    }
}

impl Resource {
    fn offset(&self, headers: &Headers) -> Result<u64> {
        match headers.offset_of(self.address, self.size) {
            Some(offset) => Ok(offset),
            None if self.size == 0 => Ok(0),
            None => fail!(Unsupported, "has a resource whose bytes are not in the file; if it is packed, unpack it"),
        }
    }

    fn entry(&self, address: u64) -> Result<pe::ImageResourceDataEntry> {
        Ok(pe::ImageResourceDataEntry {
            offset_to_data: field(address, "the size of all resources")?,
            size: field(self.size, "the size of a resource")?,
            code_page: self.code_page,
            reserved: U32::default(),
        })
    }
}

impl Rebuilt {
    pub fn len(&self) -> u64 {
        self.contents.len()
    }

    pub fn at(mut self, address: u64) -> Result<Plan> {
        let mut entries = Vec::new();
        for mut entry in self.entries {
            entry.offset_to_data = field(address + wide(entry.offset_to_data), "the address of a resource")?;
            entries.extend(bytes_of(&entry));
        }
        self.contents.overwrite(self.entries_offset, entries)?;
        Ok(self.contents)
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

fn size<T>(directory: &Directory<T>) -> usize {
    size_of::<pe::ImageResourceDirectory>() + directory.len() * size_of::<pe::ImageResourceDirectoryEntry>()
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    headers: &'a Headers,
    root: u64,
    spent: u64,
}

impl Reader<'_> {
    fn directory<T>(&mut self, link: u32, child: impl Fn(&mut Self, u32) -> Result<T>) -> Result<Directory<T>> {
        if link & INDIRECT == 0 {
            fail!(Unsupported, "has a resource with no name or no language");
        }
        let header_size = size_of::<pe::ImageResourceDirectory>();
        let offset = self.locate(link & !INDIRECT, header_size)?;
        let header: pe::ImageResourceDirectory = record(&mut self.cursor, offset)?;
        let count = header.number_of_named_entries.get(LE).checked_add(header.number_of_id_entries.get(LE));
        let Some(count) = count else { fail!(Limit, "has more than {} resources in one directory", u16::MAX) };
        self.locate(link & !INDIRECT, header_size + usize::from(count) * size_of::<pe::ImageResourceDirectoryEntry>())?;

        let mut directory = Directory::new();
        for entry in records::<pe::ImageResourceDirectoryEntry>(&mut self.cursor, offset + header_size as u64, count)? {
            let key = self.key(entry.name_or_id.get(LE))?;
            if directory.insert(key, child(self, entry.offset_to_data_or_directory.get(LE))?).is_some() {
                fail!(Damaged, "damaged file: two resources have the same type, name and language");
            }
        }
        Ok(directory)
    }

    fn key(&mut self, link: u32) -> Result<Key> {
        if link & INDIRECT == 0 {
            return Ok(Key::Number(link));
        }
        let offset = self.locate(link & !INDIRECT, 2)?;
        let len = record::<U16<LE>>(&mut self.cursor, offset)?.get(LE);
        self.locate(link & !INDIRECT, 2 + 2 * usize::from(len))?;
        Ok(Key::Name(records::<U16<LE>>(&mut self.cursor, offset + 2, len)?.iter().map(|unit| unit.get(LE)).collect()))
    }

    fn resource(&mut self, link: u32) -> Result<Resource> {
        let entry_offset = self.locate(link, size_of::<pe::ImageResourceDataEntry>())?;
        let entry: pe::ImageResourceDataEntry = record(&mut self.cursor, entry_offset)?;
        let (address, size) = (wide(entry.offset_to_data), wide(entry.size));
        Ok(Resource { entry_offset, address, size, code_page: entry.code_page })
    }

    /// The offset in the file of `len` bytes at `offset` in the tree.
    fn locate(&mut self, offset: u32, len: usize) -> Result<u64> {
        self.spent += len as u64;
        match self.headers.offset_of(self.root + u64::from(offset), len as u64) {
            Some(offset) if self.spent <= MAX_TABLES => Ok(offset),
            Some(_) => fail!(Limit, "has too many resources; the limit is {} MiB of tables", MAX_TABLES / MIB),
            None => fail!(Damaged, "damaged file: the resource tree leads outside its section"),
        }
    }
}

/// Writes directories a level at a time, so that children lie in the order in which they are named.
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
