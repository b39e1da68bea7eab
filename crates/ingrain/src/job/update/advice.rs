//! Advice on updating a program.

use std::path::PathBuf;

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum UpdateAdvice {
    /// Say what to change.
    NameAChange,
    /// Say which section the input is for.
    NameTheSection,
    /// Write the result to another file.
    WriteElsewhere,
    /// Make the two kinds of change one after the other.
    UpdateTwice,
    /// Allow a new path, or put the input at the path of a file that has its base name.
    Add { namesake: Option<String>, input: PathBuf },
    /// Remove each file by name.
    RemoveEach,
    /// Update each slice before joining them, or replace all the files.
    UpdateSlicesOrClear,
    /// Update the payload by this name.
    UpdateByName { name: String },
    /// Give this resource exactly one file.
    GiveOneFile { resource: String },
    /// Allow the signature to be removed.
    RemoveSignature,
    /// Inject the data again, in place of an update.
    InjectAgain,
    /// Link the program with a decoder for this codec.
    LinkDecoder { codec: String, has_zstd: bool },
    /// Pack the bundle anew with this codec, which an update cannot bring in.
    PackAgain { codec: &'static str },
}

impl Advice for UpdateAdvice {}
