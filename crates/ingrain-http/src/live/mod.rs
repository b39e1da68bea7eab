//! The folders that a build script packed, served from the disk. Only [`live!`](crate::live!) uses the public
//! items here: they are not a stable interface.

mod disk;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use http::HeaderMap;
use ingrain_runtime::glob::Globs;

use crate::error::parse_glob;
use crate::site::{Contents, Representation, Site, entity_tag};
use crate::{Error, Files};

/// A [`Files`] for the bundle that the build script compiled under this name. In a debug build it serves the build's
/// inputs from the disk instead, with the same mounts, includes and excludes, so an edit shows at the next request.
///
/// ```ignore
/// let app = axum::Router::new().fallback_service(ingrain_http::live!("site").fallback("index.html"));
/// ```
///
/// A release build holds neither the inputs' paths nor the code that reads them. To decide otherwise, give
/// a condition: `live!("site", when = arguments.develop)`. The crate must also depend on `ingrain-runtime`.
#[macro_export]
macro_rules! live {
    ($name:literal $(,)?) => {
        $crate::live!($name, when = ::core::cfg!(debug_assertions))
    };
    ($name:literal, when = $condition:expr $(,)?) => {
        if $condition {
            use $crate::live::{Input, Recipe};
            let recipe = ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".ingrain-inputs.rs"));
            Recipe::serve(recipe, ::core::env!("CARGO_MANIFEST_DIR"))
        } else {
            $crate::Files::new(&$crate::__bundle!($name))
        }
    };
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

impl Recipe {
    pub fn serve(self, package: impl Into<PathBuf>) -> Files {
        let package = package.into();
        let compile =
            |globs: &[&str]| globs.iter().map(|glob| parse_glob(glob)).collect::<Result<Vec<_>, _>>().map(Globs::new);
        Files::of(Arc::new(Folders {
            inputs: self.inputs,
            include: compile(if self.include.is_empty() { &["*"] } else { self.include }),
            exclude: compile(self.exclude),
            links: self.links.iter().map(|link| package.join(link)).collect(),
            package,
        }))
    }
}

#[derive(Debug)]
struct Folders {
    package: PathBuf,
    inputs: &'static [Input],
    /// The build has parsed these too. If they fail all the same, nothing is served.
    include: Result<Globs, Error>,
    exclude: Result<Globs, Error>,
    links: Vec<PathBuf>,
}

impl Folders {
    fn selects(&self, path: &str) -> Result<bool, &Error> {
        Ok(self.include.as_ref()?.covers(path) && !self.exclude.as_ref()?.covers(path))
    }

    /// The regular file that `input` would put at `path` in the bundle.
    fn locate(&self, input: &Input, path: &str) -> io::Result<Option<PathBuf>> {
        let top = self.package.join(input.path);
        if !top.is_dir() {
            return Ok((path == input.as_file && top.is_file()).then_some(top));
        }
        let below = match input.as_folder {
            "" => Some(path),
            mount => path.strip_prefix(mount).and_then(|rest| rest.strip_prefix('/')),
        };
        below.map_or(Ok(None), |below| disk::file_below(&top, below, &self.links))
    }
}

impl Site for Folders {
    /// Nothing is compressed. A sibling such as `app.js.gz` is passed over too, since it would hide an edit.
    fn find(&self, path: &str, _: &HeaderMap) -> io::Result<Option<Representation>> {
        if !self.selects(path).map_err(|error| io::Error::other(error.clone()))? {
            return Ok(None);
        }
        for input in self.inputs {
            match self.locate(input, path).and_then(|file| file.as_deref().map(open).transpose()) {
                Ok(None) => {}
                // A front end's own build removes files at any moment.
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                found => return found,
            }
        }
        Ok(None)
    }

    fn is_live(&self) -> bool {
        true
    }
}

fn open(path: &Path) -> io::Result<Representation> {
    let file = fs::File::open(path)?;
    let metadata = file.metadata()?;
    let tag = entity_tag(&[&disk::stamp(&metadata).to_be_bytes()], None);
    Ok(Representation { contents: Contents::Disk(file), len: metadata.len(), tag, coding: None, varies: false })
}
