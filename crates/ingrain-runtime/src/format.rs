//! The records of a bundle (docs/format.md), shared with the writer. Not a stable interface.
//!
//! Nothing here trusts its input: what does not fit is `None`.

use core::cmp::Ordering;

use crate::Error;

/// The first bytes of a bundle.
pub const MAGIC: [u8; 8] = *b"\x89ingrbdl";
/// The newest version that this code reads.
pub const VERSION: u32 = 2;
pub const HEADER_SIZE: usize = 80;
/// How much of the header its hash covers: all but the hash.
pub const HASHED_HEADER_SIZE: usize = 48;
pub const SLOT_SIZE: usize = 4;
pub const ENTRY_SIZE: usize = 32;
pub const COMPACT_ENTRY_SIZE: usize = 16;
/// Of one file, in a full index.
pub const HASHES_SIZE: usize = 48;
/// Of the whole bundle, in a compact index.
const BUNDLE_HASHES_SIZE: usize = 64;
pub const MAX_DICTIONARY_SIZE: usize = 16 << 20;
/// The low bits of a compact entry's last word hold its path's offset, and the rest its encoding.
const PATH_OFFSET_BITS: u32 = 28;
/// The low bits of a slot hold an entry's position plus 1, and the rest a tag.
pub const POSITION_BITS: u32 = 24;

/// Brotli can exceed this `size / stored_size`, so the writer has to keep to it.
pub const BROTLI_MAX_RATIO: u64 = 1 << 20;
/// The greatest `size / stored_size` of each encoding.
const MAX_RATIO: [u64; 5] = [1, 32768, 1032, BROTLI_MAX_RATIO, 32768];
/// The same for an encoding from a later version of ingrain.
const UNKNOWN_MAX_RATIO: u64 = 32768;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderFault {
    NotABundle,
    Version(u32),
    Damaged,
}

impl Error {
    pub(crate) fn of_header(fault: HeaderFault) -> Self {
        match fault {
            HeaderFault::NotABundle => Self::NotABundle,
            HeaderFault::Version(_) => Self::UnknownVersion,
            HeaderFault::Damaged => Self::Damaged,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    pub version: u32,
    pub count: u32,
    /// 0 for a compact index.
    pub slot_count: u32,
    pub names_size: u32,
    pub settings_size: u32,
    /// Not a field of its own: it is what remains of the bundle's stated size.
    pub dictionary_size: u32,
    pub align: u32,
    pub index_offset: u64,
    pub hash: [u8; 32],
}

#[inline]
fn field<const N: usize>(record: &[u8], at: usize) -> [u8; N] {
    let mut field = [0; N];
    field.copy_from_slice(&record[at..at + N]);
    field
}

impl Header {
    /// Reads the start of `bytes`. `available` is how many bytes the whole bundle may take.
    #[inline]
    pub fn parse(bytes: &[u8], available: u64) -> Result<Self, HeaderFault> {
        if !bytes.starts_with(&MAGIC) {
            return Err(HeaderFault::NotABundle);
        }
        let bytes: &[u8; HEADER_SIZE] = bytes.first_chunk().ok_or(HeaderFault::Damaged)?;
        let number = |at| u32::from_le_bytes(field(bytes, at));
        if !(1..=VERSION).contains(&number(8)) {
            return Err(HeaderFault::Version(number(8)));
        }
        let mut header = Self {
            version: number(8),
            count: number(12),
            slot_count: number(16),
            names_size: number(20),
            settings_size: number(24),
            dictionary_size: 0,
            align: number(28),
            index_offset: u64::from_le_bytes(field(bytes, 32)),
            hash: field(bytes, HASHED_HEADER_SIZE),
        };
        let size = u64::from_le_bytes(field(bytes, 40));
        let dictionary_size = size.wrapping_sub(header.index_offset).wrapping_sub(header.index_size());
        let has_slots = header.slot_count.is_power_of_two() && header.slot_count > header.count;
        let fits_version = match header.version {
            1 => has_slots && dictionary_size == 0,
            _ => (has_slots || header.is_compact()) && dictionary_size <= MAX_DICTIONARY_SIZE as u64,
        };
        let is_sound = fits_version
            && header.count < 1 << POSITION_BITS
            && (HEADER_SIZE as u64..=size).contains(&header.index_offset)
            && size <= available;
        header.dictionary_size = dictionary_size as u32;
        if is_sound { Ok(header) } else { Err(HeaderFault::Damaged) }
    }

    #[inline]
    pub fn is_compact(&self) -> bool {
        self.slot_count == 0
    }

    pub fn to_bytes(&self) -> [u8; HEADER_SIZE] {
        let mut bytes = [0; HEADER_SIZE];
        bytes[..8].copy_from_slice(&MAGIC);
        let numbers = [self.version, self.count, self.slot_count, self.names_size, self.settings_size, self.align];
        bytes[8..32].copy_from_slice(numbers.map(u32::to_le_bytes).as_flattened());
        bytes[32..48].copy_from_slice([self.index_offset, self.size()].map(u64::to_le_bytes).as_flattened());
        bytes[HASHED_HEADER_SIZE..].copy_from_slice(&self.hash);
        bytes
    }

    #[inline]
    pub fn index_size(&self) -> u64 {
        self.part_sizes().iter().sum()
    }

    pub fn size(&self) -> u64 {
        self.index_offset.saturating_add(self.index_size())
    }

    /// Of the slots, entries, hashes, names, settings and dictionary.
    #[inline]
    fn part_sizes(&self) -> [u64; 6] {
        let count = u64::from(self.count);
        let slots = u64::from(self.slot_count) * SLOT_SIZE as u64;
        let [entries, hashes] = if self.is_compact() {
            [count * COMPACT_ENTRY_SIZE as u64, BUNDLE_HASHES_SIZE as u64]
        } else {
            [count * ENTRY_SIZE as u64, count * HASHES_SIZE as u64]
        };
        [slots, entries, hashes, self.names_size.into(), self.settings_size.into(), self.dictionary_size.into()]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub offset: u64,
    pub stored_size: u64,
    pub size: u64,
    pub path_offset: u32,
    pub path_len: u16,
    pub encoding: u8,
    pub align_log2: u8,
}

impl Entry {
    #[inline]
    pub fn parse(bytes: &[u8; ENTRY_SIZE]) -> Self {
        Self {
            offset: u64::from_le_bytes(field(bytes, 0)),
            stored_size: u64::from_le_bytes(field(bytes, 8)),
            size: u64::from_le_bytes(field(bytes, 16)),
            path_offset: u32::from_le_bytes(field(bytes, 24)),
            path_len: u16::from_le_bytes(field(bytes, 28)),
            encoding: bytes[30],
            align_log2: bytes[31],
        }
    }

    pub fn to_bytes(&self) -> [u8; ENTRY_SIZE] {
        let mut bytes = [0; ENTRY_SIZE];
        bytes[..24].copy_from_slice([self.offset, self.stored_size, self.size].map(u64::to_le_bytes).as_flattened());
        bytes[24..28].copy_from_slice(&self.path_offset.to_le_bytes());
        bytes[28..30].copy_from_slice(&self.path_len.to_le_bytes());
        bytes[30..].copy_from_slice(&[self.encoding, self.align_log2]);
        bytes
    }

    /// `None` if a field does not fit.
    pub fn to_compact_bytes(&self) -> Option<[u8; COMPACT_ENTRY_SIZE]> {
        if self.path_offset >> PATH_OFFSET_BITS != 0 || self.encoding >> (u32::BITS - PATH_OFFSET_BITS) != 0 {
            return None;
        }
        let [offset, stored_size, size] = [self.offset, self.stored_size, self.size].map(u32::try_from);
        let last = u32::from(self.encoding) << PATH_OFFSET_BITS | self.path_offset;
        [offset.ok()?, stored_size.ok()?, size.ok()?, last].map(u32::to_le_bytes).as_flattened().try_into().ok()
    }

    /// Whether the stored bytes and their NUL lie among the contents, and can hold `size` bytes.
    /// The encoding may be an unknown one.
    #[inline]
    pub fn is_sound(&self, index_offset: u64) -> bool {
        let fits = self.offset >= HEADER_SIZE as u64 && self.stored_size < index_offset.saturating_sub(self.offset);
        fits && match MAX_RATIO.get(usize::from(self.encoding)).copied().unwrap_or(UNKNOWN_MAX_RATIO) {
            1 => self.size == self.stored_size,
            ratio => self.size <= self.stored_size.saturating_mul(ratio),
        }
    }
}

/// The parts of an index, full or compact.
#[derive(Clone, Copy, Debug)]
pub struct Index<'a> {
    /// Empty in a compact index.
    pub slots: &'a [[u8; SLOT_SIZE]],
    entries: &'a [u8],
    hashes: &'a [u8],
    pub names: &'a [u8],
    pub settings: &'a [u8],
    pub dictionary: &'a [u8],
}

impl<'a> Index<'a> {
    /// `bytes` start at the header's `index_offset`.
    #[inline]
    pub fn split(header: &Header, mut bytes: &'a [u8]) -> Option<Self> {
        let [slots, entries, hashes, names, settings, dictionary] =
            header.part_sizes().map(|size| bytes.split_off(..usize::try_from(size).ok()?));
        Some(Self {
            slots: slots?.as_chunks().0,
            entries: entries?,
            hashes: hashes?,
            names: names?,
            settings: settings?,
            dictionary: dictionary?,
        })
    }

    #[inline]
    fn is_compact(&self) -> bool {
        self.slots.is_empty()
    }

    /// The number of files.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len() / if self.is_compact() { COMPACT_ENTRY_SIZE } else { ENTRY_SIZE }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn entry(&self, position: usize) -> Option<Entry> {
        if self.is_compact() {
            return self.compact_entry(position);
        }
        self.entries.as_chunks().0.get(position).map(Entry::parse)
    }

    /// A path ends where the next one starts, less its NUL.
    #[inline]
    fn compact_entry(&self, position: usize) -> Option<Entry> {
        let entries = self.entries.as_chunks::<COMPACT_ENTRY_SIZE>().0;
        let word = |entry: &[u8; COMPACT_ENTRY_SIZE], at| u32::from_le_bytes(field(entry, at));
        let path_offset = |entry| word(entry, 12) & ((1 << PATH_OFFSET_BITS) - 1);
        let entry = entries.get(position)?;
        let next_path_offset = entries.get(position + 1).map_or(self.names.len() as u32, path_offset);
        Some(Entry {
            offset: word(entry, 0).into(),
            stored_size: word(entry, 4).into(),
            size: word(entry, 8).into(),
            path_offset: path_offset(entry),
            path_len: next_path_offset.checked_sub(path_offset(entry) + 1)?.try_into().ok()?,
            encoding: (word(entry, 12) >> PATH_OFFSET_BITS) as u8,
            align_log2: 0,
        })
    }

    /// In a full index: the hash of a file's contents, then the short hash of its stored bytes.
    #[inline]
    pub fn hashes(&self, position: usize) -> Option<&'a [u8; HASHES_SIZE]> {
        self.hashes.as_chunks().0.get(position).filter(|_| !self.is_compact())
    }

    /// In a compact index: the hash of all bytes between the header and the index, then the bundle's id.
    pub fn bundle_hashes(&self) -> Option<&'a [u8; BUNDLE_HASHES_SIZE]> {
        self.hashes.first_chunk().filter(|_| self.is_compact())
    }

    /// The path, if it and its NUL lie among the names.
    #[inline]
    pub fn path(&self, entry: &Entry) -> Option<&'a [u8]> {
        let (path, rest) = self.names.get(entry.path_offset as usize..)?.split_at_checked(entry.path_len.into())?;
        (rest.first() == Some(&0)).then_some(path)
    }

    /// The position of the entry with exactly this path.
    #[inline]
    pub fn find(&self, path: &[u8]) -> Option<(usize, Entry)> {
        self.probe(path).ok().map(|(position, entry, _)| (position, entry))
    }

    /// As `find`, with the index's own copy of the path, and telling damage from absence.
    #[inline]
    pub fn probe(&self, path: &[u8]) -> Result<(usize, Entry, &'a [u8]), Error> {
        if self.is_compact() {
            return self.search(path);
        }
        let hash = path_hash(path);
        for step in 0..self.slots.len() {
            let slot = u32::from_le_bytes(self.slots[(hash as usize).wrapping_add(step) & (self.slots.len() - 1)]);
            if slot == 0 {
                break;
            }
            if slot >> POSITION_BITS == tag(hash) {
                let position = ((slot & ((1 << POSITION_BITS) - 1)) as usize).wrapping_sub(1);
                let entry = self.entry(position).ok_or(Error::Damaged)?;
                let candidate = self.path(&entry).ok_or(Error::Damaged)?;
                if candidate == path {
                    return Ok((position, entry, candidate));
                }
            }
        }
        Err(Error::NotFound)
    }

    /// The binary search of a compact index.
    #[inline]
    fn search(&self, path: &[u8]) -> Result<(usize, Entry, &'a [u8]), Error> {
        let key = sort_key(path);
        let mut range = 0..self.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let entry = self.compact_entry(middle).ok_or(Error::Damaged)?;
            let candidate = self.path(&entry).ok_or(Error::Damaged)?;
            match sort_key(candidate).cmp(&key) {
                Ordering::Less => range.start = middle + 1,
                Ordering::Equal => return Ok((middle, entry, candidate)),
                Ordering::Greater => range.end = middle,
            }
        }
        Err(Error::NotFound)
    }
}

#[inline]
pub fn tag(hash: u64) -> u32 {
    (hash >> 56) as u32
}

#[inline]
pub fn path_hash(path: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ product >> 32
    };
    let (words, last) = match path.last_chunk() {
        Some(last) => (path[..path.len() - 1].as_chunks().0, u64::from_le_bytes(*last)),
        None => (&[][..], path.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))),
    };
    let hash = words.iter().fold(path.len() as u64, |hash, word| mix(hash, u64::from_le_bytes(*word)));
    mix(mix(hash, last), 0)
}

/// A path's folder, with its last `/`, and its name. Entries are sorted by this pair.
pub fn sort_key(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1))
}

/// The `Window_Size` in a Zstandard frame's header, which follows its magic number. A single segment states none.
/// Only libzstd's unstable interface tells it.
pub fn zstd_window(header: &[u8]) -> Option<u64> {
    const SINGLE_SEGMENT: u8 = 0x20;
    let &[flags, descriptor] = header.first_chunk()?;
    // RFC 8878, section 3.1.1.1.2: five bits of exponent, and three of mantissa.
    (flags & SINGLE_SEGMENT == 0).then(|| (8 + u64::from(descriptor & 7)) << (7 + (descriptor >> 3)))
}
