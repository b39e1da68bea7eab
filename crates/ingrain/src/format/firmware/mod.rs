//! Firmware: the contents of flash memory, with no sections or symbols, and the files that carry them.
//!
//! Flash is a [`View`](crate::io::plan::View) whose offsets are addresses. Where the file has no data, it reads as
//! erased. A raw image has no addresses, and starts at 0.
//!
//! | modules | job |
//! |---|---|
//! | `text` | what the two text formats share |
//! | `hex`, `srec`, `uf2` | the records of one format each |
//! | `memory` | a file's records as flash, decoded when they are read |
//! | `chip` | where known chips have their flash, and how they erase it |
//! | `checksum` | checksums and hashes, and a search for those that no format describes |
//! | `boot` | the images that a bootloader checks |
//! | `marks`, `mend` | finding magic numbers; bringing checksums up to date |
//! | `flash` | finding our data in flash, and changing it |

pub(crate) mod advice;
pub(crate) mod boot;
pub(crate) mod checksum;
pub(crate) mod chip;
pub(crate) mod flash;
pub(crate) mod hex;
mod marks;
pub(crate) mod memory;
pub(crate) mod mend;
pub(crate) mod srec;
pub(crate) mod text;
pub(crate) mod uf2;

use std::ops::Range;

use crate::io::plan::{Piece, Plan, View};
pub(crate) use crate::model::partition::ADDRESS_SPACE;

/// What flash memory holds where nothing was written.
pub(crate) const ERASED: u8 = 0xff;

/// A program as it lies in flash, and what else its file tells a flashing tool.
#[derive(Clone)]
pub(crate) struct Program {
    /// The whole address space.
    pub flash: View,
    /// The addresses that have data, sorted.
    pub spans: Vec<Range<u64>>,
    /// Where the program starts.
    pub entry: Option<u64>,
    /// UF2's name for the chip.
    pub family: Option<u32>,
    /// A UF2 block that must come before all others, or nothing.
    pub preamble: Plan,
}

impl Program {
    pub fn empty() -> Self {
        let flash = Plan::of(ADDRESS_SPACE, Piece::Fill(ERASED));
        Self { flash, spans: Vec::new(), entry: None, family: None, preamble: Plan::default() }
    }
}
