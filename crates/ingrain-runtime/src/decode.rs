//! The decoders that features turn on.

use crate::{Encoding, Error};

/// Uses all of the stored bytes and fills all of the output, or fails.
type Decoder = fn(&[u8], &mut [u8]) -> Result<(), Error>;

pub(crate) fn decoder(encoding: Encoding) -> Result<Decoder, Error> {
    match encoding {
        Encoding::None => Ok(copy),
        #[cfg(feature = "zstd")]
        Encoding::Zstd => Ok(zstd),
        #[cfg(feature = "gzip")]
        Encoding::Gzip => Ok(gzip),
        _ => Err(Error::NoDecoder),
    }
}

fn copy(stored: &[u8], out: &mut [u8]) -> Result<(), Error> {
    out.copy_from_slice(stored);
    Ok(())
}

#[cfg(feature = "zstd")]
fn zstd(stored: &[u8], out: &mut [u8]) -> Result<(), Error> {
    let mut context = zstd_safe::DCtx::try_create().ok_or(Error::NoMemory)?;
    if context.decompress(out, stored) == Ok(out.len()) { Ok(()) } else { Err(Error::Damaged) }
}

#[cfg(feature = "gzip")]
fn gzip(stored: &[u8], out: &mut [u8]) -> Result<(), Error> {
    use std::io::Read;

    let mut decoder = flate2::bufread::GzDecoder::new(stored);
    // Only a read past the end checks the trailer.
    let is_exact = decoder.read_exact(out).is_ok() && matches!(decoder.read(&mut [0]), Ok(0));
    if is_exact && decoder.into_inner().is_empty() { Ok(()) } else { Err(Error::Damaged) }
}
