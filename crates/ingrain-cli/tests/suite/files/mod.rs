//! Files where programs expect them: layers, `FILE *`, SDL and unpacking.

mod cache;
mod layers;
mod libraries;
mod model;
mod unpack;

use crate::support::Suite;

/// The folder of this file and of the C programs.
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/files");

const STRICT: &str = "-Wall -Wextra -Werror";
const SANITIZED: &str = "-g -fsanitize=address,undefined -fno-sanitize-recover=all";

pub fn register(suite: &mut Suite) {
    cache::register(suite);
    layers::register(suite);
    libraries::register(suite);
    model::register(suite);
    unpack::register(suite);
}
