//! Writes a bundle's contents straight to their place in a draft, reading each file once.
//!
//! ```text
//! header | kept from an old bundle | small files | large files and streams | index
//!          copied later, unread      in batches    one by one, in chunks
//! ```
//!
//! Threads read, hash, compress and write at once, and take turns only to be given an offset.
//! They take them in the order of the paths, so their number and timing change no byte.

mod large;
mod layout;
mod small;

use std::collections::HashSet;

use ingrain_runtime::format::HEADER_SIZE;
use layout::Layout;

use super::{Encoding, MAX_FILES, Settings, index, path};
use crate::base::error::{Result, fail};
use crate::base::size::MIB;
use crate::bundle::{Member, Origin};
use crate::io::hash::Hash;
use crate::io::output::Draft;
use crate::io::plan::Plan;

/// The most that is compressed at once. A file up to this size is held whole.
const CHUNK: u64 = MIB;
/// Each takes about 6 MiB at the default levels.
const MAX_THREADS: usize = 6;

pub(crate) struct Writer<'a> {
    draft: &'a Draft,
    /// The offset in the draft at which the bundle starts.
    base: u64,
    settings: &'a Settings,
    layout: Layout,
    /// The bundle so far, with zeros for its header.
    plan: Plan,
}

impl<'a> Writer<'a> {
    /// `limit` is the size that the bundle must not pass.
    pub fn new(draft: &'a Draft, base: u64, settings: &'a Settings, limit: u64) -> Self {
        Self { draft, base, settings, layout: Layout::new(limit), plan: vec![0; HEADER_SIZE].into() }
    }

    /// Takes over the files of `old` that `stays` accepts, without reading them.
    #[cfg(feature = "update")]
    pub fn keep(&mut self, old: &super::Bundle, stays: impl Fn(&super::Record) -> bool) -> Result<()> {
        let mut records: Vec<_> = old.records.iter().collect();
        records.sort_by_key(|record| record.stored.offset);
        // Neighbours that move by the same distance are copied as one range, padding and all.
        let mut run = 0..0;
        let mut follows_run = false;
        for sharers in records.chunk_by(|a, b| a.stored.offset == b.stored.offset) {
            let kept: Vec<_> = sharers.iter().filter(|record| stays(record)).collect();
            let Some(widest) = kept.iter().map(|record| record.stored).max_by_key(|stored| stored.align_log2) else {
                follows_run = false;
                continue;
            };
            let before = self.layout.end();
            let offset = self.layout.append(&widest)?;
            for record in kept {
                self.layout.record(record.path.clone(), super::Stored { offset, ..record.stored });
            }
            if !follows_run || widest.offset.checked_sub(run.end) != Some(offset - before) {
                self.plan.append(old.bytes.slice(run.start, run.end - run.start)?)?;
                self.plan.fill(0, offset - before)?;
                run.start = widest.offset;
            }
            (run.end, follows_run) = (widest.end(), true);
        }
        self.plan.append(old.bytes.slice(run.start, run.end - run.start)?)
    }

    /// Stores the members, taking their paths.
    pub fn add(&mut self, members: &mut [Member]) -> Result<()> {
        if self.layout.records().len() + members.len() > MAX_FILES {
            fail!(Limit, "the bundle would have more than {MAX_FILES} files, which is the limit");
        }
        self.layout.check_room(self.least_size(members))?;
        self.layout.expect(members.len());
        self.draft.progress().expect(members.iter().map(Member::len).fold(0, u64::saturating_add));

        let is_small = |member: &&mut Member| matches!(&member.origin, Origin::File(file) if file.len() <= CHUNK);
        let (mut small, large): (Vec<_>, Vec<_>) = members.iter_mut().partition(is_small);
        self.add_small(&mut small)?;
        large.into_iter().try_for_each(|member| self.add_large(member))
    }

    /// The whole bundle, and the hash in its header.
    pub fn finish(mut self) -> Result<(Plan, Hash)> {
        let mut records = self.layout.into_records();
        records.sort_by(|a, b| path::compare(&a.path, &b.path));
        let (header, index) = index::encode(&records, self.settings, self.plan.len())?;
        self.plan.overwrite(0, header.to_bytes().to_vec())?;
        self.plan.append(index.into())?;
        Ok((self.plan, header.hash))
    }

    /// Known without reading anything: files of different sizes cannot share their bytes.
    fn least_size(&self, members: &[Member]) -> u64 {
        let is_plain = |member: &&Member| self.settings.compression_of(&member.path).encoding == Encoding::None;
        let large = members.iter().filter(|member| member.len() > CHUNK).filter(is_plain);
        large.map(Member::len).collect::<HashSet<_>>().into_iter().fold(0, u64::saturating_add)
    }
}
