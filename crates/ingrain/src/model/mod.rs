//! What an object holds and which machine it is for, in no particular format.

pub(crate) mod advice;
pub(crate) mod anchor;
pub(crate) mod module;
pub(crate) mod partition;
pub(crate) mod symbol;
pub(crate) mod target;
