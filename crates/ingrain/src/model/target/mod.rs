//! What an object must say about itself for a linker to accept it.

pub(crate) mod abi;
pub(crate) mod advice;
pub(crate) mod system;
pub(crate) mod table;
mod triple;

use std::fmt::{self, Display};

use object::Endianness;
pub(crate) use table::{Coff, Elf, MachO};
#[cfg(feature = "update")]
pub(crate) use table::{ElfLoader, ElfRelocations, R_MIPS_PC32};

use crate::base::error::Result;
use crate::base::size::MIB;
use crate::io::input::MAX_STREAM_LEN;

/// A machine, an object format and an ABI. It parses from a triple as rustc, clang, gcc or zig
/// spells it.
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) name: String,
    pub(crate) is_64: bool,
    pub(crate) endian: Endianness,
    pub(crate) format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Elf(Elf),
    Coff(Coff),
    MachO(MachO),
    Wasm,
}

/// The most data in an image whose code uses 32-bit offsets. With a little more, a
/// program for Windows or macOS links without a warning, and then does not start.
pub(crate) const NEAR_LIMIT: u64 = 1900 * MIB;
/// The most data in a format whose offsets have 64 bits. Only ingrain itself sets this limit.
pub(crate) const FAR_LIMIT: u64 = MAX_STREAM_LEN;
/// From this size on, data goes in a large-model section, so that the program's own data stays within reach.
pub(crate) const FAR_FROM: u64 = 1536 * MIB;

impl Target {
    /// The machine that this code runs on.
    pub fn host() -> Result<Self> {
        env!("INGRAIN_HOST").parse()
    }

    /// One or more targets for each machine and format. Many other triples parse too.
    pub fn known() -> impl Iterator<Item = Self> {
        table::ARCHES.iter().flat_map(|arch| arch.listed.split(' ')).filter_map(|triple| triple.parse().ok())
    }

    /// A few words on the format and ABI, for people to read.
    pub fn description(&self) -> String {
        let bits = 8 * self.word_size();
        match self.format {
            Format::Elf(elf) => {
                let order = if self.endian == Endianness::Big { "big" } else { "little" };
                format!("ELF, {bits}-bit, {order}-endian{}", if elf.hosted { "" } else { ", bare metal" })
            }
            Format::Coff(coff) => format!("COFF, {bits}-bit, {}", if coff.gnu { "MinGW" } else { "MSVC" }),
            Format::MachO(macho) => format!("Mach-O, {bits}-bit, {}", abi::platform_name(macho.platform)),
            Format::Wasm => format!("Wasm, {bits}-bit"),
        }
    }

    /// Whether files are named as MSVC names them.
    pub(crate) fn is_msvc(&self) -> bool {
        matches!(self.format, Format::Coff(coff) if !coff.gnu)
    }

    pub(crate) fn word_size(&self) -> u64 {
        if self.is_64 { 8 } else { 4 }
    }

    /// The width of a self-relative relocation.
    pub(crate) fn offset_size(&self) -> u64 {
        if self.reaches_far() { 8 } else { 4 }
    }

    /// `value` in a field of `size` bytes, in this target's byte order.
    pub(crate) fn encode(&self, value: u64, size: u64) -> Vec<u8> {
        crate::base::endian::encode(self.endian, value, size)
    }

    pub(crate) fn word(&self, value: u64) -> Vec<u8> {
        self.encode(value, self.word_size())
    }

    /// The most data that one object can hold.
    pub(crate) fn max_size(&self) -> u64 {
        if self.reaches_far() { FAR_LIMIT } else { NEAR_LIMIT }
    }

    /// Whether this much data must be reached through pointers.
    pub(crate) fn is_far(&self, size: u64) -> bool {
        self.reaches_far() && size >= FAR_FROM
    }

    fn reaches_far(&self) -> bool {
        self.is_64 && matches!(self.format, Format::Elf(_))
    }
}

impl table::Arch {
    pub(crate) fn target(&self, format: Format) -> Target {
        Target { name: self.names[0].to_owned(), is_64: self.is_64, endian: self.endian, format }
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
