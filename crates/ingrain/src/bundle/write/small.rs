//! Files that are held whole. A thread takes a batch of them, and writes it in one call.

use std::ops::Range;
use std::sync::Mutex;

use super::{Layout, MAX_THREADS, Reusable, Writer};
use crate::base::error::Result;
use crate::base::size::KIB;
use crate::base::threads::{self, Turns, lock};
use crate::bundle::codec::{Chunk, Compressor, Trailer};
use crate::bundle::secrets::{self, Secret};
use crate::bundle::{Compression, Encoding, Settings, Stored, shorten};
use crate::bundle::{Member, Origin};
use crate::io::plan::Cursor;

/// Enough to make a turn and a write cheap, and little enough to stay in the processor's cache.
const BATCH_SIZE: u64 = 256 * KIB;
/// What opening a file costs, counted in bytes read.
const FILE_COST: u64 = 2 * KIB;
/// A file that is aligned more widely gets a write of its own.
const MAX_PADDING: u64 = 4 * KIB;

impl Writer<'_> {
    pub(super) fn add_small(&mut self, members: &mut [&mut Member]) -> Result<()> {
        let Self { draft, base, settings, ref lender, .. } = *self;
        let start = self.layout.end();
        if settings.codecs() == Default::default() {
            let size = members.iter().map(|member| member.len()).sum();
            let _equal_files_may_make_it_fit = draft.preallocate(base + start, size);
        }

        let batches = batches(members);
        let threads = threads::available(batches.len().min(MAX_THREADS));
        let turns = Turns::new(&mut self.layout);
        let secrets = Mutex::new(Vec::new());
        threads::share(batches.into_iter().enumerate(), threads, |batches| -> Result<()> {
            let mut batch = Batch::new(settings, lender);
            for (turn, members) in batches {
                let read = batch.read(members);
                let runs = turns.take(turn, |layout| read.and_then(|()| batch.place(members, layout)))?;
                runs.into_iter().try_for_each(|(offset, run)| draft.write_at(base + offset, &batch.held[run]))?;
                draft.progress().advance(members.iter().map(|member| member.len()).sum());
            }
            lock(&secrets).append(&mut batch.secrets);
            Ok(())
        })?;
        secrets::refuse(std::mem::take(&mut lock(&secrets)))?;
        // What lies between the writes has never been written, and so is zero.
        self.plan.append(draft.drafted(base + start, self.layout.end() - start))
    }
}

fn batches<'a, 'b>(mut members: &'a mut [&'b mut Member]) -> Vec<&'a mut [&'b mut Member]> {
    let mut batches = Vec::new();
    while !members.is_empty() {
        let mut size = 0;
        let is_full = |member: &&mut Member| {
            size += member.len() + FILE_COST;
            size >= BATCH_SIZE
        };
        let len = members.iter().position(is_full).map_or(members.len(), |last| last + 1);
        batches.extend(members.split_off_mut(..len));
    }
    batches
}

/// One thread's buffers.
struct Batch<'a> {
    settings: &'a Settings,
    lender: &'a Reusable,
    lent_bytes: Cursor<'a>,
    compressor: Compressor<'a>,
    compressed: Vec<u8>,
    /// The stored bytes of the batch's files, with the NULs and padding that they will likely have in the bundle. It
    /// never shrinks, so that it is cleared only once.
    held: Vec<u8>,
    files: Vec<(Stored, Range<usize>)>,
    /// Those of every batch so far.
    secrets: Vec<Secret>,
}

impl<'a> Batch<'a> {
    fn new(settings: &'a Settings, lender: &'a Reusable) -> Self {
        Self {
            settings,
            lender,
            lent_bytes: lender.bytes.cursor(),
            compressor: Compressor::new(settings.window, &settings.dictionary),
            compressed: Vec::new(),
            held: Vec::new(),
            files: Vec::new(),
            secrets: Vec::new(),
        }
    }

    fn read(&mut self, members: &[&mut Member]) -> Result<()> {
        self.files.clear();
        let mut free = 0usize;
        for member in members {
            let Origin::File(source) = &member.origin else { continue };
            let align = self.settings.alignment_of(&member.path);
            let start = free.next_multiple_of(align.min(MAX_PADDING) as usize);
            let end = start + source.len() as usize;
            self.held.resize(self.held.len().max(end + 1), 0);
            self.held[free..start].fill(0);
            let contents = &mut self.held[start..end];
            let reader = source.open()?;
            reader.read_at(0, contents)?;
            reader.finish()?;
            self.secrets.extend(Secret::by_contents(member, contents));

            let mut stored = Stored::plain(source.len(), blake3::hash(contents).into());
            let how = self.settings.compression_of(&member.path);
            if how.encoding != Encoding::None {
                stored = match self.borrow(how, stored) {
                    Some(lent) => lent,
                    None => self.compress(how, stored, start..end)?,
                };
            }
            if stored.encoding() != Encoding::None {
                self.held[start..][..self.compressed.len()].copy_from_slice(&self.compressed);
            }
            stored.align_log2 = align.ilog2() as u8;
            free = start + stored.stored_size as usize + 1;
            self.held[free - 1] = 0;
            self.files.push((stored, start..free));
        }
        Ok(())
    }

    /// Returns `plain` if compressing does not pay, and otherwise leaves the stored bytes in `compressed`.
    fn compress(&mut self, how: Compression, plain: Stored, held: Range<usize>) -> Result<Stored> {
        let chunk = Chunk::whole(&self.held[held]);
        self.compressor.compress(how, chunk, &mut self.compressed)?;
        Trailer::default().follow(how, chunk, &mut self.compressed);
        let stored_size = self.compressed.len() as u64;
        if !self.settings.pays(plain.size, stored_size) {
            return Ok(plain);
        }
        let stored_hash = shorten(blake3::hash(&self.compressed).as_bytes());
        Ok(Stored { stored_size, stored_hash, encoding_number: self.compressor.encoding(how) as u8, ..plain })
    }

    /// The result of [`Batch::compress`], if the earlier bundle holds it undamaged.
    fn borrow(&mut self, how: Compression, plain: Stored) -> Option<Stored> {
        let old = self.lender.find(how, plain.size, plain.hash)?;
        if old.encoding() == Encoding::None {
            return Some(plain);
        }
        self.compressed.resize(old.stored_size as usize, 0);
        self.lent_bytes.read_at(old.offset, &mut self.compressed).ok()?;
        (shorten(blake3::hash(&self.compressed).as_bytes()) == old.stored_hash).then_some(old)
    }

    /// Runs of held bytes, each with its offset in the bundle. They leave out the copies of earlier files.
    fn place(&self, members: &mut [&mut Member], layout: &mut Layout) -> Result<Vec<(u64, Range<usize>)>> {
        let mut runs: Vec<(u64, Range<usize>)> = Vec::new();
        let mut follows_run = false;
        for (member, (stored, span)) in members.iter_mut().zip(&self.files) {
            let offset = layout.place(std::mem::take(&mut member.path), *stored)?;
            match (offset, runs.last_mut().filter(|_| follows_run)) {
                (Some(offset), Some((at, run))) if offset - *at == (span.start - run.start) as u64 => {
                    run.end = span.end
                }
                (Some(offset), _) => runs.push((offset, span.clone())),
                (None, _) => {}
            }
            follows_run = offset.is_some();
        }
        Ok(runs)
    }
}
