//! UF2 as an envelope, with a member for each family. Closing it gives blocks their new data and MD5. Data that lies
//! in a gap gets new blocks, and only then are the others of that sequence numbered again.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use md5::{Digest, Md5};

use super::{Closed, Envelope, EnvelopeKind, Member, Opened};
use crate::base::error::{Result, fail};
use crate::base::message::Message;
use crate::base::size::{MIB, Size};
use crate::format::common::image::Rewritten;
use crate::format::common::spans::{overlap, overlapping};
use crate::format::firmware::advice::FirmwareAdvice;
use crate::format::firmware::memory::{Addition, Coding, Memory, Records, splice};
use crate::format::firmware::uf2::{BLOCK_LEN, Block, DATA, granule};
use crate::io::computed::Computed;
use crate::io::plan::{Plan, View};

/// A region is meant to be an erase block or a few.
const MAX_MD5_REGION: u64 = 16 * MIB;

/// `None` for blocks that name none.
type Family = Option<u32>;

struct Uf2File {
    file: View,
    families: BTreeMap<Family, Memory<()>>,
    sequences: Vec<Sequence>,
    /// The families that have a SHA-2 tag.
    hashed: Vec<Family>,
}

/// Blocks that are numbered together. Files may be concatenated, so a family can have several.
#[derive(Clone, PartialEq)]
struct Sequence {
    family: Family,
    total: u32,
    count: u32,
    /// From its first block to its last, in the file.
    span: Range<u64>,
}

impl Sequence {
    fn holds(&self, offset: u64, block: &Block) -> bool {
        self.span.contains(&offset) && (self.family, self.total) == (block.family(), block.total)
    }
}

fn block_name(offset: u64) -> String {
    format!("block {} (at offset {offset:#x})", offset / BLOCK_LEN)
}

pub(super) fn open(file: &View) -> Result<Opened> {
    let count = file.len() / BLOCK_LEN;
    if count * BLOCK_LEN != file.len() {
        fail!(Damaged, "is cut short in {}: a UF2 block has {BLOCK_LEN} bytes", block_name(count * BLOCK_LEN));
    }
    let mut parser = Parser::default();
    let mut offset = 0;
    file.for_each_chunk(|chunk| {
        for bytes in chunk.chunks(BLOCK_LEN as usize) {
            let in_block = |fact| Message::from(format!("{}: ", block_name(offset))).then(fact);
            parser.read_block(offset, bytes).map_err(|error| error.reworded(in_block))?;
            offset += BLOCK_LEN;
        }
        Ok(())
    })?;
    check_is_whole(&parser.sequences)?;

    let has_several = parser.families.len() > 1;
    let mut families = BTreeMap::new();
    let mut members = Vec::new();
    for (family, records) in parser.families {
        let name = |offset| Ok(block_name(offset - DATA.start as u64));
        let memory = Memory::new(file, records, Coding::Bytes, name)?;
        let label = family.map_or("no family".to_owned(), |id| format!("family {id:#010x}"));
        members.push(Member::flash(has_several.then_some(label), memory.bytes.clone(), memory.spans()));
        families.insert(family, memory);
    }
    let envelope = Uf2File { file: file.clone(), families, sequences: parser.sequences, hashed: parser.hashed };
    Ok(Opened { envelope: Box::new(envelope), members })
}

/// Some tools number the blocks of several families together, so sequences with one total may make up for each other.
fn check_is_whole(sequences: &[Sequence]) -> Result<()> {
    let mut counts = BTreeMap::<u64, u64>::new();
    // The Pico SDK starts a file with one block of two (erratum RP2350-E10).
    for sequence in sequences.iter().filter(|it| it.count < it.total && (it.count, it.total) != (1, 2)) {
        *counts.entry(sequence.total.into()).or_default() += u64::from(sequence.count);
    }
    match counts.into_iter().find(|(total, count)| !count.is_multiple_of(*total)) {
        Some((total, count)) => fail!(Damaged, "is cut short: it has {} of {total} UF2 blocks", count % total),
        None => Ok(()),
    }
}

#[derive(Default)]
struct Parser {
    families: BTreeMap<Family, Records<()>>,
    sequences: Vec<Sequence>,
    /// The position in `sequences` of each that lacks blocks, by its family and total.
    unfinished: HashMap<(Family, u32), usize>,
    hashed: Vec<Family>,
}

impl Parser {
    fn read_block(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let block = Block::parse(bytes)?;
        let family = block.family();
        if block.is_for_flash() {
            let records = self.families.entry(family).or_default();
            records.add(block.address.into(), block.size.into(), offset + DATA.start as u64, ())?;
        }
        if block.has_firmware_hash(bytes) && self.hashed.last() != Some(&family) {
            self.hashed.push(family);
        }

        let at = *self.unfinished.entry((family, block.total)).or_insert_with(|| {
            self.sequences.push(Sequence { family, total: block.total, count: 0, span: offset..offset });
            self.sequences.len() - 1
        });
        let sequence = &mut self.sequences[at];
        sequence.count += 1;
        sequence.span.end = offset + BLOCK_LEN;
        if sequence.count == sequence.total {
            self.unfinished.remove(&(family, block.total));
        }
        Ok(())
    }
}

/// A family's flash after the change.
struct Edited {
    flash: View,
    changed: Vec<Range<u64>>,
}

/// New blocks, which follow an old one in the file and in their numbers.
struct Insertion {
    after: Block,
    /// Of that block.
    offset: u64,
    sequence: Sequence,
    addresses: Range<u64>,
    block_size: u64,
}

impl Insertion {
    fn count(&self) -> u32 {
        (self.addresses.end - self.addresses.start).div_ceil(self.block_size) as u32
    }
}

struct Changes {
    families: BTreeMap<Family, Edited>,
    insertions: Vec<Insertion>,
}

/// The last MD5 that was computed. Many blocks in a row may name one region.
type Md5Cache = Option<(Family, Range<u64>, [u8; 16])>;

impl Changes {
    fn apply(&self, offset: u64, bytes: &mut [u8], cache: &mut Md5Cache) -> Result<()> {
        let block = Block::parse(bytes)?;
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
            None => {
                let mut hasher = Md5::new();
                self.families[&family].flash.slice(region.start, len)?.for_each_chunk(|chunk| {
                    hasher.update(chunk);
                    Ok(())
                })?;
                hasher.finalize().into()
            }
        };
        bytes[place].copy_from_slice(&md5);
        *cache = Some((family, region, md5));
        Ok(())
    }

    /// The blocks of the insertion at position `at`.
    fn new_blocks(self: &Arc<Self>, at: usize) -> Result<Plan> {
        let Insertion { after, offset, addresses, block_size, .. } = &self.insertions[at];
        let earlier: u32 = self.insertions[..at].iter().filter(|it| it.offset == *offset).map(Insertion::count).sum();
        let mut first = self.renumbered(*offset, *after);
        first.number += 1 + earlier;
        first.address = addresses.start as u32;
        first.size = *block_size as u32;
        let data = self.families[&after.family()].flash.slice(addresses.start, addresses.end - addresses.start)?;
        let changes = Arc::clone(self);
        Ok(first.run(data, move |bytes| changes.write_md5(bytes, &mut None)))
    }
}

impl Uf2File {
    fn insertion(&self, memory: &Memory<()>, Addition { addresses, gap, after }: Addition<()>) -> Result<Insertion> {
        let offset = after.offset_of(after.count - 1) - DATA.start as u64;
        let after = Block::parse(&self.file.read(offset, BLOCK_LEN)?)?;
        let sequence = self.sequences.iter().find(|sequence| sequence.holds(offset, &after));
        let Some(sequence) = sequence.filter(|it| it.count == it.total && after.number < it.total).cloned() else {
            fail!(
                Unsupported,
                "needs more UF2 blocks, which cannot be added: its own are not numbered as one sequence"
            );
        };
        let largest = memory.runs.iter().map(|run| run.record_len).fold(1, u64::max);
        let block_size = largest.min(after.max_size().into());
        let granule = granule(after.family(), block_size);
        let whole = addresses.start / granule * granule..addresses.end.next_multiple_of(granule);
        Ok(Insertion { after, offset, sequence, addresses: overlap(&whole, &gap), block_size })
    }
}

impl Envelope for Uf2File {
    fn kind(&self) -> EnvelopeKind {
        EnvelopeKind::Firmware { format: "UF2" }
    }

    fn close(&self, members: Vec<Rewritten>) -> Result<Closed> {
        let mut changes = Changes { families: BTreeMap::new(), insertions: Vec::new() };
        for ((family, memory), Rewritten { plan: flash, .. }) in self.families.iter().zip(members) {
            let changed = flash.spans_unlike(&memory.bytes);
            if !changed.is_empty() && self.hashed.contains(family) {
                // The specification does not say which bytes it covers.
                fail!(
                    Unsupported,
                    advice: FirmwareAdvice::UpdateBefore { step: "convert" },
                    "has a UF2 tag with a hash of the firmware, which ingrain cannot compute"
                );
            }
            for addition in memory.additions(&flash, &changed)? {
                changes.insertions.push(self.insertion(memory, addition)?);
            }
            changes.families.insert(*family, Edited { flash, changed });
        }

        let changes = Arc::new(changes);
        let mut edits = Vec::new();
        for (at, insertion) in changes.insertions.iter().enumerate() {
            let end = insertion.offset + BLOCK_LEN;
            edits.push((end..end, changes.new_blocks(at)?));
        }
        let file = self.file.clone();
        let compute = move |first: u64, blocks: &mut [u8]| {
            let start = first * BLOCK_LEN;
            blocks.copy_from_slice(&file.read(start, blocks.len() as u64)?);
            let mut cache = None;
            let mut blocks = (start..).step_by(BLOCK_LEN as usize).zip(blocks.chunks_mut(BLOCK_LEN as usize));
            blocks.try_for_each(|(offset, bytes)| changes.apply(offset, bytes, &mut cache))
        };
        Ok(splice(&Computed::new(self.file.len(), BLOCK_LEN, compute).into(), edits)?.into())
    }
}
