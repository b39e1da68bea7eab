//! Finds anchors by their magic and check value.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;

use super::image::Site;
use crate::base::error::{Result, fail};
use crate::io::plan::{CHUNK, View};
use crate::model::anchor::{Anchor, MAGIC};

impl Site {
    /// `payload_offset` is `None` if the anchor points to bytes that the file does not hold.
    pub fn new(file: &View, anchor: Anchor, anchor_offset: u64, payload_offset: Option<u64>) -> Result<Self> {
        let fits = |offset: &u64| offset.checked_add(anchor.capacity).is_some_and(|end| end <= file.len());
        match payload_offset.filter(fits) {
            Some(start) if start < anchor_offset + anchor.len() && anchor_offset < start + anchor.capacity => {
                fail!(Damaged, "damaged file: the data of '{}' lies over its own anchor", anchor.name)
            }
            Some(payload_offset) => Ok(Self { anchor, anchor_offset, payload_offset }),
            None => fail!(Damaged, "damaged or cut short: the data of '{}' lies outside the file", anchor.name),
        }
    }

    /// Where the anchor itself lies.
    pub fn record(&self) -> Range<u64> {
        self.anchor_offset..self.anchor_offset + self.anchor.len()
    }

    /// The payload without its spare room.
    pub fn used(&self) -> Range<u64> {
        self.payload_offset..self.payload_offset + self.anchor.size
    }

    pub fn payload(&self) -> Range<u64> {
        self.payload_offset..self.payload_offset + self.anchor.capacity
    }
}

/// The anchors in `spans` of `file`. Given one and its offset, `locate` returns its payload's offset.
///
/// A payload may hold a program that has anchors of its own. Those are left out, whether the
/// payload comes before its anchor or after it.
pub(crate) fn scan(
    file: &View,
    spans: impl IntoIterator<Item = Range<u64>>,
    locate: impl Fn(&Anchor, u64) -> Option<u64>,
) -> Result<Vec<Site>> {
    let mut found = Vec::new();
    let mut payloads = Payloads::default();
    for span in spans {
        let mut from = span.start;
        while from < span.end {
            if let Some(end) = payloads.end_of_one_around(from) {
                from = end;
                continue;
            }
            let window = file.read(from, (span.end - from).min(CHUNK + MAGIC.len() as u64 - 1))?;
            for offset in memmem::find_iter(&window, &MAGIC).map(|at| from + at as u64) {
                let Some(anchor) = Anchor::read(file, offset).transpose() else { continue };
                let site = anchor.and_then(|anchor| {
                    let payload_offset = locate(&anchor, offset);
                    Site::new(file, anchor, offset, payload_offset)
                });
                if let Ok(site) = &site {
                    payloads.insert(site.payload());
                }
                found.push((offset, site));
            }
            from += CHUNK;
        }
    }
    // Errors were held back until now, since a bad anchor inside a payload is only that payload's data.
    found
        .into_iter()
        .filter(|(offset, _)| payloads.end_of_one_around(*offset).is_none())
        .map(|(_, site)| site)
        .collect()
}

/// As [`scan`], for a section that holds only anchors. Any other bytes but zeros are a damaged anchor.
pub(crate) fn scan_section(
    file: &View,
    section: Range<u64>,
    locate: impl Fn(&Anchor, u64) -> Option<u64>,
) -> Result<Vec<Site>> {
    let sites = scan(file, [section.clone()], locate)?;
    let starts = sites.iter().map(|site| site.anchor_offset).chain([section.end]);
    let ends = [section.start].into_iter().chain(sites.iter().map(|site| site.record().end));
    for (from, to) in ends.zip(starts) {
        if to < from || !file.slice(from, to - from)?.is_all(0)? {
            fail!(Damaged, "damaged file: one of its anchors, at {from:#x}, cannot be read");
        }
    }
    Ok(sites)
}

/// The outermost payloads: the end of each, by its start.
#[derive(Default)]
struct Payloads(BTreeMap<u64, u64>);

impl Payloads {
    fn end_of_one_around(&self, offset: u64) -> Option<u64> {
        self.0.range(..=offset).next_back().map(|(_, end)| *end).filter(|end| offset < *end)
    }

    fn insert(&mut self, span: Range<u64>) {
        if self.end_of_one_around(span.start).is_none_or(|end| end < span.end) {
            self.0.extract_if(span.clone(), |_, _| true).for_each(drop);
            self.0.insert(span.start, span.end);
        }
    }
}
