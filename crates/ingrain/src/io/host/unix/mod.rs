//! Files on Unix.

#[cfg(feature = "update")]
mod attributes;
#[cfg(feature = "update")]
mod lock;

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::{AsFd, IntoRawFd};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

#[cfg(feature = "update")]
pub use attributes::{inherit, mode};
#[cfg(feature = "update")]
pub use lock::UpdateLock;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW};

use super::FileId;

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
    if unsafe { libc::close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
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
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    Ok(rustix::fs::utimensat(CWD, path, &Timestamps { last_access: now, last_modification: now }, AtFlags::empty())?)
}

#[cfg(feature = "update")]
pub(crate) fn make_link(target: &str, path: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}
