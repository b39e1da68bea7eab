//! The handle of a bundle.

#[cfg(feature = "alloc")]
use alloc::borrow::Cow;
use core::fmt;

use crate::format;
use crate::view::View;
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
    pub(crate) fn index(&self) -> Result<format::Index<'a>, Error> {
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
pub(crate) fn without_slash(path: &[u8]) -> &[u8] {
    path.strip_prefix(b"/").unwrap_or(path)
}
