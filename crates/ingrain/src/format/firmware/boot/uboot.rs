//! U-Boot's legacy images, as mkimage writes them. All is big-endian.
//!
//! ```text
//! magic | the header's CRC | time | size | two addresses | the data's CRC | system, machine, type, compression | name | data
//! ```

use object::Endianness::Big;

use super::{BootImage, Protection};
use crate::base::endian::decode;
use crate::base::error::Result;
use crate::format::firmware::checksum::{Algorithm, Check, Form};
use crate::io::plan::View;

pub(crate) const MAGIC: u32 = 0x2705_1956;

pub(super) const KIND: &str = "U-Boot";
pub(super) const HEADER_LEN: u64 = 64;
const HEADER_CRC: usize = 4;
const SIZE: usize = 12;
const DATA_CRC: usize = 24;
const COMPRESSION: usize = 31;

/// The image whose magic is at `start`, if its header passes its CRC. U-Boot's own code holds the magic as well.
pub(crate) fn parse(flash: &View, start: u64) -> Result<Option<BootImage>> {
    let header = flash.read(start, HEADER_LEN)?;
    let crc = |field: usize, covered| Check {
        form: Form::BIG_ENDIAN,
        ..Check::new(start + field as u64, Algorithm::Crc32, covered)
    };
    let data = start + HEADER_LEN..start + HEADER_LEN + decode(Big, &header[SIZE..][..4]);
    let header_crc = crc(HEADER_CRC, start..data.start);
    if header_crc.compute(flash)? != header[HEADER_CRC..][..4] {
        return Ok(None);
    }
    let protection = match header[COMPRESSION] {
        0 => Protection::Checks(vec![crc(DATA_CRC, data.clone()), header_crc]),
        _ => Protection::Compressed,
    };
    Ok(Some(BootImage { kind: KIND, header: start, span: start..data.end, protection, segments: Vec::new() }))
}
