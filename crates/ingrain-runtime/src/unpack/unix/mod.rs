//! The cache on Unix.

mod locks;
mod places;

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

pub(super) use locks::{hold, lock_folder, move_unheld};
pub(super) use places::{caches, check_private_folder, claim_folder, is_private_file};

/// For 1,000 files, `syncfs` takes a tenth of the time of an `fsync` each. But it waits for other programs' data too.
pub(super) const MOST_FILES_SYNCED_SINGLY: usize = if cfg!(target_os = "linux") { 16 } else { usize::MAX };

/// For a C function that returns -1 and sets `errno`.
fn checked(status: libc::c_int) -> io::Result<()> {
    if status == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub(super) fn used_at(version: &Metadata) -> impl Ord + use<> {
    (version.ctime(), version.ctime_nsec())
}

/// The file is read-only, so that no program edits it by mistake.
pub(super) fn create_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o400).open(path)
}

/// On macOS, `File::sync_all` also empties the drive's own cache, which is too slow to do for each file.
pub(super) fn sync_file(file: &File) -> io::Result<()> {
    // SAFETY: the descriptor is open.
    match checked(unsafe { libc::fsync(file.as_raw_fd()) }) {
        // This file system has nothing to sync.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
        result => result,
    }
}

/// Brings to the disk whatever [`sync_file`] has not.
pub(super) fn finish_syncing(folder: &Path, has_synced_each: bool) -> io::Result<()> {
    let folder = File::open(folder)?;
    #[cfg(target_os = "linux")]
    if !has_synced_each {
        // SAFETY: the descriptor is open.
        return checked(unsafe { libc::syncfs(folder.as_raw_fd()) });
    }
    if cfg!(target_vendor = "apple") && has_synced_each {
        // Not every drive can empty its cache.
        let _ = folder.sync_all();
    }
    Ok(())
}

pub(super) fn make_executable(path: &Path) -> io::Result<()> {
    let is_executable = fs::metadata(path)?.mode() & 0o100 != 0;
    if is_executable { Ok(()) } else { fs::set_permissions(path, Permissions::from_mode(0o500)) }
}
