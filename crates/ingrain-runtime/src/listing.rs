//! One folder. All that lies under a folder is one range of entries, so binary search finds it, and
//! steps over each subfolder.

use core::cmp::Ordering;
use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;

use crate::bundle::View;
use crate::file::text;
use crate::format::sort_key;
use crate::{Error, File};

/// A folder's files, then its subfolders. It ends after an error.
#[derive(Clone)]
pub struct Listing<'a> {
    view: View<'a>,
    left: Range<usize>,
    /// Where the names start in each path.
    name_at: usize,
}

/// A file or subfolder in a [`Listing`].
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    path: &'a [u8],
    name: &'a [u8],
    file: Option<File<'a>>,
}

impl<'a> Entry<'a> {
    /// From the top of the bundle, with no `/` at either end.
    pub fn path(&self) -> &'a str {
        text(self.path)
    }

    /// The last part of the path.
    pub fn name(&self) -> &'a str {
        text(self.name)
    }

    /// `None` for a folder.
    pub fn file(&self) -> Option<File<'a>> {
        self.file
    }
}

impl<'a> Listing<'a> {
    pub(crate) fn of(view: View<'a>, folder: &[u8]) -> Result<Self, Error> {
        if folder.is_empty() {
            return Ok(Self { view, left: 0..view.len(), name_at: 0 });
        }
        let folder = folder.strip_suffix(b"/").unwrap_or(folder);
        let first = seek(&view, 0..view.len(), folder, Ordering::Equal)?;
        let end = seek(&view, first..view.len(), folder, Ordering::Greater)?;
        if first < end { Ok(Self { view, left: first..end, name_at: folder.len() + 1 }) } else { Err(Error::NotFound) }
    }

    fn take_entry(&mut self, position: usize) -> Result<Entry<'a>, Error> {
        let path = self.view.path(position)?;
        let rest = path.get(self.name_at..).filter(|rest| !rest.is_empty()).ok_or(Error::Damaged)?;
        let Some(slash) = rest.iter().position(|&byte| byte == b'/') else {
            return Ok(Entry { path, name: rest, file: Some(self.view.file(position)?) });
        };
        let path = &path[..self.name_at + slash];
        self.left.start = seek(&self.view, self.left.clone(), path, Ordering::Greater)?;
        Ok(Entry { path, name: &rest[..slash], file: None })
    }
}

impl<'a> Iterator for Listing<'a> {
    type Item = Result<Entry<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let position = self.left.next()?;
        Some(self.take_entry(position).inspect_err(|_| self.left = 0..0))
    }
}

impl FusedIterator for Listing<'_> {}

/// The first position in `range` whose place is at least `least`.
fn seek(view: &View, mut range: Range<usize>, folder: &[u8], least: Ordering) -> Result<usize, Error> {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        if place(view.path(middle)?, folder) < least { range.start = middle + 1 } else { range.end = middle }
    }
    Ok(range.start)
}

/// Whether a path sorts before all that lies under `folder`, among it, or after it.
fn place(path: &[u8], folder: &[u8]) -> Ordering {
    sort_key(path).0.iter().take(folder.len() + 1).cmp(folder.iter().chain(b"/"))
}

impl fmt::Debug for Listing<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.clone()).finish()
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Entry").field("path", &self.path()).field("file", &self.file).finish()
    }
}
