//! The resources that Windows itself reads from a program: its icon, its manifest and its version.
//!
//! Each is put into a tree, which is empty for an object. Where the tree has one already, it is replaced in
//! every language, since Windows picks among those by the user's.

mod icon;
mod manifest;
mod png;
mod version;

pub(crate) use icon::Icon;
pub(crate) use manifest::Manifest;
pub(crate) use version::Info;

use super::resources::{Key, Tree};
use crate::base::error::{Result, fail};
use crate::io::plan::{Plan, View};

/// US English, which `rc` also gives a resource that names no language. It must not be the neutral one:
/// that is how GNU ld and lld know MinGW's default manifest, which they drop for another.
const DEFAULT_LANGUAGE: u16 = 0x409;
/// Windows has about half as many. Each gets its own copy of what is set.
const MAX_LANGUAGES: usize = 1024;

/// What to set. The rest stays.
pub(crate) struct Settings {
    pub icon: Option<Icon>,
    pub manifest: Option<Manifest>,
    pub info: Info,
}

impl Settings {
    pub fn is_empty(&self) -> bool {
        self.icon.is_none() && self.manifest.is_none() && self.info.is_empty()
    }

    /// A tree that holds these and nothing else.
    pub fn to_tree(&self, is_dll: bool) -> Result<Tree> {
        let mut tree = Tree::default();
        self.apply(&mut tree, &View::default(), is_dll)?;
        Ok(tree)
    }

    /// `file` is the one that `tree` was read from.
    pub(super) fn apply(&self, tree: &mut Tree, file: &View, is_dll: bool) -> Result<()> {
        if let Some(icon) = &self.icon {
            icon.apply(tree, file)?;
        }
        if let Some(manifest) = &self.manifest {
            manifest.apply(tree, is_dll)?;
        }
        if !self.info.is_empty() {
            self.info.apply(tree, file, is_dll)?;
        }
        Ok(())
    }
}

/// Those that a resource has, or the default. Never empty.
fn languages(tree: &Tree, kind: &Key, name: &Key) -> Result<Vec<Key>> {
    let existing: Vec<Key> = tree.languages(kind, name).map(|(language, _)| language.clone()).collect();
    match existing.len() {
        0 => Ok(vec![Key::Number(DEFAULT_LANGUAGE.into())]),
        1..=MAX_LANGUAGES => Ok(existing),
        count => fail!(Limit, "has a resource in {count} languages; the limit is {MAX_LANGUAGES}"),
    }
}

fn set_in_every_language(tree: &mut Tree, kind: &Key, name: &Key, data: &Plan) -> Result<()> {
    for language in languages(tree, kind, name)? {
        tree.set(kind.clone(), name.clone(), language, data.clone());
    }
    Ok(())
}

/// The little-endian number at `offset`, if the bytes reach that far.
fn word(bytes: &[u8], offset: usize) -> Option<u16> {
    bytes.get(offset..)?.first_chunk().copied().map(u16::from_le_bytes)
}

fn double_word(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}
