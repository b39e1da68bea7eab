//! `list`, `cat`, `extract`, `verify` and `update`, in what they do for every format.
//! Growing an image is tested with its format.

mod bundles;
mod damage;
mod dry_run;
mod listing;
mod reading;
mod replacing;
mod resources;
mod surroundings;

use crate::support::Suite;

pub fn register(suite: &mut Suite) {
    bundles::register(suite);
    damage::register(suite);
    dry_run::register(suite);
    listing::register(suite);
    reading::register(suite);
    replacing::register(suite);
    resources::register(suite);
    surroundings::register(suite);
}
