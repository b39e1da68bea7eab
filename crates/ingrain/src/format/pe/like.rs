//! The target that a COFF or PE file was made for.

use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind, pe};

use crate::base::endian::decode;
use crate::base::error::{Result, fail};
use crate::io::plan::View;
use crate::io::tables::with_tables;
use crate::model::target::table::ARCHES;
use crate::model::target::{Coff, Format, Target};

/// Where the machine lies in the header that big objects, imports and LTCG objects start with.
const ANONYMOUS_MACHINE_OFFSET: u64 = 6;

/// Only the header of an import, or of an object for link-time code generation, can be read: it has no tables.
pub(crate) fn target_of_object(file: &View, has_tables: bool) -> Result<Target> {
    let is_anonymous = file.read(0, 4)? == [0, 0, 0xff, 0xff];
    target(
        number(file, if is_anonymous { ANONYMOUS_MACHINE_OFFSET } else { 0 }, 2)?,
        has_tables && is_from_mingw(file)?,
    )
}

pub(crate) fn target_of_image(file: &View) -> Result<Target> {
    const E_LFANEW_OFFSET: u64 = 0x3c;
    const MACHINE_OFFSET: u64 = 4;
    const LINKER_VERSION_OFFSET: u64 = 26;
    /// GNU ld records the major version of binutils. Microsoft's linkers have a much higher one.
    const BINUTILS_VERSION: u64 = 2;
    let headers = number(file, E_LFANEW_OFFSET, 4)?;
    let machine = number(file, headers + MACHINE_OFFSET, 2)?;
    target(machine, number(file, headers + LINKER_VERSION_OFFSET, 1)? == BINUTILS_VERSION)
}

fn number(file: &View, offset: u64, size: u64) -> Result<u64> {
    Ok(decode(Endianness::Little, &file.read(offset, size)?))
}

fn target(machine: u64, gnu: bool) -> Result<Target> {
    let mut rows = ARCHES.iter().filter_map(|arch| Some((arch, arch.coff?)));
    match rows.find(|(_, abi)| abi.machine == pe::Machine(machine as u16)) {
        Some((arch, abi)) => Ok(arch.target(Format::Coff(Coff { gnu, ..abi }))),
        None => fail!(Unsupported, "is for COFF machine {machine:#x}, which ingrain does not write; use a .c output"),
    }
}

/// Only GCC names the source file and defines no `@feat.00`. clang, windres and ingrain leave other traces of MinGW.
fn is_from_mingw(file: &View) -> Result<bool> {
    with_tables(file, |data| {
        let file = object::File::parse(data)?;
        let has = |wanted: fn(&str) -> bool| file.symbols().any(|symbol| symbol.name().is_ok_and(wanted));
        let is_from_gcc =
            file.symbols().any(|symbol| symbol.kind() == SymbolKind::File) && !has(|name| name == "@feat.00");
        let directives = file.section_by_name(".drectve").and_then(|section| section.data_range(0, 2).ok().flatten());
        Ok(is_from_gcc
            || file.sections().any(|section| section.name() == Ok(".rsrc"))
            || directives == Some(b" -")
            || has(|name| name.ends_with("__main") || name.contains(".refptr") || name.contains("__mingw")))
    })
}
