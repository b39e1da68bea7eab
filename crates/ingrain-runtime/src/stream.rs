//! A file that is read piece by piece.

use core::fmt;
#[cfg(feature = "std")]
use std::io;

use crate::Error;
use crate::decode::Coded;
#[cfg(feature = "alloc")]
use crate::frames::Frames;

/// Reads a [`File`](crate::File) piece by piece, whether it is compressed or not.
///
/// With the feature `std` it is `Read` and `Seek`. It borrows only the bundle's bytes, so one from
/// [`bundle!`](crate::bundle) is `'static`, and can move to another thread.
///
/// A seek only notes the position, and the next read does the work. In zstd that is at most one frame of
/// 1 MiB. **In gzip and brotli, going back decodes the file again from its start.**
pub struct Stream<'a> {
    file: Coded<'a>,
    position: u64,
    /// `None` if the file is not compressed.
    #[cfg(feature = "alloc")]
    frames: Option<Frames<'a>>,
}

impl<'a> Stream<'a> {
    #[cfg(feature = "alloc")]
    pub(crate) fn open(file: Coded<'a>) -> Result<Self, Error> {
        let frames = file.data().is_none().then(|| Frames::open(&file)).transpose()?;
        Ok(Self { file, position: 0, frames })
    }

    #[cfg(not(feature = "alloc"))]
    pub(crate) fn open(file: Coded<'a>) -> Result<Self, Error> {
        file.data().map(|_| Self { file, position: 0 }).ok_or(Error::NoDecoder)
    }

    pub(crate) fn workspace(&self) -> Result<usize, Error> {
        #[cfg(feature = "alloc")]
        if let Some(frames) = &self.frames {
            return frames.workspace();
        }
        Ok(0)
    }

    /// Where in the contents the next read starts.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Seeks. At or past the end, a read gives no bytes.
    pub fn set_position(&mut self, position: u64) {
        self.position = position;
    }

    /// Reads into `buffer`, and returns the number of bytes. That is less than it holds only at the end of the file.
    ///
    /// After an error the position is as it was, and other parts of the file may still be readable.
    pub fn read_bytes(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        let start = self.position.min(self.file.size as u64) as usize;
        let len = buffer.len().min(self.file.size - start);
        if len > 0 {
            self.read_at(start, &mut buffer[..len])?;
            self.position += len as u64;
        }
        Ok(len)
    }

    fn read_at(&mut self, start: usize, out: &mut [u8]) -> Result<(), Error> {
        #[cfg(feature = "alloc")]
        if let Some(frames) = &mut self.frames {
            return frames.read_at(start, out);
        }
        out.copy_from_slice(&self.file.stored[start..][..out.len()]);
        Ok(())
    }
}

#[cfg(feature = "std")]
impl io::Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.read_bytes(buffer)?)
    }
}

#[cfg(feature = "std")]
impl io::Seek for Stream<'_> {
    fn seek(&mut self, target: io::SeekFrom) -> io::Result<u64> {
        self.position = position_after(target, self.position, self.file.size as u64)?;
        Ok(self.position)
    }
}

/// Where a seek from `position` leads, in a file of `size` bytes.
#[cfg(feature = "std")]
pub(crate) fn position_after(target: io::SeekFrom, position: u64, size: u64) -> io::Result<u64> {
    let reached = match target {
        io::SeekFrom::Start(position) => Some(position),
        io::SeekFrom::Current(offset) => position.checked_add_signed(offset),
        io::SeekFrom::End(offset) => size.checked_add_signed(offset),
    };
    reached.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "the position is negative or too large"))
}

impl fmt::Debug for Stream<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Stream");
        fields.field("size", &self.file.size).field("position", &self.position).finish_non_exhaustive()
    }
}
