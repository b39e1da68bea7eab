//! Temporary files that either get their final name or vanish.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::Destination;
use crate::error::{Cannot, Result};
use crate::host;
use crate::threads::lock;

/// The temporary files that have a name. Holding the lock keeps an interrupt from coming between
/// one rename and the next.
static NAMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes the temporary files of all running jobs, and blocks those jobs before they create or
/// rename another. Call it just before the process exits on an interrupt, and at no other time.
pub fn abandon_outputs() {
    let named = lock(&NAMED);
    for path in named.iter() {
        let _nothing_more_to_do = fs::remove_file(path);
    }
    std::mem::forget(named);
}

pub(super) struct Temporary {
    file: Arc<File>,
    /// `None` where the host can make a file without one.
    name: Option<PathBuf>,
}

impl Temporary {
    pub fn create(folder: &Path, mode: u32) -> io::Result<Self> {
        if let Some(file) = host::create_unnamed(folder, mode) {
            return Ok(Self { file: Arc::new(file), name: None });
        }
        let mut named = lock(&NAMED);
        // The errors of `tempfile_in` would name a file that the user has never heard of.
        let (file, name) = name_builder().make_in(folder, |name| host::create_new(name, mode))?.keep()?;
        named.push(name.clone());
        Ok(Self { file: Arc::new(file), name: Some(name) })
    }

    pub fn file(&self) -> &Arc<File> {
        &self.file
    }

    fn rename(&self, path: &Path) -> io::Result<()> {
        if let Some(name) = &self.name {
            return fs::rename(name, path);
        }
        match (host::give_name(&self.file, path), path.parent()) {
            // Only a rename replaces a file in one step, and that needs a name to start from.
            (Err(error), Some(folder)) if error.kind() == io::ErrorKind::AlreadyExists => {
                let passing = name_builder().make_in(folder, |name| host::give_name(&self.file, name))?;
                Ok(passing.persist(path)?)
            }
            (result, _) => result,
        }
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let Some(name) = &self.name else { return };
        let mut named = lock(&NAMED);
        named.retain(|other| other != name);
        let _gone_if_renamed = fs::remove_file(name);
    }
}

fn name_builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".ingrain-");
    builder
}

pub(super) fn rename_all<'a>(files: impl Iterator<Item = (&'a Temporary, &'a Destination)>) -> Result<()> {
    let _uninterrupted = lock(&NAMED);
    for (temporary, destination) in files {
        let path = destination.resolved().unwrap_or(destination.path());
        temporary.rename(path).cannot("write", destination.path())?;
    }
    Ok(())
}
