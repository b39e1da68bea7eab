//! One row of constants for each architecture, taken from its ABI documents.

use object::Endianness::{self, Big, Little};
use object::{elf, macho, pe};

use crate::base::size::KIB;

pub(crate) struct Arch {
    /// Its spellings in a triple, starting with the one that we print. A trailing `*` is a wildcard.
    /// The first row that matches wins.
    pub names: &'static [&'static str],
    /// The triples that `ingrain targets` shows, with spaces between them.
    pub listed: &'static str,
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
    /// The toolchain marks each object as needing no executable stack. GNU ld warns about a mixture.
    pub stack_note: bool,
    /// Notes must stay small: a BSD kernel needs its ABI note, and does not search a large `PT_NOTE` for it.
    pub small_notes: bool,
    /// Unknown for a machine outside this table.
    pub relocations: Option<ElfRelocations>,
    /// `None` where we cannot write a shared library without a linker.
    pub loader: Option<ElfLoader>,
    /// Bare-metal code is built by the desktop compilers, so it has a stack note too.
    pub bare_stack_note: bool,
    /// Bare-metal code is position-independent too, so its pointers must be writable.
    pub bare_pic: bool,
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
    /// Where there is no such type: `offset` adds the symbol, and this subtracts the field's address.
    pub subtract: Option<elf::RelocationType>,
}

/// What a shared library must know of the dynamic loader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ElfLoader {
    /// The relocation that adds the load address.
    pub relative: elf::RelocationType,
    /// The largest page size that the machine's systems use.
    pub max_page: u64,
    /// The loader adds the field's contents as well as the addend, so the field must be zero.
    pub adds_field: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Coff {
    pub machine: pe::Machine,
    pub pointer: pe::RelocationType,
    /// Self-relative, 32 bits, counted from the end of the field.
    pub offset: pe::RelocationType,
    /// From the image's base, 32 bits.
    pub image_relative: pe::RelocationType,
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

impl Arch {
    pub fn is_named(&self, machine: &str) -> bool {
        self.names.iter().any(|name| name.strip_suffix('*').map_or(machine == *name, |stem| machine.starts_with(stem)))
    }
}

type Names = &'static [&'static str];

const fn arch(names: Names, listed: &'static str, bits: u32, endian: Endianness, elf: Option<Elf>) -> Arch {
    Arch { names, listed, is_64: bits == 64, endian, elf, coff: None, macho: None }
}

impl Elf {
    /// Enough for plain resources, which need no relocations.
    pub(crate) const fn plain(machine: elf::Machine) -> Self {
        let os_abi = elf::ELFOSABI_NONE;
        Self {
            machine,
            flags: 0,
            os_abi,
            hosted: true,
            stack_note: true,
            small_notes: false,
            relocations: None,
            loader: None,
            bare_stack_note: false,
            bare_pic: false,
            property: None,
            far_flag: 0,
            min_align: 1,
        }
    }

    const fn loaded(self, relative: elf::RelocationType, max_page: u64) -> Self {
        Self { loader: Some(ElfLoader { relative, max_page, adds_field: false }), ..self }
    }
}

/// Whether the entries of `DT_HASH` have 64 bits in a 64-bit file. It is not a field of `Elf`,
/// because the patcher also meets machines that have no row.
pub(crate) fn has_wide_hash(machine: elf::Machine) -> bool {
    matches!(machine, elf::EM_S390 | elf::EM_ALPHA)
}

const fn rela(machine: elf::Machine, pointer: elf::RelocationType, offset: elf::RelocationType) -> Elf {
    Elf { relocations: Some(ElfRelocations { rela: true, pointer, offset, subtract: None }), ..Elf::plain(machine) }
}

const fn rel(machine: elf::Machine, pointer: elf::RelocationType, offset: elf::RelocationType) -> Elf {
    Elf { relocations: Some(ElfRelocations { rela: false, pointer, offset, subtract: None }), ..Elf::plain(machine) }
}

const fn coff(
    machine: pe::Machine,
    pointer: pe::RelocationType,
    offset: pe::RelocationType,
    image_relative: pe::RelocationType,
) -> Coff {
    Coff { machine, pointer, offset, image_relative, symbol_prefix: "", gnu: false }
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
pub(crate) const ARM_EABI_MASK: u32 = 0xff00_0000;
const MIPS_O32: u32 = 0x1000;
/// The oldest instruction set with 64 bits, which all later ones but release 6 include.
const MIPS_III: u32 = 0x2000_0000;
/// Release 6 always has the NaNs of IEEE 754-2008.
const MIPS_32R6: u32 = 0x9000_0400;
const MIPS_64R6: u32 = 0xa000_0400;
/// Version 1 objects, with double-precision floats.
const LOONGARCH_DOUBLE: u32 = 0x43;
/// The two "has property tables" flags, which every Xtensa assembler sets.
const XTENSA_TABLES: u32 = 0x300;
const X86_64_LARGE: u64 = 0x1000_0000;
/// arm64e, with the bit that says that its pointer authentication has an ABI version.
const ARM64E: u32 = 0x8000_0002;

/// A GNU extension, which the `object` crate has no name for.
pub(crate) const R_MIPS_PC32: elf::RelocationType = elf::RelocationType(248);
/// A 64-bit MIPS record chains up to three relocations: here a 32-bit difference, then its extension to 64 bits.
const R_MIPS_PC32_THEN_64: elf::RelocationType = elf::RelocationType(R_MIPS_PC32.0 | elf::R_MIPS_64.0 << 8);

const fn x86_64(pointer: elf::RelocationType, offset: elf::RelocationType) -> Elf {
    let base = rela(elf::EM_X86_64, pointer, offset).loaded(elf::R_X86_64_RELATIVE, 4 * KIB);
    Elf { property: CET, bare_stack_note: true, bare_pic: true, ..base }
}

const AARCH64: Option<Elf> = Some(Elf {
    property: BTI,
    ..rela(elf::EM_AARCH64, elf::R_AARCH64_ABS64, elf::R_AARCH64_PREL64).loaded(elf::R_AARCH64_RELATIVE, 64 * KIB)
});
const ARM: Option<Elf> = Some(Elf {
    flags: ARM_EABI,
    ..rel(elf::EM_ARM, elf::R_ARM_ABS32, elf::R_ARM_REL32).loaded(elf::R_ARM_RELATIVE, 64 * KIB)
});
const PPC64: Option<Elf> =
    Some(rela(elf::EM_PPC64, elf::R_PPC64_ADDR64, elf::R_PPC64_REL64).loaded(elf::R_PPC64_RELATIVE, 64 * KIB));

const fn riscv(pointer: elf::RelocationType, add: elf::RelocationType, subtract: elf::RelocationType) -> Option<Elf> {
    let relocations = Some(ElfRelocations { rela: true, pointer, offset: add, subtract: Some(subtract) });
    Some(Elf { relocations, ..Elf::plain(elf::EM_RISCV).loaded(elf::R_RISCV_RELATIVE, 4 * KIB) })
}

/// MIPS rows have no `loader`, because its loaders need a global offset table.
const fn mips32(flags: u32) -> Option<Elf> {
    Some(Elf { flags: MIPS_O32 | flags, ..rel(elf::EM_MIPS, elf::R_MIPS_32, R_MIPS_PC32) })
}

const fn mips64(flags: u32) -> Option<Elf> {
    Some(Elf { flags, ..rela(elf::EM_MIPS, elf::R_MIPS_64, R_MIPS_PC32_THEN_64) })
}

const fn apple_x86(subtype: u32) -> Option<MachO> {
    Some(macho(macho::CPU_TYPE_X86_64, subtype, macho::X86_64_RELOC_UNSIGNED, macho::X86_64_RELOC_SUBTRACTOR))
}

const fn apple_arm(subtype: u32) -> Option<MachO> {
    Some(macho(macho::CPU_TYPE_ARM64, subtype, macho::ARM64_RELOC_UNSIGNED, macho::ARM64_RELOC_SUBTRACTOR))
}

#[rustfmt::skip]
pub(crate) const ARCHES: &[Arch] = &[
    Arch {
        coff: Some(coff(
            pe::IMAGE_FILE_MACHINE_AMD64,
            pe::IMAGE_REL_AMD64_ADDR64, pe::IMAGE_REL_AMD64_REL32, pe::IMAGE_REL_AMD64_ADDR32NB,
        )),
        macho: apple_x86(3),
        ..arch(
            &["x86_64", "amd64"],
            "x86_64-unknown-linux-gnu x86_64-unknown-linux-musl x86_64-linux-android x86_64-unknown-freebsd \
             x86_64-unknown-none x86_64-pc-windows-msvc x86_64-pc-windows-gnu x86_64-apple-darwin x86_64-apple-ios",
            64, Little,
            Some(Elf { far_flag: X86_64_LARGE, ..x86_64(elf::R_X86_64_64, elf::R_X86_64_PC64) }),
        )
    },
    Arch { macho: apple_x86(8), ..arch(&["x86_64h"], "x86_64h-apple-darwin", 64, Little, None) },
    arch(&["x32"], "x86_64-unknown-linux-gnux32", 32, Little, Some(x86_64(elf::R_X86_64_32, elf::R_X86_64_PC32))),
    Arch {
        coff: Some(Coff {
            symbol_prefix: "_",
            ..coff(
                pe::IMAGE_FILE_MACHINE_I386,
                pe::IMAGE_REL_I386_DIR32, pe::IMAGE_REL_I386_REL32, pe::IMAGE_REL_I386_DIR32NB,
            )
        }),
        ..arch(
            &["i686", "i586", "i486", "i386", "x86"],
            "i686-unknown-linux-gnu i686-pc-windows-msvc i686-pc-windows-gnu",
            32, Little,
            Some(Elf {
                property: CET, bare_stack_note: true,
                ..rel(elf::EM_386, elf::R_386_32, elf::R_386_PC32).loaded(elf::R_386_RELATIVE, 4 * KIB)
            }),
        )
    },
    Arch {
        coff: Some(coff(
            pe::IMAGE_FILE_MACHINE_ARM64,
            pe::IMAGE_REL_ARM64_ADDR64, pe::IMAGE_REL_ARM64_REL32, pe::IMAGE_REL_ARM64_ADDR32NB,
        )),
        macho: apple_arm(0),
        ..arch(
            &["aarch64", "arm64", "aarch64v8r"],
            "aarch64-unknown-linux-gnu aarch64-unknown-linux-musl aarch64-linux-android aarch64-unknown-none \
             aarch64-pc-windows-msvc aarch64-pc-windows-gnullvm aarch64-apple-darwin aarch64-apple-ios \
             aarch64-apple-ios-sim",
            64, Little, AARCH64,
        )
    },
    Arch { macho: apple_arm(ARM64E), ..arch(&["arm64e"], "arm64e-apple-darwin", 64, Little, None) },
    arch(&["aarch64_be"], "aarch64_be-unknown-linux-gnu", 64, Big, AARCH64),
    arch(&["armeb", "armebv*", "armv7eb", "thumbeb", "thumbebv*"], "armeb-unknown-linux-gnueabi", 32, Big, ARM),
    arch(
        &["arm", "armhf", "armv*", "thumb", "thumbv*"],
        "arm-unknown-linux-gnueabi armv7-unknown-linux-gnueabihf armv7-linux-androideabi thumbv6m-none-eabi \
         thumbv7em-none-eabihf",
        32, Little, ARM,
    ),
    arch(
        &["riscv64", "riscv64*"],
        "riscv64gc-unknown-linux-gnu riscv64imac-unknown-none-elf",
        64, Little, riscv(elf::R_RISCV_64, elf::R_RISCV_ADD64, elf::R_RISCV_SUB64),
    ),
    arch(
        &["riscv32", "riscv32*"],
        "riscv32gc-unknown-linux-gnu riscv32imac-unknown-none-elf riscv32imafc-unknown-none-elf \
         riscv32e-unknown-none-elf",
        32, Little, riscv(elf::R_RISCV_32, elf::R_RISCV_ADD32, elf::R_RISCV_SUB32),
    ),
    arch(&["powerpc", "ppc"], "powerpc-unknown-linux-gnu", 32, Big, Some(
        rela(elf::EM_PPC, elf::R_PPC_ADDR32, elf::R_PPC_REL32).loaded(elf::R_PPC_RELATIVE, 64 * KIB)
    )),
    arch(&["powerpc64", "ppc64"], "powerpc64-unknown-linux-gnu", 64, Big, PPC64),
    arch(&["powerpc64le", "ppc64le"], "powerpc64le-unknown-linux-gnu", 64, Little, PPC64),
    arch(&["mips"], "mips-unknown-linux-gnu", 32, Big, mips32(0)),
    arch(&["mipsel"], "mipsel-unknown-linux-gnu mipsel-unknown-none", 32, Little, mips32(0)),
    arch(&["mips64"], "mips64-unknown-linux-gnuabi64", 64, Big, mips64(MIPS_III)),
    arch(&["mips64el"], "mips64el-unknown-linux-gnuabi64", 64, Little, mips64(MIPS_III)),
    arch(&["mipsisa32r6"], "mipsisa32r6-unknown-linux-gnu", 32, Big, mips32(MIPS_32R6)),
    arch(&["mipsisa32r6el"], "mipsisa32r6el-unknown-linux-gnu", 32, Little, mips32(MIPS_32R6)),
    arch(&["mipsisa64r6"], "mipsisa64r6-unknown-linux-gnuabi64", 64, Big, mips64(MIPS_64R6)),
    arch(&["mipsisa64r6el"], "mipsisa64r6el-unknown-linux-gnuabi64", 64, Little, mips64(MIPS_64R6)),
    // `larl` counts in units of two bytes.
    arch(&["s390x", "systemz"], "s390x-unknown-linux-gnu", 64, Big, Some(Elf {
        min_align: 2, ..rela(elf::EM_S390, elf::R_390_64, elf::R_390_PC64).loaded(elf::R_390_RELATIVE, 4 * KIB)
    })),
    arch(&["sparc64", "sparcv9"], "sparc64-unknown-linux-gnu", 64, Big, Some(Elf {
        loader: Some(ElfLoader { relative: elf::R_SPARC_RELATIVE, max_page: 8 * KIB, adds_field: true }),
        ..rela(elf::EM_SPARCV9, elf::R_SPARC_64, elf::R_SPARC_DISP64)
    })),
    arch(&["loongarch64"], "loongarch64-unknown-linux-gnu", 64, Little, Some(Elf {
        flags: LOONGARCH_DOUBLE,
        ..rela(elf::EM_LOONGARCH, elf::R_LARCH_64, elf::R_LARCH_64_PCREL).loaded(elf::R_LARCH_RELATIVE, 64 * KIB)
    })),
    arch(&["xtensa"], "xtensa-esp32-none-elf", 32, Little, Some(Elf {
        flags: XTENSA_TABLES, ..rela(elf::EM_XTENSA, elf::R_XTENSA_32, elf::R_XTENSA_32_PCREL)
    })),
    arch(&[WASM32, "wasm32v1"], "wasm32-unknown-unknown wasm32-wasip1 wasm32-unknown-emscripten", 32, Little, None),
];

/// The one machine whose format does not depend on the system.
pub(crate) const WASM32: &str = "wasm32";
