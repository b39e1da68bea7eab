//! Notices an object that was compiled for the wrong machine.

use std::path::Path;

use ingrain::Target;

/// Describes the object's machine, if that is known to be another. LTO's bitcode names none that ingrain can read.
pub fn other_machine(object: &Path, target: &Target) -> Option<String> {
    let own = Target::like(object).ok().filter(|own| !own.iter().any(|own| own.has_machine_of(target)))?;
    own.first().map(|own| format!("{own} ({})", own.description()))
}
