//! Checks every byte of a bundle. Opening it has checked the header and the index against their hash.

use ingrain_runtime::format::{self, HEADER_SIZE, POSITION_BITS, SLOT_SIZE};

use super::damaged;
use super::{Bundle, Encoding, Record, Stored, path, shorten};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::io::hash;

impl Bundle {
    pub fn verify(&self, progress: &Progress) -> Result<()> {
        self.verify_paths()?;
        progress.expect(self.header.index_offset);
        self.check_whole()?;
        let mut records: Vec<_> = self.records.iter().collect();
        records.sort_by_key(|record| record.stored.offset);
        let mut end = HEADER_SIZE as u64;
        for sharers in records.chunk_by(|a, b| a.stored.offset == b.stored.offset) {
            let first = sharers[0];
            let fits = |Record { stored, .. }: &Record| {
                let is_copy = Stored { align_log2: first.stored.align_log2, ..*stored } == first.stored;
                is_copy && stored.offset >= end && stored.offset.is_multiple_of(stored.align())
            };
            if let Some(record) = sharers.iter().find(|record| !fits(record)) {
                return Err(damaged(format_args!("'{}' is misaligned, or overlaps another file", record.path)));
            }
            self.verify_zeros(end, first.stored.offset)?;
            if !self.header.is_compact() {
                self.verify_contents(first)?;
            }
            progress.advance(first.stored.end() - end);
            end = first.stored.end();
            self.verify_zeros(end - 1, end)?;
        }
        self.verify_zeros(end, self.header.index_offset)?;
        // This checks a compact index's id, which takes the contents of every file.
        if self.check_can_decode().is_ok() { self.hashed_records().map(drop) } else { Ok(()) }
    }

    fn verify_paths(&self) -> Result<()> {
        if let Some((file, other)) = path::find_clash(&self.records, |record| &record.path) {
            return Err(damaged(format_args!("'{}' is a file, and the folder of '{}'", file.path, other.path)));
        }
        // A binary search finds every path, since they are sorted.
        if self.header.is_compact() {
            return Ok(());
        }
        match self.records.iter().zip(self.reachable()?).find(|(_, is_reachable)| !is_reachable) {
            Some((record, _)) => Err(damaged(format_args!("a look-up would not find '{}'", record.path))),
            None => Ok(()),
        }
    }

    /// For each file, whether a look-up finds it: its slot has its tag, and no slot from its home to
    /// there is empty. One pass tells, where a look-up for each would be quadratic if paths collide.
    fn reachable(&self) -> Result<Vec<bool>> {
        let bytes = self.bytes.read(self.header.index_offset, u64::from(self.header.slot_count) * SLOT_SIZE as u64)?;
        let slots = bytes.as_chunks().0.iter().map(|slot| u32::from_le_bytes(*slot));
        let mask = slots.len() - 1;
        // How many full slots come just before this one. The table wraps round.
        let mut full_before = slots.clone().rev().take_while(|slot| *slot != 0).count();
        let mut is_reachable = vec![false; self.records.len()];
        for (at, slot) in slots.enumerate() {
            if slot == 0 {
                full_before = 0;
                continue;
            }
            let position = ((slot & ((1 << POSITION_BITS) - 1)) as usize).wrapping_sub(1);
            let record = self.records.get(position).ok_or_else(|| damaged(format_args!("slot {at} names no file")))?;
            let hash = format::path_hash(record.path.as_bytes());
            let distance = at.wrapping_sub(hash as usize) & mask;
            is_reachable[position] |= slot >> POSITION_BITS == format::tag(hash) && distance <= full_before;
            full_before += 1;
        }
        Ok(is_reachable)
    }

    /// Some bytes of a gzip stream can change without changing its contents, hence both hashes.
    fn verify_contents(&self, record: &Record) -> Result<()> {
        let Record { path, stored } = record;
        let hash = hash::of_plan(&self.bytes.slice(stored.offset, stored.stored_size)?, |_, _| Ok(()))?;
        let is_plain = stored.encoding() == Encoding::None;
        if shorten(&hash) != stored.stored_hash || is_plain && hash != stored.hash {
            return Err(damaged(format_args!("'{path}' does not match its hash")));
        }
        if is_plain || stored.encoding() == Encoding::Unknown { Ok(()) } else { self.read(record, |_| Ok(())) }
    }

    fn verify_zeros(&self, start: u64, end: u64) -> Result<()> {
        if self.bytes.slice(start, end - start)?.is_all(0)? {
            return Ok(());
        }
        Err(damaged(format_args!("the padding from {start:#x} on is not zero")))
    }
}
