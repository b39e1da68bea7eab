//! Content codings, and what browsers can decode of each.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::GzDecoder;
use ingrain_runtime::Encoding;

use crate::blob::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    Brotli,
    Zstd,
    Gzip,
}

/// In the order of [`Coding`]: a bundle's encoding, the name in HTTP, and what a sibling file adds to its name.
const SPELLINGS: [(Encoding, &str, &str); 3] =
    [(Encoding::Brotli, "br", ".br"), (Encoding::Zstd, "zstd", ".zst"), (Encoding::Gzip, "gzip", ".gz")];

impl Coding {
    pub const ALL: [Self; 3] = [Self::Brotli, Self::Zstd, Self::Gzip];

    /// The coding under which a file can be sent as it is stored. No client has a bundle's dictionary.
    pub fn of(encoding: Encoding) -> Option<Self> {
        Self::ALL.into_iter().find(|&coding| SPELLINGS[coding as usize].0 == encoding)
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        let name = if name.eq_ignore_ascii_case(b"x-gzip") { b"gzip" } else { name };
        Self::ALL.into_iter().find(|coding| name.eq_ignore_ascii_case(coding.name().as_bytes()))
    }

    pub fn name(self) -> &'static str {
        SPELLINGS[self as usize].1
    }

    pub fn extension(self) -> &'static str {
        SPELLINGS[self as usize].2
    }

    pub fn sibling_of(self, path: &str) -> String {
        [path, self.extension()].concat()
    }

    /// Decodes another tool's output, and fails where a browser would. What ingrain stores is within these bounds.
    pub fn decoder(self, coded: Reader) -> io::Result<Reader> {
        /// The first 7 bits of a stream in brotli's large-window extension, which is no part of `br`.
        const LARGE_WINDOW_MARK: u8 = 0x11;
        let mut coded = BufReader::new(coded);
        match (self, coded.fill_buf()?.first().copied()) {
            (Self::Gzip, Some(_)) => Ok(Box::new(OneMember(GzDecoder::new(coded)))),
            (Self::Brotli, Some(first)) if first & 0x7f != LARGE_WINDOW_MARK => {
                Ok(Box::new(brotli_decompressor::Decompressor::new(coded, 8 << 10)))
            }
            #[cfg(feature = "zstd")]
            (Self::Zstd, Some(_)) => {
                // Browsers refuse a frame that asks for more than 8 MiB of history (RFC 9659).
                const MAX_WINDOW_LOG: u32 = 23;
                let mut decoder = zstd::Decoder::with_buffer(coded)?;
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                Ok(Box::new(decoder))
            }
            _ => Err(ErrorKind::InvalidData.into()),
        }
    }
}

/// Refuses a gzip file that goes on after its first member. Some clients would read on, and others would stop.
struct OneMember(GzDecoder<BufReader<Reader>>);

impl Read for OneMember {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() && !self.0.get_mut().fill_buf()?.is_empty() => Err(ErrorKind::InvalidData.into()),
            len => Ok(len),
        }
    }
}
