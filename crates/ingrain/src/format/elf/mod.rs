//! ELF: objects, shared libraries and programs, hosted or for bare metal.

#[cfg(feature = "update")]
pub(crate) mod inspect;
pub(crate) mod library;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
