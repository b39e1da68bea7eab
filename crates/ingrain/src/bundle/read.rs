//! Reads a bundle that lies in a file. Only the index is held in memory.

use std::io::{self, BufReader, Read};

use ingrain_runtime::format::{HEADER_SIZE, Header, HeaderFault, Index};

use super::{Encoding, Record, Settings, Stored, index, path};
use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::io::plan::{CHUNK, Plan};

/// The most that a frame may ask us to hold, as a power of two. Ours ask for 1 MiB.
const MAX_ZSTD_WINDOW_LOG: u32 = 25;

pub(crate) struct Bundle {
    pub bytes: Plan,
    pub header: Header,
    /// Sorted, with valid paths, and lying within `bytes`.
    pub records: Vec<Record>,
    pub settings: Settings,
}

pub(super) fn damaged(why: impl std::fmt::Display) -> Error {
    ErrorKind::Damaged.because(format_args!("damaged bundle: {why}"))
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
        let records = records(&header, &index)?;
        Ok(Self { bytes: bytes.slice(0, header.size())?, header, records, settings: Settings::parse(index.settings)? })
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

    /// Passes a file's contents to `take`. They count only if this succeeds: the hash comes last.
    pub fn read(&self, Record { path, stored }: &Record, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        check_can_decode(path, stored)?;
        let bytes = self.bytes.slice(stored.offset, stored.stored_size)?;
        let mut hasher = blake3::Hasher::new();
        let mut take = |chunk: &[u8]| match hasher.update(chunk).count() {
            size if size > stored.size => Err(damaged(format_args!("'{path}' is longer than the index says"))),
            _ => take(chunk),
        };
        if stored.encoding() == Encoding::None {
            bytes.for_each_chunk(take)?;
        } else {
            let fault = |error: io::Error| match error.downcast::<Error>() {
                Ok(ours) => ours,
                Err(error) => damaged(format_args!("'{path}' does not decompress: {error}")),
            };
            let mut decoder = decoder(stored.encoding(), &bytes).map_err(fault)?;
            let mut buffer = vec![0; stored.size.clamp(1, CHUNK) as usize];
            while let len @ 1.. = decoder.read(&mut buffer).map_err(fault)? {
                take(&buffer[..len])?;
            }
        }
        if hasher.count() != stored.size || hasher.finalize() != stored.hash {
            return Err(damaged(format_args!("'{path}' does not match its hash")));
        }
        Ok(())
    }
}

fn check_can_decode(path: &str, stored: &Stored) -> Result<()> {
    if stored.encoding() == Encoding::Unknown {
        let number = stored.encoding_number;
        fail!(Unsupported, "there is no decoder for '{path}', whose encoding {number} needs a newer ingrain");
    }
    Ok(())
}

fn decoder(encoding: Encoding, bytes: &Plan) -> io::Result<Box<dyn Read + '_>> {
    let input = BufReader::with_capacity(bytes.len().min(CHUNK) as usize, bytes.stream());
    if encoding == Encoding::Gzip {
        return Ok(Box::new(flate2::bufread::GzDecoder::new(input)));
    }
    let mut decoder = zstd::Decoder::with_buffer(input)?;
    decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
    Ok(Box::new(decoder))
}

fn records(header: &Header, index: &Index) -> Result<Vec<Record>> {
    let mut records: Vec<Record> = Vec::with_capacity(index.len());
    // Paths that overlapped could add up to far more than the file holds.
    let mut names_left = index.names.len();
    for number in 0..index.len() {
        let broken = || damaged(format_args!("entry {number} breaks the format"));
        let entry = index.entry(number).ok_or_else(broken)?;
        let hashes = index.hashes(number).ok_or_else(broken)?;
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
            align_log2: entry.align_log2,
        };
        records.push(Record { path: path.to_owned(), stored });
    }
    Ok(records)
}
