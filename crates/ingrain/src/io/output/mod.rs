//! The one way that files get written.
//!
//! ```text
//! Draft::create -> stream what must be hashed or has no size yet -> finish(plan) -> commit
//! ```
//!
//! A draft is a temporary file beside its destination. Nothing shows under the final name until
//! [`commit()`], which a job calls once, when all its files are complete.

mod commit;
mod copy;
mod crcs;
mod destination;
mod folders;
#[cfg(feature = "update")]
mod scratch;
mod temporary;

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

pub use commit::check_stdout;
pub(crate) use commit::commit;
pub(crate) use crcs::Crcs;
pub(crate) use destination::Destination;
pub(crate) use folders::*;
#[cfg(feature = "update")]
pub(crate) use scratch::StandIns;
use temporary::Temporary;
pub use temporary::abandon_outputs;

use crate::base::error::{Cannot, Result, fail};
use crate::base::progress::Progress;
use crate::base::size::{Size, add};
use crate::io::hash::{self, Hash};
use crate::io::host;
use crate::io::input::{MAX_STREAM_LEN, Stream};
use crate::io::plan::{CHUNK, Piece, Plan};
use crate::io::source::Source;

/// The modes that new files are created with, before the umask.
pub(crate) const DATA: u32 = 0o666;
pub(crate) const PROGRAM: u32 = 0o777;

/// A stand-in is a drafted piece at an offset from here on, which no real file reaches. The offset encodes its key.
const STAND_INS: u64 = 1 << 62;
const STAND_IN_STEP: u64 = 1 << 40;

/// An output whose plan is not known yet.
pub(crate) struct Draft {
    destination: Destination,
    mode: u32,
    temporary: Temporary,
    progress: Progress,
    /// For a dry run: writes are discarded, and read back as zeros.
    is_trial: bool,
    crcs: Option<Arc<Crcs>>,
}

impl Draft {
    pub fn create(destination: Destination, mode: u32, progress: &Progress) -> Result<Self> {
        let temporary = destination.create_temporary(mode)?;
        Ok(Self { destination, mode, temporary, progress: progress.clone(), is_trial: false, crcs: None })
    }

    /// Has every write recorded in `crcs`.
    pub fn with_crcs(self, crcs: Option<Arc<Crcs>>) -> Self {
        Self { crcs, ..self }
    }

    /// A draft that only gives sizes and offsets, for a dry run. It is never finished.
    pub fn trial(progress: &Progress) -> Result<Self> {
        let scratch = Destination::Stream(std::env::temp_dir());
        Ok(Self { is_trial: true, ..Self::create(scratch, DATA, progress)? })
    }

    pub fn is_trial(&self) -> bool {
        self.is_trial
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        if self.is_trial {
            return Ok(());
        }
        if let Some(crcs) = &self.crcs {
            crcs.record(offset, bytes);
        }
        host::write_all_at(&self.temporary.file, bytes, offset).cannot("write", self.destination.path())
    }

    /// Makes room for bytes that are about to be streamed.
    pub fn preallocate(&self, offset: u64, len: u64) -> Result<()> {
        if self.is_trial {
            return Ok(());
        }
        host::preallocate(&self.temporary.file, offset..add(offset, len)?).cannot("write", self.destination.path())
    }

    /// Bytes written with [`Draft::write_at`], as a piece for the final plan.
    pub fn drafted(&self, offset: u64, len: u64) -> Plan {
        Plan::of(
            len,
            if self.is_trial { Piece::Fill(0) } else { Piece::Drafted(Arc::clone(&self.temporary.source), offset) },
        )
    }

    /// A placeholder for bytes that are yet to be streamed. Plan the file with it, and [`Draft::places`] gives
    /// the offset at which to write them. `key` identifies the placeholder.
    pub fn stand_in(&self, key: usize, len: u64) -> Plan {
        self.drafted(STAND_INS + key as u64 * STAND_IN_STEP, len.max(1))
    }

    /// The offset at which `plan` first has each stand-in, by its key.
    pub fn places(&self, plan: &Plan) -> HashMap<usize, u64> {
        let mut places = HashMap::new();
        for (span, piece) in plan.pieces() {
            if let Piece::Drafted(_, from @ STAND_INS..) = piece {
                places.entry(((from - STAND_INS) / STAND_IN_STEP) as usize).or_insert(span.start);
            }
        }
        places
    }

    /// Copies `contents` to `offset` and hashes them, in one pass. The caller has told `progress` to expect them.
    pub fn store(&self, contents: &Plan, offset: u64) -> Result<(Plan, Hash)> {
        self.preallocate(offset, contents.len())?;
        let hash = hash::of_plan(contents, |at, chunk| {
            self.progress.advance(chunk.len() as u64);
            self.write_at(offset + at, chunk)
        })?;
        Ok((self.drafted(offset, contents.len()), hash))
    }

    /// Copies a stream to `offset`, showing each chunk to `watch`. An endless one stops at `limit`.
    pub fn stream(&self, stream: &Stream, offset: u64, limit: u64, mut watch: impl FnMut(&[u8])) -> Result<Plan> {
        let file = stream.open()?;
        let before = file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0);
        host::widen_pipe(&file, 2 * CHUNK as usize);
        let mut chunk = Vec::with_capacity(CHUNK as usize);
        let mut len = 0;
        while (&file).take(CHUNK).read_to_end(&mut chunk).cannot("read", stream.path())? > 0 {
            if len + chunk.len() as u64 > limit {
                fail!(Limit in stream.path(), "is longer than {:#}, the limit for this output", Size(limit));
            }
            self.preallocate(offset + len, chunk.len() as u64)?;
            self.write_at(offset + len, &chunk)?;
            watch(&chunk);
            self.progress.advance(chunk.len() as u64);
            len += chunk.len() as u64;
            chunk.clear();
        }
        // Standard input may be a regular file, and then a change to it can be seen.
        Source::held(stream.path().to_owned(), Arc::new(file), before.as_ref()).open()?.finish()?;
        Ok(self.drafted(offset, len))
    }

    /// Copies a stream to a temporary file of its own, for when it must be read twice.
    pub fn stage(&self, stream: &Stream) -> Result<Plan> {
        Self::create(self.destination.clone(), DATA, &self.progress)?.stream(stream, 0, MAX_STREAM_LEN, |_| ())
    }

    /// Writes all of `plan` that is not in place.
    pub fn finish(self, plan: Plan) -> Result<Finished> {
        let Self { destination, mode, temporary, progress, is_trial: _, crcs } = self;
        let in_place = copy::in_place(&plan, &temporary.source);
        if let Some(crcs) = &crcs {
            crcs.keep_only(in_place.as_deref().unwrap_or_default());
        }
        if !destination.is_file() {
            return Ok(Finished { destination, plan, temporary });
        }
        let path = destination.path();
        let (temporary, in_place) = match in_place {
            Some(in_place) => (temporary, in_place),
            // Moving bytes within the draft could overwrite others, so they are copied to a second file.
            None => (destination.create_temporary(mode)?, Vec::new()),
        };
        copy::write(&plan, in_place, &temporary.file, path, &progress, crcs.as_deref())?;
        let written = Arc::clone(&temporary.source);
        Ok(Finished { destination, plan: Plan::range(written, 0, plan.len()), temporary })
    }
}

/// A complete output that does not have its name yet.
pub(crate) struct Finished {
    destination: Destination,
    plan: Plan,
    temporary: Temporary,
}

impl Finished {
    /// For a file whose plan is known from the start.
    pub fn new(destination: Destination, plan: Plan, progress: &Progress) -> Result<Self> {
        Draft::create(destination, DATA, progress)?.finish(plan)
    }

    /// The bytes as they stand, for a last pass such as a checksum or a signature.
    pub fn contents(&self) -> &Plan {
        &self.plan
    }

    /// Writes a checksum or signature into the space that the plan reserved for it.
    pub fn amend(&mut self, offset: u64, bytes: Vec<u8>) -> Result<()> {
        if !self.destination.is_file() {
            return self.plan.overwrite(offset, bytes);
        }
        host::write_all_at(self.file(), &bytes, offset).cannot("write", self.destination.path())
    }

    /// The temporary file, for setting its owner or syncing it.
    pub fn file(&self) -> &File {
        &self.temporary.file
    }
}

/// Writes small files, such as manual pages: all, or none. Public only for the command.
pub fn write_files(files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Result<()> {
    let finish =
        |(path, bytes): (PathBuf, Vec<u8>)| Finished::new(Destination::of(&path)?, bytes.into(), &Progress::default());
    commit(files.into_iter().map(finish).collect::<Result<Vec<_>>>()?)
}
