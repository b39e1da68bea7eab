//! What the formats share: the interfaces that they implement, and tools for doing so.

pub(crate) mod advice;
pub(crate) mod generated;
#[cfg(feature = "update")]
pub(crate) mod image;
#[cfg(feature = "update")]
pub(crate) mod inspection;
pub(crate) mod limits;
#[cfg(feature = "update")]
pub(crate) mod patches;
#[cfg(feature = "update")]
mod reading;
#[cfg(feature = "update")]
pub(crate) mod relocatable;
#[cfg(feature = "update")]
pub(crate) mod scan;
#[cfg(feature = "update")]
pub(crate) mod spans;
pub(crate) mod strings;
