//! Ranges of offsets or addresses.

use std::ops::Range;

/// The lowest position that two of `spans` share.
pub(crate) fn first_overlap(spans: impl Iterator<Item = Range<u64>>) -> Option<u64> {
    let mut spans: Vec<_> = spans.filter(|span| !span.is_empty()).collect();
    spans.sort_by_key(|span| span.start);
    spans.array_windows().find(|[first, second]| first.end > second.start).map(|[_, second]| second.start)
}
