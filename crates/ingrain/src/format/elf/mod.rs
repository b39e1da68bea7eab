//! ELF: objects, shared libraries and programs, hosted or for bare metal.

#[cfg(feature = "update")]
mod inspect;
#[cfg(feature = "update")]
pub(crate) mod library;
#[cfg(feature = "update")]
pub(super) mod like;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
#[cfg(feature = "update")]
mod segment;
