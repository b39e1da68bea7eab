//! Turns a [`Module`] into the plan of a shared library that holds only data. One module for each format.
//!
//! This is a linker's job in small: lay out segments, give addresses, resolve the module's
//! relocations, and leave the loader what only it can do.

use std::path::Path;

pub(crate) use super::pe::library::import::library as import_library;
use super::{elf, pe};
use crate::base::advice::Advice;

use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::format::common::limits::check_size;
use crate::io::plan::Plan;
use crate::model::module::Module;
use crate::model::target::{Format, Target};

/// `name` is the library's file name, which a program that links against it records.
pub(crate) fn plan(module: Module, target: &Target, name: Option<&str>) -> Result<Plan> {
    check_size(&module, target)?;
    match &target.format {
        Format::Elf(abi) => elf::library::plan(module, target, abi, name),
        Format::Coff(abi) => pe::library::plan(module, target, abi, name.unwrap_or(pe::library::DEFAULT_NAME)),
        _ => Err(needs_linker(target)),
    }
}

/// Refuses, before any input is read, a library that cannot be written or whose ending belies its target.
pub(crate) fn check(path: &Path, target: &Target) -> Result<()> {
    let ends_in = |ending: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending));
    match &target.format {
        _ if ends_in("dylib") => Err(needs_apple_linker()),
        Format::Elf(_) if ends_in("dll") => {
            fail!(Usage, advice: TargetWindows, "a .dll is for Windows, and the target is {target}")
        }
        Format::Coff(_) if ends_in("so") => fail!(Usage, "a library for {target} ends in .dll"),
        Format::Coff(_) => Ok(()),
        Format::Elf(abi) if elf::library::is_supported(abi) => Ok(()),
        Format::Elf(abi) if !abi.hosted => fail!(Usage, "{target} has no loader for shared libraries; write a .o file"),
        _ => Err(needs_linker(target)),
    }
}

pub(super) fn needs_linker(target: &Target) -> Error {
    if matches!(target.format, Format::MachO(_)) {
        return needs_apple_linker();
    }
    link_it_yourself(&format!("a shared library for {target}"), "cc -shared data.o -o libdata.so")
}

fn needs_apple_linker() -> Error {
    link_it_yourself("a .dylib", "cc -dynamiclib data.o -o libdata.dylib")
}

fn link_it_yourself(what: &str, command: &'static str) -> Error {
    ErrorKind::Unsupported.because(format_args!("{what} takes a linker")).advising(Advice::LinkItYourself { command })
}
