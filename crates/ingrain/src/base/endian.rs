//! Numbers whose width and byte order are known only at run time. Widths are 1 to 8 bytes.

use object::Endianness;

/// The low `size` bytes of `value`.
pub(crate) fn encode(endian: Endianness, value: u64, size: u64) -> Vec<u8> {
    let mut bytes = value.to_le_bytes()[..size as usize].to_vec();
    if endian == Endianness::Big {
        bytes.reverse();
    }
    bytes
}

pub(crate) fn decode(endian: Endianness, bytes: &[u8]) -> u64 {
    let shift_in = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
    match endian {
        Endianness::Big => bytes.iter().fold(0, shift_in),
        Endianness::Little => bytes.iter().rev().fold(0, shift_in),
    }
}

pub(crate) fn decode_signed(endian: Endianness, bytes: &[u8]) -> i64 {
    let unused = 64 - 8 * bytes.len();
    (decode(endian, bytes) << unused).cast_signed() >> unused
}
