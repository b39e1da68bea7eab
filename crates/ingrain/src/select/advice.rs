//! Advice on choosing files.

use std::path::PathBuf;

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum SelectAdvice {
    /// Exclude the file that the message names.
    Exclude,
    /// Name the file by itself, or replace the choice of files that the bundle keeps.
    Reselect,
    /// Rename the file, or exclude it.
    RenameOrExclude,
    /// Give one of two inputs another path in the bundle.
    MountElsewhere,
    /// Give this input a path in the bundle.
    MountInput { input: PathBuf },
}

impl Advice for SelectAdvice {}
