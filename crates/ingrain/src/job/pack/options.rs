//! The groups of a pack's options.

use std::path::PathBuf;

use crate::bundle::rule::Glob;
use crate::bundle::{Decoders, IndexKind, Percent};

/// How a bundle stores its files. An update follows the same rules.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Storage {
    /// What the bundle's index holds.
    pub index: IndexKind,
    /// Trains a dictionary on the small files that zstd compresses, and stores it once.
    pub dictionary: bool,
    /// The most history that a decoder must keep, in bytes. It is rounded down to a power of two.
    pub window: Option<u64>,
    /// A file is stored compressed only if that saves this much of it. By default, 3 percent.
    pub min_saving: Option<Percent>,
    /// The files that `ingrain_unpack` and `Container::extract` make executable.
    pub executable: Vec<Glob>,
}

/// How the program reads the bundle, and so which C sources are written beside the header.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// What the program can decompress. By default, the codecs that the files are compressed with.
    pub decoders: Option<Decoders>,
    /// Writes the decoders' source, so that the program links no library.
    pub standalone: bool,
    /// Writes C source with which the C library finds the bundle's files under this path, on Linux.
    pub intercept: Option<String>,
    /// Gives the header a macro for each path, as `ASSETS_IMG_LOGO_PNG`, so that a misspelled path does not compile.
    pub path_names: bool,
    /// Does not write `ingrain.h`, or the other sources that all bundles share.
    pub no_runtime: bool,
}

/// Where a bundle goes in flash, if the output is a partition.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Partition {
    /// Where the partition starts. Intel HEX, S-records and UF2 need it.
    pub address: Option<u64>,
    /// The family ID of the chip. UF2 needs it, unless `merge` names it.
    pub family: Option<u32>,
    /// A program, as ELF, Intel HEX, S-records or UF2, for the output to hold too. It needs the `update` feature.
    pub merge: Option<PathBuf>,
}
