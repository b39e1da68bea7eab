//! Errors, sizes and other small tools that know nothing of files or formats.

pub(crate) mod advice;
pub(crate) mod endian;
pub(crate) mod error;
pub(crate) mod message;
pub(crate) mod order;
pub(crate) mod progress;
pub(crate) mod size;
pub(crate) mod text;
pub mod threads;

/// False if `Build` is the only caller. Testing it before an option that `Build` never sets leaves that option's code
/// out of a build script's first build.
pub(crate) const HAS_ALL_JOBS: bool = cfg!(feature = "all-jobs");
