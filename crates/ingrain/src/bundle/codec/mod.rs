//! The table of codecs. Each has a row here, and a file that drives its library.
//!
//! A file is compressed a chunk at a time. Where the codec allows, the chunks don't refer to each other, so that
//! threads can share a file and their number changes no byte.

#[cfg(feature = "brotli")]
mod brotli;
mod compressor;
#[cfg(feature = "gzip")]
mod gzip;
mod names;
#[cfg(feature = "zstd")]
mod zstd;

use std::io::{self, BufRead, Read};
use std::ops::RangeInclusive;

pub(super) use compressor::{Chunk, Compressor, Trailer, stamp};
pub use names::{Compression, Decoders, Encoding};

use crate::base::error::{Result, fail};

pub(crate) struct Codec {
    pub encoding: Encoding,
    /// The encoding of a file that also needs the bundle's dictionary.
    pub with_dictionary: Option<Encoding>,
    /// As rules spell it, and as HTTP does.
    pub name: &'static str,
    pub levels: RangeInclusive<u8>,
    pub default_level: u8,
    /// The first version of the bundle format that has it.
    pub format_version: u32,
    /// `None` if `ingrain.h` brings no decoder for it.
    pub c_decoder: Option<CDecoder>,
    /// The Cargo feature without which `engine` is `None`.
    pub feature: &'static str,
    engine: Option<Engine>,
}

/// The two ways for a C program to get a decoder.
pub(crate) struct CDecoder {
    pub library: &'static str,
    pub link_flag: &'static str,
    /// The file that replaces the library, and its text if this build has it.
    pub standalone_name: &'static str,
}

/// The engine in the module that has a feature's name, if that feature is on.
macro_rules! engine {
    ($module:ident, $feature:literal) => {
        cfg_select! {
            feature = $feature => Some($module::ENGINE),
            _ => None,
        }
    };
}

pub(crate) static CODECS: [Codec; 3] = [
    Codec {
        encoding: Encoding::Zstd,
        with_dictionary: Some(Encoding::ZstdDictionary),
        name: "zstd",
        levels: 1..=22,
        default_level: 3,
        format_version: 1,
        c_decoder: Some(CDecoder { library: "libzstd", link_flag: "-lzstd", standalone_name: "ingrain_zstd.c" }),
        feature: "zstd",
        engine: engine!(zstd, "zstd"),
    },
    Codec {
        encoding: Encoding::Gzip,
        with_dictionary: None,
        name: "gzip",
        levels: 1..=9,
        default_level: 6,
        format_version: 1,
        c_decoder: Some(CDecoder { library: "zlib", link_flag: "-lz", standalone_name: "ingrain_inflate.c" }),
        feature: "gzip",
        engine: engine!(gzip, "gzip"),
    },
    Codec {
        encoding: Encoding::Brotli,
        with_dictionary: None,
        name: "br",
        levels: 0..=11,
        default_level: 11,
        format_version: 2,
        c_decoder: None,
        feature: "brotli",
        engine: engine!(brotli, "brotli"),
    },
];

impl Codec {
    pub(super) fn engine(&self) -> Result<&Engine> {
        let Self { name, feature, .. } = self;
        let Some(engine) = &self.engine else {
            fail!(Unsupported, "compressing with {name} needs the '{feature}' feature of the ingrain crate");
        };
        Ok(engine)
    }
}

/// What a codec's library does for us.
pub(super) struct Engine {
    encoder: fn(Tuning) -> io::Result<Box<dyn Encoder>>,
    /// If not, one encoder must get all of a file's chunks, in order.
    pub has_independent_chunks: bool,
    /// Makes what follows the last chunk, from the CRC-32 and the size of the contents.
    trailer: Option<fn(u32, u64) -> Vec<u8>>,
    /// `None` for a library that does not tell.
    library_version: Option<fn() -> &'static str>,
    pub decoder: NewDecoder,
    pub train: Option<Train>,
}

/// Takes the stored bytes, and the dictionary or nothing.
type NewDecoder = for<'a> fn(Box<dyn BufRead + 'a>, &[u8]) -> io::Result<Box<dyn Read + 'a>>;
/// Takes samples laid end to end, their sizes, and the most that the dictionary may take.
type Train = fn(&[u8], &[usize], usize) -> io::Result<Vec<u8>>;

/// All that decides an encoder's output, beside its input.
#[derive(Clone, Copy)]
struct Tuning<'a> {
    level: u8,
    /// Log2 of the most history that a decoder may need.
    window_log: Option<u32>,
    /// Empty for none.
    dictionary: &'a [u8],
}

trait Encoder {
    /// Appends the chunk's stored form to `out`, which has room for it.
    fn compress(&mut self, chunk: Chunk, out: &mut Vec<u8>) -> io::Result<()>;
}
