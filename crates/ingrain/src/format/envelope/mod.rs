//! Files that wrap images.

pub(crate) mod fat;
