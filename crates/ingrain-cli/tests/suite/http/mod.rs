//! Servers that are built on `ingrain-http`, as curl and Chromium see them. That crate tests the protocol's details.

mod browser;
mod examples;
mod project;
mod sites;
mod warnings;

pub use project::QUICK_PROFILE;

use crate::support::Suite;

pub fn register(suite: &mut Suite) {
    browser::register(suite);
    examples::register(suite);
    sites::register(suite);
    warnings::register(suite);
}
