//! The target that an ELF file was made for.

use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::{Endianness, Object, ObjectSection, elf};

use crate::base::error::Result;
use crate::io::tables::Tables;
use crate::model::target::table::{ARCHES, ARM_EABI_MASK};
use crate::model::target::{Elf, ElfRelocations, Format, Target, abi};

/// The n32 ABI: 32-bit files with the relocation records of 64-bit ones.
const MIPS_N32: u32 = 0x20;

pub(crate) fn target<Header: FileHeader<Endian = Endianness>>(data: &Tables) -> Result<Target> {
    let file = ElfFile::<Header, _>::parse(data)?;
    let header = file.elf_header();
    let endian = file.endian();
    let is_64 = file.is_64();
    let machine = header.e_machine(endian);
    let flags = header.e_flags(endian).0;

    let rows = ARCHES.iter().filter(|arch| arch.is_64 == is_64 && arch.elf.is_some_and(|abi| abi.machine == machine));
    let arch = rows.min_by_key(|arch| arch.endian != endian);
    let row = arch.and_then(|arch| arch.elf).unwrap_or(Elf::plain(machine));
    let is_n32 = machine == elf::EM_MIPS && flags & MIPS_N32 != 0;
    let relocations = row.relocations.map(|types| ElfRelocations { rela: types.rela || is_n32, ..types });

    let has_segment = |kind| file.elf_program_headers().iter().any(|segment| segment.p_type(endian) == kind);
    let stack_note = has_segment(elf::PT_GNU_STACK) || file.section_by_name(".note.GNU-stack").is_some();
    // An object does not name its system, and clang marks the stack even for firmware.
    let hosted = match machine {
        _ if has_segment(elf::PT_DYNAMIC) => true,
        elf::EM_ARM => stack_note && !is_microcontroller(&file)?,
        elf::EM_RISCV => flags & abi::RISCV_DOUBLE != 0 && (is_64 || stack_note),
        elf::EM_MIPS => flags & abi::MIPS_ABICALLS != 0,
        elf::EM_PPC64 | elf::EM_S390 => true,
        elf::EM_XTENSA => false,
        _ => stack_note && arch.is_some(),
    };
    // Only the ABI's flags are kept. The others describe code, or are for the linker to set.
    let flags = match machine {
        elf::EM_ARM if flags & ARM_EABI_MASK != 0 => flags & ARM_EABI_MASK,
        elf::EM_RISCV => flags & abi::RISCV_ABI_MASK,
        _ => flags,
    };

    let os_abi = header.e_ident().os_abi;
    let small_notes = matches!(os_abi, elf::ELFOSABI_FREEBSD | elf::ELFOSABI_NETBSD | elf::ELFOSABI_OPENBSD)
        || [".note.netbsd.ident", ".note.openbsd.ident"].iter().any(|name| file.section_by_name(name).is_some());
    let stack_note = hosted || stack_note;
    let format = Format::Elf(Elf { flags, os_abi, hosted, stack_note, small_notes, relocations, ..row });
    let name = arch.map_or_else(|| machine_name(machine), |arch| arch.names[0].to_owned());
    Ok(Target { name, is_64, endian, format })
}

fn machine_name(machine: elf::Machine) -> String {
    if let Some(name) = machine.name() {
        return name.trim_start_matches("EM_").to_ascii_lowercase();
    }
    format!("ELF machine {}", machine.0)
}

/// Whether the build attributes name Arm's M or R profile.
fn is_microcontroller<'a>(file: &impl Object<'a>) -> Result<bool> {
    /// `Tag_CPU_arch`. It and its value come just before the profile, which makes a false match unlikely.
    const ARCH_TAG: u8 = 6;
    const PROFILE_TAG: u8 = 7;
    const MAX_SIZE: u64 = 4096;
    let Some(section) = file.section_by_name(".ARM.attributes").filter(|section| section.size() <= MAX_SIZE) else {
        return Ok(false);
    };
    Ok(section.data()?.windows(4).any(|bytes| matches!(bytes, [ARCH_TAG, _, PROFILE_TAG, b'M' | b'R'])))
}
