//! Turns a [`Module`] into the plan of an object file or a static library, with its format's writer.

use super::archive::{self, Flavour, NewMember};
use super::common::limits::check_size;
use super::{elf, macho, pe, wasm};
use crate::base::error::Result;
use crate::io::plan::Plan;
use crate::model::module::{Module, Scope};
use crate::model::target::{Format, Target};

/// A library's member is named after a symbol, and may be extracted as a file.
const MAX_STEM: usize = 100;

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
    let (flavour, prefix) = match target.format {
        Format::MachO(_) => (Flavour::Bsd, "_"),
        Format::Coff(coff) => (Flavour::Gnu, coff.symbol_prefix),
        Format::Elf(_) | Format::Wasm => (Flavour::Gnu, ""),
    };
    let globals = || module.symbols.iter().filter(|symbol| symbol.scope != Scope::Local).map(|symbol| &symbol.name);
    let name = format!("{:.MAX_STEM$}.o", globals().next().map_or("data", String::as_str));
    let symbols = globals().map(|name| format!("{prefix}{name}")).collect();
    archive::of_members(vec![NewMember { name, symbols, contents: plan(module, target)? }], flavour)
}
