//! Cases from the rest of the suite, run again with ingrain.exe in place of ingrain.

use crate::support::Suite;
use crate::{embed, pack, targets, update, windows};

/// The cases whose names start so. The others need what only Unix has, or would add much time and no host's code.
const CHOSEN: &[&str] = &[
    "embed::argfile::",
    "embed::header::",
    "embed::options::",
    "pack::choosing::",
    "pack::round_trip::",
    "pack::storing::",
    "targets::like::",
    "update::bundles::",
    "update::reading::",
    "update::resources::",
    "windows::res::",
    // These need file names, links, FIFOs or system calls that Windows does not have.
    "!any_file_name_gives_a_valid_symbol",
    "!odd_names_are_all_stored",
    "!pipes_and_files_with_a_false_size",
    "!names_cannot_act_on_the_terminal",
    "!extract_follows_no_link",
    "!a_bundle_in_a_section_changes",
    "!a_resource_follows_an_update",
    "!the_same_tree_gives_the_same_bytes",
    "!listing_reads_no_contents",
    "!many_files_need_few_descriptors",
    // Wine reports a closed Unix pipe as "not connected", which is an ordinary failure.
    "!a_closed_pipe_is_no_failure",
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
