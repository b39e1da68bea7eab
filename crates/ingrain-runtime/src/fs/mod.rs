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

mod folder;
mod layer;
mod reader;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, is_separator};
use std::string::String;
use std::vec::Vec;

use folder::Folder;
use layer::{Layer, Node, Source};
pub use reader::Reader;

use crate::{Bundle, Error, overlay};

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
        self.add(prefix, Source::Bundle(bundle.checked()?))
    }

    /// Puts a folder or a `.ingrain` file on top.
    ///
    /// A folder is looked at afresh in every call, and a symbolic link in it counts as absent. A file is mapped, so it
    /// must not be written to while the tree lives. Replacing it, as `ingrain` does, is safe.
    pub fn add_path(&mut self, prefix: &str, path: impl AsRef<Path>) -> Result<(), Error> {
        self.add(prefix, Source::at(path.as_ref(), false)?)
    }

    /// As [`add_path`](Self::add_path), but links in the folder are followed, wherever they lead.
    pub fn add_path_following_links(&mut self, prefix: &str, path: impl AsRef<Path>) -> Result<(), Error> {
        self.add(prefix, Source::at(path.as_ref(), true)?)
    }

    fn add(&mut self, prefix: &str, source: Source<'a>) -> Result<(), Error> {
        self.layers.push(Layer { prefix: clean(prefix)?, source });
        Ok(())
    }

    /// A file's contents: borrowed, unless they were decompressed or read from a folder.
    pub fn open(&self, path: &str) -> Result<Cow<'_, [u8]>, Error> {
        match self.look_up(path, &clean(path)?)?.1 {
            Node::Packed(_, file) => file.contents(),
            Node::OnDisk(folder, path, _) => {
                overlay::contents(folder.open(path)?).map(Cow::Owned).map_err(overlay::to_error)
            }
            Node::Folder => Err(Error::NotFound),
        }
    }

    /// Starts to read a file piece by piece.
    pub fn stream(&self, path: &str) -> Result<Reader<'_>, Error> {
        match self.look_up(path, &clean(path)?)?.1 {
            Node::Packed(_, file) => file.stream().map(Reader::packed),
            Node::OnDisk(folder, path, _) => folder.open(path).map(Reader::on_disk),
            Node::Folder => Err(Error::NotFound),
        }
    }

    /// Reads no contents, and so suits polling for edits.
    pub fn stat(&self, path: &str) -> Result<Info, Error> {
        let clean_path = clean(path)?;
        let (layer, node) = self.look_up(path, &clean_path)?;
        let file = |size, stamp| Info { size, stamp, layer, is_folder: false };
        Ok(match node {
            Node::Packed(bundle, packed) => file(packed.size() as u64, layer::stamp(bundle, packed)?),
            Node::OnDisk(_, _, metadata) => file(metadata.len(), Folder::stamp(&metadata)),
            Node::Folder => Info { size: 0, stamp: 0, layer, is_folder: true },
        })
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

/// The path with no empty, `.` or `..` part.
fn clean(path: &str) -> Result<String, Error> {
    let mut parts = Vec::new();
    for part in path.split(is_separator) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or(Error::NotFound)?,
            _ if part.contains('\0') => return Err(Error::NotFound),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}
