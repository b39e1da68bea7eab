//! Makes two updates of one file take turns.

use std::fs::{self, File};
use std::path::Path;

use super::{identity, identity_of_open};

pub struct UpdateLock {
    _locked: File,
}

impl UpdateLock {
    /// Waits for the lock on a resolved path. `None` if the system gives none.
    pub fn take(path: &Path) -> Option<Self> {
        loop {
            let file = File::open(path).ok()?;
            file.lock().ok()?;
            // The update that we waited for may have replaced the file, and then we hold the old one.
            if identity_of_open(&file)? == identity(path, &fs::metadata(path).ok()?)? {
                return Some(Self { _locked: file });
            }
        }
    }
}
