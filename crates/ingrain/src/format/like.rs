//! Takes a target from a file that the user's own toolchain made.

use std::path::Path;

use object::Endianness;
use object::elf::{FileHeader32, FileHeader64};

use super::detect::Class::{Bits32, Bits64};
use super::detect::{FileType, detect};
use super::envelope::{self, fat};
use super::{elf, macho, pe, wasm};
use crate::base::error::{ErrorKind, Result, fail};
use crate::io::input::Contents;
use crate::io::plan::View;
use crate::io::tables::with_tables;
use crate::model::target::advice::TargetAdvice;
use crate::model::target::{Format, Target};

impl Target {
    /// The format, machine, byte order and ABI flags of an object, archive or linked image. A fat
    /// file gives one target for each slice.
    ///
    /// An ELF machine need not be a known one, unless the output needs relocations.
    pub fn like(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let path = path.as_ref();
        let targets = || match Contents::of(path) {
            Ok((Contents::Sized(file), _)) => match detect(&file)? {
                FileType::Fat => fat::open(&file)?.members.into_iter().map(|slice| of_thin(slice.bytes)).collect(),
                _ => Ok(vec![of_thin(file)?]),
            },
            Err(error) if error.kind() != ErrorKind::Input => Err(error),
            _ => fail!(Input, advice: TargetAdvice::NameModelFile, "is not a regular file"),
        };
        targets().map_err(|error| error.in_file(path))
    }

    /// `None` for a file that is no object or image.
    pub(crate) fn of_file(file: &View) -> Result<Option<Self>> {
        let target = match detect(file)? {
            FileType::Elf { class: Bits32, .. } => with_tables(file, elf::like::target::<FileHeader32<Endianness>>),
            FileType::Elf { class: Bits64, .. } => with_tables(file, elf::like::target::<FileHeader64<Endianness>>),
            FileType::MachO { class: Bits64, .. } => with_tables(file, macho::like::target),
            FileType::MachO { class: Bits32, .. } => {
                fail!(Unsupported, "is 32-bit Mach-O, which ingrain does not write; use a .c output")
            }
            FileType::Coff | FileType::CoffBig => pe::like::target_of_object(file, true),
            FileType::CoffImport | FileType::CoffLtcg => pe::like::target_of_object(file, false),
            FileType::Pe { class: Bits32 | Bits64 } => pe::like::target_of_image(file),
            FileType::Wasm => return wasm::like::target(file),
            FileType::LlvmBitcode => {
                fail!(Unsupported, "is LLVM bitcode, made for LTO; compile one file with -fno-lto and use that object")
            }
            _ => return Ok(None),
        };
        target.map(Some)
    }
}

/// An archive has the target of its first object. An ELF object with no stack note is a last resort:
/// among hosted objects it would be assembly, or a Rust library's metadata.
fn of_thin(file: View) -> Result<Target> {
    let mut unmarked = None;
    let mut fault = None;
    for member in envelope::split(file)?.members {
        match Target::of_file(&member.bytes) {
            Ok(Some(target)) if !matches!(target.format, Format::Elf(abi) if !abi.stack_note) => return Ok(target),
            Ok(target) => unmarked = unmarked.or(target),
            Err(error) if error.is_access_failure() => return Err(error),
            Err(error) => fault = fault.or(Some(error)),
        }
    }
    let message = "holds no ELF, COFF, PE, Mach-O or Wasm code; for other formats, use a .c output";
    unmarked.ok_or_else(|| fault.unwrap_or_else(|| ErrorKind::Unsupported.because(message)))
}
