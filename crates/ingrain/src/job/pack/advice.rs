//! Advice on packing a bundle.

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum PackAdvice {
    /// Name an input, or allow an empty bundle.
    NameAnInput,
    /// Find out why every file was left out, or allow an empty bundle.
    AllowEmpty,
    /// Give the bundle a name, or name the output.
    NameTheBundle,
    /// Give the bundle another name.
    RenameBundle,
    /// Say whether the program decodes these codecs, or only passes their bytes on.
    StateDecoders { codecs: Vec<String> },
    /// Wrap the finished program, or have it unpack its files.
    WrapOrUnpack,
}

impl Advice for PackAdvice {}
