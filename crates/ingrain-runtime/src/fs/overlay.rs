//! A folder whose files stand in for a bundle's.

use std::borrow::Cow;
use std::path::Path;

use super::folder::{Folder, Reach};
use super::path::can_be_on_disk;
use crate::bundle::without_slash;
use crate::{Bundle, Error};

impl<'a> Bundle<'a> {
    /// The contents of the regular file at `path` below `folder` if there is one, else as [`open`](Self::open).
    ///
    /// The disk is read at each call. No path leaves the folder, and no link below it is followed.
    /// An empty `folder` means no overlay.
    pub fn open_with_overlay(&self, folder: impl AsRef<Path>, path: impl AsRef<[u8]>) -> Result<Cow<'a, [u8]>, Error> {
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
}
