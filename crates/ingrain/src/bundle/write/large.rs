//! Files that are too large to hold, and streams. Threads share the chunks of one at a time.
//!
//! Each is written at the end of the bundle before it is known whether it will stay there. If it
//! proves a copy of another, or not worth compressing, what comes next overwrites it.

use std::sync::Arc;

use super::{CHUNK, MAX_THREADS, Writer};
use crate::base::error::Result;
use crate::base::size::{add, align_up};
use crate::base::threads::{self, Turns};
use crate::bundle::codec::{Chunk, Compressor, Trailer};
use crate::bundle::{Compression, Encoding, Stored, shorten};
use crate::bundle::{Member, Origin};
use crate::io::hash;
use crate::io::input::Stream;
use crate::io::plan::{Plan, cut};

/// What must see a file's chunks in order.
#[derive(Default)]
struct Running {
    contents: blake3::Hasher,
    stored: blake3::Hasher,
    trailer: Trailer,
}

impl Writer<'_> {
    pub(super) fn add_large(&mut self, member: &mut Member) -> Result<()> {
        let align = self.settings.alignment_of(&member.path);
        let how = self.settings.compression_of(&member.path);
        let at = add(self.base, align_up(self.layout.end(), align)?)?;
        let stored = match &member.origin {
            Origin::File(source) => self.write(&Plan::range(Arc::new(source.clone()), 0, source.len()), how, at)?,
            Origin::Stream(stream) if how.encoding == Encoding::None => self.write_stream(stream, at)?,
            // It may have to be read again.
            Origin::Stream(stream) => self.write(&self.draft.stage(stream)?, how, at)?,
        };
        let stored = Stored { align_log2: align.ilog2() as u8, ..stored };
        if let Some(offset) = self.layout.place(std::mem::take(&mut member.path), stored)? {
            self.plan.fill(0, offset - self.plan.len())?;
            self.plan.append(self.draft.drafted(at, stored.stored_size))?;
            self.plan.push(&[0])?;
        }
        Ok(())
    }

    fn write(&self, contents: &Plan, how: Compression, at: u64) -> Result<Stored> {
        if how.encoding != Encoding::None && contents.len() > 0 {
            let stored = match self.borrow(contents, how, at)? {
                Some(lent) => lent,
                None => self.write_compressed(contents, how, at)?,
            };
            if self.settings.pays(stored.size, stored.stored_size) {
                return Ok(stored);
            }
            self.draft.progress().expect(contents.len());
        }
        Ok(Stored::plain(contents.len(), self.draft.store(contents, at)?.1))
    }

    /// How the earlier bundle stored these contents, if it has them undamaged. Compressed bytes are copied to `at`.
    fn borrow(&self, contents: &Plan, how: Compression, at: u64) -> Result<Option<Stored>> {
        if !self.lender.may_have_large(contents.len()) {
            return Ok(None);
        }
        let Some(old) = self.lender.find(how, contents.len(), hash::of_plan(contents, |_, _| Ok(()))?) else {
            return Ok(None);
        };
        let copy = |bytes: Plan| hash::of_plan(&bytes, |offset, chunk| self.draft.write_at(at + offset, chunk));
        let copied = || self.lender.bytes.slice(old.offset, old.stored_size).and_then(copy);
        let is_whole = old.encoding() == Encoding::None || copied().is_ok_and(|hash| shorten(&hash) == old.stored_hash);
        self.draft.progress().advance(if is_whole { old.size } else { 0 });
        Ok(is_whole.then_some(old))
    }

    fn write_stream(&self, stream: &Stream, at: u64) -> Result<Stored> {
        let mut hasher = blake3::Hasher::new();
        let written = self.draft.stream(stream, at, self.layout.limit(), |chunk| _ = hasher.update(chunk))?;
        Ok(Stored::plain(written.len(), hasher.finalize().into()))
    }

    fn write_compressed(&self, contents: &Plan, how: Compression, at: u64) -> Result<Stored> {
        let most_threads = if how.engine()?.has_independent_chunks { MAX_THREADS } else { 1 };
        let threads = threads::available(contents.len().div_ceil(CHUNK).min(most_threads as u64) as usize);
        let mut running = Running::default();
        let turns = Turns::new(&mut running);
        threads::share(cut(0..contents.len(), CHUNK).enumerate(), threads, |spans| {
            // A large file gains nothing from the dictionary, and without it can be passed on to any decoder.
            let mut compressor = Compressor::new(self.settings.window, &[]);
            let mut cursor = contents.cursor();
            let mut bytes = Vec::new();
            let mut out = Vec::new();
            for (turn, span) in spans {
                bytes.resize((span.end - span.start) as usize, 0);
                let read = cursor.read_at(span.start, &mut bytes);
                let chunk = Chunk { bytes: &bytes, offset: span.start, file_size: contents.len() };
                let compressed = read.and_then(|()| compressor.compress(how, chunk, &mut out));
                let offset = turns.take(turn, |running| {
                    compressed.map(|()| {
                        running.trailer.follow(how, chunk, &mut out);
                        running.contents.update(&bytes);
                        running.stored.update(&out).count() - out.len() as u64
                    })
                })?;
                self.layout.check_room(self.layout.end() + offset)?;
                self.draft.write_at(at + offset, &out)?;
                self.draft.progress().advance(bytes.len() as u64);
            }
            cursor.finish()
        })?;
        Ok(Stored {
            stored_size: running.stored.count(),
            stored_hash: shorten(running.stored.finalize().as_bytes()),
            encoding_number: how.encoding as u8,
            ..Stored::plain(contents.len(), running.contents.finalize().into())
        })
    }
}
