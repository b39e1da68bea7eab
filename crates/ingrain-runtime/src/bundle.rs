//! The handle, and the checked view of the bytes behind it.

#[cfg(feature = "alloc")]
use alloc::borrow::Cow;
use core::fmt;

use crate::format::{self, Header, Index};
#[cfg(feature = "fs")]
use crate::fs::{
    folder::{Folder, Reach},
    path::can_be_on_disk,
};
use crate::{Error, File, Listing, Stream};

/// A tree of files, from [`bundle!`](crate::bundle) or [`Bundle::from_bytes`].
///
/// Paths are UTF-8 with `/`, and are compared exactly. One leading `/` is ignored.
/// The bytes can change after linking, so any call may find them [`Damaged`](Error::Damaged).
#[derive(Clone, Copy)]
pub struct Bundle<'a>(Source<'a>);

#[derive(Clone, Copy)]
enum Source<'a> {
    Linked(fn() -> &'static [u8]),
    Memory(&'a [u8]),
}

impl<'a> Bundle<'a> {
    #[doc(hidden)]
    pub const fn __linked(locate: fn() -> &'static [u8]) -> Self {
        Self(Source::Linked(locate))
    }

    /// The bundle in the bytes of a `.ingrain` file. They need no alignment, and only the header is read.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        View::of(bytes).map(|_| Self(Source::Memory(bytes)))
    }

    #[cfg(feature = "fs")]
    pub(crate) fn index(&self) -> Result<Index<'a>, Error> {
        self.view().map(|view| view.index)
    }

    /// Looks a file up. Nothing is copied or decompressed.
    #[inline]
    pub fn find(&self, path: impl AsRef<[u8]>) -> Result<File<'a>, Error> {
        let view = self.view()?;
        let (position, entry, path) = view.index.probe(without_slash(path.as_ref()))?;
        view.describe(position, &entry, path)
    }

    /// A file's contents: borrowed, unless they had to be decompressed.
    #[cfg(feature = "alloc")]
    pub fn open(&self, path: impl AsRef<[u8]>) -> Result<Cow<'a, [u8]>, Error> {
        self.find(path)?.contents()
    }

    /// The contents of the regular file at `path` below `folder` if there is one, else as [`open`](Self::open).
    ///
    /// The disk is read at each call. No path leaves the folder, and no link below it is followed.
    /// An empty `folder` means no overlay.
    #[cfg(feature = "fs")]
    pub fn open_with_overlay(
        &self,
        folder: impl AsRef<std::path::Path>,
        path: impl AsRef<[u8]>,
    ) -> Result<Cow<'a, [u8]>, Error> {
        let overlay = Folder { path: folder.as_ref().into(), reach: Reach::NoLinks };
        let on_disk = match str::from_utf8(without_slash(path.as_ref())) {
            Ok(path) if !overlay.path.as_os_str().is_empty() && can_be_on_disk(path) => overlay
                .metadata(path)
                .and_then(|found| if found.is_file() { overlay.read(path) } else { Err(Error::NotFound) }),
            _ => Err(Error::NotFound),
        };
        match on_disk {
            Err(Error::NotFound) => self.open(path),
            result => result.map(Cow::Owned),
        }
    }

    /// Starts to read a file piece by piece, whether it is compressed or not.
    pub fn stream(&self, path: impl AsRef<[u8]>) -> Result<Stream<'a>, Error> {
        self.find(path)?.stream()
    }

    /// The hash in the bundle's header. It changes with any path, setting or stored byte.
    pub fn hash(&self) -> Result<&'a [u8; 32], Error> {
        self.view()?.contents[format::HASHED_HEADER_SIZE..].first_chunk().ok_or(Error::Damaged)
    }

    /// All files, by folder and then name. A damaged header gives one error.
    pub fn files(&self) -> impl ExactSizeIterator<Item = Result<File<'a>, Error>> + Clone + use<'a> {
        let view = self.view();
        (0..view.map_or(1, |view| view.len())).map(move |position| view?.file(position))
    }

    /// One folder: its files, then its subfolders. The top is `""` or `"/"`.
    pub fn list(&self, folder: impl AsRef<[u8]>) -> Result<Listing<'a>, Error> {
        Listing::of(self.view()?, without_slash(folder.as_ref()))
    }

    #[inline]
    fn view(&self) -> Result<View<'a>, Error> {
        View::of(match self.0 {
            Source::Linked(locate) => locate(),
            Source::Memory(bytes) => bytes,
        })
    }
}

impl fmt::Debug for Bundle<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Bundle").field("files", &self.view().map(|view| view.len())).finish()
    }
}

#[inline]
fn without_slash(path: &[u8]) -> &[u8] {
    path.strip_prefix(b"/").unwrap_or(path)
}

/// A bundle whose header has been checked.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    /// All that lies before the index.
    contents: &'a [u8],
    pub index: Index<'a>,
}

impl<'a> View<'a> {
    #[inline]
    fn of(bytes: &'a [u8]) -> Result<Self, Error> {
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
    fn describe(&self, position: usize, entry: &format::Entry, path: &'a [u8]) -> Result<File<'a>, Error> {
        if !entry.is_sound(self.contents.len() as u64) {
            return Err(Error::Damaged);
        }
        let stored = self.contents.get(entry.offset as usize..(entry.offset + entry.stored_size) as usize);
        File::new(&self.index, position, entry, path, stored.ok_or(Error::Damaged)?)
    }
}
