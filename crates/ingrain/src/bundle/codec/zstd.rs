//! Zstandard (RFC 8878). Each chunk is a frame of its own, which is also what lets a stream seek.

use std::io::{self, BufRead, Read};

use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

use super::{Chunk, Encoder, Engine, Tuning};

pub(super) const ENGINE: Engine = Engine {
    encoder,
    has_independent_chunks: true,
    trailer: None,
    library_version: Some(zstd::zstd_safe::version_string),
    decoder,
    train: Some(zstd::dict::from_continuous),
};

/// A frame holds at most 1 MiB, so a window of that size is no bound.
const FRAME_LOG: u32 = 20;
/// The most that a frame may ask us to hold.
const MAX_WINDOW_LOG: u32 = 25;

fn encoder(tuning: Tuning) -> io::Result<Box<dyn Encoder>> {
    let mut compressor = Compressor::with_dictionary(tuning.level.into(), tuning.dictionary)?;
    // A bundle has one dictionary, so naming it would waste 4 bytes in each file.
    compressor.set_parameter(CParameter::DictIdFlag(false))?;
    if let Some(window_log) = tuning.window_log.filter(|log| *log < FRAME_LOG) {
        compressor.set_parameter(CParameter::WindowLog(window_log))?;
    }
    Ok(Box::new(compressor))
}

impl Encoder for Compressor<'_> {
    fn compress(&mut self, chunk: Chunk, out: &mut Vec<u8>) -> io::Result<()> {
        self.compress_to_buffer(chunk.bytes, out).map(drop)
    }
}

fn decoder<'a>(stored: Box<dyn BufRead + 'a>, dictionary: &[u8]) -> io::Result<Box<dyn Read + 'a>> {
    let mut decoder = zstd::Decoder::with_dictionary(stored, dictionary)?;
    decoder.window_log_max(MAX_WINDOW_LOG)?;
    Ok(Box::new(decoder))
}
