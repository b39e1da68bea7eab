//! All that ingrain knows of object files and programs: one folder for each format.

pub(crate) mod archive;
pub(crate) mod c;
pub(crate) mod common;
pub(crate) mod elf;
pub(crate) mod envelope;
pub(crate) mod like;
pub(crate) mod link;
pub(crate) mod macho;
#[cfg(feature = "update")]
pub(crate) mod open;
pub(crate) mod pe;
pub(crate) mod wasm;
pub(crate) mod write;
