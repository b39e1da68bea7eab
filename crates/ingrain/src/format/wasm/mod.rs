//! WebAssembly: objects and modules.

#[cfg(feature = "update")]
pub(crate) mod file;
#[cfg(feature = "update")]
mod inspect;
#[cfg(feature = "update")]
pub(super) mod like;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
#[cfg(feature = "update")]
pub(crate) mod reader;
#[cfg(feature = "update")]
pub(crate) mod rejoin;
