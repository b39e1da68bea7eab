//! The cache on Windows. A version is held by a handle that forbids renaming it.

mod access;

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf, absolute};
use std::time::SystemTime;
use std::{env, mem};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_GENERIC_READ, FILE_SHARE_READ, FILE_SHARE_WRITE, FILE_WRITE_ATTRIBUTES,
    READ_CONTROL,
};

/// Only an administrator may flush a whole volume.
pub(super) const MOST_FILES_SYNCED_SINGLY: usize = usize::MAX;

/// `%LOCALAPPDATA%`, and then `ingrain` in the user's temporary folder.
pub(super) fn caches() -> impl Iterator<Item = io::Result<PathBuf>> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).into_iter().map(absolute);
    let own_folder_in = |temporary: io::Result<PathBuf>| {
        let cache = temporary?.join("ingrain");
        claim_folder(&cache).map(|()| cache)
    };
    variable("LOCALAPPDATA").chain(variable("TEMP").map(own_folder_in))
}

/// A link or junction is refused too.
pub(super) fn check_private_folder(path: &Path) -> io::Result<()> {
    let is_folder = fs::symlink_metadata(path)?.is_dir();
    let folder = File::options().access_mode(READ_CONTROL).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
    if is_folder && access::is_private(&folder) { Ok(()) } else { Err(ErrorKind::PermissionDenied.into()) }
}

/// Makes the folder if need be, and checks that it is private.
pub(super) fn claim_folder(path: &Path) -> io::Result<()> {
    match fs::create_dir(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => check_private_folder(path),
    }
}

/// A file takes its access from the folder.
pub(super) fn is_private_file(_: &Metadata) -> bool {
    true
}

/// Waits for other threads and processes. Only a file can be locked.
pub(super) fn lock_folder(path: &Path) -> io::Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(path.join(".lock"))?;
    file.lock().map(|()| file)
}

/// The handle stays open until the process ends.
pub(super) fn hold(version: &Path, _pin: &Path) -> io::Result<()> {
    let folder = File::options()
        .access_mode(FILE_GENERIC_READ | FILE_WRITE_ATTRIBUTES)
        .share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(version)?;
    // The time tells which versions were used last.
    let _ = folder.set_modified(SystemTime::now());
    mem::forget(folder);
    Ok(())
}

pub(super) fn used_at(version: &Metadata) -> impl Ord + use<> {
    version.modified().ok()
}

/// Fails while any process holds the version.
pub(super) fn move_unheld(version: &Path, _pin: &Path, to: &Path) -> bool {
    fs::rename(version, to).is_ok()
}

pub(super) fn create_file(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub(super) fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub(super) fn finish_syncing(_: &Path, _has_synced_each: bool) -> io::Result<()> {
    Ok(())
}

/// On Windows a file's name decides whether it can be run.
pub(super) fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}
