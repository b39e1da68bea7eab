//! The headers of a DLL.
//!
//! ```text
//! DOS header | PE\0\0 | file header | optional header | data directories | section headers
//! ```

use object::pe;
use object::write::pe::{NtHeaders, Writer};

use super::{DllSection, FILE_ALIGN, PAGE};
use crate::base::error::Result;
use crate::base::size::{KIB, MIB, narrow};
use crate::format::pe::object::{check_image_size, short_name};
use crate::model::target::{Coff, Target};

/// Where the DLL asks to be loaded: link.exe's defaults.
pub(super) fn base(target: &Target) -> u64 {
    if target.is_64 { 0x1_8000_0000 } else { 0x1000_0000 }
}

/// Each of `parts` starts on the page after the one before it, and the headers take the first.
pub(super) fn encode(parts: &[DllSection], target: &Target, abi: &Coff) -> Result<Vec<u8>> {
    check_image_size(PAGE + parts.iter().map(|part| part.contents.len().next_multiple_of(PAGE)).sum::<u64>())?;
    let mut bytes = Vec::new();
    let mut writer = Writer::new(target.is_64, PAGE as u32, FILE_ALIGN as u32, &mut bytes);
    writer.reserve_dos_header();
    writer.reserve_nt_headers(pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES);
    // This allocates as much as has been reserved, so it comes before the sections.
    writer.write_empty_dos_header()?;
    // Linkers give the headers two blocks, which leaves room for tools that add sections.
    writer.reserve_until(FILE_ALIGN as u32);
    writer.reserve_section_headers(narrow(parts.len(), "the number of sections")?);
    let headers_size = writer.reserved_len() as u32;
    for part in parts {
        let size = narrow(part.contents.len(), "a size in the DLL")?;
        let place = writer.reserve_section(short_name(&part.name), part.flags, size, size);
        if let Some(index) = part.directory {
            writer.set_data_directory(index, place.virtual_address, size);
        }
    }
    writer.write_nt_headers(nt_headers(target, abi));
    writer.write_section_headers();
    writer.pad_until(headers_size);
    Ok(bytes)
}

fn nt_headers(target: &Target, abi: &Coff) -> NtHeaders {
    let width = if target.is_64 { pe::IMAGE_FILE_LARGE_ADDRESS_AWARE } else { pe::IMAGE_FILE_32BIT_MACHINE };
    let mut flags = pe::IMAGE_DLLCHARACTERISTICS_DYNAMIC_BASE
        | pe::IMAGE_DLLCHARACTERISTICS_NX_COMPAT
        | pe::IMAGE_DLLCHARACTERISTICS_NO_SEH;
    if target.is_64 {
        flags |= pe::IMAGE_DLLCHARACTERISTICS_HIGH_ENTROPY_VA;
    }
    // 6.0 is Vista, and no Windows for ARM is older than 6.2.
    let (major, minor) = if abi.machine == pe::IMAGE_FILE_MACHINE_ARM64 { (6, 2) } else { (6, 0) };
    NtHeaders {
        machine: abi.machine,
        time_date_stamp: 0,
        characteristics: pe::IMAGE_FILE_EXECUTABLE_IMAGE | pe::IMAGE_FILE_DLL | width,
        major_linker_version: 14,
        minor_linker_version: 0,
        address_of_entry_point: 0,
        image_base: base(target),
        major_operating_system_version: major,
        minor_operating_system_version: minor,
        major_image_version: 0,
        minor_image_version: 0,
        major_subsystem_version: major,
        minor_subsystem_version: minor,
        subsystem: pe::IMAGE_SUBSYSTEM_WINDOWS_GUI,
        dll_characteristics: flags,
        size_of_stack_reserve: MIB,
        size_of_stack_commit: 4 * KIB,
        size_of_heap_reserve: MIB,
        size_of_heap_commit: 4 * KIB,
    }
}
