//! The operating system and machine of a target, for those who compile programs for it.

use object::{Endianness, elf, macho, pe};

use super::{Format, Target};

/// The kinds of system that differ in how a program is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum System {
    StaticLinux,
    Linux,
    OtherUnix,
    Windows,
    MacOs,
}

#[doc(hidden)]
impl Target {
    /// `None` for firmware, phones and Wasm.
    pub fn system(&self) -> Option<System> {
        let name = self.name.to_ascii_lowercase();
        match self.format {
            Format::Elf(_) if name.contains("linux-musl") => Some(System::StaticLinux),
            Format::Elf(_) if name.contains("linux") => Some(System::Linux),
            Format::Elf(abi) if abi.hosted => Some(System::OtherUnix),
            Format::Coff(_) if !name.contains("uefi") => Some(System::Windows),
            Format::MachO(abi) if abi.platform == macho::PLATFORM_MACOS => Some(System::MacOs),
            _ => None,
        }
    }

    /// `x86_64` or `aarch64`, if the machine is one of those in its usual form.
    pub fn desktop_machine(&self) -> Option<&'static str> {
        let machine = match self.format {
            Format::Elf(abi) if abi.machine == elf::EM_X86_64 => "x86_64",
            Format::Elf(abi) if abi.machine == elf::EM_AARCH64 => "aarch64",
            Format::Coff(abi) if abi.machine == pe::IMAGE_FILE_MACHINE_AMD64 => "x86_64",
            Format::Coff(abi) if abi.machine == pe::IMAGE_FILE_MACHINE_ARM64 => "aarch64",
            Format::MachO(abi) if abi.cpu == macho::CPU_TYPE_X86_64 => "x86_64",
            Format::MachO(abi) if abi.cpu == macho::CPU_TYPE_ARM64 => "aarch64",
            _ => return None,
        };
        (self.is_64 && !self.is_big_endian()).then_some(machine)
    }

    /// The major and minor version.
    pub fn oldest_apple_system(&self) -> Option<(u8, u8)> {
        let Format::MachO(abi) = self.format else { return None };
        let [_, major, minor, _] = abi.min_version.to_be_bytes();
        Some((major, minor))
    }

    pub fn is_big_endian(&self) -> bool {
        self.endian == Endianness::Big
    }

    /// Whether both have one format and one machine. Their C libraries may differ.
    pub fn has_machine_of(&self, other: &Self) -> bool {
        let is_same = match (self.format, other.format) {
            (Format::Elf(own), Format::Elf(other)) => own.machine == other.machine,
            (Format::Coff(own), Format::Coff(other)) => own.machine == other.machine,
            (Format::MachO(own), Format::MachO(other)) => own.cpu == other.cpu,
            (own, other) => own == other,
        };
        is_same && self.is_64 == other.is_64 && self.endian == other.endian
    }
}
