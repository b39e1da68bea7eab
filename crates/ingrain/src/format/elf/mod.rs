//! ELF: objects, shared libraries and programs, hosted or for bare metal.

#[cfg(feature = "update")]
mod inspect;
pub(crate) mod library;
pub(super) mod like;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
