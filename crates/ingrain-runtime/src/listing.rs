//! One folder. All that lies under a folder is one range of entries, so binary search finds it, and
//! steps over each subfolder.

use core::cmp::Ordering;
use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;

use crate::file::text;
use crate::format::{Index, sort_key};
use crate::view::View;
use crate::{Error, File};

/// A folder's files, then its subfolders. It ends after an error.
#[derive(Clone)]
pub struct Listing<'a> {
    view: View<'a>,
    children: Children<'a>,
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
        Ok(Self { view, children: Children::of(view.index, folder)? })
    }
}

impl<'a> Iterator for Listing<'a> {
    type Item = Result<Entry<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let entry = self.children.next()?.and_then(|Child { path, name, position }| {
            Ok(Entry { path, name, file: position.map(|position| self.view.file(position)).transpose()? })
        });
        Some(entry.inspect_err(|_| self.children.left = 0..0))
    }
}

impl FusedIterator for Listing<'_> {}

/// A [`Listing`] that needs only the index.
#[derive(Clone)]
pub(crate) struct Children<'a> {
    index: Index<'a>,
    left: Range<usize>,
    /// Where the names start in each path.
    name_at: usize,
}

pub(crate) struct Child<'a> {
    path: &'a [u8],
    pub name: &'a [u8],
    /// `None` for a folder.
    pub position: Option<usize>,
}

impl<'a> Children<'a> {
    pub fn of(index: Index<'a>, folder: &[u8]) -> Result<Self, Error> {
        if folder.is_empty() {
            return Ok(Self { index, left: 0..index.len(), name_at: 0 });
        }
        let folder = folder.strip_suffix(b"/").unwrap_or(folder);
        let first = seek(&index, 0..index.len(), folder, Ordering::Equal)?;
        let end = seek(&index, first..index.len(), folder, Ordering::Greater)?;
        if first < end { Ok(Self { index, left: first..end, name_at: folder.len() + 1 }) } else { Err(Error::NotFound) }
    }

    fn take_child(&mut self, position: usize) -> Result<Child<'a>, Error> {
        let path = path_at(&self.index, position)?;
        let rest = path.get(self.name_at..).filter(|rest| !rest.is_empty()).ok_or(Error::Damaged)?;
        let Some(slash) = rest.iter().position(|&byte| byte == b'/') else {
            return Ok(Child { path, name: rest, position: Some(position) });
        };
        let path = &path[..self.name_at + slash];
        self.left.start = seek(&self.index, self.left.clone(), path, Ordering::Greater)?;
        Ok(Child { path, name: &rest[..slash], position: None })
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Result<Child<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left.next().map(|position| self.take_child(position))
    }
}

fn path_at<'a>(index: &Index<'a>, position: usize) -> Result<&'a [u8], Error> {
    index.entry(position).and_then(|entry| index.path(&entry)).ok_or(Error::Damaged)
}

/// The first position in `range` whose place is at least `least`.
fn seek(index: &Index, mut range: Range<usize>, folder: &[u8], least: Ordering) -> Result<usize, Error> {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        if place(path_at(index, middle)?, folder) < least { range.start = middle + 1 } else { range.end = middle }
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
