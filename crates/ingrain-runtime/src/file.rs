//! One file of a bundle.

#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, vec::Vec};
use core::fmt;

use crate::{Error, decode};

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
    /// With a codec from a later version of ingrain. Reading the contents gives [`Error::NoDecoder`].
    Unknown = 255,
}

impl Encoding {
    #[inline]
    pub(crate) fn of(number: u8) -> Self {
        [Self::None, Self::Zstd, Self::Gzip].get(usize::from(number)).copied().unwrap_or(Self::Unknown)
    }
}

/// A file in a bundle. It borrows the bundle's bytes.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub(crate) path: &'a [u8],
    pub(crate) stored: &'a [u8],
    pub(crate) size: usize,
    pub(crate) encoding: Encoding,
    pub(crate) hash: &'a [u8; 32],
}

impl<'a> File<'a> {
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

    /// The BLAKE3 hash of the contents, worked out when they were packed.
    pub fn hash(&self) -> &'a [u8; 32] {
        self.hash
    }

    /// Copies or decompresses the contents into the start of `buffer`, and returns that part.
    pub fn read_into<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b mut [u8], Error> {
        let out = buffer.get_mut(..self.size).ok_or(Error::BufferTooSmall)?;
        decode::decoder(self.encoding)?(self.stored, out)?;
        Ok(out)
    }

    /// The contents: borrowed, unless they had to be decompressed.
    #[cfg(feature = "alloc")]
    pub fn contents(&self) -> Result<Cow<'a, [u8]>, Error> {
        if let Some(data) = self.data() {
            return Ok(Cow::Borrowed(data));
        }
        let decode = decode::decoder(self.encoding)?;
        let mut out = Vec::new();
        out.try_reserve_exact(self.size).map_err(|_| Error::NoMemory)?;
        out.resize(self.size, 0);
        decode(self.stored, &mut out)?;
        Ok(Cow::Owned(out))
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
