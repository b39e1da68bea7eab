//! Windows: COFF objects, `.res` files, and PE programs and DLLs.

#[cfg(feature = "update")]
pub(crate) mod inspect;
pub(crate) mod library;
pub(crate) mod object;
#[cfg(feature = "update")]
pub(crate) mod patcher;
pub(crate) mod res;
