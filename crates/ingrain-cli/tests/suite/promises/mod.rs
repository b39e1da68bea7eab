//! What a release promises: its names stay, what it stored opens, and its reader reads what later ones write.
//! `.ci/semver` holds the Rust names.

mod names;
mod old_reader;
mod stored;

use crate::support::Suite;

pub fn register(suite: &mut Suite) {
    names::register(suite);
    old_reader::register(suite);
    stored::register(suite);
}
