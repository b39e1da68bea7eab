//! All that ingrain knows of object files and programs. Each row imports only from those above it.
//!
//! | modules | job |
//! |---|---|
//! | `common` | the interfaces that formats implement, and tools that they share |
//! | `archive`, `fat` | writing static libraries, and Apple's fat files |
//! | `elf`, `pe`, `macho`, `wasm`, `c` | one format each; none imports another |
//! | `firmware` | flash memory, and the records that carry it |
//! | `detect` | what a file is |
//! | `envelope` | files that wrap images |
//! | `surroundings` | whether what lies around an image lets it be changed |
//! | `write`, `link`, `like`, `open`, `inspect`, `merge` | one task each, handed to the right format |
//! | `absent` | stands in for `c` and `link` without the `update` feature |

#[cfg(not(feature = "update"))]
mod absent;
pub(crate) mod archive;
#[cfg(feature = "update")]
pub(crate) mod c;
pub(crate) mod common;
#[cfg(feature = "update")]
pub(crate) mod detect;
pub(crate) mod elf;
#[cfg(feature = "update")]
pub(crate) mod envelope;
pub(crate) mod fat;
#[cfg(feature = "update")]
pub(crate) mod firmware;
#[cfg(feature = "update")]
mod inspect;
#[cfg(feature = "update")]
mod like;
#[cfg(feature = "update")]
pub(crate) mod link;
pub(crate) mod macho;
#[cfg(feature = "update")]
pub(crate) mod merge;
#[cfg(feature = "update")]
pub(crate) mod open;
pub(crate) mod pe;
#[cfg(feature = "update")]
pub(crate) mod surroundings;
pub(crate) mod wasm;
pub(crate) mod write;

#[cfg(not(feature = "update"))]
pub(crate) use absent::{c, link};
