//! Ways to go through a part of a file without holding it.

use std::ops::Range;
use std::sync::Mutex;

use memchr::memmem::Finder;
use sha2::Digest;
use sha2::digest::Output;

use super::spans::Span;
use crate::base::error::Result;
use crate::base::size::KIB;
use crate::base::threads::{self, lock};
use crate::io::plan::{CHUNK, View, cut};

/// How much of a table of records is read at once.
const BATCH: u64 = 96 * KIB;
const MAX_THREADS: u64 = 4;

impl View {
    pub fn part(&self, span: &Range<u64>) -> Result<Self> {
        self.slice(span.start, span.size())
    }

    /// Passes the bytes in `span` to `take`, in order, a buffer at a time and with its offset.
    pub fn visit(&self, span: &Range<u64>, mut take: impl FnMut(u64, &[u8])) -> Result<()> {
        let mut offset = span.start;
        self.part(span)?.for_each_chunk(|chunk| {
            take(offset, chunk);
            offset += chunk.len() as u64;
            Ok(())
        })
    }

    /// Whether `test` holds for any buffer of the bytes in `span`.
    pub fn any_chunk(&self, span: &Range<u64>, test: impl Fn(&[u8]) -> bool) -> Result<bool> {
        let mut is_found = false;
        self.visit(span, |_, chunk| is_found = is_found || test(chunk)).map(|()| is_found)
    }

    pub fn digest<D: Digest>(&self, span: &Range<u64>) -> Result<Output<D>> {
        let mut hasher = D::new();
        self.visit(span, |_, chunk| hasher.update(chunk)).map(|()| hasher.finalize())
    }

    /// Passes each whole record of `size` bytes in `table` to `take`, with its offset.
    pub fn for_each_record(
        &self,
        table: &Range<u64>,
        size: u64,
        mut take: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        for batch in cut(0..table.size() / size, BATCH / size) {
            let records = self.read(table.start + batch.start * size, batch.size() * size)?;
            for (index, record) in batch.zip(records.chunks_exact(size as usize)) {
                take(table.start + index * size, record)?;
            }
        }
        Ok(())
    }

    /// Reads `spans` in windows, and passes each to `take` with its offset, in any order. A window begins at
    /// the start of its span or at an aligned offset, and runs `overlap` bytes into the next window.
    pub fn read_windows(&self, spans: &[Range<u64>], overlap: u64, take: impl Fn(u64, &[u8]) + Sync) -> Result<()> {
        let windows = spans.iter().filter(|span| !span.is_empty()).flat_map(|span| {
            cut(span.clone(), CHUNK / 2).map(move |window| window.start..span.end.min(window.end + overlap))
        });
        let size = spans.iter().map(Span::size).fold(0, u64::saturating_add);
        let threads = threads::available((size / CHUNK / 4).min(MAX_THREADS) as usize);
        self.read_in_parallel(windows, threads, |offset, window| {
            take(offset, window);
            Ok(())
        })
    }

    /// Where `needle` lies in `spans`, in order. If there are more than `enough` places, some may be left out.
    pub fn find_all(&self, spans: &[Range<u64>], needle: &[u8], enough: usize) -> Result<Vec<u64>> {
        let finder = Finder::new(needle);
        let found = Mutex::new(Vec::new());
        // Windows overlap by one byte less than the needle, so that each match lies in just one.
        self.read_windows(spans, needle.len() as u64 - 1, |start, window| {
            let offsets: Vec<_> = finder.find_iter(window).take(enough).map(|at| start + at as u64).collect();
            lock(&found).extend(offsets);
        })?;
        let mut offsets = std::mem::take(&mut *lock(&found));
        offsets.sort_unstable();
        Ok(offsets)
    }
}
