//! Writes a bundle's contents straight to their place in a draft, reading each file once.
//!
//! ```text
//! header | kept from an old bundle | small files | large files and streams | index
//!          copied later              in batches    one by one, in chunks
//! ```
//!
//! Threads read, hash, compress and write at once, and take turns only to be given an offset.
//! They take them in the order of the paths, so their number and timing change no byte.

mod large;
mod layout;
mod reuse;
mod small;

use std::collections::HashSet;

use ingrain_runtime::format::HEADER_SIZE;
use layout::Layout;
use reuse::Reusable;

use super::{Bundle, CHUNK, Compression, Encoding, IndexKind, MAX_FILES, Record, Settings, Stored, index, path};
use crate::base::error::{Result, fail};
use crate::base::order;
use crate::bundle::{Member, Origin};
use crate::io::hash::Hash;
use crate::io::output::Draft;
use crate::io::plan::Plan;

/// Each takes about 6 MiB at the default levels.
const MAX_THREADS: usize = 6;
/// A compact entry has offsets of 32 bits.
const COMPACT_LIMIT: u64 = 1 << 32;

pub(crate) struct Writer<'a> {
    draft: &'a Draft,
    /// The offset in the draft at which the bundle starts.
    base: u64,
    settings: &'a Settings,
    /// Those that hold for every file so far.
    stamps: Vec<(Compression, String)>,
    lender: Reusable,
    layout: Layout,
    /// The bundle so far, with zeros for its header.
    plan: Plan,
}

impl<'a> Writer<'a> {
    /// `limit` is the size that the bundle must not pass.
    pub fn new(draft: &'a Draft, base: u64, settings: &'a Settings, limit: u64) -> Result<Self> {
        let limit = if settings.index == IndexKind::Compact { limit.min(COMPACT_LIMIT) } else { limit };
        Ok(Self {
            draft,
            base,
            settings,
            stamps: settings.own_stamps()?,
            lender: Reusable::default(),
            layout: Layout::new(limit),
            plan: vec![0; HEADER_SIZE].into(),
        })
    }

    /// Whether an earlier bundle could save any work.
    pub fn can_reuse(&self) -> bool {
        !self.stamps.is_empty()
    }

    /// Lets new files take their stored bytes from `old`, in place of being compressed. That changes no byte.
    pub fn reuse(&mut self, old: &Bundle) {
        self.lender = Reusable::new(old, self.settings, &self.stamps);
    }

    /// Takes over the files of `old` that `stays` accepts, as they are stored. With a full index they are not read.
    pub fn keep(&mut self, old: &Bundle, stays: impl Fn(&Record) -> bool) -> Result<()> {
        if !old.records.iter().any(&stays) {
            return Ok(());
        }
        self.drop_stamps_that_fail(old, old.records.iter().filter(|record| stays(record)));
        let records = old.hashed_records()?;
        let mut records: Vec<_> = records.iter().collect();
        order::sort_by_key(&mut records, |record| record.stored.offset);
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
                self.layout.record(record.path.clone(), Stored { offset, ..record.stored });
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

    /// A kept file may have been stored under another rule, or by another compressor.
    fn drop_stamps_that_fail<'r>(&mut self, old: &Bundle, kept: impl Iterator<Item = &'r Record>) {
        for Record { path, .. } in kept {
            if self.stamps.is_empty() {
                break;
            }
            let now = self.settings.compression_of(path);
            let has_same_rule = old.settings.compression_of(path) == now;
            self.stamps.retain(|(how, stamp)| *how != now || has_same_rule && old.settings.stamps.contains(stamp));
        }
    }

    /// Stores the members, taking their paths.
    pub fn add(&mut self, members: &mut [Member]) -> Result<()> {
        if self.layout.records().len() + members.len() > MAX_FILES {
            fail!(Limit, "the bundle would have more than {MAX_FILES} files, which is the limit");
        }
        let is_compact = self.settings.index == IndexKind::Compact;
        if let Some(Member { path, .. }) = members.iter().find(|member| is_compact && member.len() >= COMPACT_LIMIT) {
            fail!(Limit, "'{path}' is too large for a compact index, which holds files under 4 GiB");
        }
        self.layout.check_room(self.least_size(members))?;
        self.layout.expect(members.len());
        self.draft.progress().expect(members.iter().map(Member::len).fold(0, u64::saturating_add));

        let is_small = |member: &&mut Member| matches!(&member.origin, Origin::File(file) if file.len() <= CHUNK);
        let (mut small, large): (Vec<_>, Vec<_>) = members.iter_mut().partition(is_small);
        self.add_small(&mut small)?;
        large.into_iter().try_for_each(|member| self.add_large(member))
    }

    /// The whole bundle, the hash in its header, and its paths in order.
    pub fn finish(mut self) -> Result<(Plan, Hash, Vec<String>)> {
        let mut records = self.layout.into_records();
        order::sort_by(&mut records, |a, b| path::compare(&a.path, &b.path));
        let table = self.settings.to_bytes(&records, self.stamps.iter().map(|(_, stamp)| stamp))?;
        let (header, index) = index::encode(&records, self.settings, &table, &self.plan)?;
        self.plan.overwrite(0, header.to_bytes().to_vec())?;
        self.plan.append(index.into())?;
        Ok((self.plan, header.hash, records.into_iter().map(|record| record.path).collect()))
    }

    /// Known without reading anything: files of different sizes cannot share their bytes.
    fn least_size(&self, members: &[Member]) -> u64 {
        let is_plain = |member: &&Member| self.settings.compression_of(&member.path).encoding == Encoding::None;
        let large = members.iter().filter(|member| member.len() > CHUNK).filter(is_plain);
        large.map(Member::len).collect::<HashSet<_>>().into_iter().fold(0, u64::saturating_add)
    }
}
