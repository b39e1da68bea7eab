//! Advice on injecting data.

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum InjectAdvice {
    /// Give the fuse that the program holds.
    GiveOwnFuse,
    /// Give the fuse up to its `:0`.
    GiveWholeFuse,
    /// Have Node make a blob from the script, and inject that.
    MakeNodeBlob,
    /// Inject under the name, and on Mach-O into the segment, that Node reads.
    InjectForNode { name: &'static str, segment: Option<&'static str> },
}

impl Advice for InjectAdvice {}
