//! One file of a bundle.

#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, vec::Vec};
use core::fmt;

use crate::decode::{self, Coded};
use crate::format::{Entry, HASHES_SIZE, Index};
use crate::{Encoding, Error, Stream};

/// Brotli's ratio is so high that a damaged entry can claim gigabytes for a small file.
#[cfg(feature = "alloc")]
const TRUSTED_SIZE: usize = 1 << 20;

/// A file in a bundle. It borrows the bundle's bytes.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub(crate) path: &'a [u8],
    coded: Coded<'a>,
    position: u32,
    /// `None` in a compact index.
    hashes: Option<&'a [u8; HASHES_SIZE]>,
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
        let size = entry.size.try_into().map_err(|_| Error::NoMemory)?;
        let dictionary = if encoding == Encoding::ZstdDictionary { index.dictionary } else { &[] };
        let coded = Coded { stored, size, encoding, dictionary };
        Ok(Self { path, coded, position: position as u32, hashes: index.hashes(position) })
    }

    /// With no leading `/`.
    pub fn path(&self) -> &'a str {
        text(self.path)
    }

    /// The size of the contents, uncompressed.
    pub fn size(&self) -> usize {
        self.coded.size
    }

    /// The contents, unless they are compressed.
    pub fn data(&self) -> Option<&'a [u8]> {
        self.coded.data()
    }

    /// The bytes as they lie in the bundle, ready for an HTTP response.
    pub fn stored(&self) -> &'a [u8] {
        self.coded.stored
    }

    /// Of the [`stored`](Self::stored) bytes.
    pub fn encoding(&self) -> Encoding {
        self.coded.encoding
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
        Stream::open(self.coded)
    }

    /// The most heap that a [`stream`](Self::stream) of this file takes, in bytes.
    pub fn stream_workspace(&self) -> Result<usize, Error> {
        self.stream()?.workspace()
    }

    /// Copies or decompresses the contents into the start of `buffer`, and returns that part.
    pub fn read_into<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b mut [u8], Error> {
        let out = buffer.get_mut(..self.coded.size).ok_or(Error::BufferTooSmall)?;
        decode::all_at_once(&self.coded)?(&self.coded, out)?;
        Ok(out)
    }

    /// The contents: borrowed, unless they had to be decompressed.
    #[cfg(feature = "alloc")]
    pub fn contents(&self) -> Result<Cow<'a, [u8]>, Error> {
        if let Some(data) = self.data() {
            return Ok(Cow::Borrowed(data));
        }
        let decode_all = decode::all_at_once(&self.coded)?;
        if self.coded.encoding == Encoding::Brotli && self.coded.size > TRUSTED_SIZE {
            return self.contents_in_steps().map(Cow::Owned);
        }
        let mut out = Vec::new();
        decode::resize(&mut out, self.coded.size)?;
        decode_all(&self.coded, &mut out)?;
        Ok(Cow::Owned(out))
    }

    /// Takes memory only as the contents bear the size out.
    #[cfg(feature = "alloc")]
    fn contents_in_steps(&self) -> Result<Vec<u8>, Error> {
        let mut stream = self.stream()?;
        let mut out = Vec::new();
        while out.len() < self.coded.size {
            let filled = out.len();
            decode::resize(&mut out, self.coded.size.min(TRUSTED_SIZE.max(filled * 2)))?;
            stream.read_bytes(&mut out[filled..])?;
        }
        Ok(out)
    }
}

impl fmt::Debug for File<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Coded { size, encoding, .. } = &self.coded;
        let mut fields = formatter.debug_struct("File");
        fields.field("path", &self.path()).field("size", size).field("encoding", encoding).finish_non_exhaustive()
    }
}

/// Checks UTF-8 here, to keep that out of the look-up. A damaged path is cut at its first invalid byte.
pub(crate) fn text(path: &[u8]) -> &str {
    path.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
