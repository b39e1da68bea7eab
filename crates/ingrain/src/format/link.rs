//! Turns a [`Module`] into the plan of a shared library that holds only data.
//!
//! Each format's `library` is a small linker: it lays out segments, assigns addresses, and resolves the
//! module's relocations, except those that depend on the load address.

use std::path::Path;

pub(crate) use super::pe::library::import::library as import_library;
use super::{elf, pe};
use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::format::common::limits::check_size;
use crate::io::plan::Plan;
use crate::model::module::Module;
use crate::model::target::advice::TargetAdvice;
use crate::model::target::{Format, Target};

/// `name` is the library's file name, which a program that links against it records.
pub(crate) fn plan(module: Module, target: &Target, name: Option<&str>) -> Result<Plan> {
    check_size(&module, target)?;
    match &target.format {
        Format::Elf(abi) => {
            let loader = elf::library::loader(abi).ok_or_else(|| needs_linker(target))?;
            elf::library::plan(module, target, abi, loader, name)
        }
        Format::Coff(abi) => pe::library::plan(module, target, abi, name.unwrap_or(pe::library::DEFAULT_NAME)),
        _ => Err(needs_linker(target)),
    }
}

/// Refuses, before any input is read, a library that cannot be written or whose extension does not suit its target.
pub(crate) fn check(path: &Path, target: &Target) -> Result<()> {
    let has_extension = |extension: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
    match &target.format {
        _ if has_extension("dylib") => Err(needs_apple_linker()),
        Format::Elf(_) if has_extension("dll") => {
            fail!(Usage, advice: TargetAdvice::TargetWindows, "a .dll is for Windows, and the target is {target}")
        }
        Format::Coff(_) if has_extension("so") => fail!(Usage, "a library for {target} ends in .dll"),
        Format::Coff(_) => Ok(()),
        Format::Elf(abi) if elf::library::loader(abi).is_some() => Ok(()),
        Format::Elf(abi) if !abi.hosted => fail!(Usage, "{target} has no loader for shared libraries; write a .o file"),
        _ => Err(needs_linker(target)),
    }
}

fn needs_linker(target: &Target) -> Error {
    if matches!(target.format, Format::MachO(_)) {
        return needs_apple_linker();
    }
    ErrorKind::Unsupported
        .because(format_args!("a shared library for {target} takes a linker"))
        .advising(TargetAdvice::LinkSharedObject)
}

fn needs_apple_linker() -> Error {
    ErrorKind::Unsupported.because("a .dylib takes a linker").advising(TargetAdvice::LinkDylib)
}
