//! What one layer has at a path. Paths here are clean.

use std::fs::{self, Metadata};
use std::path::{Path, absolute};
use std::string::String;
use std::vec::Vec;

use super::bundle_file::{BundleFile, Member};
use super::folder::{Folder, Reach};
use super::inputs::Inputs;
use super::path::under;
use crate::file::text;
use crate::format::Index;
use crate::listing::Children;
use crate::{Bundle, Error, File};

#[derive(Debug)]
pub(super) struct Layer<'a> {
    pub prefix: String,
    pub source: Source<'a>,
}

#[derive(Debug)]
pub(super) enum Source<'a> {
    Bundle(Bundle<'a>),
    BundleFile(BundleFile),
    Folder(Folder),
    Inputs(Inputs),
}

pub(super) enum Node<'a, 'p> {
    Packed(Bundle<'a>, File<'a>),
    InFile(Member<'a>),
    /// With its path within the folder.
    OnDisk(&'a Folder, &'p str, Metadata),
    Folder,
}

impl Source<'_> {
    pub fn at(path: &Path, reach: Reach) -> Result<Self, Error> {
        let metadata = fs::metadata(path).map_err(Error::of_io)?;
        if metadata.is_dir() {
            // Absolute, so that a change of the working folder does not move it.
            return Ok(Self::Folder(Folder { path: absolute(path).map_err(Error::of_io)?, reach }));
        }
        if !metadata.is_file() {
            return Err(Error::NotABundle);
        }
        BundleFile::open(fs::File::open(path).map_err(Error::of_io)?).map(Self::BundleFile)
    }

    fn find<'p>(&self, path: &'p str) -> Result<Node<'_, 'p>, Error> {
        let folder_in = |index| Children::of(index, path.as_bytes()).map(|_| Node::Folder);
        match self {
            Self::Bundle(bundle) => match bundle.find(path) {
                Err(Error::NotFound) => folder_in(bundle.index()?),
                found => Ok(Node::Packed(*bundle, found?)),
            },
            Self::BundleFile(bundle) => match bundle.find(path) {
                Err(Error::NotFound) => folder_in(bundle.index()?),
                found => found.map(Node::InFile),
            },
            Self::Folder(folder) => {
                let metadata = folder.metadata(path)?;
                Ok(if metadata.is_dir() { Node::Folder } else { Node::OnDisk(folder, path, metadata) })
            }
            Self::Inputs(inputs) => match inputs.file(path)? {
                Some((folder, inner, metadata)) => Ok(Node::OnDisk(folder, inner, metadata)),
                None if path.is_empty() || inputs.has_a_file_under(path)? => Ok(Node::Folder),
                None => Err(Error::NotFound),
            },
        }
    }
}

impl Layer<'_> {
    pub fn find<'p>(&self, path: &'p str) -> Result<Node<'_, 'p>, Error> {
        match under(&self.prefix, path) {
            Some(inner) => self.source.find(inner),
            None => under(path, &self.prefix).map(|_| Node::Folder).ok_or(Error::NotFound),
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
        match &self.source {
            Source::Bundle(bundle) => list_packed(bundle.index()?, inner),
            Source::BundleFile(bundle) => list_packed(bundle.index()?, inner),
            Source::Folder(folder) => folder.list(inner),
            Source::Inputs(inputs) => inputs.list(inner),
        }
    }
}

fn list_packed(index: Index, folder: &str) -> Result<Vec<(String, bool)>, Error> {
    (Children::of(index, folder.as_bytes())?)
        .map(|child| match child? {
            // A program that walks the tree would never get out of such a folder.
            child if matches!(text(child.name), "" | "." | "..") => Err(Error::Damaged),
            child => Ok((text(child.name).into(), child.position.is_none())),
        })
        .collect()
}
