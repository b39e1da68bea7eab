//! Opens a program, library or object with its format's patcher.

use super::common::image::Image;
use super::common::relocatable::Relocatable;
use super::{elf, macho, pe, wasm};
use crate::base::error::Result;
use crate::io::plan::Plan;

/// `None` for a file in no format that is known here.
pub(crate) fn open(file: &Plan) -> Result<Option<Box<dyn Image>>> {
    if let Some(object) = Relocatable::open(file)? {
        return Ok(Some(Box::new(object)));
    }
    let start = file.read(0, file.len().min(20))?;
    Ok(match start[..] {
        [0x7f, b'E', b'L', b'F', ..] => Some(Box::new(elf::patcher::ElfImage::parse(file)?)),
        [b'M', b'Z', ..] => pe::patcher::open(file)?,
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] => {
            Some(Box::new(macho::patcher::Binary::parse(file)?))
        }
        [0, b'a', b's', b'm', ..] => Some(wasm::patcher::open(file)?),
        _ => None,
    })
}
