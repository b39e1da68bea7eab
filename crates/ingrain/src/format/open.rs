//! Opens a program, library or object with its format's patcher.

use super::common::image::Image;
use super::common::relocatable::Relocatable;
use super::detect::{FileType, detect};
use super::{elf, macho, pe, wasm};
use crate::base::error::Result;
use crate::io::plan::View;

/// `None` for a file in no format that is known here.
pub(crate) fn open(file: &View) -> Result<Option<Box<dyn Image>>> {
    Ok(match detect(file)? {
        FileType::Elf { is_object: true, .. }
        | FileType::MachO { is_object: true, .. }
        | FileType::Coff
        | FileType::CoffBig => Some(Box::new(Relocatable::parse(file)?)),
        FileType::Elf { .. } => Some(Box::new(elf::patcher::ElfImage::parse(file)?)),
        FileType::Pe { .. } => pe::patcher::Pe::read(file)?.map(|image| Box::new(image) as _),
        FileType::MachO { .. } => Some(Box::new(macho::patcher::Binary::parse(file)?)),
        FileType::Wasm | FileType::WasmComponent => Some(wasm::patcher::open(file)?),
        _ => None,
    })
}
