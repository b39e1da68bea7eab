//! Sizes and offsets: checked arithmetic, and how people spell them.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::base::error::{Error, ErrorKind, Result, fail};

pub(crate) const KIB: u64 = 1 << 10;
pub(crate) const MIB: u64 = 1 << 20;
pub(crate) const GIB: u64 = 1 << 30;

fn overflow() -> Error {
    ErrorKind::Limit.because("a size or offset does not fit in 64 bits")
}

pub(crate) fn add(a: u64, b: u64) -> Result<u64> {
    a.checked_add(b).ok_or_else(overflow)
}

pub(crate) fn align_up(value: u64, align: u64) -> Result<u64> {
    value.checked_next_multiple_of(align.max(1)).ok_or_else(overflow)
}

/// Fits `value` in a narrower field of a format. The encoders would truncate it in silence.
pub(crate) fn narrow<T: TryFrom<u64>>(value: impl TryInto<u64>, what: &str) -> Result<T> {
    let value = value.try_into().map_err(|_| overflow())?;
    let bits = 8 * size_of::<T>();
    T::try_from(value).or_else(|_| fail!(Limit, "{what} is {value}, and the format has {bits} bits for it"))
}

/// A number of bytes. It parses from `4096`, `0x1000`, `64K`, `1.5MiB` or `2G`, in powers of 1024,
/// and displays rounded, with a unit. `{:#}` picks a unit that needs no rounding, so that a size just
/// over a limit does not print the same as the limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub u64);

const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bytes = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => parse_with_unit(text),
        };
        bytes.map(Size).ok_or_else(|| {
            ErrorKind::Usage.because(format_args!("'{text}' is not a size; write it as 4096, 64K or 2M"))
        })
    }
}

fn parse_with_unit(text: &str) -> Option<u64> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = text[number.len()..].to_ascii_uppercase();
    let letter = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit);
    let scale = 1u128 << (10 * ["", "K", "M", "G", "T"].iter().position(|&l| l == letter)?);
    let (whole, fraction) = number.trim_end().split_once('.').unwrap_or((number.trim_end(), ""));
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let divisor = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
    digits.checked_mul(scale)?.div_ceil(divisor).try_into().ok()
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = if f.alternate() { self.0.max(1).trailing_zeros() } else { self.0.max(1).ilog2() };
        let power = (bits as usize / 10).min(UNITS.len() - 1);
        let scale = 1u64 << (10 * power);
        let unit = UNITS[power];
        let decimals = usize::from(!self.0.is_multiple_of(scale));
        f.pad(&format!("{:.decimals$} {unit}", self.0 as f64 / scale as f64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_parse_as_people_spell_them() {
        let spellings = [("0", 0), ("0x20", 32), ("64k", 65536), ("1.5 MiB", 3 << 19), ("2GB", 2 << 30)];
        for (text, bytes) in spellings {
            assert_eq!(text.parse::<Size>().unwrap(), Size(bytes), "{text}");
        }
        for text in ["", "K", "-1", "1X", "1.2.3", "99999999999T"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
