//! Lets the `object` crate parse a file, reading only the tables that it asks for.

use object::read::{ReadCache, ReadCacheOps};

use crate::base::error::{Error, ErrorKind, Result};
use crate::io::plan::{Cursor, View};

/// `&Tables` is an [`object::ReadRef`]. It keeps all that it reads, so never ask it for contents.
pub(crate) type Tables<'a> = ReadCache<TableReader<'a>>;

/// Runs `parse` over `file`. The `object` crate takes a failed read for damage, or for the end of an
/// optional table, so the system's own error replaces whatever `parse` concluded from it.
pub(crate) fn with_tables<T>(file: &View, parse: impl FnOnce(&Tables) -> Result<T>) -> Result<T> {
    let tables = ReadCache::new(TableReader { cursor: file.cursor(), len: file.len(), offset: 0, failure: None });
    let parsed = parse(&tables);
    tables.into_inner().failure.map_or(parsed, Err)
}

pub(crate) struct TableReader<'a> {
    cursor: Cursor<'a>,
    len: u64,
    offset: u64,
    /// The first read that the system refused.
    failure: Option<Error>,
}

impl ReadCacheOps for TableReader<'_> {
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
        self.cursor.read_at(self.offset, buffer).map_err(|error| {
            // A read past the end is no I/O error, and the parser reports it.
            if error.kind() != ErrorKind::Damaged {
                self.failure.get_or_insert(error);
            }
        })?;
        self.offset += buffer.len() as u64;
        Ok(())
    }
}
