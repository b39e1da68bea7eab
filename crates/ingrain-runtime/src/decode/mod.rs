//! The decoders that features turn on, and the choice among them.

#[cfg(feature = "brotli")]
mod brotli;
#[cfg(feature = "gzip")]
mod gzip;
#[cfg(feature = "zstd")]
mod zstd;

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use crate::{Encoding, Error};

/// A file's stored bytes, with all that it takes to decode them.
#[derive(Clone, Copy)]
pub(crate) struct Coded<'a> {
    pub stored: &'a [u8],
    /// Of the contents.
    pub size: usize,
    pub encoding: Encoding,
    /// Empty unless the encoding uses it.
    #[cfg_attr(not(feature = "zstd"), expect(dead_code))]
    pub dictionary: &'a [u8],
}

impl<'a> Coded<'a> {
    /// The contents, unless they are compressed.
    #[inline]
    pub fn data(&self) -> Option<&'a [u8]> {
        (self.encoding == Encoding::None).then_some(self.stored)
    }

    #[cfg(feature = "alloc")]
    pub fn whole(&self) -> Frame<'a> {
        Frame { stored: self.stored, size: self.size }
    }
}

/// Uses all of a file's stored bytes and fills all of the output, or fails.
type DecodeAll = fn(&Coded, &mut [u8]) -> Result<(), Error>;

pub(crate) fn all_at_once(file: &Coded) -> Result<DecodeAll, Error> {
    match file.encoding {
        Encoding::None => Ok(copy),
        #[cfg(feature = "zstd")]
        Encoding::Zstd => Ok(zstd::decode_all),
        #[cfg(feature = "zstd")]
        Encoding::ZstdDictionary if !file.dictionary.is_empty() => Ok(zstd::decode_all),
        #[cfg(feature = "gzip")]
        Encoding::Gzip => Ok(gzip::decode_all),
        #[cfg(feature = "brotli")]
        Encoding::Brotli => Ok(brotli::decode_all),
        _ => Err(Error::NoDecoder),
    }
}

fn copy(file: &Coded, out: &mut [u8]) -> Result<(), Error> {
    out.copy_from_slice(file.stored);
    Ok(())
}

/// A run of stored bytes that decodes without those before it.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub stored: &'a [u8],
    /// Of its contents.
    pub size: usize,
}

/// Decodes one frame at a time, piece by piece.
#[cfg(feature = "alloc")]
pub(crate) trait Decoder<'a>: Send + Sync {
    /// Checks the header at the start of `rest`, and gives the frame that it begins.
    fn first_frame(&self, rest: Frame<'a>) -> Result<Frame<'a>, Error>;

    /// The most heap that this decoder takes for a frame, beyond its own size.
    fn workspace(&self, frame: Frame<'a>) -> Result<usize, Error>;

    fn begin(&mut self, frame: Frame<'a>) -> Result<(), Error>;

    /// Gives exactly the next `out.len()` bytes. With `is_last`, the frame must end after them.
    fn fill(&mut self, out: &mut [u8], is_last: bool) -> Result<(), Error>;
}

#[cfg(feature = "alloc")]
pub(crate) fn piece_by_piece<'a>(file: &Coded<'a>) -> Result<Box<dyn Decoder<'a> + 'a>, Error> {
    match file.encoding {
        #[cfg(feature = "zstd")]
        Encoding::Zstd => Ok(Box::new(zstd::Zstd::new(file.dictionary)?)),
        #[cfg(feature = "zstd")]
        Encoding::ZstdDictionary if !file.dictionary.is_empty() => Ok(Box::new(zstd::Zstd::new(file.dictionary)?)),
        #[cfg(feature = "gzip")]
        Encoding::Gzip => Ok(Box::<gzip::Gzip>::default()),
        #[cfg(feature = "brotli")]
        Encoding::Brotli => Ok(Box::<brotli::Brotli>::default()),
        _ => Err(Error::NoDecoder),
    }
}

/// As `Vec::resize`, but running out of memory is an error.
#[cfg(feature = "alloc")]
pub(crate) fn resize<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<(), Error> {
    items.try_reserve_exact(len.saturating_sub(items.len())).map_err(|_| Error::NoMemory)?;
    items.resize(len, T::default());
    Ok(())
}
