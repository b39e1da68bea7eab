//! Turns a [`Module`] into the plan of an object file or a static library, with its format's writer.

use super::common::limits::check_size;
use super::{archive, elf, macho, pe, wasm};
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

pub(crate) fn static_library(module: Module, target: &Target) -> Result<Plan> {
    archive::of_module(module, target, |module| plan(module, target))
}
