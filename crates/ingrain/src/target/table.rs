//! One row of constants for each architecture, taken from its ABI documents.

use object::Endianness::{self, Big, Little};
use object::{elf, macho, pe};

pub(super) struct Arch {
    /// The first is ours. One that ends in `*` stands for all names that start so.
    pub names: &'static [&'static str],
    pub is_64: bool,
    pub endian: Endianness,
    pub elf: Option<Elf>,
    pub coff: Option<Coff>,
    pub macho: Option<MachO>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Elf {
    pub machine: elf::Machine,
    pub flags: u32,
    pub os_abi: elf::OsAbi,
    /// An operating system's loader maps the image. On bare metal a linker script places it.
    pub hosted: bool,
    /// Unknown for a machine outside this table.
    pub relocations: Option<ElfRelocations>,
    /// Hardening that a program keeps only if each of its objects claims it.
    pub property: Option<(elf::GnuPropertyType, u32)>,
    /// The flag that moves a section out of the way of code with 32-bit reach.
    pub far_flag: u64,
    /// The least alignment of a symbol that code can address.
    pub min_align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ElfRelocations {
    /// RELA keeps the addend in the record; REL keeps it in the field.
    pub rela: bool,
    pub pointer: elf::RelocationType,
    /// Self-relative, and as wide as a pointer.
    pub offset: elf::RelocationType,
    /// Where there is no such type: `offset` adds the target, and this subtracts the place.
    pub subtract: Option<elf::RelocationType>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Coff {
    pub machine: pe::Machine,
    pub pointer: pe::RelocationType,
    /// Self-relative, 32 bits, counted from the end of the field.
    pub offset: pe::RelocationType,
    /// What the compiler puts before a C name.
    pub symbol_prefix: &'static str,
    /// Linked by MinGW, not in the manner of MSVC.
    pub gnu: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MachO {
    pub cpu: macho::CpuType,
    pub subtype: macho::CpuSubtype,
    pub pointer: macho::RelocationType,
    /// Followed by `pointer`, it makes a difference of two symbols.
    pub subtract: macho::RelocationType,
    pub platform: macho::Platform,
    /// `X.Y.Z` as `0xXXXXYYZZ`.
    pub min_version: u32,
}

const fn arch(names: &'static [&'static str], bits: u32, endian: Endianness, elf: Elf) -> Arch {
    Arch { names, is_64: bits == 64, endian, elf: Some(elf), coff: None, macho: None }
}

impl Elf {
    /// All that plain resources need.
    pub(super) const fn plain(machine: elf::Machine) -> Self {
        let os_abi = elf::ELFOSABI_NONE;
        Self { machine, flags: 0, os_abi, hosted: true, relocations: None, property: None, far_flag: 0, min_align: 1 }
    }
}

const fn rela(machine: elf::Machine, pointer: elf::RelocationType, offset: elf::RelocationType) -> Elf {
    Elf { relocations: Some(ElfRelocations { rela: true, pointer, offset, subtract: None }), ..Elf::plain(machine) }
}

const fn rel(machine: elf::Machine, pointer: elf::RelocationType, offset: elf::RelocationType) -> Elf {
    Elf { relocations: Some(ElfRelocations { rela: false, pointer, offset, subtract: None }), ..Elf::plain(machine) }
}

const fn coff(machine: pe::Machine, pointer: pe::RelocationType, offset: pe::RelocationType) -> Coff {
    Coff { machine, pointer, offset, symbol_prefix: "", gnu: false }
}

const fn macho(
    cpu: macho::CpuType,
    subtype: u32,
    pointer: macho::RelocationType,
    subtract: macho::RelocationType,
) -> MachO {
    MachO {
        cpu,
        subtype: macho::CpuSubtype(subtype),
        pointer,
        subtract,
        platform: macho::PLATFORM_MACOS,
        min_version: 0,
    }
}

/// Indirect branch tracking and shadow stacks. Data is compatible with any of these.
const CET: Option<(elf::GnuPropertyType, u32)> = Some((elf::GNU_PROPERTY_X86_FEATURE_1_AND, 0b11));
/// Branch target identification, pointer authentication and the guarded control stack.
const BTI: Option<(elf::GnuPropertyType, u32)> = Some((elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND, 0b111));

/// EABI version 5. Claiming neither float ABI suits both.
const ARM_EABI: u32 = 0x0500_0000;
const MIPS_O32: u32 = 0x1000;
/// Version 1 objects, with double-precision floats.
const LOONGARCH_LP64D: u32 = 0x43;
/// The two "has property tables" flags, which every Xtensa assembler sets.
const XTENSA_TABLES: u32 = 0x300;

const MIPS: Elf = Elf { flags: MIPS_O32, ..rel(elf::EM_MIPS, elf::R_MIPS_32, elf::RelocationType(248)) };
const PPC64: Elf = rela(elf::EM_PPC64, elf::R_PPC64_ADDR64, elf::R_PPC64_REL64);

#[rustfmt::skip]
pub(super) const ARCHES: &[Arch] = &[
    Arch {
        coff: Some(coff(pe::IMAGE_FILE_MACHINE_AMD64, pe::IMAGE_REL_AMD64_ADDR64, pe::IMAGE_REL_AMD64_REL32)),
        macho: Some(macho(macho::CPU_TYPE_X86_64, 3, macho::X86_64_RELOC_UNSIGNED, macho::X86_64_RELOC_SUBTRACTOR)),
        ..arch(&["x86_64", "amd64"], 64, Little, Elf {
            property: CET, far_flag: 0x1000_0000, ..rela(elf::EM_X86_64, elf::R_X86_64_64, elf::R_X86_64_PC64)
        })
    },
    Arch {
        coff: Some(Coff {
            symbol_prefix: "_", ..coff(pe::IMAGE_FILE_MACHINE_I386, pe::IMAGE_REL_I386_DIR32, pe::IMAGE_REL_I386_REL32)
        }),
        ..arch(&["i686", "i586", "i486", "i386", "x86"], 32, Little, Elf {
            property: CET, ..rel(elf::EM_386, elf::R_386_32, elf::R_386_PC32)
        })
    },
    Arch {
        coff: Some(coff(pe::IMAGE_FILE_MACHINE_ARM64, pe::IMAGE_REL_ARM64_ADDR64, pe::IMAGE_REL_ARM64_REL32)),
        macho: Some(macho(macho::CPU_TYPE_ARM64, 0, macho::ARM64_RELOC_UNSIGNED, macho::ARM64_RELOC_SUBTRACTOR)),
        ..arch(&["aarch64", "arm64", "aarch64v8r"], 64, Little, Elf {
            property: BTI, ..rela(elf::EM_AARCH64, elf::R_AARCH64_ABS64, elf::R_AARCH64_PREL64)
        })
    },
    arch(&["arm", "armhf", "armv*", "thumb", "thumbv*"], 32, Little, Elf {
        flags: ARM_EABI, ..rel(elf::EM_ARM, elf::R_ARM_ABS32, elf::R_ARM_REL32)
    }),
    arch(&["riscv64", "riscv64*"], 64, Little, Elf {
        relocations: Some(ElfRelocations {
            rela: true, pointer: elf::R_RISCV_64, offset: elf::R_RISCV_ADD64, subtract: Some(elf::R_RISCV_SUB64),
        }),
        ..Elf::plain(elf::EM_RISCV)
    }),
    arch(&["riscv32", "riscv32*"], 32, Little, rela(elf::EM_RISCV, elf::R_RISCV_32, elf::R_RISCV_32_PCREL)),
    arch(&["powerpc", "ppc"], 32, Big, rela(elf::EM_PPC, elf::R_PPC_ADDR32, elf::R_PPC_REL32)),
    arch(&["powerpc64", "ppc64"], 64, Big, PPC64),
    arch(&["powerpc64le", "ppc64le"], 64, Little, PPC64),
    arch(&["mips"], 32, Big, MIPS),
    arch(&["mipsel"], 32, Little, MIPS),
    // `larl` counts in units of two bytes.
    arch(&["s390x", "systemz"], 64, Big, Elf { min_align: 2, ..rela(elf::EM_S390, elf::R_390_64, elf::R_390_PC64) }),
    arch(&["loongarch64"], 64, Little, Elf {
        flags: LOONGARCH_LP64D, ..rela(elf::EM_LOONGARCH, elf::R_LARCH_64, elf::R_LARCH_64_PCREL)
    }),
    arch(&["xtensa"], 32, Little, Elf {
        flags: XTENSA_TABLES, ..rela(elf::EM_XTENSA, elf::R_XTENSA_32, elf::R_XTENSA_32_PCREL)
    }),
    Arch { names: &["wasm32", "wasm32v1"], is_64: false, endian: Little, elf: None, coff: None, macho: None },
];
