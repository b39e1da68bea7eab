//! Bundles: a tree of files in one run of bytes. docs/format.md has the layout.
//!
//! `write` writes the contents and `index` what follows them; `read` and `verify` go the other way.

mod codec;
pub(crate) mod dictionary;
mod index;
mod member;
mod options;
pub(crate) mod path;
mod read;
pub(crate) mod rule;
pub(crate) mod secrets;
mod settings;
mod tree;
#[cfg(feature = "update")]
mod verify;
mod write;

pub use codec::{Compression, Decoders, Encoding};
pub(crate) use member::{Member, Origin};
pub use options::{IndexKind, Percent};
pub(crate) use read::Bundle;
pub(crate) use settings::Settings;
pub(crate) use tree::Time;
pub use tree::Tree;
pub(crate) use write::Writer;

use crate::base::error::{Error, ErrorKind};
use crate::base::size::MIB;
use crate::io::hash::Hash;

/// Well above any real tree, and an eighth of what the format can count.
pub(crate) const MAX_FILES: usize = 2_000_000;

/// The most that is compressed at once. A file up to this size is held whole.
const CHUNK: u64 = MIB;

/// One file of a bundle.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub path: String,
    pub stored: Stored,
}

/// Where a file's bytes lie, and what they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stored {
    /// From the start of the bundle.
    pub offset: u64,
    pub stored_size: u64,
    pub size: u64,
    /// Of the contents. Both hashes are zeros for a file that was read from a compact index.
    pub hash: Hash,
    pub stored_hash: ShortHash,
    /// As the entry has it, so that one which we do not know is kept.
    pub encoding_number: u8,
    pub align_log2: u8,
}

/// Names a bundle's paths and contents, however they are stored. `records` are in the index's order.
fn id(records: &[Record]) -> Hash {
    let mut hasher = blake3::Hasher::new();
    for Record { path, stored } in records {
        hasher.update(path.as_bytes()).update(&[0]).update(&stored.hash);
    }
    hasher.finalize().into()
}

fn damaged(why: impl std::fmt::Display) -> Error {
    ErrorKind::Damaged.because(format_args!("damaged bundle: {why}"))
}

/// Enough to catch damage, which is all that the hash of stored bytes is for.
type ShortHash = [u8; 16];

fn shorten(hash: &Hash) -> ShortHash {
    std::array::from_fn(|at| hash[at])
}

impl Stored {
    /// For contents that are stored as they are.
    fn plain(size: u64, hash: Hash) -> Self {
        Self { stored_size: size, size, hash, stored_hash: shorten(&hash), ..Self::default() }
    }

    pub fn encoding(&self) -> Encoding {
        Encoding::of(self.encoding_number)
    }

    pub fn align(&self) -> u64 {
        1 << self.align_log2
    }

    /// The offset just after the NUL.
    fn end(&self) -> u64 {
        self.offset + self.stored_size + 1
    }
}
