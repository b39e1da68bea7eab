//! A bundle as real files, in a private cache. C's `ingrain_unpack` keeps the same folders and locks, so programs in
//! both languages can share them.
//!
//! ```text
//! CACHE/NAME/         the program's folder, which is locked while anything in it is checked or changed
//! CACHE/NAME/HASH/    one version
//! CACHE/NAME/.HASH    that version's pin: an empty file, which its users keep locked on Linux
//! CACHE/NAME/.draft/  files that are being written, or a version that is being removed
//! ```

mod filling;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

use std::cmp::Reverse;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use std::{format, fs};

use crate::fs::path::can_be_on_disk;
use crate::{Bundle, Error};

/// Beside those in use. Someone may run two releases by turns.
const OLD_VERSIONS_KEPT: usize = 2;

impl Bundle<'_> {
    /// Writes the files to `CACHE/name/HASH`, unless they are there already, and returns that folder.
    ///
    /// The folder is whole, or the call fails. No other user can write to it, and it is kept until the process ends;
    /// on Unix, until its children end too. Older versions under the same `name` are removed, but for the two that were
    /// used last and any that is in use.
    pub fn unpack(&self, name: &str) -> Result<PathBuf, Error> {
        let version: String = self.hash()?.iter().map(|byte| format!("{byte:02x}")).collect();
        if !can_be_on_disk(name) || name.contains('/') {
            return Err(Error::Io(ErrorKind::InvalidInput));
        }
        let mut first_cause = ErrorKind::NotFound;
        for cache in system::caches() {
            let cause = match cache.and_then(|cache| unpack_in(self, &cache.join(name), &version)) {
                Ok(folder) => return Ok(folder),
                Err(error) => error.downcast().map_or_else(|error| Ok(error.kind()), Err)?,
            };
            match cause {
                // These lie in the bundle or the process, so another cache would fail too.
                ErrorKind::InvalidInput | ErrorKind::AlreadyExists | ErrorKind::FileTooLarge => {
                    return Err(Error::Io(cause));
                }
                _ if first_cause == ErrorKind::NotFound => first_cause = cause,
                _ => {}
            }
        }
        Err(Error::Io(first_cause))
    }
}

fn unpack_in(bundle: &Bundle, program: &Path, version_name: &str) -> io::Result<PathBuf> {
    let [version, draft] = [version_name, ".draft"].map(|name| program.join(name));
    filling::make_private_folder(program)?;
    let _lock = system::lock_folder(program)?;
    // First, since the room may be needed. A draft is left only by a process that was killed.
    filling::remove(&draft);
    remove_old_versions(program, &draft, version_name);
    filling::fill(bundle, &version, &draft)?;
    system::hold(&version, &pin_of(program, version_name))?;
    Ok(version)
}

fn pin_of(program: &Path, version_name: &str) -> PathBuf {
    program.join(format!(".{version_name}"))
}

/// A failure here only leaves an old version for the next time.
fn remove_old_versions(program: &Path, draft: &Path, current: &str) {
    let as_old_version = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let is_hash =
            name.len() == current.len() && name.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        let metadata = entry.metadata().ok().filter(|found| found.is_dir() && is_hash && name != current)?;
        Some((Reverse(system::used_at(&metadata)), name))
    };
    let mut versions: Vec<_> =
        fs::read_dir(program).into_iter().flatten().flatten().filter_map(as_old_version).collect();
    versions.sort_unstable();
    for (_, name) in versions.iter().skip(OLD_VERSIONS_KEPT) {
        let (version, pin) = (program.join(name), pin_of(program, name));
        if system::move_unheld(&version, &pin, draft) {
            filling::remove(&pin);
            filling::remove(draft);
        }
    }
}
