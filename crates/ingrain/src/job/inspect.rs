//! What a linker sees in a file: for when a link fails, or a program is too large.
//!
//! Only tables are read, so the memory and time needed don't depend on the size of the contents.
//! It is public only for the command, and is not stable. Rust programs should use the `object` crate.

use std::path::Path;

use super::container;
use crate::base::error::Result;
pub use crate::format::common::inspection::{Anchor, Inspection, Relocation, Section, Symbol};
use crate::format::envelope::{self, Member, Opened};

/// The file at `path`, or each member of an archive or fat file. Each is read when it is reached.
pub fn open(path: impl AsRef<Path>) -> Result<impl Iterator<Item = Result<Inspection>>> {
    let path = path.as_ref().to_owned();
    let file = container::open_whole(&path)?;
    let file_size = file.len();
    let Opened { envelope, members } = envelope::open_as_stored(file).map_err(|error| error.in_file(&path))?;
    Ok(members.into_iter().map(move |Member { label, bytes, program, .. }| {
        let size = if program.is_some() { file_size } else { bytes.len() };
        let mut inspection = Inspection { member: label.unwrap_or_default(), size, ..Inspection::default() };
        let outcome = match program {
            Some(program) => inspection.read_flash(envelope.kind, program),
            None => inspection.read(&bytes),
        };
        match outcome {
            Ok(()) => {}
            Err(error) if inspection.member.is_empty() || error.is_access_failure() => return Err(error.in_file(&path)),
            // An archive can hold anything, and its other members still matter.
            Err(error) => inspection.warnings.push(error.to_string()),
        }
        Ok(inspection)
    }))
}
