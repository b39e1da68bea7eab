//! Undoes what an optimiser does to our data.
//!
//! Memory starts as zeros, so wasm-opt cuts each run of zeros out of the data segments. That leaves
//! anchors and payloads in pieces. Making each whole again gives a module that does just the same,
//! and in which they can be read and overwritten.

use std::ops::Range;

use super::file::{DATA_COUNT_SECTION, File};
use crate::base::error::Result;
use crate::format::common::scan::scan;
use crate::format::wasm::object::{DATA_SECTION, MAGIC, add_section, number, segment_header};
use crate::io::plan::Plan;

const MEMORY_SIZE: u64 = 1 << 32;

/// The module with its anchors and payloads made whole, or `None` if they are whole already.
pub(crate) fn rejoin(file: &File) -> Result<Option<Plan>> {
    let Some((memory, mut spans)) = memory(file)? else { return Ok(None) };
    let sites = scan(&memory, spans.clone(), |anchor, address| address.checked_add_signed(anchor.distance))?;

    let is_in_pieces = |wanted: &Range<u64>| {
        let first = spans.get(spans.partition_point(|span| span.end <= wanted.start));
        first.is_none_or(|span| span.start > wanted.start || span.end < wanted.end)
    };
    let ours = sites.iter().flat_map(|site| [site.record(), site.payload()]);
    let broken: Vec<_> = ours.filter(is_in_pieces).collect();
    if broken.is_empty() {
        return Ok(None);
    }

    spans.extend(broken);
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, span| {
        let overlaps = next.start < span.end;
        if overlaps {
            span.end = span.end.max(next.end);
        }
        overlaps
    });
    // Other sections may count the segments or name them by index, so there are never fewer.
    spans.resize(spans.len().max(file.segments.len()), 0..0);
    with_segments(file, &memory, &spans).map(Some)
}

/// Where `split` holds the data that `joined` has at `offset`, or the next byte that was not cut out.
pub(crate) fn offset_before_rejoining(split: &File, joined: &File, offset: u64) -> Option<u64> {
    let holder = joined.segments.iter().find(|segment| segment.bytes.contains(&offset))?;
    let address = holder.address? + (offset - holder.bytes.start);
    let placed = split.segments.iter().filter_map(|segment| Some((segment.addresses()?, segment.bytes.start)));
    let later = placed.filter(|(span, _)| !span.is_empty() && span.end > address);
    later.min_by_key(|(span, _)| span.start).map(|(span, start)| start + address.saturating_sub(span.start))
}

/// The memory as the program finds it, and the parts that segments fill, in order. `None` unless
/// each segment has an address of its own.
fn memory(file: &File) -> Result<Option<(Plan, Vec<Range<u64>>)>> {
    let placed: Option<Vec<_>> = file.segments.iter().map(|segment| Some((segment.address?, segment))).collect();
    let Some(mut placed) = placed.filter(|_| file.symbols.is_none()) else { return Ok(None) };
    placed.retain(|(_, segment)| segment.len() > 0);
    placed.sort_by_key(|(address, _)| *address);

    let mut memory = Plan::default();
    let mut spans = Vec::new();
    for (address, segment) in placed {
        let Some(gap) = address.checked_sub(memory.len()) else { return Ok(None) };
        memory.fill(0, gap)?;
        memory.append(file.bytes.part(&segment.bytes)?)?;
        spans.push(address..memory.len());
    }
    memory.fill(0, MEMORY_SIZE.saturating_sub(memory.len()))?;
    Ok(Some((memory, spans)))
}

fn with_segments(file: &File, memory: &Plan, spans: &[Range<u64>]) -> Result<Plan> {
    let count = Plan::from(number(spans.len() as u64)?);
    let mut data = count.clone();
    for span in spans {
        let len = span.end - span.start;
        data.push(&segment_header((span.start as u32).cast_signed(), len)?)?;
        data.append(memory.slice(span.start, len)?)?;
    }
    let mut result = Plan::from(MAGIC.to_vec());
    for section in &file.sections {
        match section.id {
            DATA_COUNT_SECTION => add_section(&mut result, section.id, count.clone())?,
            DATA_SECTION => add_section(&mut result, section.id, std::mem::take(&mut data))?,
            _ => result.append(file.bytes.part(&section.whole)?)?,
        }
    }
    Ok(result)
}
