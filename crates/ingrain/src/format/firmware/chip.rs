//! The chips whose flash we know, by their UF2 families.

use std::ops::{Range, RangeInclusive};

use crate::base::size::KIB;

pub(crate) const RP2040: u32 = 0xe48b_ff56;
/// The first is for data at an absolute address.
pub(crate) const RP2350: RangeInclusive<u32> = 0xe48b_ff57..=0xe48b_ff5b;

pub(crate) struct Chip {
    pub name: &'static str,
    /// Where flash is mapped.
    pub flash: Range<u64>,
    /// What its bootloader erases at once, keeping nothing.
    pub sector: u64,
}

impl Chip {
    pub fn of(family: u32) -> Option<Self> {
        let (name, flash) = match family {
            RP2040 => ("RP2040", 0x1000_0000..0x1100_0000),
            _ if RP2350.contains(&family) => ("RP2350", 0x1000_0000..0x1200_0000),
            _ => return None,
        };
        Some(Self { name, flash, sector: 4 * KIB })
    }
}
