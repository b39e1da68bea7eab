//! Writes the runtime's sources, for programs in other languages than Rust.

use std::path::Path;

use ingrain_runtime::sources::FILES;

use crate::base::error::{ErrorKind, Result};
use crate::base::progress::Progress;
use crate::io::output;
use crate::job::outputs::advice::OutputAdvice;
use crate::job::outputs::header::derived_destination;
use crate::job::outputs::if_changed;

/// Writes the runtime's sources into `folder`, which is made if need be. A file that is up to date
/// keeps its time, and one that ingrain did not write is never replaced.
pub fn write_runtime(folder: impl AsRef<Path>) -> Result<()> {
    let destinations =
        FILES.iter().map(|(name, _)| derived_destination(&folder.as_ref().join(name), OutputAdvice::FreeFolder));
    // A refusal must come before any folder is made.
    let in_the_way = destinations.clone().filter_map(Result::err).find(|error| error.kind() == ErrorKind::Conflict);
    in_the_way.map_or(Ok(()), Err)?;
    let deepest = folder.as_ref().join("cmake");
    output::make_folders(&deepest)?;

    let mut files = Vec::new();
    for (destination, (_, text)) in destinations.zip(FILES) {
        files.extend(if_changed(destination?, text.as_bytes().to_vec(), &Progress::default())?);
    }
    output::commit(files)
}
