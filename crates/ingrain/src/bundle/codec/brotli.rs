//! Brotli (RFC 7932). A file is one stream, since a browser takes no other, so one thread compresses it.

use std::io::{self, BufRead, Read, Write};

use brotli::{CompressorWriter, Decompressor};

use super::{Chunk, Encoder, Engine, Tuning};

pub(super) const ENGINE: Engine =
    Engine { encoder, has_independent_chunks: false, trailer: None, library_version: None, decoder, train: None };

const MIN_WINDOW_LOG: u32 = 10;
const MAX_WINDOW_LOG: u32 = 22;
/// A window holds this much less than its power of two.
const WINDOW_GAP: u64 = 16;
/// Levels 0 and 1 state this window, even if they were given a smaller one.
const FAST_WINDOW_LOG: u32 = 18;
const FIRST_SLOW_LEVEL: u8 = 2;
/// The first 7 bits of a stream in the large-window extension, which may ask a decoder to hold 1 GiB.
const LARGE_WINDOW_MARK: u8 = 0x11;
const BUFFER_SIZE: usize = 4096;

struct Brotli {
    level: u8,
    max_window_log: u32,
    /// Of a file whose last chunk is yet to come.
    unfinished: Option<CompressorWriter<Vec<u8>>>,
}

fn encoder(tuning: Tuning) -> io::Result<Box<dyn Encoder>> {
    let max_window_log = tuning.window_log.unwrap_or(MAX_WINDOW_LOG).min(MAX_WINDOW_LOG);
    let level = if max_window_log < FAST_WINDOW_LOG { tuning.level.max(FIRST_SLOW_LEVEL) } else { tuning.level };
    Ok(Box::new(Brotli { level, max_window_log, unfinished: None }))
}

impl Encoder for Brotli {
    fn compress(&mut self, chunk: Chunk, out: &mut Vec<u8>) -> io::Result<()> {
        let mut stream = self.unfinished.take().unwrap_or_else(|| {
            // Both sides allocate by the window, so it is no larger than the file needs.
            let window_log = (chunk.file_size + WINDOW_GAP).next_power_of_two().ilog2();
            let window_log = window_log.clamp(MIN_WINDOW_LOG, self.max_window_log);
            CompressorWriter::new(Vec::new(), BUFFER_SIZE, self.level.into(), window_log)
        });
        stream.write_all(chunk.bytes)?;
        if chunk.is_last() {
            out.extend(stream.finish()?);
            return Ok(());
        }
        // Each chunk then takes some bytes, which keeps a file within the format's `BROTLI_MAX_RATIO`.
        stream.flush()?;
        out.append(stream.get_mut());
        self.unfinished = Some(stream);
        Ok(())
    }
}

fn decoder<'a>(mut stored: Box<dyn BufRead + 'a>, _dictionary: &[u8]) -> io::Result<Box<dyn Read + 'a>> {
    if stored.fill_buf()?.first().is_some_and(|byte| byte & 0x7f == LARGE_WINDOW_MARK) {
        return Err(io::Error::other("its window is too large"));
    }
    Ok(Box::new(Decompressor::new(stored, BUFFER_SIZE)))
}
