//! Advice on an input that is not a file.

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
pub enum InputAdvice {
    /// Pack a folder, since it cannot be embedded.
    PackTheFolder,
}

impl Advice for InputAdvice {}
