//! The checked view of a bundle's bytes.

use crate::format::{self, Header, Index};
use crate::{Error, File};

/// A bundle whose header has been checked.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    /// All that lies before the index.
    pub contents: &'a [u8],
    pub index: Index<'a>,
}

impl<'a> View<'a> {
    #[inline]
    pub fn of(bytes: &'a [u8]) -> Result<Self, Error> {
        let header = Header::parse(bytes, bytes.len() as u64).map_err(Error::of_header)?;
        let (contents, index) = bytes.split_at_checked(header.index_offset as usize).ok_or(Error::Damaged)?;
        Ok(Self { contents, index: Index::split(&header, index).ok_or(Error::Damaged)? })
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn file(&self, position: usize) -> Result<File<'a>, Error> {
        let entry = self.index.entry(position).ok_or(Error::Damaged)?;
        self.describe(position, &entry, self.index.path(&entry).ok_or(Error::Damaged)?)
    }

    #[inline]
    pub fn describe(&self, position: usize, entry: &format::Entry, path: &'a [u8]) -> Result<File<'a>, Error> {
        if !entry.is_sound(self.contents.len() as u64) {
            return Err(Error::Damaged);
        }
        let stored = self.contents.get(entry.offset as usize..(entry.offset + entry.stored_size) as usize);
        File::new(&self.index, position, entry, path, stored.ok_or(Error::Damaged)?)
    }
}
