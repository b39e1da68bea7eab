//! Reads a bundle that lies in a file. Only the index is held in memory.

use std::borrow::Cow;
use std::collections::hash_map::{Entry, HashMap};
use std::io::{self, BufReader, Read};
use std::sync::OnceLock;

use ingrain_runtime::format::{HASHES_SIZE, HEADER_SIZE, Header, HeaderFault, Index};

use super::{Encoding, Record, Settings, Stored, damaged, id, index, path, shorten};
use crate::base::error::{Error, Result, fail};
use crate::io::hash::{self, Hash};
use crate::io::plan::{CHUNK, Plan};

pub(crate) struct Bundle {
    pub bytes: Plan,
    pub header: Header,
    /// Sorted, with valid paths, and lying within `bytes`.
    pub records: Vec<Record>,
    pub settings: Settings,
    /// Only with a compact index.
    whole: Option<WholeHashes>,
}

/// What a compact index has in place of a hash for each file.
struct WholeHashes {
    contents_hash: Hash,
    id: Hash,
    /// Set once the bytes have been found to match `contents_hash`.
    is_checked: OnceLock<()>,
}

impl Bundle {
    /// `bytes` may go on after the bundle.
    pub fn open(bytes: &Plan) -> Result<Self> {
        let header = match Header::parse(&bytes.read(0, bytes.len().min(HEADER_SIZE as u64))?, bytes.len()) {
            Ok(header) => header,
            Err(HeaderFault::Version(version)) => {
                fail!(Unsupported, "holds a bundle of format version {version}, which needs a newer ingrain")
            }
            Err(_) => return Err(damaged("it is cut short, or its header is wrong")),
        };
        // Checked as it streams by, so that a wrong header cannot make us hold gigabytes.
        let index_bytes = bytes.slice(header.index_offset, header.index_size())?;
        let mut hasher = index::hasher(&header);
        index_bytes.for_each_chunk(|chunk| Ok(_ = hasher.update(chunk)))?;
        if hasher.finalize() != header.hash {
            return Err(damaged("its index does not match its hash"));
        }

        let index_bytes = index_bytes.read(0, index_bytes.len())?;
        let index = Index::split(&header, &index_bytes).ok_or_else(|| damaged("its index is cut short"))?;
        let settings = Settings::parse(&header, index.settings, index.dictionary)?;
        let records = records(&header, &index, &settings)?;
        let whole = index.bundle_hashes().map(|hashes| WholeHashes {
            contents_hash: std::array::from_fn(|at| hashes[at]),
            id: std::array::from_fn(|at| hashes[32 + at]),
            is_checked: OnceLock::new(),
        });
        Ok(Self { bytes: bytes.slice(0, header.size())?, header, records, settings, whole })
    }

    pub fn find(&self, path: &str) -> Option<&Record> {
        self.records.binary_search_by(|record| path::compare(&record.path, path)).ok().map(|at| &self.records[at])
    }

    /// All that lies in a folder, at any depth.
    pub fn under(&self, folder: &str) -> &[Record] {
        let folder = format!("{folder}/");
        let rest = &self.records[self.records.partition_point(|record| path::compare(&record.path, &folder).is_lt())..];
        &rest[..rest.partition_point(|record| record.path.starts_with(&folder))]
    }

    /// Names the first file that has no decoder, if there is one.
    pub fn check_can_decode(&self) -> Result<()> {
        self.records.iter().try_for_each(|record| check_can_decode(&record.path, &record.stored))
    }

    /// Names the bundle's paths and contents, however they are stored and whichever command stored them.
    pub fn id(&self) -> Hash {
        self.whole.as_ref().map_or_else(|| id(&self.records), |whole| whole.id)
    }

    /// Passes a file's contents to `take`. They count only if this succeeds: the hash comes last.
    pub fn read(&self, record: &Record, take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.check_whole()?;
        let hash = self.decode(record, take)?;
        if self.whole.is_none() && hash != record.stored.hash {
            return Err(damaged(format_args!("'{}' does not match its hash", record.path)));
        }
        Ok(())
    }

    /// The records with the hashes that a compact index leaves out. For one of those, this reads every file.
    pub(super) fn hashed_records(&self) -> Result<Cow<'_, [Record]>> {
        let Some(whole) = &self.whole else { return Ok(Cow::Borrowed(&self.records)) };
        self.check_whole()?;
        let mut records = self.records.clone();
        // Equal files share their bytes, and may be many.
        let mut known = HashMap::new();
        for record in &mut records {
            let Stored { offset, stored_size, size, encoding_number, .. } = record.stored;
            (record.stored.hash, record.stored.stored_hash) =
                match known.entry((offset, stored_size, size, encoding_number)) {
                    Entry::Occupied(hashes) => *hashes.get(),
                    Entry::Vacant(place) => {
                        let stored_hash = hash::of_plan(&self.bytes.slice(offset, stored_size)?, |_, _| Ok(()))?;
                        *place.insert((self.decode(record, |_| Ok(()))?, shorten(&stored_hash)))
                    }
                };
        }
        if id(&records) != whole.id {
            return Err(damaged("its files do not match its id"));
        }
        Ok(Cow::Owned(records))
    }

    /// With a compact index, no file can be trusted until all the stored bytes have been checked.
    pub(super) fn check_whole(&self) -> Result<()> {
        let Some(whole) = self.whole.as_ref().filter(|whole| whole.is_checked.get().is_none()) else { return Ok(()) };
        if index::contents_hash(&self.bytes, self.header.index_offset)? != whole.contents_hash {
            return Err(damaged("its files do not match their hash"));
        }
        whole.is_checked.get_or_init(|| ());
        Ok(())
    }

    /// Returns the hash of the contents, having checked only their size.
    fn decode(&self, Record { path, stored }: &Record, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<Hash> {
        check_can_decode(path, stored)?;
        let bytes = self.bytes.slice(stored.offset, stored.stored_size)?;
        let mut hasher = blake3::Hasher::new();
        let mut take = |chunk: &[u8]| match hasher.update(chunk).count() {
            size if size > stored.size => Err(damaged(format_args!("'{path}' is longer than the index says"))),
            _ => take(chunk),
        };
        if let Some(codec) = stored.encoding().codec() {
            let fault = |error: io::Error| match error.downcast::<Error>() {
                Ok(ours) => ours,
                Err(error) => damaged(format_args!("'{path}' does not decompress: {error}")),
            };
            let input = BufReader::with_capacity(bytes.len().min(CHUNK) as usize, bytes.stream());
            let needs_dictionary = codec.with_dictionary == Some(stored.encoding());
            let dictionary = if needs_dictionary { &self.settings.dictionary[..] } else { &[] };
            let mut decoder = (codec.engine()?.decoder)(Box::new(input), dictionary).map_err(fault)?;
            let mut buffer = vec![0; stored.size.clamp(1, CHUNK) as usize];
            while let len @ 1.. = decoder.read(&mut buffer).map_err(fault)? {
                take(&buffer[..len])?;
            }
        } else {
            bytes.for_each_chunk(take)?;
        }
        if hasher.count() != stored.size {
            return Err(damaged(format_args!("'{path}' is shorter than the index says")));
        }
        Ok(hasher.finalize().into())
    }
}

fn check_can_decode(path: &str, stored: &Stored) -> Result<()> {
    if stored.encoding() == Encoding::Unknown {
        let number = stored.encoding_number;
        fail!(Unsupported, "there is no decoder for '{path}', whose encoding {number} needs a newer ingrain");
    }
    Ok(())
}

fn records(header: &Header, index: &Index, settings: &Settings) -> Result<Vec<Record>> {
    let mut records: Vec<Record> = Vec::with_capacity(index.len());
    // Paths that overlapped could add up to far more than the file holds.
    let mut names_left = index.names.len();
    for number in 0..index.len() {
        let broken = || damaged(format_args!("entry {number} breaks the format"));
        let entry = index.entry(number).ok_or_else(broken)?;
        let hashes = index.hashes(number).unwrap_or(&[0; HASHES_SIZE]);
        let path = index.path(&entry).and_then(|path| str::from_utf8(path).ok());
        let is_sound = |path: &&str| {
            entry.is_sound(header.index_offset)
                && 1u32.checked_shl(entry.align_log2.into()).is_some_and(|align| align <= header.align)
                && path.len() < names_left
                && path::is_valid(path)
                && records.last().is_none_or(|last| path::compare(&last.path, path).is_lt())
        };
        let path = path.filter(is_sound).ok_or_else(broken)?;
        names_left -= path.len() + 1;
        let stored = Stored {
            offset: entry.offset,
            stored_size: entry.stored_size,
            size: entry.size,
            hash: std::array::from_fn(|at| hashes[at]),
            stored_hash: std::array::from_fn(|at| hashes[32 + at]),
            encoding_number: entry.encoding,
            align_log2: if header.is_compact() { settings.alignment_of(path).ilog2() as u8 } else { entry.align_log2 },
        };
        records.push(Record { path: path.to_owned(), stored });
    }
    Ok(records)
}
