//! The encodings that a file can be stored in, and compressing to them.
//!
//! A large file is compressed in chunks that don't refer to each other, so that threads can share
//! it and their number changes no byte: zstd frames, or deflate blocks within one gzip member.

use std::fmt::{self, Display};
use std::io;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::base::error::{Error, ErrorKind, Result, fail};

/// How a file is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// As it is.
    #[default]
    None = 0,
    /// As Zstandard frames.
    Zstd = 1,
    /// As a gzip member.
    Gzip = 2,
    /// In a way that only a newer ingrain knows. Such a file can be listed and kept, but not read.
    Unknown = 255,
}

impl Encoding {
    pub(crate) const ALL: [Self; 3] = [Self::None, Self::Zstd, Self::Gzip];

    /// The encoding that an entry's number stands for.
    pub(crate) fn of(number: u8) -> Self {
        Self::ALL.get(usize::from(number)).copied().unwrap_or(Self::Unknown)
    }

    /// Its place in a set of decoders.
    fn bit(self) -> u8 {
        if matches!(self, Self::None | Self::Unknown) { 0 } else { 1 << self as u8 }
    }

    fn name(self) -> &'static str {
        ["none", "zstd", "gzip"].get(self as usize).unwrap_or(&"unknown")
    }

    /// The levels that the codec has, and its own default.
    fn levels(self) -> (RangeInclusive<u8>, u8) {
        match self {
            Self::None | Self::Unknown => (0..=0, 0),
            Self::Zstd => (1..=22, 3),
            Self::Gzip => (1..=9, 6),
        }
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|encoding| encoding.name() == text) {
            Some(encoding) => Ok(encoding),
            None => fail!(Usage, "'{text}' is not one of zstd, gzip, none"),
        }
    }
}

impl Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An encoding and a level. It parses from `zstd`, `gzip:9` or `none`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compression {
    pub(crate) encoding: Encoding,
    level: u8,
}

impl FromStr for Compression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, level) = text.split_once(':').map_or((text, None), |(name, level)| (name, Some(level)));
        let encoding: Encoding = name.parse()?;
        if ![true, cfg!(feature = "zstd"), cfg!(feature = "gzip")][encoding as usize] {
            fail!(Unsupported, "compressing with {encoding} needs the '{encoding}' feature of the ingrain crate");
        }
        let (levels, default) = encoding.levels();
        match level.map_or(Ok(default), str::parse) {
            Ok(level) if levels.contains(&level) => Ok(Self { encoding, level }),
            _ if encoding == Encoding::None => fail!(Usage, "'none' has no levels"),
            _ => fail!(Usage, "the levels of {encoding} go from {} to {}", levels.start(), levels.end()),
        }
    }
}

impl Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            level if level == self.encoding.levels().1 => self.encoding.fmt(f),
            level => write!(f, "{}:{level}", self.encoding),
        }
    }
}

/// The encodings that a program can decompress. It parses from `zstd,gzip` or `none`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decoders(pub(crate) u8);

impl Decoders {
    /// Whether a file with this encoding can be read.
    pub fn contains(self, encoding: Encoding) -> bool {
        encoding == Encoding::None || self.0 & encoding.bit() != 0
    }
}

impl FromIterator<Encoding> for Decoders {
    fn from_iter<I: IntoIterator<Item = Encoding>>(encodings: I) -> Self {
        Self(encodings.into_iter().fold(0, |bits, encoding| bits | encoding.bit()))
    }
}

impl FromStr for Decoders {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split(',').map(|name| name.trim().parse::<Encoding>()).collect()
    }
}

/// One thread's codec state. Setting it up costs more than compressing a small file.
#[derive(Default)]
pub(super) struct Compressor {
    #[cfg(feature = "zstd")]
    zstd: Option<zstd::bulk::Compressor<'static>>,
    #[cfg(feature = "gzip")]
    deflate: Option<(u8, flate2::Compress)>,
}

/// Deflate, no name, no time, an unknown system.
#[cfg(feature = "gzip")]
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

#[cfg_attr(not(feature = "gzip"), allow(unused_variables, reason = "only gzip cares where a chunk lies"))]
impl Compressor {
    /// Makes `out` the stored form of one chunk of a file. A [`Trailer`] follows the last.
    pub fn compress(&mut self, how: Compression, chunk: &[u8], place: ChunkPlace, out: &mut Vec<u8>) -> Result<()> {
        out.clear();
        // Neither codec expands its input by as much.
        out.reserve(chunk.len() + chunk.len() / 64 + 1024);
        let result: io::Result<()> = match how.encoding {
            #[cfg(feature = "zstd")]
            Encoding::Zstd => self.zstd(how.level, chunk, out),
            #[cfg(feature = "gzip")]
            Encoding::Gzip => self.deflate(how.level, chunk, place, out),
            _ => Err(io::ErrorKind::Unsupported.into()),
        };
        result.map_err(|error| ErrorKind::Io.because(format_args!("cannot compress with {how}: {error}")))
    }

    #[cfg(feature = "zstd")]
    fn zstd(&mut self, level: u8, chunk: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let zstd = self.zstd.get_or_insert_default();
        zstd.set_compression_level(level.into())?;
        zstd.compress_to_buffer(chunk, out).map(drop)
    }

    #[cfg(feature = "gzip")]
    fn deflate(&mut self, level: u8, chunk: &[u8], place: ChunkPlace, out: &mut Vec<u8>) -> io::Result<()> {
        use flate2::{Compress, FlushCompress};

        self.deflate.take_if(|(old_level, _)| *old_level != level);
        let fresh = || (level, Compress::new(flate2::Compression::new(level.into()), false));
        let (_, deflate) = self.deflate.get_or_insert_with(fresh);
        deflate.reset();
        if place.is_first {
            out.extend(GZIP_HEADER);
        }
        // A sync flush ends on a byte boundary, where the next chunk's blocks can follow.
        deflate.compress_vec(chunk, out, if place.is_last { FlushCompress::Finish } else { FlushCompress::Sync })?;
        let is_complete = deflate.total_in() == chunk.len() as u64 && out.len() < out.capacity();
        if is_complete { Ok(()) } else { Err(io::ErrorKind::WriteZero.into()) }
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gzip"), allow(dead_code, reason = "only gzip cares where a chunk lies"))]
pub(super) struct ChunkPlace {
    pub is_first: bool,
    pub is_last: bool,
}

impl ChunkPlace {
    pub const WHOLE: Self = Self { is_first: true, is_last: true };
}

/// What follows a file's last chunk: for gzip, the checksum and length of the contents.
#[derive(Default)]
pub(super) struct Trailer {
    #[cfg(feature = "gzip")]
    crc: flate2::Crc,
}

impl Trailer {
    /// Takes each chunk in order, and after the last appends the trailer to its stored form.
    #[cfg_attr(not(feature = "gzip"), allow(unused_variables, clippy::ptr_arg, reason = "zstd has no trailer"))]
    pub fn follow(&mut self, how: Compression, chunk: &[u8], place: ChunkPlace, out: &mut Vec<u8>) {
        #[cfg(feature = "gzip")]
        if how.encoding == Encoding::Gzip {
            self.crc.update(chunk);
            if place.is_last {
                out.extend([self.crc.sum(), self.crc.amount()].map(u32::to_le_bytes).as_flattened());
            }
        }
    }
}
