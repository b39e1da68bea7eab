//! What an update does to each block: new data, a new MD5, and a new number.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use md5::Md5;

use super::{Family, Sequence};
use crate::base::error::{Result, fail};
use crate::base::size::{MIB, Size};
use crate::format::common::spans::overlapping;
use crate::format::firmware::uf2::Block;
use crate::io::plan::{Plan, View};

/// A region is meant to be an erase block or a few.
const MAX_MD5_REGION: u64 = 16 * MIB;

/// A family's flash after the change.
pub(super) struct Edited {
    pub flash: View,
    pub changed: Vec<Range<u64>>,
}

/// New blocks, which follow an old one in the file and in their numbers.
pub(super) struct Insertion {
    pub after: Block,
    /// Of that block.
    pub offset: u64,
    pub sequence: Sequence,
    pub addresses: Range<u64>,
    pub block_size: u64,
}

impl Insertion {
    fn count(&self) -> u32 {
        (self.addresses.end - self.addresses.start).div_ceil(self.block_size) as u32
    }
}

pub(super) struct Changes {
    pub families: BTreeMap<Family, Edited>,
    pub insertions: Vec<Insertion>,
}

/// The last MD5 that was computed. Many blocks in a row may name one region.
pub(super) type Md5Cache = Option<(Family, Range<u64>, [u8; 16])>;

impl Changes {
    pub fn apply(&self, offset: u64, bytes: &mut [u8], cache: &mut Md5Cache) -> Result<()> {
        let block = Block::parse(bytes)?;
        if block.is_rp2350_preamble(bytes) {
            return Ok(());
        }
        self.renumbered(offset, block).write(bytes);
        let Some(edited) = self.families.get(&block.family()).filter(|_| block.is_for_flash()) else { return Ok(()) };
        let differs = |addresses: &Range<u64>| !overlapping(&edited.changed, addresses).is_empty();
        if differs(&block.addresses()) {
            bytes[block.data()].copy_from_slice(&edited.flash.read(block.address.into(), block.size.into())?);
        }
        if block.md5(bytes).is_some_and(|(region, _)| differs(&region)) {
            self.write_md5(bytes, cache)?;
        }
        Ok(())
    }

    fn renumbered(&self, offset: u64, old: Block) -> Block {
        let mut block = old;
        for insertion in self.insertions.iter().filter(|insertion| insertion.sequence.holds(offset, &old)) {
            block.total += insertion.count();
            if insertion.after.number < old.number {
                block.number = block.number.wrapping_add(insertion.count());
            }
        }
        block
    }

    fn write_md5(&self, bytes: &mut [u8], cache: &mut Md5Cache) -> Result<()> {
        let block = Block::parse(bytes)?;
        let family = block.family();
        let Some((region, place)) = block.md5(bytes) else { return Ok(()) };
        let len = region.end - region.start;
        if len > MAX_MD5_REGION {
            fail!(Limit, "a UF2 block has an MD5 of {len} bytes; the limit is {}", Size(MAX_MD5_REGION));
        }
        let md5 = match cache.take().filter(|last| last.0 == family && last.1 == region) {
            Some((.., md5)) => md5,
            None => self.families[&family].flash.digest::<Md5>(&region)?.into(),
        };
        bytes[place].copy_from_slice(&md5);
        *cache = Some((family, region, md5));
        Ok(())
    }

    /// The blocks of the insertion at position `at`.
    pub fn new_blocks(self: &Arc<Self>, at: usize) -> Result<Plan> {
        let Insertion { after, offset, addresses, block_size, .. } = &self.insertions[at];
        let earlier: u32 = self.insertions[..at].iter().filter(|it| it.offset == *offset).map(Insertion::count).sum();
        let mut first = self.renumbered(*offset, *after);
        first.number += 1 + earlier;
        first.address = addresses.start as u32;
        first.size = *block_size as u32;
        let data = self.families[&after.family()].flash.part(addresses)?;
        let changes = Arc::clone(self);
        Ok(first.run(data, move |bytes| changes.write_md5(bytes, &mut None)))
    }
}
