//! Cases from the rest of the suite, run again with ingrain.exe in place of ingrain.

use crate::support::Suite;
use crate::{embed, pack, targets, update, windows};

/// The cases whose names start so. The others need what only Unix has, or would add much time and no host's code.
const CHOSEN: &[&str] = &[
    "embed::argfile::",
    "embed::files::",
    "embed::header::",
    "embed::options::",
    "pack::choosing::",
    "pack::round_trip::",
    "pack::storing::",
    "targets::like::",
    "targets::refusals::",
    "update::bundles::",
    "update::reading::",
    "update::resources::",
    "windows::res::",
];

pub fn register(suite: &mut Suite) {
    suite.again_with_ingrain_exe(CHOSEN, |suite| {
        embed::register(suite);
        pack::register(suite);
        targets::register(suite);
        update::register(suite);
        windows::register(suite);
    });
}
