//! A build script's inputs, read from the disk as the tree that it would pack now. Only [`live!`](crate::live) uses
//! the public items here: they are not a stable interface.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::folder::{Folder, Reach};
use super::path::under;
use crate::Error;
use crate::glob::{Glob, Globs};

/// An [`Fs`](crate::fs::Fs) with the bundle that the build script compiled under this name: `let fs = live!("assets");`.
///
/// In a debug build it has the build's inputs on the disk instead, with the same mounts, includes and excludes, so an
/// edit shows at once. A release build does not hold the inputs' paths. To decide otherwise, give a condition:
/// `live!("assets", when = arguments.develop)`.
#[macro_export]
macro_rules! live {
    ($name:literal $(,)?) => {
        $crate::live!($name, when = ::core::cfg!(debug_assertions))
    };
    ($name:literal, when = $condition:expr $(,)?) => {
        if $condition && $crate::fs::inputs::is_at_home(::core::env!("CARGO_MANIFEST_DIR")) {
            use $crate::fs::inputs::{Input, Recipe};
            let recipe = ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".ingrain-inputs.rs"));
            $crate::fs::Fs::__of_inputs(recipe, ::core::env!("CARGO_MANIFEST_DIR"))
        } else {
            $crate::fs::Fs::__of_bundle($crate::bundle!($name))
        }
    };
}

/// Whether the package's folder exists. A program that was copied to another machine has only its bundle.
pub fn is_at_home(package: &str) -> bool {
    Path::new(package).is_dir()
}

/// What `ingrain::Build` was given. Paths on the disk start from the package's folder.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recipe {
    pub inputs: &'static [Input],
    pub include: &'static [&'static str],
    pub exclude: &'static [&'static str],
    /// The symbolic links that the build followed.
    pub links: &'static [&'static str],
}

/// An optional input may yet turn out to be a file or a folder, so it has a place in the bundle for each.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub path: &'static str,
    pub as_folder: &'static str,
    pub as_file: &'static str,
}

#[derive(Debug)]
pub(super) struct Inputs {
    mounts: Vec<(Input, Folder)>,
    include: Globs,
    exclude: Globs,
}

impl Inputs {
    pub fn new(recipe: Recipe, package: &Path) -> Self {
        let links: Arc<[PathBuf]> = recipe.links.iter().map(|link| package.join(link)).collect();
        let folder = |input: &Input| Folder { path: package.join(input.path), reach: Reach::AsBuilt(links.clone()) };
        let compile = |globs: &[&str]| {
            Globs::new(globs.iter().map(|glob| glob.parse::<Glob>().expect("the build has parsed it with this code")))
        };
        Self {
            mounts: recipe.inputs.iter().map(|input| (*input, folder(input))).collect(),
            include: compile(if recipe.include.is_empty() { &["*"] } else { recipe.include }),
            exclude: compile(recipe.exclude),
        }
    }

    /// Each input that exists now: its path in the tree, and whether it is a folder.
    fn mounted(&self) -> impl Iterator<Item = (&str, &Folder, bool)> {
        self.mounts.iter().filter_map(|(input, folder)| match folder.metadata("").ok()? {
            found if found.is_dir() => Some((input.as_folder, folder, true)),
            found => found.is_file().then_some((input.as_file, folder, false)),
        })
    }

    fn selects(&self, path: &str) -> bool {
        self.include.covers(path) && !self.exclude.covers(path)
    }

    /// The input that has a file at `path`, and the file's path within that input.
    pub fn file<'p>(&self, path: &'p str) -> Result<Option<(&Folder, &'p str, Metadata)>, Error> {
        for (place, folder, _) in self.mounted().take_while(|_| self.selects(path)) {
            let Some(inner) = under(place, path) else { continue };
            if let Some(metadata) = if_found(folder.metadata(inner))?.filter(Metadata::is_file) {
                return Ok(Some((folder, inner, metadata)));
            }
        }
        Ok(None)
    }

    /// A bundle has no empty folders.
    pub fn has_a_file_under(&self, folder: &str) -> Result<bool, Error> {
        for (name, is_folder) in self.unfiltered(folder)? {
            if self.has(folder, &name, is_folder)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn list(&self, folder: &str) -> Result<Vec<(String, bool)>, Error> {
        let keep =
            |(name, is_folder): (String, bool)| Ok(self.has(folder, &name, is_folder)?.then_some((name, is_folder)));
        self.unfiltered(folder)?.into_iter().map(keep).filter_map(Result::transpose).collect()
    }

    fn has(&self, folder: &str, name: &str, is_folder: bool) -> Result<bool, Error> {
        let path = if folder.is_empty() { name } else { &[folder, name].join("/") };
        if is_folder { self.has_a_file_under(path) } else { Ok(self.selects(path)) }
    }

    /// What the inputs have in one folder, unless it is excluded as a whole. A name may come more than once.
    fn unfiltered(&self, path: &str) -> Result<Vec<(String, bool)>, Error> {
        let mut names = Vec::new();
        for (place, folder, is_folder) in self.mounted().take_while(|_| !self.exclude.covers(path)) {
            if let Some(inner) = under(place, path) {
                let listed = folder.metadata(inner).and_then(|_| folder.list(inner));
                names.extend(if_found(listed)?.into_iter().flatten());
            } else if let Some(rest) = under(path, place) {
                names.push(rest.split_once('/').map_or((rest.into(), is_folder), |(name, _)| (name.into(), true)));
            }
        }
        Ok(names)
    }
}

/// A front end's own build removes files at any moment, so absence is never an error.
fn if_found<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::NotFound) => Ok(None),
        found => found.map(Some),
    }
}
