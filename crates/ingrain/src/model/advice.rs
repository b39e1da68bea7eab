//! Advice on linking the program again, so that it can be changed.

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum LinkAdvice {
    /// Reserve room for a payload of this size.
    Reserve { size: u64 },
    /// Link with fewer sections, or reserve room.
    ReserveOrDropSections,
    /// Link with more padding after the load commands.
    PadHeader,
    /// The same, or reserve room so that the payload need not move.
    ReserveOrPadHeader,
    /// Link without identical code folding.
    AvoidFolding,
    /// Link the data as an updatable resource or a bundle, in place of a plain section.
    LinkUpdatable,
    /// Link the data as an updatable resource, in place of an injection.
    LinkInsteadOfInjecting,
}

impl Advice for LinkAdvice {
    fn size_to_reserve(&self) -> Option<u64> {
        if let Self::Reserve { size } = self { Some(*size) } else { None }
    }
}
