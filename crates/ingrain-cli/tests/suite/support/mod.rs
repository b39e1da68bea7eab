//! The harness: cases that name the tools they need, and a scratch folder for each.

#![allow(dead_code)]

mod scratch;
mod suite;
mod wine;

pub use scratch::{Scratch, noise};
pub use suite::Suite;
pub(crate) use suite::cases;
