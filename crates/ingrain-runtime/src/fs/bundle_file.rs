//! A `.ingrain` file that serves as a layer.
//!
//! Only its index is held in memory. It is not mapped: another program can write to it, and a slice of a mapping
//! would then change, or vanish, under safe code.

use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::time::SystemTime;
use std::vec::Vec;
use std::{fmt, io};

use crate::format::{Entry, HEADER_SIZE, Header, Index};
use crate::{Encoding, Error, File, decode};

pub(super) struct BundleFile {
    file: fs::File,
    version: Version,
    pub header: Header,
    index: Vec<u8>,
}

/// The size and the time of modification. Renaming another file over this one changes neither.
type Version = (u64, Option<SystemTime>);

fn version(metadata: &Metadata) -> Version {
    (metadata.len(), metadata.modified().ok())
}

/// One file in a [`BundleFile`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Member<'a> {
    pub bundle: &'a BundleFile,
    pub position: usize,
    pub entry: Entry,
    index: Index<'a>,
}

impl BundleFile {
    pub fn open(file: fs::File) -> Result<Self, Error> {
        let metadata = file.metadata().map_err(Error::of_io)?;
        let mut bundle = Self { file, version: version(&metadata), header: Header::default(), index: Vec::new() };
        let start = bundle.load(0, metadata.len().min(HEADER_SIZE as u64))?;
        bundle.header = Header::parse(&start, metadata.len()).map_err(Error::of_header)?;
        bundle.index = bundle.load(bundle.header.index_offset, bundle.header.index_size())?;
        Ok(bundle)
    }

    pub fn index(&self) -> Result<Index<'_>, Error> {
        Index::split(&self.header, &self.index).ok_or(Error::Damaged)
    }

    pub fn find(&self, path: &str) -> Result<Member<'_>, Error> {
        let index = self.index()?;
        let (position, entry, _) = index.probe(path.as_bytes())?;
        let is_sound = entry.is_sound(self.header.index_offset);
        if is_sound { Ok(Member { bundle: self, position, entry, index }) } else { Err(Error::Damaged) }
    }

    /// Fails once the file has been written to, since the index may no longer describe it.
    pub fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<(), Error> {
        let result = read_exact_at(&self.file, out, offset);
        let is_unchanged = version(&self.file.metadata().map_err(Error::of_io)?) == self.version;
        if is_unchanged { result.map_err(Error::of_io) } else { Err(Error::Damaged) }
    }

    fn load(&self, offset: u64, size: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        decode::resize(&mut bytes, size.try_into().map_err(|_| Error::NoMemory)?)?;
        self.read_at(offset, &mut bytes).map(|()| bytes)
    }
}

impl<'a> Member<'a> {
    pub fn is_compressed(&self) -> bool {
        Encoding::of(self.entry.encoding) != Encoding::None
    }

    pub fn hash(&self) -> Option<&'a [u8; 32]> {
        self.index.hashes(self.position)?.first_chunk()
    }

    pub fn load_stored(&self) -> Result<Vec<u8>, Error> {
        self.bundle.load(self.entry.offset, self.entry.stored_size)
    }

    /// `stored` is what [`load_stored`](Self::load_stored) gave.
    pub fn file(&self, stored: &'a [u8]) -> Result<File<'a>, Error> {
        File::new(&self.index, self.position, &self.entry, b"", stored)
    }

    pub fn contents(&self) -> Result<Vec<u8>, Error> {
        let stored = self.load_stored()?;
        if self.is_compressed() { Member::file(self, &stored)?.contents().map(Cow::into_owned) } else { Ok(stored) }
    }
}

#[cfg(unix)]
fn read_exact_at(file: &fs::File, out: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, out, offset)
}

#[cfg(not(unix))]
fn read_exact_at(mut file: &fs::File, out: &mut [u8], offset: u64) -> io::Result<()> {
    use std::io::{Read, Seek};

    // Threads share the file's position.
    static POSITION: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = POSITION.lock();
    file.seek(io::SeekFrom::Start(offset))?;
    file.read_exact(out)
}

impl fmt::Debug for BundleFile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("BundleFile").field(&self.file).finish()
    }
}
