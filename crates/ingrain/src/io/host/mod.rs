//! All that depends on the system ingrain runs on.
//!
//! `unix` and `windows` offer the same functions. `linux` adds fast paths; `portable` declines each
//! of them, and callers then take the path that works everywhere. `names` is about how paths are spelled.

use std::fs;
use std::path::Path;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub(crate) use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub(crate) use windows::*;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub(crate) use linux::*;

#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(not(target_os = "linux"))]
pub(crate) use portable::*;

mod names;
#[cfg(feature = "all-jobs")]
pub use names::as_stored;
pub(crate) use names::*;
pub use names::{with_slashes, without_verbatim_prefix};

/// Tells one file from another, whatever their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId {
    device: u64,
    /// ReFS needs 128 bits.
    inode: [u64; 2],
}

/// Whether both paths lead to one existing file or folder.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    match [a, b].map(|path| identity(path, &fs::metadata(path).ok()?)) {
        [Some(a), Some(b)] => a == b,
        // Some network drives have no file ids. A false match only costs a refusal, so case is ignored.
        _ => matches!([a, b].map(fs::canonicalize), [Ok(a), Ok(b)] if fold_case(&a) == fold_case(&b)),
    }
}
