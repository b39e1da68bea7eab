//! Advice on what a format cannot hold.

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum FormatAdvice {
    /// Pack the files as a bundle, in place of embedding them.
    PackInstead,
    /// Pack a bare bundle, and embed that as one file.
    EmbedBareBundle,
    /// Spell this section as Mach-O does, with a segment.
    NameSegment { section: String },
    /// Name a Mach-O section that a program can write to.
    UseWritableSection,
    /// Allow injected data to be replaced.
    Overwrite,
    /// Inject into another Mach-O segment.
    UseAnotherSegment,
    /// Change the program first, and append the data to the result.
    ChangeBeforeAppending,
    /// Change the file itself, and put the result in the archive or image.
    ChangeBeforeWrapping,
    /// Pack the bundle as a partition with a size, or keep it in a file of its own.
    GiveBundleRoom,
    /// List what the file holds.
    ListContents,
}

impl Advice for FormatAdvice {}
