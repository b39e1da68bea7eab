//! Files on Unix.

#[cfg(feature = "update")]
mod attributes;
#[cfg(feature = "update")]
mod lock;

use std::ffi::{CString, OsString};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::{AsFd, IntoRawFd};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

#[cfg(feature = "update")]
pub use attributes::{inherit, mode};
#[cfg(feature = "update")]
pub use lock::UpdateLock;

use super::FileId;

/// For a C function that returns -1 and sets `errno`.
pub(super) fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

pub(super) fn c_path(path: impl AsRef<Path>) -> io::Result<CString> {
    Ok(CString::new(path.as_ref().as_os_str().as_encoded_bytes())?)
}

/// The file's identity, on systems whose metadata has it.
pub fn file_id(metadata: &Metadata) -> Option<FileId> {
    Some(FileId { device: metadata.dev(), inode: [metadata.ino(), 0] })
}

/// The identity of the file or link at `path`, which `metadata` describes.
pub fn identity(_path: &Path, metadata: &Metadata) -> Option<FileId> {
    file_id(metadata)
}

pub fn identity_of_open(file: &File) -> Option<FileId> {
    file_id(&file.metadata().ok()?)
}

/// The name in the directory entry that `path` leads to. On macOS, `realpath` corrects its case.
pub fn stored_name(path: &Path) -> Option<OsString> {
    path.symlink_metadata().ok().filter(|metadata| !metadata.is_symlink())?;
    Some(path.canonicalize().ok()?.file_name()?.to_owned())
}

/// Whether this may be a `/sys` file, which reports the size of a page and has no blocks.
pub fn size_is_nominal(metadata: &Metadata) -> bool {
    metadata.blocks() == 0 && [4096, 16384, 65536].contains(&metadata.len())
}

/// Whether the path stands for an open descriptor. The file behind it must be written, not replaced.
pub fn names_a_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name))
}

pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Standard input with no buffer in between.
pub fn stdin() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

/// Standard output with no buffer in between.
pub fn stdout() -> io::Result<File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// Creates a file that is not there yet. The umask applies to `mode`.
pub fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    File::options().read(true).write(true).create_new(true).mode(mode).open(path)
}

/// Unlike dropping the file, this reports an error from `close`.
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is ours, and is not used again.
    checked(unsafe { libc::close(file.into_raw_fd()) }).map(drop)
}

/// Gives the file at `from` the name `to`, in place of any file that has it.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// Sets the file's times by the file system's own clock, which lags behind `SystemTime::now`.
pub fn touch(path: &Path) -> io::Result<()> {
    let path = c_path(path)?;
    // SAFETY: the path ends in a NUL, and no times mean now.
    checked(unsafe { libc::utimensat(libc::AT_FDCWD, path.as_ptr(), std::ptr::null(), 0) }).map(drop)
}

#[cfg(feature = "update")]
pub(crate) fn make_link(target: &str, path: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}
