//! Ranges of offsets or addresses.

use std::ops::Range;

use crate::io::plan::View;

pub(crate) trait Span {
    fn size(&self) -> u64;
    fn covers(&self, other: &Self) -> bool;
    /// Whether they have a byte in common.
    fn overlaps(&self, other: &Self) -> bool;
}

impl Span for Range<u64> {
    fn size(&self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    fn covers(&self, other: &Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }
}

/// The rest of `file` from `offset` on, if there is any.
pub(crate) fn after(offset: u64, file: &View) -> Vec<Range<u64>> {
    (offset < file.len()).then(|| offset..file.len()).into_iter().collect()
}

/// The lowest position that two of `spans` share.
pub(crate) fn first_overlap(spans: impl Iterator<Item = Range<u64>>) -> Option<u64> {
    let mut spans: Vec<_> = spans.filter(|span| !span.is_empty()).collect();
    spans.sort_by_key(|span| span.start);
    spans.array_windows().find(|[first, second]| first.end > second.start).map(|[_, second]| second.start)
}

/// What both have. It may be empty.
pub(crate) fn overlap(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// Those of `spans` that share a position with `other`. They are sorted, and do not overlap each other.
pub(crate) fn overlapping<'a>(spans: &'a [Range<u64>], other: &Range<u64>) -> &'a [Range<u64>] {
    let rest = &spans[spans.partition_point(|span| span.end <= other.start)..];
    &rest[..rest.partition_point(|span| span.start < other.end && !other.is_empty())]
}

/// From the first to the last position of `within` that any of `spans` has. They are sorted, and do not overlap.
pub(crate) fn hull(spans: &[Range<u64>], within: &Range<u64>) -> Option<Range<u64>> {
    let touching = overlapping(spans, within);
    Some(overlap(&(touching.first()?.start..touching.last()?.end), within))
}

/// What `spans` have and `holes` lack, in order. Each position comes once, and spans that only touch stay apart.
pub(crate) fn subtract(
    spans: impl IntoIterator<Item = Range<u64>>,
    holes: impl IntoIterator<Item = Range<u64>>,
) -> Vec<Range<u64>> {
    let mut spans: Vec<_> = spans.into_iter().filter(|span| !span.is_empty()).collect();
    spans.sort_by_key(|span| span.start);
    let mut holes = join(holes, 0).into_iter().peekable();
    let mut rest = Vec::new();
    let mut from = 0;
    for span in spans {
        from = span.start.max(from);
        while let Some(hole) = holes.next_if(|hole| hole.start < span.end) {
            rest.push(from..hole.start);
            from = hole.end.max(from);
        }
        rest.push(from..span.end);
        from = span.end.max(from);
    }
    rest.retain(|span| !span.is_empty());
    rest
}

/// Sorts `spans`, and makes one of those that are at most `slack` apart.
pub(crate) fn join(spans: impl IntoIterator<Item = Range<u64>>, slack: u64) -> Vec<Range<u64>> {
    let mut spans: Vec<_> = spans.into_iter().filter(|span| !span.is_empty()).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let is_near = next.start <= last.end + slack;
        if is_near {
            last.end = last.end.max(next.end);
        }
        is_near
    });
    spans
}
