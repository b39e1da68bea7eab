//! Lets the `object` crate parse a plan, reading only the tables that it asks for.

use object::read::{ReadCache, ReadCacheOps};

use crate::io::plan::{Cursor, View};

/// `&Reader` is an [`object::ReadRef`]. It keeps all that it reads, so never ask it for contents.
pub(crate) type Reader<'a> = ReadCache<Position<'a>>;

pub(crate) fn reader(file: &View) -> Reader<'_> {
    ReadCache::new(Position { cursor: file.cursor(), len: file.len(), offset: 0 })
}

pub(crate) struct Position<'a> {
    cursor: Cursor<'a>,
    len: u64,
    offset: u64,
}

impl ReadCacheOps for Position<'_> {
    fn len(&mut self) -> Result<u64, ()> {
        Ok(self.len)
    }

    fn seek(&mut self, offset: u64) -> Result<u64, ()> {
        self.offset = offset;
        Ok(offset)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ()> {
        let len = self.len.saturating_sub(self.offset).min(buffer.len() as u64) as usize;
        self.read_exact(&mut buffer[..len]).map(|()| len)
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<(), ()> {
        self.cursor.read_at(self.offset, buffer).map_err(drop)?;
        self.offset += buffer.len() as u64;
        Ok(())
    }
}
