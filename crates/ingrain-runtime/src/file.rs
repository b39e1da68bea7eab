//! One file of a bundle.

#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, vec::Vec};
use core::fmt;

use crate::format::{Entry, HASHES_SIZE, Index};
use crate::{Error, Stream, decode};

/// Brotli's ratio is so high that a damaged entry can claim gigabytes for a small file.
#[cfg(feature = "alloc")]
const TRUSTED_SIZE: usize = 1 << 20;

/// How a file's bytes are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// As they are.
    None = 0,
    /// As Zstandard frames.
    Zstd = 1,
    /// As one gzip member.
    Gzip = 2,
    /// As one brotli stream.
    Brotli = 3,
    /// As Zstandard frames that need the bundle's dictionary, and so are of no use to an HTTP client.
    ZstdDictionary = 4,
    /// With a codec from a later version of ingrain. Reading the contents gives [`Error::NoDecoder`].
    Unknown = 255,
}

impl Encoding {
    #[inline]
    pub(crate) fn of(number: u8) -> Self {
        let known = [Self::None, Self::Zstd, Self::Gzip, Self::Brotli, Self::ZstdDictionary];
        known.get(usize::from(number)).copied().unwrap_or(Self::Unknown)
    }
}

/// A file in a bundle. It borrows the bundle's bytes.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub(crate) path: &'a [u8],
    pub(crate) stored: &'a [u8],
    pub(crate) size: usize,
    pub(crate) encoding: Encoding,
    pub(crate) position: u32,
    /// `None` in a compact index.
    pub(crate) hashes: Option<&'a [u8; HASHES_SIZE]>,
    /// Empty unless the encoding uses it.
    #[cfg_attr(not(feature = "zstd"), expect(dead_code))]
    pub(crate) dictionary: &'a [u8],
}

impl<'a> File<'a> {
    /// `entry` is sound, and `stored` has the bytes that it names.
    #[inline]
    pub(crate) fn new(
        index: &Index<'a>,
        position: usize,
        entry: &Entry,
        path: &'a [u8],
        stored: &'a [u8],
    ) -> Result<Self, Error> {
        let encoding = Encoding::of(entry.encoding);
        Ok(Self {
            path,
            stored,
            size: entry.size.try_into().map_err(|_| Error::NoMemory)?,
            encoding,
            position: position as u32,
            hashes: index.hashes(position),
            dictionary: if encoding == Encoding::ZstdDictionary { index.dictionary } else { &[] },
        })
    }

    /// With no leading `/`.
    pub fn path(&self) -> &'a str {
        text(self.path)
    }

    /// The size of the contents, uncompressed.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The contents, unless they are compressed.
    pub fn data(&self) -> Option<&'a [u8]> {
        (self.encoding == Encoding::None).then_some(self.stored)
    }

    /// The bytes as they lie in the bundle, ready for an HTTP response.
    pub fn stored(&self) -> &'a [u8] {
        self.stored
    }

    /// Of the [`stored`](Self::stored) bytes.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The BLAKE3 hash of the contents, worked out when they were packed. `None` in a compact index, which has no
    /// hash for each file.
    pub fn try_hash(&self) -> Option<&'a [u8; 32]> {
        self.hashes?.first_chunk()
    }

    /// The first half of the BLAKE3 hash of the [`stored`](Self::stored) bytes. `None` in a compact index.
    #[doc(hidden)]
    pub fn stored_hash(&self) -> Option<&'a [u8; 16]> {
        self.hashes?.last_chunk()
    }

    /// Its place among [`Bundle::files`](crate::Bundle::files), from 0. With [`Bundle::hash`](crate::Bundle::hash)
    /// it identifies the stored bytes, in a compact index too.
    #[doc(hidden)]
    pub fn position(&self) -> usize {
        self.position as usize
    }

    /// Starts to read the contents piece by piece. Only a compressed file takes any heap.
    pub fn stream(&self) -> Result<Stream<'a>, Error> {
        Stream::open(*self)
    }

    /// The most heap that a [`stream`](Self::stream) of this file takes, in bytes.
    pub fn stream_workspace(&self) -> Result<usize, Error> {
        self.stream()?.workspace()
    }

    /// Copies or decompresses the contents into the start of `buffer`, and returns that part.
    pub fn read_into<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b mut [u8], Error> {
        let out = buffer.get_mut(..self.size).ok_or(Error::BufferTooSmall)?;
        decode::all_at_once(self)?(self, out)?;
        Ok(out)
    }

    /// The contents: borrowed, unless they had to be decompressed.
    #[cfg(feature = "alloc")]
    pub fn contents(&self) -> Result<Cow<'a, [u8]>, Error> {
        if let Some(data) = self.data() {
            return Ok(Cow::Borrowed(data));
        }
        let decode_all = decode::all_at_once(self)?;
        if self.encoding == Encoding::Brotli && self.size > TRUSTED_SIZE {
            return self.contents_in_steps().map(Cow::Owned);
        }
        let mut out = Vec::new();
        decode::resize(&mut out, self.size)?;
        decode_all(self, &mut out)?;
        Ok(Cow::Owned(out))
    }

    /// Takes memory only as the contents bear the size out.
    #[cfg(feature = "alloc")]
    fn contents_in_steps(&self) -> Result<Vec<u8>, Error> {
        let mut stream = self.stream()?;
        let mut out = Vec::new();
        while out.len() < self.size {
            let filled = out.len();
            decode::resize(&mut out, self.size.min(TRUSTED_SIZE.max(filled * 2)))?;
            stream.read_bytes(&mut out[filled..])?;
        }
        Ok(out)
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn whole(&self) -> decode::Frame<'a> {
        decode::Frame { stored: self.stored, size: self.size }
    }
}

impl fmt::Debug for File<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { size, encoding, .. } = self;
        let mut fields = formatter.debug_struct("File");
        fields.field("path", &self.path()).field("size", size).field("encoding", encoding).finish_non_exhaustive()
    }
}

/// Checks UTF-8 here, to keep that out of the look-up. A damaged path is cut at its first invalid byte.
pub(crate) fn text(path: &[u8]) -> &str {
    path.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
