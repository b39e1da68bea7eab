//! Puts files inside programs.
//!
//! Each job is a struct of options with a `run` method:
//!
//! - [`Embed`] writes files as an object, each under its own symbol.
//! - [`Pack`] writes files and folders as a bundle, in which a program finds them by path.
//!   [`Build`] does so from a Cargo build script.
//! - `Update` changes the data inside a linked program, and `Inject` adds some to any program.
//!   `Container` lists, reads and verifies it. `LuaProgram` writes a Lua script as one executable.
//!   These need the `update` feature.
//!
//! [`Output`] says what to write and for which [`Target`]. A job writes all its files or none,
//! holds no file's contents in memory, and fails with an [`Error`] that names the file and the cause.

#![cfg_attr(
    not(feature = "update"),
    allow(dead_code, reason = "records and plans keep their readers beside their writers")
)]

mod anchor;
mod bundle;
#[cfg(feature = "update")]
mod container;
mod embed;
mod emit;
mod endian;
mod error;
mod hash;
mod host;
#[cfg(feature = "update")]
mod image;
mod input;
#[cfg(feature = "update")]
#[doc(hidden)]
pub mod inspect;
mod link;
mod module;
mod object;
mod output;
mod pack;
mod plan;
mod progress;
mod reader;
mod rule;
mod runtime;
mod select;
mod size;
mod source;
mod symbol;
mod target;
mod text;
mod threads;
#[cfg(feature = "update")]
mod update;

pub use bundle::{Compression, Decoders, Encoding};
#[cfg(feature = "update")]
pub use container::{Container, Item, ItemFile, ItemKind};
pub use embed::{Embed, Symbols};
pub use emit::{Header, Output, OutputKind, Report};
pub use error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use host::{with_slashes, without_verbatim_prefix};
pub use input::Input;
pub use output::abandon_outputs;
#[doc(hidden)]
pub use output::{check_stdout, write_files};
pub use pack::{Build, Pack};
pub use progress::Progress;
pub use rule::{Alignment, Glob, Rule};
pub use runtime::write_runtime;
pub use select::{Choice, Select};
pub use size::Size;
pub use target::Target;
#[doc(hidden)]
pub use text::printable;
#[cfg(feature = "update")]
pub use update::{Inject, LuaProgram, Update};
