//! Puts files inside programs.
//!
//! Each job is a struct of options with a `run` method:
//!
//! - [`Embed`] writes files as an object, each under its own symbol.
//! - [`Pack`] writes files and folders as a bundle, in which a program finds them by path.
//!   [`Build`] does so from a Cargo build script.
//! - [`Winres`] gives a Windows program an icon, a manifest and a version.
//! - `Update` changes the data inside a linked program, and `Inject` adds some to any program.
//!   `Container` lists, reads and verifies it. These need the `update` feature.
//!
//! So do `Target::like`, and the outputs that a build script has no use for: shared libraries, C source and flash
//! partitions. Without the default features, `Build` is the only job, and a build script compiles sooner.
//!
//! [`Output`] says what to write and for which [`Target`]. A job writes all its files or none,
//! holds no file's contents in memory, and fails with an [`Error`] that names the file and the cause.
//! Messages state facts, and name an option by its field. An error also carries what it takes to
//! recover, such as [`Error::size_to_reserve`].

#![cfg_attr(
    not(feature = "update"),
    allow(dead_code, reason = "records and plans keep their readers beside their writers")
)]

mod base;
mod bundle;
mod format;
mod io;
mod job;
mod model;
mod select;

/// Each job's kinds of advice, for the command to word.
#[doc(hidden)]
pub mod advice {
    pub use crate::base::advice::Advice;
    pub use crate::bundle::secrets::SecretAdvice;
    pub use crate::format::common::advice::FormatAdvice;
    #[cfg(feature = "update")]
    pub use crate::format::firmware::advice::FirmwareAdvice;
    pub use crate::io::advice::InputAdvice;
    #[cfg(feature = "update")]
    pub use crate::job::container::advice::ReadAdvice;
    #[cfg(feature = "update")]
    pub use crate::job::inject::advice::InjectAdvice;
    pub use crate::job::outputs::advice::OutputAdvice;
    pub use crate::job::pack::advice::PackAdvice;
    #[cfg(feature = "update")]
    pub use crate::job::update::advice::UpdateAdvice;
    pub use crate::model::advice::LinkAdvice;
    pub use crate::model::target::advice::TargetAdvice;
    pub use crate::select::advice::SelectAdvice;
}

/// What a sister crate needs to make programs of its own.
#[doc(hidden)]
#[cfg(feature = "all-jobs")]
pub mod toolkit {
    pub use crate::base::error::Cannot;
    pub use crate::bundle::Tree;
    pub use crate::format::fat::join_slices;
    pub use crate::io::host::{as_stored, is_same_file};
    pub use crate::job::outputs::links::folder_of;
    #[cfg(feature = "update")]
    pub use crate::job::{
        linkage::Linkage,
        template::Template,
        update::edit::{Edit, MAKER, NewFile},
    };
    pub use crate::model::target::system::System;
}

pub use base::error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use base::message::{Message, OptionName};
pub use base::progress::Progress;
pub use base::size::Size;
#[doc(hidden)]
pub use base::text::printable;
#[doc(hidden)]
pub use base::threads;
pub use bundle::rule::{Alignment, Glob, Rule};
pub use bundle::{Compression, Decoders, Encoding, IndexKind, Percent};
#[doc(hidden)]
pub use ingrain_runtime::glob::Globs;
#[doc(hidden)]
pub use io::host::{with_slashes, without_verbatim_prefix};
pub use io::input::Input;
pub use io::output::abandon_outputs;
#[doc(hidden)]
pub use io::output::{check_stdout, write_files};
pub use job::cargo::Build;
#[cfg(feature = "update")]
pub use job::container::{Container, Item, ItemFile, ItemKind};
#[cfg(feature = "all-jobs")]
pub use job::embed::{Embed, Symbols};
#[cfg(feature = "update")]
#[doc(hidden)]
pub use job::inspect;
#[cfg(feature = "all-jobs")]
pub use job::outputs::{Header, Output, OutputKind};
#[cfg(feature = "all-jobs")]
pub use job::pack::{Pack, Partition, Reading, Storage};
#[cfg(feature = "all-jobs")]
pub use job::report::Report;
#[cfg(feature = "all-jobs")]
pub use job::runtime::write_runtime;
#[doc(hidden)]
#[cfg(feature = "all-jobs")]
pub use job::runtime::{c_files, write_sources};
#[cfg(feature = "all-jobs")]
pub use job::winres::{Subsystem, Winres};
#[cfg(feature = "update")]
pub use job::{inject::Inject, update::Update};
pub use model::target::Target;
#[cfg(feature = "all-jobs")]
pub use select::{Choice, Select};
