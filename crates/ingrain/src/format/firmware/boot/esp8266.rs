//! The ESP8266's images, as esptool writes them.
//!
//! ```text
//! version 1    header (8) | each segment: address, length, data | zeros, and a checksum that ends a row of 16
//! version 2    header (8) | one segment, which stays in flash | an image of version 1 | a CRC of all
//! ```
//!
//! Its SDKs each add a check of their own, such as Arduino's CRC in the middle of the image, so none is changed.

use std::ops::Range;

use object::Endianness::Little;

use super::esp::{MAGIC, segments};
use super::{BootImage, Protection};
use crate::base::endian::decode;
use crate::base::error::Result;
use crate::io::plan::View;

pub(crate) const VERSION_2_MAGIC: u8 = 0xea;

const HEADER_LEN: u64 = 8;
/// Where code lies. No chip of the ESP32 family starts there.
const CODE: Range<u64> = 0x4010_0000..0x4030_0000;

/// The image whose magic byte is at `start`, if the rest fits too.
pub(crate) fn parse(flash: &View, start: u64) -> Result<Option<BootImage>> {
    let header = flash.read(start, HEADER_LEN)?;
    let [magic @ (MAGIC | VERSION_2_MAGIC), count @ 1..=16, 0..=3, ..] = header[..] else { return Ok(None) };
    if !CODE.contains(&decode(Little, &header[4..])) {
        return Ok(None);
    }
    let count = if magic == MAGIC { count } else { 1 };
    let Some(segments) = segments(flash, start + HEADER_LEN, count)? else { return Ok(None) };
    let span = start..segments.last().map_or(start, |last| last.span.end);
    Ok(Some(BootImage { kind: "ESP8266", header: start, span, protection: Protection::Unknown, segments }))
}
