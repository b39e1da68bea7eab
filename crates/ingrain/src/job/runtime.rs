//! Writes the runtime's sources, for programs in other languages than Rust.

use std::path::Path;

use ingrain_runtime::sources::{FILES, INTERCEPT};

use crate::base::error::{ErrorKind, Result};
use crate::base::progress::Progress;
use crate::io::output;
use crate::job::outputs::advice::OutputAdvice;
use crate::job::outputs::header::derived_destination;
use crate::job::outputs::if_changed;

/// Writes the runtime's sources into `folder`, which is made if need be. A file that is up to date
/// keeps its time, and one that ingrain did not write is never replaced.
pub fn write_runtime(folder: impl AsRef<Path>) -> Result<()> {
    write_sources(folder.as_ref(), FILES)
}

/// The name and text of every C file, for build systems that choose which to compile.
pub fn c_files() -> Vec<(&'static str, &'static str)> {
    FILES.iter().chain(INTERCEPT).copied().filter(|(name, _)| !name.starts_with("cmake/")).collect()
}

/// As [`write_runtime`], for these names and texts.
pub fn write_sources(folder: &Path, sources: &[(&str, &str)]) -> Result<()> {
    let paths = sources.iter().map(|(name, _)| folder.join(name));
    let destinations = paths.clone().map(|path| derived_destination(&path, OutputAdvice::FreeFolder));
    // A refusal must come before any folder is made.
    let in_the_way = destinations.clone().filter_map(Result::err).find(|error| error.kind() == ErrorKind::Conflict);
    in_the_way.map_or(Ok(()), Err)?;
    paths.clone().try_for_each(|path| output::make_folders(path.parent().unwrap_or(folder)))?;

    let mut files = Vec::new();
    for (destination, (_, text)) in destinations.zip(sources) {
        files.extend(if_changed(destination?, text.as_bytes().to_vec(), &Progress::default())?);
    }
    output::commit(files)
}
