//! Windows: COFF objects, `.res` files, and PE programs and DLLs.

#[cfg(feature = "update")]
mod inspect;
#[cfg(feature = "update")]
pub(crate) mod library;
#[cfg(feature = "update")]
pub(super) mod like;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
pub(crate) mod res;
#[cfg(feature = "all-jobs")]
pub(crate) mod resources;
#[cfg(feature = "all-jobs")]
pub(crate) mod winres;
