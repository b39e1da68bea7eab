//! Gives each file its offset, and equal contents the same one.

use std::collections::HashMap;

use ingrain_runtime::format::HEADER_SIZE;

use crate::base::error::{Result, fail};
use crate::base::size::{Size, add, align_up};
use crate::bundle::{Record, Stored};

pub(super) struct Layout {
    records: Vec<Record>,
    /// A position in `records`, by the start of its stored bytes' hash.
    by_hash: HashMap<u64, u32>,
    end: u64,
    limit: u64,
}

fn key(stored: &Stored) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|at| stored.stored_hash[at]))
}

impl Layout {
    pub fn new(limit: u64) -> Self {
        Self { records: Vec::new(), by_hash: HashMap::new(), end: HEADER_SIZE as u64, limit }
    }

    pub fn expect(&mut self, files: usize) {
        self.records.reserve_exact(files);
        self.by_hash.reserve(files);
    }

    /// The offset after all that has been placed.
    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn into_records(self) -> Vec<Record> {
        self.records
    }

    pub fn check_room(&self, size: u64) -> Result<()> {
        if size > self.limit {
            fail!(Limit, "the bundle would take at least {:#}; the limit here is {:#}", Size(size), Size(self.limit));
        }
        Ok(())
    }

    /// Records a file, and returns the offset to write its bytes at, unless they are there already.
    pub fn place(&mut self, path: String, stored: Stored) -> Result<Option<u64>> {
        let twin = self.by_hash.get(&key(&stored)).map(|&at| self.records[at as usize].stored).filter(|twin| {
            let is_equal = Stored { offset: stored.offset, align_log2: stored.align_log2, ..*twin } == stored;
            is_equal && twin.offset.is_multiple_of(stored.align())
        });
        let offset = twin.map_or_else(|| self.append(&stored), |twin| Ok(twin.offset))?;
        self.record(path, Stored { offset, ..stored });
        Ok(twin.is_none().then_some(offset))
    }

    /// Makes room for the bytes and their NUL.
    pub fn append(&mut self, stored: &Stored) -> Result<u64> {
        let offset = align_up(self.end, stored.align())?;
        self.end = add(offset, add(stored.stored_size, 1)?)?;
        self.check_room(self.end)?;
        Ok(offset)
    }

    pub fn record(&mut self, path: String, stored: Stored) {
        self.by_hash.insert(key(&stored), self.records.len() as u32);
        self.records.push(Record { path, stored });
    }
}
