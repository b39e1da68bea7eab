//! The one place that tells what a file is. It goes by contents, never by name.

pub(crate) mod foreign;

use object::{FileKind, elf, macho};

use super::firmware::hex::IntelHex;
use super::firmware::srec::Srec;
use super::firmware::{text, uf2};
use super::{archive, wasm};
use crate::base::error::Result;
use crate::io::plan::View;
use crate::io::tables::with_tables;

/// Enough for every magic number, and for the type of an ELF or Mach-O file, and a COFF object's first section name.
const START_SIZE: u64 = 28;
/// Enough to reach the first record of a firmware file that opens with comments.
const TEXT_START_SIZE: u64 = 4096;
/// A Java class has a fat file's magic, and its version, 45 or more, where the count would be.
const MAX_SLICES: u32 = 44;

/// What a file claims to be. Its parser may yet find it damaged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FileType {
    Elf {
        class: Class,
        is_object: bool,
    },
    MachO {
        class: Class,
        is_object: bool,
    },
    /// With an unknown class, it may be a mere MS-DOS program.
    Pe {
        class: Class,
    },
    Coff,
    /// COFF with 32-bit section numbers, from `/bigobj`.
    CoffBig,
    /// A short member of an import library.
    CoffImport,
    /// What MSVC makes for link-time code generation.
    CoffLtcg,
    /// A module or an object.
    Wasm,
    /// Wasm's magic with any other version.
    WasmComponent,
    LlvmBitcode,
    Archive,
    ThinArchive,
    Fat,
    Bundle,
    IntelHex,
    Srec,
    /// Either of those two, as PowerShell saves text.
    Utf16Records,
    Uf2,
    /// It may be a raw firmware image, which has no magic number.
    Unknown,
}

/// The width of the addresses and offsets in a file's headers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    Bits32,
    Bits64,
    /// The header is cut short, or names neither.
    Unknown,
}

pub(crate) fn detect(file: &View) -> Result<FileType> {
    let start = file.read(0, file.len().min(START_SIZE))?;
    let kind = with_tables(file, |tables| Ok(FileKind::parse(tables).ok()))?;
    let class = match kind {
        Some(FileKind::Elf32 | FileKind::MachO32 | FileKind::Pe32) => Class::Bits32,
        Some(FileKind::Elf64 | FileKind::MachO64 | FileKind::Pe64) => Class::Bits64,
        _ => Class::Unknown,
    };
    Ok(match start[..] {
        _ if start.starts_with(&ingrain_runtime::format::MAGIC) => FileType::Bundle,
        _ if start.starts_with(&elf::ELFMAG) => {
            // `e_type` is `ET_REL`, in either byte order.
            FileType::Elf { class, is_object: matches!(start.get(16..18), Some([1, 0] | [0, 1])) }
        }
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => {
            // `filetype` is `MH_OBJECT`.
            FileType::MachO { class, is_object: matches!(start.get(12..16), Some([1, 0, 0, 0])) }
        }
        [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] => FileType::MachO { class, is_object: false },
        [b'M', b'Z', ..] => FileType::Pe { class },
        _ if kind == Some(FileKind::Coff) && has_coff_header(&start) => FileType::Coff,
        _ if kind == Some(FileKind::CoffBig) => FileType::CoffBig,
        _ if kind == Some(FileKind::CoffImport) => FileType::CoffImport,
        [0, 0, 0xff, 0xff, ..] => FileType::CoffLtcg,
        _ if start.starts_with(wasm::object::MAGIC) => FileType::Wasm,
        [0, b'a', b's', b'm', ..] => FileType::WasmComponent,
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => FileType::LlvmBitcode,
        _ if start.starts_with(archive::MAGIC) => FileType::Archive,
        _ if start.starts_with(archive::THIN_MAGIC) => FileType::ThinArchive,
        _ if start.starts_with(uf2::MAGIC) => FileType::Uf2,
        [0xff, 0xfe, b':' | b'S', 0, b'0'..=b'9', 0, ..] | [0xfe, 0xff, 0, b':' | b'S', 0, b'0'..=b'9', ..] => {
            FileType::Utf16Records
        }
        _ if is_fat(&start) => FileType::Fat,
        _ => match &file.read(0, file.len().min(TEXT_START_SIZE))? {
            start if text::starts_like::<IntelHex>(start) => FileType::IntelHex,
            start if text::starts_like::<Srec>(start) => FileType::Srec,
            _ => FileType::Unknown,
        },
    })
}

/// COFF's only magic is its machine, of two bytes, and a raw image may well start with those: on a Cortex-M they are
/// half of the stack pointer. An object also has no optional header, and then the name of its first section.
fn has_coff_header(start: &[u8]) -> bool {
    let is_name = |name: &[u8]| name[0] != 0 && name.iter().all(|byte| *byte == 0 || byte.is_ascii_graphic());
    let has_no_sections = start[2..4] == [0; 2] && matches!(start[8..12], [0 | 20, 0, 0, 0]);
    matches!(start.get(16..18), None | Some([0, 0])) && (has_no_sections || start.get(20..28).is_none_or(is_name))
}

fn is_fat(start: &[u8]) -> bool {
    let [magic, count, ..] = start.as_chunks().0 else { return false };
    matches!(u32::from_be_bytes(*magic), macho::FAT_MAGIC | macho::FAT_MAGIC_64)
        && (1..=MAX_SLICES).contains(&u32::from_be_bytes(*count))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn type_of(bytes: &[u8]) -> FileType {
        detect(&bytes.to_vec().into()).unwrap()
    }

    #[test]
    fn a_java_class_is_not_fat() {
        assert_eq!(type_of(b"\xca\xfe\xba\xbe\0\0\0\x34 and a constant pool"), FileType::Unknown);
        assert_eq!(type_of(b"\xca\xfe\xba\xbe\0\0\0\x02 and two records"), FileType::Fat);
    }

    #[test]
    fn a_stack_pointer_is_not_coff() {
        for (pointer, rest) in [(0x2000_01f0u32, 1), (0x2000_014c, 0), (0x2001_8664, 0), (0x0000_01c4, 0xff)] {
            assert_eq!(type_of(&[&pointer.to_le_bytes()[..], &[rest; 60]].concat()), FileType::Unknown);
        }
    }

    #[test]
    fn a_file_that_is_cut_short_is_known_by_its_magic() {
        assert_eq!(type_of(b"\x7fELF\x02"), FileType::Elf { class: Class::Unknown, is_object: false });
        assert_eq!(type_of(b""), FileType::Unknown);
    }
}
