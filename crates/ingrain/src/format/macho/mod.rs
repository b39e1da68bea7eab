//! Mach-O: objects and programs for Apple systems.

#[cfg(feature = "update")]
mod inspect;
#[cfg(feature = "update")]
pub(super) mod like;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
