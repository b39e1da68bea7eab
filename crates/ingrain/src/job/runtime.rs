//! Writes the sources that go into a C, C++ or Lua program.

use std::fs;
use std::path::Path;

use ingrain_runtime::sources::FILES;

use crate::base::error::{Cannot, Result};
use crate::base::progress::Progress;
use crate::io::output;
use crate::job::outputs::advice::OutputAdvice;
use crate::job::outputs::header::derived_destination;
use crate::job::outputs::if_changed;

/// Writes the runtime's sources into `folder`, which is made if need be. A file that is up to date
/// keeps its time, and one that ingrain did not write is never replaced.
pub fn write_runtime(folder: impl AsRef<Path>) -> Result<()> {
    let mut files = Vec::new();
    for (name, text) in FILES {
        let path = folder.as_ref().join(name);
        let parent = path.parent().unwrap_or(folder.as_ref());
        fs::create_dir_all(parent).cannot("make the folder", parent)?;
        let destination = derived_destination(&path, OutputAdvice::FreeFolder)?;
        files.extend(if_changed(destination, text.as_bytes().to_vec(), &Progress::default())?);
    }
    output::commit(files)
}
