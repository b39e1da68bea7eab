//! Replacements for parts of a file. They are applied in one pass, since there can be one for each resource.

use std::ops::Range;

use super::spans::{Span, subtract};
use crate::base::error::{Error, ErrorKind, Result};
use crate::io::plan::{Plan, View};

/// Spans of the old file, each with what takes its place.
#[derive(Default)]
pub(crate) struct Patches(Vec<(Range<u64>, Plan)>);

impl Patches {
    /// Replaces as many bytes as there are new ones.
    pub fn add(&mut self, offset: u64, bytes: impl Into<Plan>) {
        let bytes = bytes.into();
        self.splice(offset..offset.saturating_add(bytes.len()), bytes);
    }

    /// Replaces `span` by any number of bytes. Those for one place go in in the order given.
    pub fn splice(&mut self, span: Range<u64>, bytes: Plan) {
        if !span.is_empty() || bytes.len() > 0 {
            self.0.push((span, bytes));
        }
    }

    /// Where the byte at an old offset ends up. An offset within a span goes to the span's start.
    pub fn new_offset(&self, offset: u64) -> u64 {
        let removed: u64 = self.0.iter().map(|(span, _)| (span.start..span.end.min(offset)).size()).sum();
        let inserted = self.0.iter().filter(|(span, _)| span.end <= offset).map(|(_, bytes)| bytes.len()).sum();
        (offset - removed).saturating_add(inserted)
    }

    pub fn apply(mut self, file: &View) -> Result<Plan> {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let mut patched = Plan::default();
        let mut from = 0;
        for (span, bytes) in self.0.into_iter().chain([(file.len()..file.len(), Plan::default())]) {
            let unchanged = span.start.checked_sub(from).ok_or_else(|| overlap_at(span.start))?;
            patched.append(file.slice(from, unchanged)?)?;
            patched.append(bytes)?;
            from = span.end;
        }
        Ok(patched)
    }
}

impl Plan {
    /// Pads with zeros up to `offset`, and appends `contents` there.
    pub fn append_at(&mut self, offset: u64, contents: Self) -> Result<()> {
        self.fill(0, offset.checked_sub(self.len()).ok_or_else(|| overlap_at(offset))?)?;
        self.append(contents)
    }
}

/// The bytes in `span` of `file`, less the `dropped` parts of it.
pub(crate) fn without(file: &View, span: Range<u64>, dropped: impl IntoIterator<Item = Range<u64>>) -> Result<Plan> {
    let mut kept = Plan::default();
    subtract([span], dropped).iter().try_for_each(|part| kept.append(file.part(part)?))?;
    Ok(kept)
}

pub(crate) fn overlap_at(offset: u64) -> Error {
    ErrorKind::Unsupported.because(format_args!("its layout is not understood: two parts overlap at {offset:#x}"))
}
