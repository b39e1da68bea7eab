//! The harness: cases that name the tools they need, and a scratch folder for each.

mod fixture;
mod needs;
pub mod programs;
mod scratch;
mod self_test;
mod suite;
mod tools;
mod wine;
mod with_lief;

pub use fixture::version_1_files;
pub use scratch::{Scratch, noise};
pub use suite::Suite;
pub(crate) use suite::cases;
