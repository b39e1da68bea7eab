//! How far a job has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counters that a job advances and another thread may watch. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    /// The bytes handled so far.
    pub fn done(&self) -> u64 {
        self.0.done.load(Relaxed)
    }

    /// The bytes known to need handling. It grows as the job finds more.
    pub fn total(&self) -> u64 {
        self.0.total.load(Relaxed).max(self.done())
    }

    pub(crate) fn expect(&self, bytes: u64) {
        self.0.total.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.0.done.fetch_add(bytes, Relaxed);
    }
}
