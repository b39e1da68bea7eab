//! Notices an object that was compiled for the wrong machine.

use std::path::Path;

use ingrain::{Result, Target, fail};

use crate::compiler::{CC, Compiler, TARGET};

/// Refuses an object of the compiler's that is for another machine than its platform.
pub fn check_compiled(object: &Path, compiler: &Compiler) -> Result<()> {
    let target = &compiler.platform.target;
    let Some(other) = other_machine(object, target) else { return Ok(()) };
    let fact = format!("{} compiles for {other}, and not for {target}; make ", compiler.name());
    fail!(Input, [fact, CC, " and ", TARGET, " agree"])
}

/// Describes the object's machine, if that is known to be another. LTO's bitcode names none that ingrain can read.
pub fn other_machine(object: &Path, target: &Target) -> Option<String> {
    let own = Target::like(object).ok().filter(|own| !own.iter().any(|own| own.has_machine_of(target)))?;
    own.first().map(|own| format!("{own} ({})", own.description()))
}
