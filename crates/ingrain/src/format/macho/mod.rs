//! Mach-O: objects and programs for Apple systems.

#[cfg(feature = "update")]
pub(crate) mod inspect;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
