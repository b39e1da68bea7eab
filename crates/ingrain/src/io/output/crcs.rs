//! CRC-32s of a draft's bytes, taken as they are written.
//!
//! Threads write in any order, so each write gets its own CRC, and those of a span are combined later.
//! Only what no write accounts for is read back: short pieces, and blocks that the file system shared.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use crc32fast::Hasher;

use crate::base::error::Result;
use crate::base::order;
use crate::base::size::KIB;
use crate::base::threads::lock;
use crate::io::plan::Plan;

/// Shorter runs are read back, so that the list stays small beside the file.
const MIN_RUN: u64 = 16 * KIB;

#[derive(Default)]
pub(crate) struct Crcs {
    /// In order. No two overlap.
    runs: Mutex<Vec<Run>>,
    /// The offsets, in order, at which a write is cut into separate runs.
    boundaries: OnceLock<Vec<u64>>,
}

struct Run {
    start: u64,
    end: u64,
    crc: u32,
}

impl Crcs {
    /// Says which spans will be asked for, so that no later run lies across the edge of one.
    pub fn expect(&self, spans: &[Range<u64>]) {
        self.boundaries.get_or_init(|| {
            let mut edges: Vec<_> = spans.iter().flat_map(|span| [span.start, span.end]).collect();
            order::sort(&mut edges);
            edges
        });
    }

    /// Notes a write, which takes the place of any earlier one that it touches.
    pub(super) fn record(&self, offset: u64, bytes: &[u8]) {
        let end = offset + bytes.len() as u64;
        let boundaries = self.boundaries.get().map_or(&[][..], Vec::as_slice);
        let later = &boundaries[boundaries.partition_point(|&edge| edge <= offset)..];
        let mut start = offset;
        let mut new = Vec::new();
        for edge in later.iter().copied().take_while(|&edge| edge < end).chain([end]) {
            if edge - start >= MIN_RUN {
                let crc = crc32fast::hash(&bytes[(start - offset) as usize..(edge - offset) as usize]);
                new.push(Run { start, end: edge, crc });
            }
            start = edge;
        }
        let mut runs = lock(&self.runs);
        let touched = runs.partition_point(|run| run.end <= offset)..runs.partition_point(|run| run.start < end);
        runs.splice(touched, new);
    }

    /// Forgets all that is not within `spans`, which are in order.
    pub(super) fn keep_only(&self, spans: &[Range<u64>]) {
        lock(&self.runs).retain(|run| {
            spans.get(spans.partition_point(|span| span.end < run.end)).is_some_and(|span| span.start <= run.start)
        });
    }

    /// Continues the CRC `initial` over a span of `file`, which is the finished draft.
    pub fn of(&self, file: &Plan, span: Range<u64>, initial: u32) -> Result<u32> {
        let read_back = |hasher: &mut Hasher, gap: Range<u64>| {
            file.slice(gap.start, gap.end - gap.start)?.for_each_chunk(|chunk| {
                hasher.update(chunk);
                Ok(())
            })
        };
        let mut hasher = Hasher::new_with_initial(initial);
        let mut done = span.start;
        let runs = lock(&self.runs);
        for run in
            runs[runs.partition_point(|run| run.start < span.start)..].iter().take_while(|run| run.end <= span.end)
        {
            read_back(&mut hasher, done..run.start)?;
            hasher.combine(&Hasher::new_with_initial_len(run.crc, run.end - run.start));
            done = run.end;
        }
        read_back(&mut hasher, done..span.end)?;
        Ok(hasher.finalize())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_over_part_of_another_replaces_it() {
        let crcs = Crcs::default();
        let mut file = vec![0; 200_000];
        for (byte, span) in (1..).zip([0..90_000, 90_000..200_000, 80_000..120_000, 150_000..150_001]) {
            file[span.clone()].fill(byte);
            crcs.record(span.start as u64, &file[span]);
        }
        assert_eq!(crcs.of(&file.clone().into(), 5..200_000, 0).unwrap(), crc32fast::hash(&file[5..]));
    }

    #[test]
    fn what_was_recorded_is_not_read_back() {
        let crcs = Crcs::default();
        crcs.expect(&[100..50_000, 50_000..90_000]);
        crcs.record(0, &[7; 100_000]);
        assert_eq!(crcs.of(&vec![0; 100_000].into(), 100..50_000, 0).unwrap(), crc32fast::hash(&[7; 49_900]));
    }
}
