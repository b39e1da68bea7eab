//! Takes a target from a file that the user's own toolchain made.

use std::path::Path;

use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::read::macho::{LoadCommandVariant, MachHeader};
use object::{Endianness, FileKind, Object, ObjectSection, ObjectSymbol, SymbolKind, elf, macho, pe};

use crate::base::endian::decode;
use crate::base::error::{ErrorKind, Result, fail};
use crate::base::size::KIB;
use crate::format::archive;
use crate::format::envelope::fat;
use crate::format::wasm::object as wasm;
use crate::io::input::Contents;
use crate::io::plan::Plan;
use crate::io::reader::{Reader, reader};
use crate::model::target::table::{ARCHES, ARM_EABI_MASK, Arch, WASM32};
use crate::model::target::{Coff, Elf, ElfRelocations, Format, MachO, Target, abi};

const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];
/// The n32 ABI: 32-bit files with the relocation records of 64-bit ones.
const MIPS_N32: u32 = 0x20;

impl Target {
    /// The format, machine, byte order and ABI flags of an object, archive or linked image. A fat
    /// file gives one target for each slice.
    ///
    /// An ELF machine need not be a known one, unless the output needs relocations.
    pub fn like(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let path = path.as_ref();
        let targets = || match Contents::of(path) {
            Ok((Contents::Sized(file), _)) => match fat::split(&file)? {
                Some(slices) => slices.iter().map(|slice| of_thin(&slice.contents)).collect(),
                None => Ok(vec![of_thin(&file)?]),
            },
            Err(error) if error.kind() != ErrorKind::Input => Err(error),
            _ => fail!(Input, "is not a regular file; --like takes an object, a library or a program"),
        };
        targets().map_err(|error| error.in_file(path))
    }

    /// `None` for a file that is no object or image.
    pub(crate) fn of_file(file: &Plan) -> Result<Option<Self>> {
        let start = file.read(0, file.len().min(8))?;
        if BITCODE_MAGICS.iter().any(|magic| start.starts_with(magic)) {
            fail!(Unsupported, "is LLVM bitcode, made for LTO; compile one file with -fno-lto and use that object");
        }
        if start == wasm::MAGIC {
            return of_wasm(file);
        }
        let data = &reader(file);
        let number = |at: u64, size: u64| Ok::<_, crate::Error>(decode(Endianness::Little, &file.read(at, size)?));
        let target = match FileKind::parse(data) {
            Ok(FileKind::Elf32) => of_elf::<elf::FileHeader32<Endianness>>(data),
            Ok(FileKind::Elf64) => of_elf::<elf::FileHeader64<Endianness>>(data),
            Ok(FileKind::MachO64) => of_macho(data),
            Ok(FileKind::MachO32) => {
                fail!(Unsupported, "is 32-bit Mach-O, which ingrain does not write; use a .c output")
            }
            Ok(FileKind::Coff) => of_coff(number(0, 2)?, is_from_mingw(data)?),
            Ok(FileKind::CoffBig) => of_coff(number(6, 2)?, is_from_mingw(data)?),
            Ok(FileKind::CoffImport) => of_coff(number(6, 2)?, false),
            Ok(FileKind::Pe32 | FileKind::Pe64) => {
                // GNU ld signs with the major version of binutils; Microsoft's linkers are long past it.
                let header = number(0x3c, 4)?;
                of_coff(number(header + 4, 2)?, number(header + 26, 1)? == 2)
            }
            // What MSVC makes for link-time code generation still names its machine.
            _ if start.starts_with(&[0, 0, 0xff, 0xff]) => of_coff(number(6, 2)?, false),
            _ => return Ok(None),
        };
        target.map(Some)
    }
}

impl Arch {
    fn target(&self, format: Format) -> Target {
        Target { name: self.names[0].to_owned(), is_64: self.is_64, endian: self.endian, format }
    }
}

/// An archive is like its first object. One that does not mark the stack is a last resort: among
/// hosted objects it would be assembly, or a Rust library's metadata.
fn of_thin(file: &Plan) -> Result<Target> {
    let members = archive::members(file)?.unwrap_or_else(|| vec![(String::new(), file.clone())]);
    let (mut unmarked, mut fault) = (None, None);
    for (_, member) in &members {
        match Target::of_file(member) {
            Ok(Some(target)) if !matches!(target.format, Format::Elf(abi) if !abi.stack_note) => return Ok(target),
            Ok(target) => unmarked = unmarked.or(target),
            Err(error) => fault = fault.or(Some(error)),
        }
    }
    let message = "holds no ELF, COFF, PE, Mach-O or Wasm code; for other formats, use a .c output";
    unmarked.ok_or_else(|| fault.unwrap_or_else(|| ErrorKind::Unsupported.because(message)))
}

fn of_elf<Header: FileHeader<Endian = Endianness>>(data: &Reader) -> Result<Target> {
    let file = ElfFile::<Header, _>::parse(data)?;
    let (header, endian, is_64) = (file.elf_header(), file.endian(), file.is_64());
    let (machine, flags) = (header.e_machine(endian), header.e_flags(endian).0);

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
    // The rest describe code, or are the linker's to set.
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
    let name = machine.name().map(|name| name.trim_start_matches("EM_").to_ascii_lowercase());
    name.unwrap_or_else(|| format!("ELF machine {}", machine.0))
}

/// Whether the build attributes name Arm's M or R profile.
fn is_microcontroller<'a>(file: &impl Object<'a>) -> Result<bool> {
    /// `Tag_CPU_arch` and its value come just before.
    const ARCH_TAG: u8 = 6;
    const PROFILE_TAG: u8 = 7;
    const MAX_SIZE: u64 = 4096;
    let Some(section) = file.section_by_name(".ARM.attributes").filter(|section| section.size() <= MAX_SIZE) else {
        return Ok(false);
    };
    Ok(section.data()?.windows(4).any(|bytes| matches!(bytes, [ARCH_TAG, _, PROFILE_TAG, b'M' | b'R'])))
}

fn of_coff(machine: u64, gnu: bool) -> Result<Target> {
    let mut rows = ARCHES.iter().filter_map(|arch| Some((arch, arch.coff?)));
    match rows.find(|(_, abi)| abi.machine == pe::Machine(machine as u16)) {
        Some((arch, abi)) => Ok(arch.target(Format::Coff(Coff { gnu, ..abi }))),
        None => fail!(Unsupported, "is for COFF machine {machine:#x}, which ingrain does not write; use a .c output"),
    }
}

/// GCC names the source file, and alone leaves `@feat.00` out. clang and ingrain leave other traces of MinGW.
fn is_from_mingw(data: &Reader) -> Result<bool> {
    let file = object::File::parse(data)?;
    let has = |wanted: fn(&str) -> bool| file.symbols().any(|symbol| symbol.name().is_ok_and(wanted));
    let is_from_gcc = file.symbols().any(|symbol| symbol.kind() == SymbolKind::File) && !has(|name| name == "@feat.00");
    let directives = file.section_by_name(".drectve").and_then(|section| section.data_range(0, 2).ok().flatten());
    Ok(is_from_gcc
        || directives == Some(b" -")
        || has(|name| name.ends_with("__main") || name.contains(".refptr") || name.contains("__mingw")))
}

/// An object says how wide its addresses are in the import of its memory, which comes early.
fn of_wasm(file: &Plan) -> Result<Option<Target>> {
    const IMPORT: &[u8] = b"__linear_memory\x02";
    const IS_64: u8 = 4;
    let start = file.read(0, file.len().min(64 * KIB))?;
    if start.windows(IMPORT.len() + 1).any(|bytes| bytes.starts_with(IMPORT) && bytes[IMPORT.len()] & IS_64 != 0) {
        fail!(Unsupported, "is for wasm64, which ingrain does not write; use a .c output");
    }
    Ok(ARCHES.iter().find(|arch| arch.is_named(WASM32)).map(|arch| arch.target(Format::Wasm)))
}

fn of_macho(data: &Reader) -> Result<Target> {
    let header = macho::MachHeader64::<Endianness>::parse(data, 0)?;
    let endian = header.endian()?;
    let (cpu, subtype) = (header.cputype(endian), header.cpusubtype(endian));
    let rows = ARCHES.iter().filter_map(|arch| Some((arch, arch.macho?))).filter(|(_, abi)| abi.cpu == cpu);
    // The top byte of a subtype holds capabilities.
    let Some((arch, row)) = rows.min_by_key(|(_, abi)| abi.subtype.0 << 8 != subtype.0 << 8) else {
        fail!(Unsupported, "is for Mach-O processor {:#x}, which ingrain does not write; use a .c output", cpu.0);
    };

    let mut abi: MachO = row.on(macho::PLATFORM_MACOS, None);
    let mut commands = header.load_commands(endian, data, 0)?;
    while let Some(command) = commands.next()? {
        if let Some((build, _)) = command.build_version(endian)? {
            abi = row.on(build.platform.get(endian), Some(build.minos.get(endian).0));
            break;
        }
        if let Ok(LoadCommandVariant::VersionMin(old)) = command.variant() {
            let device = match command.cmd() {
                macho::LC_VERSION_MIN_IPHONEOS => macho::PLATFORM_IOS,
                macho::LC_VERSION_MIN_TVOS => macho::PLATFORM_TVOS,
                macho::LC_VERSION_MIN_WATCHOS => macho::PLATFORM_WATCHOS,
                _ => macho::PLATFORM_MACOS,
            };
            abi = row.on(row.unmarked_platform(device), Some(old.version.get(endian).0));
        }
    }
    Ok(arch.target(Format::MachO(abi)))
}
