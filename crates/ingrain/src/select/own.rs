//! Keeps a job from packing its own outputs, and from writing over an input.

use std::path::Path;

use crate::base::error::Result;
use crate::io::host::FileId;
use crate::io::output::Destination;

/// The files that a job will write, and how to recognise those that an earlier run left.
pub(crate) struct OwnOutputs<'a> {
    /// The main output comes first.
    pub destinations: Vec<&'a Destination>,
    pub is_main_output: fn(&Path) -> Result<bool>,
    /// Is also given the main output.
    pub is_companion: fn(&Path, &Destination) -> Result<bool>,
}

impl OwnOutputs<'_> {
    /// Fails if an output would replace this file, which the user named as an input.
    pub(super) fn spare(&self, path: &Path, id: Option<FileId>) -> Result<()> {
        self.destinations.iter().try_for_each(|output| output.spare(path, id))
    }

    /// Whether a file that was found in a folder is an output of an earlier run. Fails if an output
    /// would replace a file of the user's: a typo in its name must not cost them a source file.
    pub(super) fn contains(&self, path: &Path, id: Option<FileId>) -> Result<bool> {
        let Some(at) = self.destinations.iter().position(|output| output.replaces(path, id)) else { return Ok(false) };
        let is_ours = match at {
            0 => (self.is_main_output)(path)?,
            _ => (self.is_companion)(path, self.destinations[0])?,
        };
        if !is_ours {
            self.destinations[at].spare(path, id)?;
        }
        Ok(true)
    }
}
