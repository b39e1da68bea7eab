//! The target that a 64-bit Mach-O file was made for.

use object::read::macho::{LoadCommandVariant, MachHeader};
use object::{Endianness, macho};

use crate::base::error::{Result, fail};
use crate::io::tables::Tables;
use crate::model::target::table::ARCHES;
use crate::model::target::{Format, MachO, Target};

pub(crate) fn target(data: &Tables) -> Result<Target> {
    let header = macho::MachHeader64::<Endianness>::parse(data, 0)?;
    let endian = header.endian()?;
    let cpu = header.cputype(endian);
    let subtype = header.cpusubtype(endian);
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
