//! The headers of a DLL.
//!
//! ```text
//! DOS header | PE\0\0 | file header | optional header | data directories | section headers
//! ```

use std::mem::offset_of;

use object::pod::{bytes_of, bytes_of_slice};
use object::{LittleEndian as LE, U16, U32, pe};

use super::{DllSection, FILE_ALIGN, PAGE};
use crate::base::error::Result;
use crate::base::size::{KIB, MIB, align_up, narrow};
use crate::format::pe::object::{check_image_size, field, short_name};
use crate::model::target::{Coff, Target};

const SIZE: &str = "a size in the DLL";
/// The size that linkers use. It leaves room for tools that add sections.
const HEADERS_SIZE: u64 = 2 * FILE_ALIGN;

/// Where the DLL asks to be loaded: link.exe's defaults.
pub(super) fn base(target: &Target) -> u64 {
    if target.is_64 { 0x1_8000_0000 } else { 0x1000_0000 }
}

pub(super) fn encode(parts: &[DllSection], target: &Target, abi: &Coff) -> Result<Vec<u8>> {
    let image_size = align_up(parts.last().map_or(0, |last| last.address + last.contents.len()), PAGE)?;
    check_image_size(image_size)?;

    let unused = pe::ImageDataDirectory { virtual_address: U32::default(), size: U32::default() };
    let mut directories = [unused; pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES];
    let mut sections = Vec::new();
    let mut offset = HEADERS_SIZE;
    for part in parts {
        let virtual_address = field(part.address, SIZE)?;
        let size = field(part.contents.len(), SIZE)?;
        if let Some(index) = part.directory {
            directories[index] = pe::ImageDataDirectory { virtual_address, size };
        }
        let file_size = align_up(part.contents.len(), FILE_ALIGN)?;
        sections.push(pe::ImageSectionHeader {
            name: short_name(&part.name),
            virtual_size: size,
            virtual_address,
            size_of_raw_data: field(file_size, SIZE)?,
            pointer_to_raw_data: field(offset, SIZE)?,
            characteristics: U32::new(LE, part.flags),
            ..Default::default()
        });
        offset += file_size;
    }

    let optional = optional_header(offset - HEADERS_SIZE, image_size, target, abi);
    let width = if target.is_64 { pe::IMAGE_FILE_LARGE_ADDRESS_AWARE } else { pe::IMAGE_FILE_32BIT_MACHINE };
    let file = pe::ImageFileHeader {
        machine: U16::new(LE, abi.machine),
        number_of_sections: U16::new(LE, narrow(sections.len(), "the number of sections")?),
        time_date_stamp: U32::default(),
        pointer_to_symbol_table: U32::default(),
        number_of_symbols: U32::default(),
        size_of_optional_header: U16::new(LE, narrow(optional.len() + size_of_val(&directories), SIZE)?),
        characteristics: U16::new(LE, pe::IMAGE_FILE_EXECUTABLE_IMAGE | pe::IMAGE_FILE_DLL | width),
    };

    // Windows reads two fields of the DOS header: the magic, and where the real headers start.
    let mut bytes = b"MZ".to_vec();
    bytes.resize(offset_of!(pe::ImageDosHeader, e_lfanew), 0);
    bytes.extend([size_of::<pe::ImageDosHeader>() as u32, pe::IMAGE_NT_SIGNATURE].map(u32::to_le_bytes).concat());
    bytes.extend([bytes_of(&file), &optional, bytes_of_slice(&directories), bytes_of_slice(&sections)].concat());
    bytes.resize(HEADERS_SIZE as usize, 0);
    Ok(bytes)
}

/// Written as pairs of value and width, so that one list serves for both 32 and 64 bits.
fn optional_header(data_size: u64, image_size: u64, target: &Target, abi: &Coff) -> Vec<u8> {
    let word = target.word_size();
    let mut flags = pe::IMAGE_DLLCHARACTERISTICS_DYNAMIC_BASE
        | pe::IMAGE_DLLCHARACTERISTICS_NX_COMPAT
        | pe::IMAGE_DLLCHARACTERISTICS_NO_SEH;
    if target.is_64 {
        flags |= pe::IMAGE_DLLCHARACTERISTICS_HIGH_ENTROPY_VA;
    }
    let magic = if target.is_64 { pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC } else { pe::IMAGE_NT_OPTIONAL_HDR32_MAGIC };
    // Major, then minor: 6.0 is Vista, and no Windows for ARM is older than 6.2.
    let windows = if abi.machine == pe::IMAGE_FILE_MACHINE_ARM64 { 6 | 2 << 16 } else { 6 };
    #[rustfmt::skip]
    let fields: [(u64, u64); _] = [
        (magic.into(), 2),
        (14, 2),                    // the linker's version
        (0, 4),                     // SizeOfCode
        (data_size, 4),
        (0, 4),                     // SizeOfUninitializedData
        (0, 4),                     // AddressOfEntryPoint
        (0, 4),                     // BaseOfCode
        (PAGE, 8 - word),           // BaseOfData, with 32 bits only
        (base(target), word),
        (PAGE, 4),                  // SectionAlignment
        (FILE_ALIGN, 4),
        (windows, 4),               // the system's version
        (0, 4),                     // the image's version
        (windows, 4),               // the subsystem's version
        (0, 4),                     // Win32VersionValue
        (image_size, 4),
        (HEADERS_SIZE, 4),
        (0, 4),                     // CheckSum, which only drivers need
        (pe::IMAGE_SUBSYSTEM_WINDOWS_GUI.0.into(), 2),
        (flags.0.into(), 2),
        (MIB, word), (4 * KIB, word),  // the stack, reserved and committed
        (MIB, word), (4 * KIB, word),  // the heap
        (0, 4),                     // LoaderFlags
        (pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES as u64, 4),
    ];
    fields.into_iter().flat_map(|(value, size)| target.encode(value, size)).collect()
}
