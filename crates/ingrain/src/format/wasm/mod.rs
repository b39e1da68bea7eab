//! WebAssembly: objects and modules.

#[cfg(feature = "update")]
pub(crate) mod file;
#[cfg(feature = "update")]
pub(crate) mod inspect;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
#[cfg(feature = "update")]
pub(crate) mod rejoin;
#[cfg(feature = "update")]
pub(crate) mod stream;
