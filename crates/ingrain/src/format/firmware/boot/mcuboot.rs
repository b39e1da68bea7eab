//! MCUboot's images, as imgtool writes them, in either byte order.
//!
//! ```text
//! header, padded | program | protected TLVs, perhaps | TLVs: a hash of all before them, and perhaps a signature
//! ```

use std::ops::{Range, RangeInclusive};

use object::Endianness::{Big, Little};

use super::{BootImage, Protection};
use crate::base::endian::decode;
use crate::base::error::Result;
use crate::base::size::MIB;
use crate::format::firmware::ERASED;
use crate::format::firmware::checksum::{Algorithm, Check};
use crate::io::plan::View;

pub(crate) const MAGIC: u32 = 0x96f3_b83d;

const HEADER_LEN: u64 = 32;
const PADDING: Range<usize> = 28..32;
/// Both are far above those in use.
const MAX_FLAGS: u64 = 1 << 16;
const MAX_PROGRAM_LEN: u64 = 64 * MIB;
const ENCRYPTED: u64 = 0x4 | 0x8;
const COMPRESSED: u64 = 0x200 | 0x400;

const TLVS_MAGIC: u64 = 0x6907;
/// Of the area, and of each TLV in it: a magic or type, and a length.
const TLV_HEADER_LEN: usize = 4;
/// The type and length of each hash.
const HASHES: [(u64, usize, Algorithm); 3] = [
    (0x10, 32, Algorithm::hash::<sha2::Sha256>()),
    (0x11, 48, Algorithm::hash::<sha2::Sha384>()),
    (0x12, 64, Algorithm::hash::<sha2::Sha512>()),
];
const SIGNATURES: RangeInclusive<u64> = 0x20..=0x2f;

/// The image whose magic is at `start`, if the rest fits too. The bootloader's own code holds the magic as well.
pub(crate) fn parse(flash: &View, start: u64) -> Result<Option<BootImage>> {
    let header = flash.read(start, HEADER_LEN)?;
    let endian = if header.starts_with(&MAGIC.to_le_bytes()) { Little } else { Big };
    let header_len = decode(endian, &header[8..10]);
    let protected_len = decode(endian, &header[10..12]);
    let program_len = decode(endian, &header[12..16]);
    let flags = decode(endian, &header[16..20]);

    let hashed = start..start + header_len + program_len + protected_len;
    let area = flash.read(hashed.end, TLV_HEADER_LEN as u64)?;
    let image = |span, protection| BootImage { kind: "MCUboot", header: start, span, protection, segments: Vec::new() };
    if header_len < HEADER_LEN {
        return Ok(None);
    }
    if decode(endian, &area[..2]) != TLVS_MAGIC {
        // Only a header that is right in every field counts as that of an image that is cut short. Its hash will fail.
        let is_header = header[PADDING] == [0; 4] && flags < MAX_FLAGS && (1..MAX_PROGRAM_LEN).contains(&program_len);
        let hash = Check::new(hashed.end, Algorithm::hash::<sha2::Sha256>(), hashed.clone());
        return Ok(
            (is_header && area == [ERASED; TLV_HEADER_LEN]).then(|| image(hashed, Protection::Checks(vec![hash])))
        );
    }
    let tlvs = flash.read(hashed.end, decode(endian, &area[2..]))?;

    let mut checks = Vec::new();
    let mut is_signed = false;
    let mut at = TLV_HEADER_LEN;
    while let Some(tlv) = tlvs.get(at..at + TLV_HEADER_LEN) {
        // imgtool writes a standard type as one byte and a zero, whatever the byte order.
        let kind = decode(Little, &tlv[..2]);
        let len = decode(endian, &tlv[2..]) as usize;
        at += TLV_HEADER_LEN;
        if let Some(&(.., algorithm)) = HASHES.iter().find(|hash| (hash.0, hash.1) == (kind, len)) {
            checks.push(Check::new(hashed.end + at as u64, algorithm, hashed.clone()));
        }
        is_signed |= SIGNATURES.contains(&kind);
        at += len;
    }

    let protection = match flags {
        _ if flags & ENCRYPTED != 0 => Protection::Encrypted,
        _ if flags & COMPRESSED != 0 => Protection::Compressed,
        _ if is_signed => Protection::Signed,
        _ => Protection::Checks(checks),
    };
    Ok(Some(image(start..hashed.end + tlvs.len() as u64, protection)))
}
