//! One tree of files, made of layers: bundles, `.ingrain` files and folders.
//!
//! ```
//! # fn example(assets: ingrain_runtime::Bundle) -> Result<(), ingrain_runtime::Error> {
//! let mut fs = ingrain_runtime::fs::Fs::new();
//! fs.add_bundle("", assets)?;
//! fs.add_path("", "mods/winter")?;
//! let wall = fs.open("./tex//wall.png")?;
//! # Ok(()) }
//! ```
//!
//! The highest layer that has a path decides whether it is a file or a folder. Folders merge with those below
//! them. A file hides all that lower layers have at its path or under it.
//!
//! A path may have empty, `.` and `..` parts, and on Windows backslashes. It starts at the top of the tree, with or
//! without a slash, and one that climbs above the top is not found.

mod bundle_file;
mod folder;
#[doc(hidden)]
pub mod inputs;
mod layer;
mod overlay;
pub(crate) mod path;
mod reader;
mod stamp;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, is_separator};
use std::string::String;
use std::vec::Vec;
use std::{fs, vec};

use folder::Reach;
use inputs::{Inputs, Recipe};
use layer::{Layer, Node, Source};
use path::{can_be_on_disk, clean};
pub use reader::Reader;

use crate::{Bundle, Error};

/// Layers, the last on top. Any number of threads may read it.
#[derive(Debug, Default)]
pub struct Fs<'a> {
    layers: Vec<Layer<'a>>,
}

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// Uncompressed; 0 for a folder.
    pub size: u64,
    /// Changes when the file is edited or replaced; 0 for a folder. It is not a time.
    pub stamp: u64,
    /// The highest that has the path. The first that was added is 0.
    pub layer: usize,
    /// Otherwise it is a file.
    pub is_folder: bool,
}

/// A name in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Name {
    /// One part of a path.
    pub name: String,
    /// The highest that has it.
    pub layer: usize,
    /// Otherwise it is a file.
    pub is_folder: bool,
}

impl<'a> Fs<'a> {
    /// A tree with no layers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts a bundle on top. Its files appear in the folder `prefix`.
    pub fn add_bundle(&mut self, prefix: &str, bundle: Bundle<'a>) -> Result<(), Error> {
        bundle.index().and_then(|_| self.add(prefix, Source::Bundle(bundle)))
    }

    /// Puts a folder or a `.ingrain` file on top.
    ///
    /// A folder is looked at afresh in every call, and a symbolic link in it counts as absent. A file stays open, so
    /// the tree keeps the old contents if it is replaced, as `ingrain` does. Once it is written to, reading it gives
    /// [`Error::Damaged`].
    pub fn add_path(&mut self, prefix: &str, path: impl AsRef<Path>) -> Result<(), Error> {
        self.add(prefix, Source::at(path.as_ref(), Reach::NoLinks)?)
    }

    /// As [`add_path`](Self::add_path), but links in the folder are followed, wherever they lead.
    pub fn add_path_following_links(&mut self, prefix: &str, path: impl AsRef<Path>) -> Result<(), Error> {
        self.add(prefix, Source::at(path.as_ref(), Reach::AllLinks)?)
    }

    fn add(&mut self, prefix: &str, source: Source<'a>) -> Result<(), Error> {
        self.layers.push(Layer { prefix: clean(prefix)?, source });
        Ok(())
    }

    #[doc(hidden)]
    pub fn __of_bundle(bundle: Bundle<'a>) -> Self {
        Self::of(Source::Bundle(bundle))
    }

    #[doc(hidden)]
    pub fn __of_inputs(recipe: Recipe, package: impl AsRef<Path>) -> Self {
        Self::of(Source::Inputs(Inputs::new(recipe, package.as_ref())))
    }

    fn of(source: Source<'a>) -> Self {
        Self { layers: vec![Layer { prefix: String::new(), source }] }
    }

    /// A file's contents: borrowed, unless they were decompressed or read from the disk.
    pub fn open(&self, path: &str) -> Result<Cow<'_, [u8]>, Error> {
        match self.look_up(path, &clean(path)?)?.1 {
            Node::Packed(_, file) => file.contents(),
            Node::InFile(member) => member.contents().map(Cow::Owned),
            Node::OnDisk(folder, path, _) => folder.read(path).map(Cow::Owned),
            Node::Folder => Err(Error::NotFound),
        }
    }

    /// Starts to read a file piece by piece.
    pub fn stream(&self, path: &str) -> Result<Reader<'_>, Error> {
        Reader::of(self.look_up(path, &clean(path)?)?.1)
    }

    /// For `ingrain-http`, whose responses outlive any borrow: a file on the disk, and its stamp. The path must be clean.
    #[doc(hidden)]
    pub fn __open_on_disk(&self, path: &str) -> Result<(fs::File, u64), Error> {
        let found = can_be_on_disk(path).then(|| self.look_up(path, path)).transpose()?;
        let Some((_, Node::OnDisk(folder, path, metadata))) = found else { return Err(Error::NotFound) };
        let stamp = stamp::of_disk(&metadata);
        Ok((folder.open(path)?, stamp))
    }

    /// Reads no contents, and so suits polling for edits.
    ///
    /// For a file that has just changed, it waits until the file system's clock has moved on, so that no edit is
    /// missed. That takes at most 20 ms, or a second or two on a file system that keeps whole seconds.
    pub fn stat(&self, path: &str) -> Result<Info, Error> {
        let clean_path = clean(path)?;
        let (layer, node) = self.look_up(path, &clean_path)?;
        let (size, stamp) = match node {
            Node::Packed(bundle, file) => {
                (file.size() as u64, stamp::of_packed(file.try_hash(), bundle.hash()?, file.position()))
            }
            Node::InFile(member) => {
                (member.entry.size, stamp::of_packed(member.hash(), &member.bundle.header.hash, member.position))
            }
            Node::OnDisk(_, _, metadata) => (metadata.len(), stamp::of_disk(&metadata)),
            Node::Folder => return Ok(Info { size: 0, stamp: 0, layer, is_folder: true }),
        };
        Ok(Info { size, stamp, layer, is_folder: false })
    }

    /// What all layers have in one folder: each name once, sorted. A name that is not UTF-8 is left out.
    pub fn list(&self, folder: &str) -> Result<Vec<Name>, Error> {
        let folder = clean(folder)?;
        let mut names = BTreeMap::new();
        let mut below = self.layers.len();
        while let Some((layer, Node::Folder)) = self.find_below(below, &folder)? {
            for (name, is_folder) in self.layers[layer].list(&folder)? {
                names.entry(name).or_insert((layer, is_folder));
            }
            below = layer;
        }
        if below == self.layers.len() {
            return Err(Error::NotFound);
        }
        Ok(names.into_iter().map(|(name, (layer, is_folder))| Name { name, layer, is_folder }).collect())
    }

    fn look_up<'p>(&self, given: &str, path: &'p str) -> Result<(usize, Node<'_, 'p>), Error> {
        let must_be_folder = matches!(given.rsplit(is_separator).next(), Some("" | "." | ".."));
        let found = self.find_below(self.layers.len(), path)?;
        found.filter(|(_, node)| !must_be_folder || matches!(node, Node::Folder)).ok_or(Error::NotFound)
    }

    /// The highest of the lowest `count` layers that has the path.
    fn find_below<'p>(&self, count: usize, path: &'p str) -> Result<Option<(usize, Node<'_, 'p>)>, Error> {
        for (number, layer) in self.layers[..count].iter().enumerate().rev() {
            match layer.find(path) {
                Err(Error::NotFound) if number > 0 && !layer.has_file_on_the_way(path) => {}
                Err(Error::NotFound) => break,
                found => return Ok(Some((number, found?))),
            }
        }
        Ok(None)
    }
}
