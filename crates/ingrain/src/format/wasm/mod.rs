//! WebAssembly: objects and modules.

pub(crate) mod file;
#[cfg(feature = "update")]
mod inspect;
pub(super) mod like;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
pub(crate) mod reader;
#[cfg(feature = "update")]
pub(crate) mod rejoin;
