//! Reads the files that ingrain put inside a program.

#![no_std]

#[doc(hidden)]
pub mod format;
pub mod sources;
