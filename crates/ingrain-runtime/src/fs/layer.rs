//! What one layer has at a path. Paths here are clean.

use std::fs::{self, Metadata};
use std::path::{Path, absolute};
use std::string::String;
use std::vec::Vec;

use memmap2::Mmap;

use super::Folder;
use crate::overlay::to_error;
use crate::{Bundle, Error, File};

#[derive(Debug)]
pub(super) struct Layer<'a> {
    pub prefix: String,
    pub source: Source<'a>,
}

#[derive(Debug)]
pub(super) enum Source<'a> {
    Bundle(Bundle<'a>),
    Mapped(Mmap),
    Folder(Folder),
}

pub(super) enum Node<'a, 'p> {
    Packed(Bundle<'a>, File<'a>),
    /// With its path within the folder.
    OnDisk(&'a Folder, &'p str, Metadata),
    Folder,
}

/// A [`Source`], with both kinds of bundle as one.
enum Contents<'a> {
    Bundle(Bundle<'a>),
    Folder(&'a Folder),
}

impl Source<'_> {
    pub fn at(path: &Path, follows_links: bool) -> Result<Self, Error> {
        let metadata = fs::metadata(path).map_err(to_error)?;
        if metadata.is_dir() {
            // Absolute, so that a change of the working folder does not move it.
            return Ok(Self::Folder(Folder { path: absolute(path).map_err(to_error)?, follows_links }));
        }
        if !metadata.is_file() {
            return Err(Error::NotABundle);
        }
        let file = fs::File::open(path).map_err(to_error)?;
        // SAFETY: `Fs::add_path` requires that the file is not written to meanwhile.
        let bytes = unsafe { Mmap::map(&file) }.map_err(to_error)?;
        Bundle::from_bytes(&bytes)?;
        Ok(Self::Mapped(bytes))
    }

    fn contents(&self) -> Result<Contents<'_>, Error> {
        Ok(match self {
            Self::Bundle(bundle) => Contents::Bundle(*bundle),
            Self::Mapped(bytes) => Contents::Bundle(Bundle::from_bytes(bytes)?),
            Self::Folder(folder) => Contents::Folder(folder),
        })
    }
}

impl Layer<'_> {
    pub fn find<'p>(&self, path: &'p str) -> Result<Node<'_, 'p>, Error> {
        let Some(inner) = under(&self.prefix, path) else {
            return under(path, &self.prefix).map(|_| Node::Folder).ok_or(Error::NotFound);
        };
        match self.source.contents()? {
            Contents::Bundle(bundle) => match bundle.find(inner) {
                Err(Error::NotFound) => bundle.list(inner).map(|_| Node::Folder),
                found => Ok(Node::Packed(bundle, found?)),
            },
            Contents::Folder(folder) => {
                let metadata = folder.metadata(inner)?;
                Ok(if metadata.is_dir() { Node::Folder } else { Node::OnDisk(folder, inner, metadata) })
            }
        }
    }

    pub fn has_file_on_the_way(&self, path: &str) -> bool {
        let mut parents = path.match_indices('/').map_while(|(slash, _)| self.find(&path[..slash]).ok());
        parents.any(|node| !matches!(node, Node::Folder))
    }

    /// Each name in a folder that [`find`](Self::find) has found, and whether it is a folder too.
    pub fn list(&self, path: &str) -> Result<Vec<(String, bool)>, Error> {
        let Some(inner) = under(&self.prefix, path) else {
            let next_part = under(path, &self.prefix).and_then(|rest| rest.split('/').next());
            return Ok(next_part.map(|name| (name.into(), true)).into_iter().collect());
        };
        match self.source.contents()? {
            Contents::Folder(folder) => folder.list(inner),
            Contents::Bundle(bundle) => (bundle.list(inner)?)
                .map(|entry| match entry? {
                    // A program that walks the tree would never get out of such a folder.
                    entry if matches!(entry.name(), "" | "." | "..") => Err(Error::Damaged),
                    entry => Ok((entry.name().into(), entry.file().is_none())),
                })
                .collect(),
        }
    }
}

/// A compact index has no hash for the file, but the bundle's changes with it.
pub(super) fn stamp(bundle: Bundle, file: File) -> Result<u64, Error> {
    let word = |hash: &[u8; 32]| u64::from_le_bytes(std::array::from_fn(|at| hash[at]));
    Ok(match file.try_hash() {
        Some(hash) => word(hash),
        None => word(bundle.hash()?) ^ file.position() as u64,
    })
}

/// The rest of `path`, if it is `folder` or lies under it.
fn under<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
