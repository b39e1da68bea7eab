//! Compresses chunks with whichever codec their rule names.

use std::io;

use super::{Compression, Encoder, Encoding, Tuning};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::size::KIB;

/// A piece of a file's contents.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    pub bytes: &'a [u8],
    pub offset: u64,
    pub file_size: u64,
}

impl<'a> Chunk<'a> {
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, file_size: bytes.len() as u64 }
    }

    pub fn is_first(&self) -> bool {
        self.offset == 0
    }

    pub fn is_last(&self) -> bool {
        self.offset + self.bytes.len() as u64 == self.file_size
    }
}

/// One thread's encoders. Setting one up costs more than compressing a small file.
pub(crate) struct Compressor<'a> {
    window: Option<u64>,
    dictionary: &'a [u8],
    encoders: Vec<(Compression, Box<dyn Encoder>)>,
}

impl<'a> Compressor<'a> {
    /// `dictionary` is empty for none.
    pub fn new(window: Option<u64>, dictionary: &'a [u8]) -> Self {
        Self { window, dictionary, encoders: Vec::new() }
    }

    /// The encoding of what [`Compressor::compress`] makes.
    pub fn encoding(&self, how: Compression) -> Encoding {
        let with_dictionary = how.encoding.codec().and_then(|codec| codec.with_dictionary);
        with_dictionary.filter(|_| !self.dictionary.is_empty()).unwrap_or(how.encoding)
    }

    /// Makes `out` the stored form of one chunk. A [`Trailer`] follows the last.
    pub fn compress(&mut self, how: Compression, chunk: Chunk, out: &mut Vec<u8>) -> Result<()> {
        out.clear();
        // No codec expands its input by as much, even with the smallest window.
        out.reserve(chunk.bytes.len() + chunk.bytes.len() / 7 + KIB as usize);
        self.encoder(how)?.compress(chunk, out).map_err(|error| failure(how, &error))
    }

    fn encoder(&mut self, how: Compression) -> Result<&mut dyn Encoder> {
        let at = self.encoders.iter().position(|(other, _)| *other == how).unwrap_or(self.encoders.len());
        if at == self.encoders.len() {
            // At a high level one takes tens of MiB, so each codec keeps only its latest.
            self.encoders.retain(|(other, _)| other.encoding != how.encoding);
            let tuning =
                Tuning { level: how.level, window_log: self.window.map(u64::ilog2), dictionary: self.dictionary };
            let encoder = (how.engine()?.encoder)(tuning).map_err(|error| failure(how, &error))?;
            return Ok(self.encoders.push_mut((how, encoder)).1.as_mut());
        }
        Ok(self.encoders[at].1.as_mut())
    }
}

fn failure(how: Compression, error: &io::Error) -> Error {
    ErrorKind::Io.because(format_args!("cannot compress with {how}: {error}"))
}

/// What follows a file's last chunk, for a codec that ends with a checksum.
#[derive(Default)]
pub(crate) struct Trailer {
    crc: crc32fast::Hasher,
}

impl Trailer {
    /// Takes each chunk in order, and after the last appends the trailer to its stored form.
    pub fn follow(&mut self, how: Compression, chunk: Chunk, out: &mut Vec<u8>) {
        let Some(trailer) = how.engine().ok().and_then(|engine| engine.trailer) else { return };
        self.crc.update(chunk.bytes);
        if chunk.is_last() {
            out.extend(trailer(self.crc.clone().finalize(), chunk.file_size));
        }
    }
}

/// Tells this build's compressor from one that would store other bytes. It is the library's version, or for a
/// library that tells none, a checksum of what it makes of a sample.
pub(crate) fn stamp(how: Compression, window: Option<u64>) -> Result<String> {
    if let Some(version) = how.engine()?.library_version {
        return Ok(version().to_owned());
    }
    // Matches of many lengths and distances, so that a change in the search for them shows.
    let sample: String =
        (0..500u32).map(|n| format!("{} {:x}\n", n * n % 97, n.wrapping_pow(5) % 251 * 4099)).collect();
    let mut stored = Vec::new();
    Compressor::new(window, &[]).compress(how, Chunk::whole(sample.as_bytes()), &mut stored)?;
    Ok(format!("{:08x}", crc32fast::hash(&stored)))
}
