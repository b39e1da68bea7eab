//! Memory that files are copied through.

use std::ops::{Deref, DerefMut};

const PAGE_SIZE: usize = 4096;

/// Zeroed bytes that start on a page boundary.
///
/// The kernel copies with `rep movsb`, which on AMD's Zen 3 is several times slower if the destination is a few bytes
/// further into its page than the source. A large `Vec` starts 16 bytes into one.
pub(crate) struct PageBuffer {
    storage: Vec<u8>,
    start: usize,
}

impl PageBuffer {
    pub fn new(len: usize) -> Self {
        let mut storage = vec![0; len + PAGE_SIZE];
        let start = storage.as_ptr().addr().wrapping_neg() % PAGE_SIZE;
        storage.truncate(start + len);
        Self { storage, start }
    }
}

impl Deref for PageBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.storage[self.start..]
    }
}

impl DerefMut for PageBuffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.start..]
    }
}
