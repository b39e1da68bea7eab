//! Linux's fast paths. A file system may refuse any of them, which is never an error.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::OnceLock;

use super::unix::{c_path, checked};

/// A file with no name yet, so that a kill leaves nothing behind.
pub fn create_unnamed(folder: &Path, mode: u32) -> Option<File> {
    let file = File::options().read(true).write(true).custom_flags(libc::O_TMPFILE).mode(mode).open(folder).ok()?;
    // Naming it goes through `/proc`, which a chroot may lack.
    static HAS_PROC: OnceLock<bool> = OnceLock::new();
    HAS_PROC.get_or_init(|| Path::new(&descriptor_path(&file)).exists()).then_some(file)
}

/// A descriptor that keeps a file from [`create_unnamed`] alive once its writer is closed. It needs no permission.
pub fn pin_unnamed(file: &File) -> io::Result<File> {
    let path = c_path(descriptor_path(file))?;
    // SAFETY: the path ends in a NUL. `OpenOptions` would drop `O_PATH` with musl, where it is part of `O_ACCMODE`.
    let descriptor = checked(unsafe { libc::open(path.as_ptr(), libc::O_PATH | libc::O_CLOEXEC) })?;
    // SAFETY: nothing else owns the new descriptor.
    Ok(unsafe { File::from_raw_fd(descriptor) })
}

/// Names a file from [`pin_unnamed`]. Fails if the name is taken.
pub fn give_name(file: &File, path: &Path) -> io::Result<()> {
    let (from, to, here) = (c_path(descriptor_path(file))?, c_path(path)?, libc::AT_FDCWD);
    // SAFETY: both paths end in a NUL.
    checked(unsafe { libc::linkat(here, from.as_ptr(), here, to.as_ptr(), libc::AT_SYMLINK_FOLLOW) }).map(drop)
}

fn descriptor_path(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Reserves blocks. Writes are then faster, a full disk shows at once, and ext4 no longer flushes
/// the file when it is renamed over an old one.
pub fn preallocate(file: &File, span: Range<u64>) -> io::Result<()> {
    let [start, len] = [span.start, span.end - span.start].map(u64::cast_signed);
    // SAFETY: the descriptor is open.
    match checked(unsafe { libc::fallocate64(file.as_raw_fd(), 0, start, len) }) {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOSPC | libc::EDQUOT | libc::EFBIG)) => Err(error),
        _ => Ok(()),
    }
}

/// Lets `to` share the blocks of `from`, as XFS and Btrfs can, and returns the part of `span` done.
pub fn share_blocks(from: &File, offset: u64, to: &File, span: Range<u64>) -> Option<Range<u64>> {
    let block = to.metadata().ok()?.blksize();
    let start = span.start.checked_next_multiple_of(block)?;
    let len = span.end.checked_sub(start)? / block * block;
    let src_offset = offset + (start - span.start);
    // A length of 0 would mean "to the end of the file".
    if len == 0 || !src_offset.is_multiple_of(block) {
        return None;
    }
    let src_fd = from.as_raw_fd().into();
    let request = libc::file_clone_range { src_fd, src_offset, src_length: len, dest_offset: start };
    // SAFETY: both descriptors are open, and this request only reads the structure that it is given.
    let status = unsafe { libc::ioctl(to.as_raw_fd(), libc::FICLONERANGE, &request) };
    (status == 0).then_some(start..start + len)
}

/// Copies inside the kernel, and returns how many bytes it managed.
pub fn kernel_copy(from: &File, mut offset: u64, to: &File, span: Range<u64>) -> u64 {
    let mut at = span.start;
    while at < span.end {
        let len = usize::try_from(span.end - at).unwrap_or(usize::MAX);
        let (from, to) = (from.as_raw_fd(), to.as_raw_fd());
        // SAFETY: both descriptors are open, and both offsets have 64 bits. glibc has a wrapper only since 2.27.
        if unsafe { libc::syscall(libc::SYS_copy_file_range, from, &raw mut offset, to, &raw mut at, len, 0) } < 1 {
            break;
        }
    }
    at - span.start
}

/// Enlarges a pipe's buffer, so that the reader and the writer block less often.
pub fn widen_pipe(file: &File, len: usize) {
    // SAFETY: the descriptor is open.
    let _not_a_pipe_or_not_allowed = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETPIPE_SZ, len as libc::c_int) };
}
