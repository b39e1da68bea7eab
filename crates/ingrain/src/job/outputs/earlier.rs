//! Tells the output of an earlier run, which may be replaced, from a file of the user's.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use ingrain_runtime::format::MAGIC;

use super::{depfile, header};
use crate::base::error::{Cannot, ErrorKind, Result};
use crate::io::output::Destination;
use crate::io::plan::View;
use crate::io::source::Source;
use crate::select::OwnOutputs;

/// A job's outputs, with the main one first, as the selection needs to know them.
pub(crate) fn own_outputs<'a>(destinations: impl IntoIterator<Item = &'a Destination>) -> OwnOutputs<'a> {
    OwnOutputs { destinations: destinations.into_iter().collect(), is_main_output: is_output, is_companion }
}

/// Whether the file could be the main output of a command that writes a bundle.
fn is_output(path: &Path) -> Result<bool> {
    let in_records = format!("{:016X}", u64::from_be_bytes(MAGIC));
    Ok(is_empty(path)?
        || header::is_generated(path).cannot("read", path)?
        || contains(path, &MAGIC)?
        || contains(path, in_records.as_bytes())?)
}

/// Whether the file could be a header, depfile or import library that went with `output`.
fn is_companion(path: &Path, output: &Destination) -> Result<bool> {
    let is_depfile = || File::open(path).and_then(|file| depfile::is_rule(BufReader::new(file), output));
    Ok(is_empty(path)?
        || header::is_generated(path).cannot("read", path)?
        || is_depfile().cannot("read", path)?
        || is_import_library(path, output.path())?)
}

/// The user names only the DLL, so a static library that happens to share its stem must stay.
pub(super) fn import_library_destination(dll: &Path) -> Result<Destination> {
    let path = dll.with_extension("lib");
    let destination = Destination::of(&path)?;
    if path.is_file() && !is_empty(&path)? && !is_import_library(&path, dll)? {
        let message = "exists, and is not the DLL's import library, which goes there; move it, or rename the DLL";
        return Err(ErrorKind::Conflict.because(message).in_file(path));
    }
    Ok(destination)
}

fn is_import_library(path: &Path, dll: &Path) -> Result<bool> {
    let stem = dll.file_stem().unwrap_or_default().to_string_lossy();
    contains(path, format!("__IMPORT_DESCRIPTOR_{stem}\0").as_bytes())
}

/// An empty file may always be replaced: nothing is lost, and `mktemp` makes outputs that way.
fn is_empty(path: &Path) -> Result<bool> {
    Ok(fs::metadata(path).cannot("read", path)?.len() == 0)
}

fn contains(path: &Path, text: &[u8]) -> Result<bool> {
    let metadata = fs::metadata(path).cannot("read", path)?;
    let file = View::range(Source::at(path.to_owned(), &metadata), 0, metadata.len());
    Ok(file.find(0..file.len(), text)?.is_some())
}
