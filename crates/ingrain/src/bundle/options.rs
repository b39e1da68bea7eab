//! Choices about a whole bundle, as callers spell them.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::base::error::{Error, Result, fail};

/// What a bundle's index holds. It parses from `full` or `compact`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IndexKind {
    /// A hash table for look-ups, and a hash of each file.
    #[default]
    Full,
    /// For flash: 16 bytes for each file, which a binary search finds. Only the whole bundle has a hash, it
    /// must stay under 4 GiB, and files are not aligned unless a rule says so.
    Compact,
}

impl FromStr for IndexKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "full" => Ok(Self::Full),
            "compact" => Ok(Self::Compact),
            _ => fail!(Usage, "'{text}' is not one of full, compact"),
        }
    }
}

/// A share of a file's size, to a hundredth of a percent. It parses from `3`, `0.5` or `10%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Percent {
    hundredths: u16,
}

impl Percent {
    /// Below this, compressing a file saves too little to be worth losing its zero-copy reads.
    pub(super) const DEFAULT_MIN_SAVING: Self = Self { hundredths: 300 };

    /// Whether `part` is at least this share of `whole`.
    pub(super) fn is_reached(self, part: u64, whole: u64) -> bool {
        u128::from(part) * 10_000 >= u128::from(whole) * u128::from(self.hundredths)
    }
}

impl FromStr for Percent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Ok(percent) = text.strip_suffix('%').unwrap_or(text).trim().parse::<f64>() else {
            fail!(Usage, "'{text}' is not a percentage; write it as 3 or 0.5");
        };
        if !(0.0..=99.99).contains(&percent) {
            fail!(Usage, "{percent} is not a percentage from 0 to 99.99");
        }
        Ok(Self { hundredths: (percent * 100.0).round() as u16 })
    }
}

impl Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f64::from(self.hundredths) / 100.0).fmt(f)
    }
}
