//! Reading inputs and writing outputs. No other code touches the contents of a file.

pub(crate) mod advice;
pub(crate) mod buffer;
pub(crate) mod computed;
pub(crate) mod hash;
pub(crate) mod host;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod plan;
pub(crate) mod source;
#[cfg(feature = "update")]
pub(crate) mod tables;
