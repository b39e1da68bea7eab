//! gzip (RFC 1952). A file is one member. Each chunk but the last ends in a sync flush, which stops on a byte
//! boundary, where the next chunk's blocks can follow.

use std::io::{self, BufRead, Read};

use flate2::{Compress, FlushCompress};
use zlib_rs::{Deflate, DeflateFlush};

use super::{Chunk, Encoder, Engine, Tuning};

pub(super) const ENGINE: Engine = Engine {
    encoder,
    has_independent_chunks: true,
    trailer: Some(|crc, size| [crc, size as u32].map(u32::to_le_bytes).concat()),
    library_version: None,
    decoder,
    train: None,
};

const FULL_WINDOW_LOG: u32 = 15;
const FEXTRA: u8 = 4;

/// Deflate, no name, no time, an unknown system.
fn header(flags: u8) -> [u8; 10] {
    [0x1f, 0x8b, 8, flags, 0, 0, 0, 0, 0, 0xff]
}

fn encoder(Tuning { level, window_log, .. }: Tuning) -> io::Result<Box<dyn Encoder>> {
    Ok(match window_log {
        Some(log @ ..FULL_WINDOW_LOG) => Box::new(SmallWindow { level, window_log: log as u8 }),
        _ => Box::new(Compress::new(flate2::Compression::new(level.into()), false)),
    })
}

impl Encoder for Compress {
    fn compress(&mut self, chunk: Chunk, out: &mut Vec<u8>) -> io::Result<()> {
        self.reset();
        if chunk.is_first() {
            out.extend(header(0));
        }
        let flush = if chunk.is_last() { FlushCompress::Finish } else { FlushCompress::Sync };
        self.compress_vec(chunk.bytes, out, flush)?;
        check_complete(chunk, self.total_in(), out)
    }
}

/// flate2's own back end cannot bound its matches' distance, so this one is zlib-rs.
struct SmallWindow {
    level: u8,
    window_log: u8,
}

impl Encoder for SmallWindow {
    fn compress(&mut self, chunk: Chunk, out: &mut Vec<u8>) -> io::Result<()> {
        // gzip has no field for the window, so it goes in a subfield of ours. A short file's size is bound enough.
        if chunk.is_first() && chunk.file_size > 1 << self.window_log {
            let subfield = [b'I', b'W', 1, 0, self.window_log];
            out.extend(header(FEXTRA));
            out.extend((subfield.len() as u16).to_le_bytes());
            out.extend(subfield);
        } else if chunk.is_first() {
            out.extend(header(0));
        }
        let start = out.len();
        out.resize(out.capacity(), 0);
        let mut deflate = Deflate::new(self.level.into(), false, self.window_log);
        let flush = if chunk.is_last() { DeflateFlush::Finish } else { DeflateFlush::SyncFlush };
        deflate.compress(chunk.bytes, &mut out[start..], flush).map_err(|error| io::Error::other(error.as_str()))?;
        out.truncate(start + deflate.total_out() as usize);
        check_complete(chunk, deflate.total_in(), out)
    }
}

/// A deflater that fills its output may have more to give.
fn check_complete(chunk: Chunk, consumed: u64, out: &Vec<u8>) -> io::Result<()> {
    let is_complete = consumed == chunk.bytes.len() as u64 && out.len() < out.capacity();
    if is_complete { Ok(()) } else { Err(io::ErrorKind::WriteZero.into()) }
}

fn decoder<'a>(stored: Box<dyn BufRead + 'a>, _dictionary: &[u8]) -> io::Result<Box<dyn Read + 'a>> {
    Ok(Box::new(flate2::bufread::GzDecoder::new(stored)))
}
