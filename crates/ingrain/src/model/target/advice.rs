//! Advice on naming a target.

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
pub enum TargetAdvice {
    /// Name no target.
    OmitTarget,
    /// Name a Windows target.
    TargetWindows,
    /// Pick a known target, copy one from a file, or write C.
    PickKnownTarget,
    /// Take the target from an object, a library or a program.
    NameModelFile,
    /// Write an object that exports its data, and link that as an ELF shared object.
    LinkSharedObject,
    /// The same, as a dylib.
    LinkDylib,
}

impl Advice for TargetAdvice {}
