//! Turns a [`Module`] into the plan of an object file. One module for each format.

use super::common::limits::check_size;
use super::{elf, macho, pe, wasm};
use crate::base::error::Result;
use crate::io::plan::Plan;
use crate::model::module::Module;
use crate::model::target::{Format, Target};

pub(crate) fn plan(module: Module, target: &Target) -> Result<Plan> {
    check_size(&module, target)?;
    match &target.format {
        Format::Elf(abi) => elf::object::plan(module, target, abi),
        Format::Wasm => wasm::object::plan(module, target),
        Format::Coff(abi) => pe::object::plan(module, target, abi),
        Format::MachO(abi) => macho::object::plan(module, target, abi),
    }
}
