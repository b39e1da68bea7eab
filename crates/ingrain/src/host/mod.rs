//! All that depends on the system ingrain runs on.
//!
//! `unix` and `windows` offer the same functions. `linux` adds short cuts; `portable` declines each
//! of them, and callers then take the path that works everywhere.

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

#[cfg(feature = "update")]
mod attributes;
#[cfg(feature = "update")]
pub(crate) use attributes::*;

/// Tells one file from another, whatever their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId {
    device: u64,
    inode: u64,
}
