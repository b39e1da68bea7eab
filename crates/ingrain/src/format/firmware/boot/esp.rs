//! ESP-IDF's application and bootloader images, as esptool writes them for the ESP32 family.
//!
//! ```text
//! header (24) | each segment: address, length, data | zeros, and a checksum that ends a row of 16 | SHA-256, perhaps
//! ```
//!
//! With `--ram-only-header`, the header and the checksum leave out the segments that stay in flash. Those follow the
//! checksum, each after a segment of zeros.
//!
//! A signature of Secure Boot 1 follows at once. One of Secure Boot 2 starts a sector, after padding.

use std::ops::Range;

use object::Endianness::Little;

use super::{BootImage, Protection, Segment};
use crate::base::endian::decode;
use crate::base::error::Result;
use crate::base::size::{KIB, MIB};
use crate::format::firmware::ERASED;
use crate::format::firmware::checksum::{Algorithm, Check, Form};
use crate::io::plan::View;

pub(crate) const MAGIC: u8 = 0xe9;
/// An application describes itself at the start of its first segment.
pub(crate) const DESCRIPTION_MAGIC: u32 = 0xabcd_5432;
/// In flash, an image starts a sector.
pub(crate) const SECTOR: u64 = 4 * KIB;

const HEADER_LEN: u64 = 24;
const SEGMENT_HEADER_LEN: u64 = 8;
const CHIP_ID: Range<usize> = 12..14;
/// Far above those in use.
const MAX_CHIP_ID: u64 = 0xff;
const MAX_FLASH_MODE: u8 = 5;
const MAX_SEGMENTS: u8 = 16;
const MAX_SEGMENT_LEN: u64 = 16 * MIB;
const MAX_PADDING: u64 = 16 * MIB;
/// Every chip maps its flash within these addresses.
const MAPPED_FLASH: Range<u64> = 0x3c00_0000..0x5000_0000;
const CHECKSUM_START: u8 = 0xef;
const HASH_LEN: u64 = 32;
/// A version of zero, in 4 bytes, and then the signature.
const V1_SIGNATURE_LEN: u64 = 68;
const V2_SIGNATURE_MAGIC: u8 = 0xe7;

/// Finds an image that does not start a sector, by its description at `offset`. The scan of sectors finds the others.
pub(crate) fn parse_by_description(flash: &View, offset: u64) -> Result<Option<BootImage>> {
    match offset.checked_sub(HEADER_LEN + SEGMENT_HEADER_LEN) {
        Some(start) if !start.is_multiple_of(SECTOR) && flash.read(start, 1)? == [MAGIC] => parse(flash, start),
        _ => Ok(None),
    }
}

/// The image whose magic byte is at `start`, if the rest fits too.
pub(crate) fn parse(flash: &View, start: u64) -> Result<Option<BootImage>> {
    // One byte of magic says little, so every field that has a range must be in it.
    let header = flash.read(start, HEADER_LEN)?;
    let [MAGIC, count @ 1..=MAX_SEGMENTS, 0..=MAX_FLASH_MODE, .., has_hash @ (0 | 1)] = header[..] else {
        return Ok(None);
    };
    if decode(Little, &header[CHIP_ID]) > MAX_CHIP_ID {
        return Ok(None);
    }
    let Some(mut segments) = segments(flash, start + HEADER_LEN, count)? else { return Ok(None) };
    let mut end = start + (segments.last().map_or(start, |last| last.span.end) - start + 1).next_multiple_of(16);
    let covered = segments.iter().map(|segment| segment.span.clone()).collect();
    let algorithm = Algorithm::Xor { initial: CHECKSUM_START };
    let mut checks = vec![Check { offset: end - 1, algorithm, form: Form::PLAIN, covered }];
    if has_hash == 1 {
        checks.push(Check::new(end, Algorithm::hash::<sha2::Sha256>(), start..end));
        end += HASH_LEN;
    } else {
        while let Some(segment) = hidden_segment(flash, end)?.filter(|_| segments.len() < MAX_SEGMENTS.into()) {
            end = segment.span.end;
            segments.push(segment);
        }
    }
    let protection = if is_signed(flash, start, end)? { Protection::Signed } else { Protection::Checks(checks) };
    Ok(Some(BootImage { kind: "ESP-IDF", header: start, span: start..end, protection, segments }))
}

/// The `count` segments from `offset` on, if their lengths are possible.
pub(super) fn segments(flash: &View, mut offset: u64, count: u8) -> Result<Option<Vec<Segment>>> {
    let mut segments = Vec::new();
    for _ in 0..count {
        let header = flash.read(offset, SEGMENT_HEADER_LEN)?;
        let len = decode(Little, &header[4..]);
        if len >= MAX_SEGMENT_LEN || !len.is_multiple_of(4) {
            return Ok(None);
        }
        offset += SEGMENT_HEADER_LEN + len;
        segments.push(Segment { span: offset - len..offset, address: decode(Little, &header[..4]) });
    }
    Ok(Some(segments))
}

fn hidden_segment(flash: &View, offset: u64) -> Result<Option<Segment>> {
    let mut pair = segments(flash, offset, 2)?.unwrap_or_default();
    Ok(pair.pop().filter(|segment| pair[0].address == 0 && MAPPED_FLASH.contains(&segment.address)))
}

fn is_signed(flash: &View, start: u64, end: u64) -> Result<bool> {
    let after = flash.read(end, V1_SIGNATURE_LEN)?;
    let (version, signature) = after.split_at(4);
    let has_v1 = version == [0; 4] && signature.iter().any(|byte| ![0, ERASED].contains(byte));
    // The second byte is 2 for RSA, and 3 for ECDSA.
    let is_v2 = |block: &[u8]| matches!(block, [V2_SIGNATURE_MAGIC, 2 | 3, ..]);
    if has_v1 || is_v2(&after) {
        return Ok(true);
    }
    let first = start + (end - start).next_multiple_of(SECTOR);
    let mut cursor = flash.cursor();
    let mut block = [ERASED; 2];
    for sector in (first..(first + MAX_PADDING).min(flash.len().saturating_sub(1))).step_by(SECTOR as usize) {
        cursor.read_at(sector, &mut block)?;
        if block != [ERASED; 2] {
            break;
        }
    }
    Ok(is_v2(&block))
}
