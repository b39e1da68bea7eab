//! Gets a plan's bytes into a file, each span by the fastest way that works:
//!
//! 1. bytes in place need nothing;
//! 2. large ranges share their source's blocks, where the file system can;
//! 3. with one core, the kernel copies large ranges, unless their CRCs are needed;
//! 4. threads read and write the rest. Writes to one file take turns, but one thread reads while
//!    the other writes, which beats the kernel's copy.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::Crcs;
use crate::base::error::{Cannot, Result};
use crate::base::order;
use crate::base::progress::Progress;
use crate::base::size::KIB;
use crate::base::threads;
use crate::io::host;
use crate::io::plan::{BULK, CHUNK, Piece, Plan, cut};
use crate::io::source::Source;

/// Further threads would only wait for the kernel's lock on the file.
const MAX_THREADS: u64 = 3;
/// The least work for which starting a thread saves time.
const BYTES_PER_THREAD: u64 = 2 * CHUNK;
/// From here on, touching the fresh pages of a buffer costs more than the calls of a kernel copy.
const MIN_KERNEL_COPY: u64 = 128 * KIB;
/// Kernel copies go in steps, so that progress shows.
const KERNEL_STEP: u64 = 64 * CHUNK;

type Spans = Vec<Range<u64>>;

/// The spans of `plan` that `draft` already holds, or `None` if writing the rest into it might
/// overwrite bytes that are still to be copied.
pub(super) fn in_place(plan: &Plan, draft: &Arc<Source>) -> Option<Spans> {
    let mut kept = Spans::new();
    let mut copied = Spans::new();
    for (span, piece) in plan.pieces() {
        match piece {
            Piece::Drafted(source, from) if Arc::ptr_eq(source, draft) => match kept.last_mut() {
                _ if *from != span.start => copied.push(*from..from + (span.end - span.start)),
                Some(last) if last.end == span.start => last.end = span.end,
                _ => kept.push(span),
            },
            // It may read any part of the draft.
            Piece::Computed(..) => return None,
            _ => {}
        }
    }
    let is_kept = |span: &Range<u64>| {
        let candidate = kept.get(kept.partition_point(|kept| kept.end < span.end));
        candidate.is_some_and(|kept| kept.start <= span.start)
    };
    copied.iter().all(is_kept).then_some(kept)
}

/// Makes `file` equal to `plan`, given that the spans in `done` already are.
pub(super) fn write(
    plan: &Plan,
    mut done: Spans,
    file: &File,
    path: &Path,
    progress: &Progress,
    crcs: Option<&Crcs>,
) -> Result<()> {
    file.set_len(plan.len()).cannot("write", path)?;
    let shared = share_blocks(plan, file)?;
    done.extend_from_slice(&shared);

    let remaining = gaps(&mut done, plan.len());
    for span in &remaining {
        host::preallocate(file, span.clone()).cannot("write", path)?;
    }
    let len: u64 = remaining.iter().map(|span| span.end - span.start).sum();
    progress.expect(len);

    let threads = threads::available((len / BYTES_PER_THREAD).min(MAX_THREADS) as usize);
    if threads == 1 && shared.is_empty() && crcs.is_none() {
        done.extend(copy_in_kernel(plan, file, progress)?);
    }
    let chunks = gaps(&mut done, plan.len()).into_iter().flat_map(|span| cut(span, CHUNK));
    plan.read_in_parallel(chunks, threads, |offset, chunk| {
        progress.advance(chunk.len() as u64);
        if let Some(crcs) = crcs {
            crcs.record(offset, chunk);
        }
        host::write_all_at(file, chunk, offset).cannot("write", path)
    })
}

fn ranges(plan: &Plan, least_len: u64) -> impl Iterator<Item = (Range<u64>, &Source, u64)> {
    plan.pieces().filter_map(move |(span, piece)| match piece {
        Piece::Range(source, from) if span.end - span.start >= least_len => Some((span, &**source, *from)),
        _ => None,
    })
}

fn share_blocks(plan: &Plan, file: &File) -> Result<Spans> {
    let mut done = Spans::new();
    for (span, source, from) in ranges(plan, BULK) {
        let reader = source.open()?;
        done.extend(host::share_blocks(reader.file(), from, file, span));
        reader.finish()?;
    }
    Ok(done)
}

/// Returns the spans that were copied. Errors are ignored: the buffered copy retries the rest, and can tell
/// a failed read from a failed write.
fn copy_in_kernel(plan: &Plan, file: &File, progress: &Progress) -> Result<Spans> {
    let mut done = Spans::new();
    for (span, source, from) in ranges(plan, MIN_KERNEL_COPY) {
        let reader = source.open()?;
        for step in cut(span.clone(), KERNEL_STEP) {
            let copied = host::kernel_copy(reader.file(), from + (step.start - span.start), file, step.clone());
            progress.advance(copied);
            done.push(step.start..step.start + copied);
        }
        reader.finish()?;
    }
    Ok(done)
}

/// The parts of `0..len` that are not in `done`.
fn gaps(done: &mut Spans, len: u64) -> Spans {
    order::sort_by_key(done, |span| (span.start, span.end));
    let starts = [0].into_iter().chain(done.iter().map(|span| span.end));
    let ends = done.iter().map(|span| span.start).chain([len]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
}
