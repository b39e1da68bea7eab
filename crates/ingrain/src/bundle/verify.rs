//! Checks every byte of a bundle. Opening it has checked the header and the index against their hash.

use ingrain_runtime::format::{HEADER_SIZE, Index};

use super::read::damaged;
use super::{Bundle, Encoding, Record, Stored, path, shorten};
use crate::error::Result;
use crate::hash;
use crate::progress::Progress;

impl Bundle {
    pub fn verify(&self, progress: &Progress) -> Result<()> {
        self.verify_paths()?;
        progress.expect(self.header.index_offset);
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
            self.verify_contents(first)?;
            progress.advance(first.stored.end() - end);
            end = first.stored.end();
            self.verify_zeros(end - 1, end)?;
        }
        self.verify_zeros(end, self.header.index_offset)
    }

    fn verify_paths(&self) -> Result<()> {
        if let Some((file, other)) = path::find_clash(&self.records, |record| &record.path) {
            return Err(damaged(format_args!("'{}' is a file, and the folder of '{}'", file.path, other.path)));
        }
        let bytes = self.bytes.read(self.header.index_offset, self.header.index_size())?;
        let index = Index::split(&self.header, &bytes);
        let is_found = |record: &&Record| index.is_some_and(|index| index.find(record.path.as_bytes()).is_some());
        match self.records.iter().find(|record| !is_found(record)) {
            Some(record) => Err(damaged(format_args!("a look-up would not find '{}'", record.path))),
            None => Ok(()),
        }
    }

    /// Some bytes of a gzip stream can change without changing its contents, hence both hashes.
    fn verify_contents(&self, record: &Record) -> Result<()> {
        let Record { path, stored } = record;
        let hash = hash::of_plan(&self.bytes.slice(stored.offset, stored.stored_size)?, |_, _| Ok(()))?;
        let is_plain = stored.encoding == Encoding::None;
        if shorten(&hash) != stored.stored_hash || is_plain && hash != stored.hash {
            return Err(damaged(format_args!("'{path}' does not match its hash")));
        }
        if is_plain { Ok(()) } else { self.read(record, |_| Ok(())) }
    }

    fn verify_zeros(&self, start: u64, end: u64) -> Result<()> {
        if self.bytes.slice(start, end - start)?.is_all(0)? {
            return Ok(());
        }
        Err(damaged(format_args!("the padding from {start:#x} on is not zero")))
    }
}
