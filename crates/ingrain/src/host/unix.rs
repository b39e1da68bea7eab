//! Files on Unix.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use rustix::fs::{Timespec, Timestamps, UTIME_NOW};

use super::FileId;

pub fn file_id(metadata: &Metadata) -> Option<FileId> {
    Some(FileId { device: metadata.dev(), inode: metadata.ino() })
}

/// Whether this may be a `/sys` file, which claims a page and has no blocks.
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

/// Sets the file's times by the file system's own clock, which lags behind `SystemTime::now`.
pub fn touch(file: &File) -> io::Result<()> {
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    Ok(rustix::fs::futimens(file, &Timestamps { last_access: now, last_modification: now })?)
}
