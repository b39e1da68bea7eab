//! Turns a [`Module`] into the plan of an object file. One module for each format.

pub(crate) mod archive;
pub(crate) mod c;
pub(crate) mod coff;
pub(crate) mod elf;
pub(crate) mod fat;
pub(crate) mod macho;
pub(crate) mod res;
pub(crate) mod wasm;

use crate::error::{Result, fail};
use crate::module::Module;
use crate::plan::Plan;
use crate::size::{Size, add};
use crate::target::{Format, Target};

pub(crate) fn plan(module: Module, target: &Target) -> Result<Plan> {
    check_size(&module, target)?;
    match &target.format {
        Format::Elf(abi) => elf::plan(module, target, abi),
        Format::Wasm => wasm::plan(module, target),
        Format::Coff(abi) => coff::plan(module, target, abi),
        Format::MachO(abi) => macho::plan(module, target, abi),
    }
}

pub(crate) fn check_size(module: &Module, target: &Target) -> Result<()> {
    let size = module.sections.iter().try_fold(0, |size, section| add(size, section.contents.len()))?;
    if size > target.max_size() {
        let (size, limit) = (Size(size), Size(target.max_size()));
        fail!(Limit, "{size:#} of data is more than a program for {target} can hold; the limit is {limit:#}");
    }
    Ok(())
}

/// Refuses an alignment that the format's linkers would not honour.
pub(crate) fn check_alignment(module: &Module, target: &Target, limit: u64) -> Result<()> {
    match module.sections.iter().find(|section| section.align > limit) {
        Some(section) => {
            fail!(Limit, "{} cannot be aligned to {} for {target}; the limit is {limit}", section.name, section.align)
        }
        None => Ok(()),
    }
}
