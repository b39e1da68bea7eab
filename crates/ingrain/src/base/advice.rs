//! Advice on an error or a warning, as data.
//!
//! The right words depend on the caller: a flag for the command, a method for a build script. So each
//! job has an enum that says only which advice applies, and the caller words it.

use std::any::Any;
use std::fmt::Debug;

/// What the caller can do about an error or a warning.
pub trait Advice: Any + Debug + Send + Sync + std::panic::RefUnwindSafe {
    /// The room that a payload needs, if the advice is to reserve more.
    fn size_to_reserve(&self) -> Option<u64> {
        None
    }
}
