//! Files that are too large to hold, and streams. Threads share the chunks of one at a time.
//!
//! Each is written at the end of the bundle before it is known whether it will stay there. If it
//! proves a copy of another, or no smaller for being compressed, what comes next overwrites it.

use std::sync::Arc;

use super::{CHUNK, MAX_THREADS, Writer};
use crate::base::error::Result;
use crate::base::size::{add, align_up};
use crate::base::threads::{self, Turns};
use crate::bundle::codec::{ChunkPlace, Compressor, Trailer};
use crate::bundle::{Compression, Encoding, Stored, shorten};
use crate::bundle::{Member, Origin};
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
        let (align, how) = (self.settings.alignment_of(&member.path), self.settings.compression_of(&member.path));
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
            let stored = self.write_compressed(contents, how, at)?;
            if stored.stored_size < stored.size {
                return Ok(stored);
            }
            self.draft.progress().expect(contents.len());
        }
        Ok(Stored::plain(contents.len(), self.draft.store(contents, at)?.1))
    }

    fn write_stream(&self, stream: &Stream, at: u64) -> Result<Stored> {
        let mut hasher = blake3::Hasher::new();
        let written = self.draft.stream(stream, at, self.layout.limit(), |chunk| _ = hasher.update(chunk))?;
        Ok(Stored::plain(written.len(), hasher.finalize().into()))
    }

    fn write_compressed(&self, contents: &Plan, how: Compression, at: u64) -> Result<Stored> {
        let threads = threads::available(contents.len().div_ceil(CHUNK).min(MAX_THREADS as u64) as usize);
        let mut running = Running::default();
        let turns = Turns::new(&mut running);
        threads::share(cut(0..contents.len(), CHUNK).enumerate(), threads, |spans| {
            let (mut compressor, mut cursor) = (Compressor::default(), contents.cursor());
            let (mut chunk, mut out) = (Vec::new(), Vec::new());
            for (turn, span) in spans {
                let place = ChunkPlace { is_first: span.start == 0, is_last: span.end == contents.len() };
                chunk.resize((span.end - span.start) as usize, 0);
                let compressed = cursor
                    .read_at(span.start, &mut chunk)
                    .and_then(|()| compressor.compress(how, &chunk, place, &mut out));
                let offset = turns.take(turn, |running| {
                    compressed.map(|()| {
                        running.trailer.follow(how, &chunk, place, &mut out);
                        running.contents.update(&chunk);
                        running.stored.update(&out).count() - out.len() as u64
                    })
                })?;
                self.layout.check_room(self.layout.end() + offset)?;
                self.draft.write_at(at + offset, &out)?;
                self.draft.progress().advance(chunk.len() as u64);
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
