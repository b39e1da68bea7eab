//! UF2 as an envelope, with a member for each family. Closing it gives blocks their new data and MD5. Data that lies
//! in a gap gets new blocks, and only then are the others of that sequence numbered again.
//!
//! A bootloader restarts the device once it has a whole sequence. So files of one family that were joined with `cat`
//! are written back as one sequence.

mod changes;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use changes::{Changes, Edited, Insertion};

use super::{EnvelopeKind, Member, Opened};
use crate::base::error::{Result, fail};
use crate::base::message::{Message, message};
use crate::format::common::image::Rewritten;
use crate::format::common::patches::Patches;
use crate::format::common::spans::{join, overlap};
use crate::format::firmware::Program;
use crate::format::firmware::advice::FirmwareAdvice;
use crate::format::firmware::memory::{Addition, Coding, Memory, Records};
use crate::format::firmware::uf2::{BLOCK_LEN, Block, DATA, granule};
use crate::io::computed::Computed;
use crate::io::plan::{Plan, View};

/// `None` for blocks that name none.
type Family = Option<u32>;

struct Uf2File {
    file: View,
    families: BTreeMap<Family, Memory<()>>,
    sequences: Vec<Sequence>,
    /// The families that have a SHA-2 tag.
    hashed: Vec<Family>,
    preambles: Vec<u64>,
}

/// Blocks that are numbered together. Files may be concatenated, so a family can have several.
#[derive(Clone, PartialEq)]
struct Sequence {
    family: Family,
    total: u32,
    count: u32,
    /// Whether all its blocks are plain pages.
    is_plain: bool,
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
    file.for_each_record(&(0..file.len()), BLOCK_LEN, |offset, bytes| {
        let in_block = |fact| Message::from(format!("{}: ", block_name(offset))).then(fact);
        parser.read_block(offset, bytes).map_err(|error| error.reworded(in_block))
    })?;
    check_is_whole(&parser.sequences)?;

    let preamble = parser.preambles.first().map_or(Ok(Plan::default()), |offset| file.slice(*offset, BLOCK_LEN))?;
    let has_several = parser.families.len() > 1;
    let mut families = BTreeMap::new();
    let mut members = Vec::new();
    for (family, records) in parser.families {
        let name = |offset| Ok(block_name(offset - DATA.start as u64));
        let memory = Memory::new(file, records, Coding::Bytes, name)?;
        let label = family.map_or("no family".to_owned(), |id| format!("family {id:#010x}"));
        let program = Program { family, preamble: preamble.clone(), ..memory.program() };
        members.push(Member::flash(has_several.then_some(label), program));
        families.insert(family, memory);
    }
    let Parser { sequences, hashed, preambles, .. } = parser;
    let uf2 = Uf2File { file: file.clone(), families, sequences, hashed, preambles };
    let is_joined = uf2.families.keys().any(|family| uf2.joined_span(*family).is_some());
    let mut opened = Opened::new(EnvelopeKind::Firmware { format: "UF2" }, members, move |members| uf2.close(members));
    let fault = "is several UF2 files of one family, joined, and a device restarts after the first";
    opened.envelope.fault = is_joined.then(|| message!(advice: FirmwareAdvice::NumberAsOne, "{fault}"));
    Ok(opened)
}

/// Some tools number the blocks of several families together, so sequences with one total may make up for each other.
fn check_is_whole(sequences: &[Sequence]) -> Result<()> {
    let mut counts = BTreeMap::<u64, u64>::new();
    for sequence in sequences.iter().filter(|it| it.count < it.total) {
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
    /// The offset of each block that only prepares an RP2350.
    preambles: Vec<u64>,
}

impl Parser {
    fn read_block(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let block = Block::parse(bytes)?;
        if block.is_rp2350_preamble(bytes) {
            self.preambles.push(offset);
            return Ok(());
        }
        let family = block.family();
        if block.is_for_flash() {
            let records = self.families.entry(family).or_default();
            records.add(block.address.into(), block.size.into(), offset + DATA.start as u64, ())?;
        }
        if block.has_firmware_hash(bytes) && self.hashed.last() != Some(&family) {
            self.hashed.push(family);
        }

        let total = block.total;
        let at = *self.unfinished.entry((family, total)).or_insert_with(|| {
            self.sequences.push(Sequence { family, total, count: 0, is_plain: true, span: offset..offset });
            self.sequences.len() - 1
        });
        let sequence = &mut self.sequences[at];
        sequence.count += 1;
        sequence.is_plain &= block.is_plain_page();
        sequence.span.end = offset + BLOCK_LEN;
        if sequence.count == total {
            self.unfinished.remove(&(family, total));
        }
        Ok(())
    }
}

impl Uf2File {
    /// From the first to the last block of a family that has several whole sequences of plain pages.
    fn joined_span(&self, family: Family) -> Option<Range<u64>> {
        let mut whole = self.sequences.iter().filter(|it| it.family == family && it.is_plain && it.count == it.total);
        Some(whole.next()?.span.start..whole.map(|it| it.span.end).max()?)
    }

    /// Replaces the family's blocks by one sequence.
    fn rejoin(&self, family: Family, changes: &Changes, edits: &mut Patches) -> Result<()> {
        let mut dropped = Vec::new();
        let mut first = None;
        self.file.for_each_record(&(0..self.file.len()), BLOCK_LEN, |offset, bytes| {
            let block = Block::parse(bytes)?;
            if block.family() == family && block.is_for_flash() && !block.is_rp2350_preamble(bytes) {
                first = first.or(block.is_plain_page().then_some(block));
                dropped.push(offset..offset + BLOCK_LEN);
            }
            Ok(())
        })?;
        let Some(first) = first else { return Ok(()) };
        let memory = &self.families[&family];
        let Edited { flash, changed } = &changes.families[&family];
        let added = memory.additions(flash, changed)?.into_iter().map(|addition| addition.addresses);
        let spans = join(memory.spans().into_iter().chain(added), 0);
        let mut blocks = first.sequence(flash, &spans)?;
        join(dropped, 0).into_iter().for_each(|span| edits.splice(span, std::mem::take(&mut blocks)));
        Ok(())
    }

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

    fn close(&self, members: Vec<Rewritten>) -> Result<Rewritten> {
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
            if self.joined_span(*family).is_none() {
                for addition in memory.additions(&flash, &changed)? {
                    changes.insertions.push(self.insertion(memory, addition)?);
                }
            }
            changes.families.insert(*family, Edited { flash, changed });
        }

        let changes = Arc::new(changes);
        let mut edits = Patches::default();
        for (at, insertion) in changes.insertions.iter().enumerate() {
            let end = insertion.offset + BLOCK_LEN;
            edits.splice(end..end, changes.new_blocks(at)?);
        }
        let joined: Vec<_> = self.families.keys().filter_map(|it| Some((*it, self.joined_span(*it)?))).collect();
        for (family, _) in &joined {
            self.rejoin(*family, &changes, &mut edits)?;
        }
        // Each of the joined files brought its own preamble, and one is enough.
        let repeated = self.preambles.iter().skip(1).filter(|at| joined.iter().any(|(_, span)| span.contains(at)));
        repeated.for_each(|at| edits.splice(*at..at + BLOCK_LEN, Plan::default()));

        let file = self.file.clone();
        let compute = move |first: u64, blocks: &mut [u8]| {
            let start = first * BLOCK_LEN;
            blocks.copy_from_slice(&file.read(start, blocks.len() as u64)?);
            let mut cache = None;
            let mut blocks = (start..).step_by(BLOCK_LEN as usize).zip(blocks.chunks_mut(BLOCK_LEN as usize));
            blocks.try_for_each(|(offset, bytes)| changes.apply(offset, bytes, &mut cache))
        };
        Ok(edits.apply(&Computed::new(self.file.len(), BLOCK_LEN, compute).into())?.into())
    }
}
