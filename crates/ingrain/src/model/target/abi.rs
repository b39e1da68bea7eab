//! The ABI details that a triple implies and a linker checks: ELF flags and Apple platforms.

use object::{elf, macho};

use super::{Elf, MachO};

const RISCV_SINGLE: u32 = 2;
pub(crate) const RISCV_DOUBLE: u32 = 4;
const RISCV_EMBEDDED: u32 = 8;
pub(crate) const RISCV_ABI_MASK: u32 = RISCV_SINGLE | RISCV_DOUBLE | RISCV_EMBEDDED;
/// The code calls through the GOT. Linkers warn when objects differ in this.
pub(crate) const MIPS_ABICALLS: u32 = 4;
const LOONGARCH_FLOAT_MASK: u32 = 7;

/// `machine` is the triple's first word, and `has` tells whether a word is among the rest.
/// `None` if the machine's name makes no sense.
pub(crate) fn elf_flags(abi: &Elf, machine: &str, has: impl Fn(&str) -> bool) -> Option<u32> {
    let any = |words: &[&str]| words.iter().any(|word| has(word));
    let loongarch = |float: u32| abi.flags & !LOONGARCH_FLOAT_MASK | float;
    Some(match abi.machine {
        elf::EM_RISCV => {
            let implied = riscv_flags(machine.get("riscv64".len()..)?, abi.hosted)?;
            match () {
                () if any(&["ilp32", "lp64", "softfloat"]) => 0,
                () if any(&["ilp32f", "lp64f"]) => RISCV_SINGLE,
                () if any(&["ilp32d", "lp64d"]) => RISCV_DOUBLE,
                () if any(&["ilp32e", "lp64e"]) => RISCV_EMBEDDED,
                () => implied,
            }
        }
        elf::EM_MIPS if abi.hosted => abi.flags | MIPS_ABICALLS,
        elf::EM_LOONGARCH if any(&["softfloat", "gnusf", "muslsf"]) => loongarch(1),
        elf::EM_LOONGARCH if any(&["gnuf32", "muslf32"]) => loongarch(2),
        _ => abi.flags,
    })
}

/// The ABI that rustc and clang choose for the extensions in a name such as `riscv32imafc`.
fn riscv_flags(extensions: &str, hosted: bool) -> Option<u32> {
    let letters = extensions.split(['_', 'z']).next()?;
    let is_isa = letters.starts_with(['i', 'e', 'g']) && letters.chars().all(|c| "iegmafdcbv".contains(c));
    match letters {
        "" => Some(if hosted { RISCV_DOUBLE } else { 0 }),
        "a20" | "a22" | "a23" => Some(RISCV_DOUBLE),
        _ if !is_isa => None,
        _ if letters.starts_with('e') => Some(RISCV_EMBEDDED),
        _ if letters.contains(['g', 'd']) => Some(RISCV_DOUBLE),
        _ if letters.contains('f') => Some(RISCV_SINGLE),
        _ => Some(0),
    }
}

/// Each platform with its name and its first version that ran 64-bit code. A linker warns about an
/// object that asks for a later version than the program does.
const PLATFORMS: [(macho::Platform, &str, u32); 10] = [
    (macho::PLATFORM_MACOS, "macOS", 0xa_0500),
    (macho::PLATFORM_IOS, "iOS", 0x7_0000),
    (macho::PLATFORM_IOSSIMULATOR, "iOS simulator", 0x7_0000),
    (macho::PLATFORM_MACCATALYST, "Mac Catalyst", 0xd_0100),
    (macho::PLATFORM_TVOS, "tvOS", 0x9_0000),
    (macho::PLATFORM_TVOSSIMULATOR, "tvOS simulator", 0x9_0000),
    (macho::PLATFORM_WATCHOS, "watchOS", 0x5_0000),
    (macho::PLATFORM_WATCHOSSIMULATOR, "watchOS simulator", 0x5_0000),
    (macho::PLATFORM_XROS, "visionOS", 0x1_0000),
    (macho::PLATFORM_XROSSIMULATOR, "visionOS simulator", 0x1_0000),
];
const FIRST_ARM_MACOS: u32 = 0xb_0000;

pub(crate) fn platform_name(platform: macho::Platform) -> &'static str {
    PLATFORMS.iter().find(|(known, ..)| *known == platform).map_or("another platform", |(_, name, _)| name)
}

impl MachO {
    /// The platform of a triple or object that does not say "simulator". No device has an Intel
    /// processor, so x86-64 implies it.
    pub(crate) fn unmarked_platform(self, device: macho::Platform) -> macho::Platform {
        simulator_of(device).filter(|_| self.cpu == macho::CPU_TYPE_X86_64).unwrap_or(device)
    }

    /// This machine on `platform`. The default `version` is the platform's lowest.
    pub(crate) fn on(self, platform: macho::Platform, version: Option<u32>) -> Self {
        let lowest = match PLATFORMS.iter().find(|(known, ..)| *known == platform) {
            Some((macho::PLATFORM_MACOS, ..)) if self.cpu == macho::CPU_TYPE_ARM64 => FIRST_ARM_MACOS,
            found => found.map_or(0, |(.., lowest)| *lowest),
        };
        Self { platform, min_version: version.unwrap_or(lowest), ..self }
    }
}

pub(crate) fn simulator_of(device: macho::Platform) -> Option<macho::Platform> {
    match device {
        macho::PLATFORM_IOS => Some(macho::PLATFORM_IOSSIMULATOR),
        macho::PLATFORM_TVOS => Some(macho::PLATFORM_TVOSSIMULATOR),
        macho::PLATFORM_WATCHOS => Some(macho::PLATFORM_WATCHOSSIMULATOR),
        macho::PLATFORM_XROS => Some(macho::PLATFORM_XROSSIMULATOR),
        _ => None,
    }
}
