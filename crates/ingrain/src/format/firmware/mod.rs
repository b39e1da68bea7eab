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
//! | `boot` | the images that a bootloader checks |
//! | `flash` | finding our data in flash, and changing it |

pub(crate) mod advice;
#[cfg(feature = "update")]
pub(crate) mod boot;
#[cfg(feature = "update")]
pub(crate) mod flash;
pub(crate) mod hex;
#[cfg(feature = "update")]
pub(crate) mod memory;
pub(crate) mod srec;
pub(crate) mod text;
pub(crate) mod uf2;

/// Every format has addresses of 32 bits.
pub(crate) const ADDRESS_SPACE: u64 = 1 << 32;
/// What flash memory holds where nothing was written.
pub(crate) const ERASED: u8 = 0xff;
