//! A file's records as flash. Only their places are kept, and their data is decoded each time it is read.

use std::ops::Range;
use std::sync::Arc;

use super::{ADDRESS_SPACE, ERASED, Program};
use crate::base::error::{ErrorKind, Result, fail};
use crate::format::common::spans::{hull, join, overlap};
use crate::io::computed::Computed;
use crate::io::plan::{CHUNK, Piece, View, cut};

/// Tools write a run for each 64 KiB. Only a file in which every record stands alone comes near this.
const MAX_RUNS: usize = 4_000_000;
/// With `BATCH`, this bounds what one read of the file takes.
const MAX_STRIDE: u64 = 1024;
const BATCH: u64 = 1024;

/// How a file stores data.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coding {
    Bytes = 1,
    Digits = 2,
}

/// Records of one length, with addresses that follow each other, and equally far apart in the file.
#[derive(Clone, Copy)]
pub(crate) struct Run<A> {
    pub address: u64,
    /// Of the first record's data, in the file.
    pub offset: u64,
    pub record_len: u64,
    pub count: u64,
    /// From one record to the next, in the file.
    pub stride: u64,
    /// Whatever else the format needs the records to share.
    pub addressing: A,
}

impl<A> Run<A> {
    pub fn addresses(&self) -> Range<u64> {
        self.address..self.address + self.count * self.record_len
    }

    /// The numbers of the records that hold these addresses.
    pub fn records_at(&self, addresses: &Range<u64>) -> Range<u64> {
        (addresses.start - self.address) / self.record_len..(addresses.end - self.address).div_ceil(self.record_len)
    }

    /// Of a record's data, in the file.
    pub fn offset_of(&self, record: u64) -> u64 {
        self.offset + record * self.stride
    }
}

/// Data records, in the file's order.
#[derive(Default)]
pub(crate) struct Records<A>(Vec<Run<A>>);

impl<A: PartialEq> Records<A> {
    pub fn add(&mut self, address: u64, len: u64, offset: u64, addressing: A) -> Result<()> {
        if address + len > ADDRESS_SPACE {
            fail!(Damaged, "its data runs past the highest address");
        }
        if let Some(run) = self.0.last_mut()
            && (run.addresses().end, run.record_len) == (address, len)
            && run.addressing == addressing
        {
            let stride = offset - run.offset_of(run.count - 1);
            if stride == run.stride || run.count == 1 && stride <= MAX_STRIDE {
                run.stride = stride;
                run.count += 1;
                return Ok(());
            }
        }
        if self.0.len() == MAX_RUNS {
            fail!(Limit, "more than {MAX_RUNS} records do not continue the one before, which is the limit");
        }
        if len > 0 {
            self.0.push(Run { address, offset, record_len: len, count: 1, stride: MAX_STRIDE, addressing });
        }
        Ok(())
    }
}

pub(crate) struct Memory<A> {
    /// Both their starts and their ends ascend. Where two overlap, they have the same data.
    pub runs: Arc<Vec<Run<A>>>,
    /// Those that only repeat a part of another.
    pub repeats: Vec<Run<A>>,
    /// The whole address space.
    pub bytes: View,
}

/// Data for addresses that no record has.
pub(crate) struct Addition<A> {
    pub addresses: Range<u64>,
    /// All the unused addresses around them.
    pub gap: Range<u64>,
    /// The run that the new records should follow.
    pub after: Run<A>,
}

impl<A: Copy + Send + Sync + 'static> Memory<A> {
    /// `name` says, for a message, which record lies at an offset of the file.
    pub fn new(file: &View, records: Records<A>, coding: Coding, name: impl Fn(u64) -> Result<String>) -> Result<Self> {
        let Records(mut all) = records;
        all.sort_by_key(|run| run.address);
        let mut runs = Vec::<Run<A>>::new();
        let mut repeats = Vec::new();
        for high in all {
            let Some(&low) = runs.last().filter(|low| low.addresses().end > high.address) else {
                runs.push(high);
                continue;
            };
            if let Some(address) = first_difference(file, low, high, coding)? {
                let [a, b] = [low, high].map(|run| run.offset_of((address - run.address) / run.record_len));
                let (earlier, later) = (name(a.min(b))?, name(a.max(b))?);
                fail!(Damaged, "{later} overlaps {earlier}: they have different data for {address:#x}");
            }
            if high.addresses().end > low.addresses().end { runs.push(high) } else { repeats.push(high) }
        }
        let runs = Arc::new(runs);
        let read = {
            let runs = Arc::clone(&runs);
            let file = file.clone();
            move |address, buffer: &mut [u8]| read(&file, &runs, coding, address, buffer)
        };
        Ok(Self { runs, repeats, bytes: Computed::new(ADDRESS_SPACE, 1, read).into() })
    }

    pub fn program(&self) -> Program {
        Program { flash: self.bytes.clone(), spans: self.spans(), ..Program::empty() }
    }

    /// The addresses that have data.
    pub fn spans(&self) -> Vec<Range<u64>> {
        join(self.runs.iter().map(Run::addresses), 0)
    }

    /// What `edited` has in the gaps, within the `changed` addresses. Erased bytes at the end of each need no record.
    pub fn additions(&self, edited: &View, changed: &[Range<u64>]) -> Result<Vec<Addition<A>>> {
        let mut additions = Vec::new();
        let Some(first) = self.runs.first() else { return Ok(additions) };
        let starts = [(0, first)].into_iter().chain(self.runs.iter().map(|run| (run.addresses().end, run)));
        let ends = self.runs.iter().map(|run| run.address).chain([ADDRESS_SPACE]);
        for ((start, after), end) in starts.zip(ends) {
            let Some(touched) = hull(changed, &(start..end)) else { continue };
            let addresses = touched.start..unerased_end(edited, touched)?;
            if !addresses.is_empty() {
                additions.push(Addition { addresses, gap: start..end, after: *after });
            }
        }
        Ok(additions)
    }
}

/// The first address for which the two runs have different data. `high` starts no lower than `low`.
fn first_difference<A: Copy>(file: &View, low: Run<A>, high: Run<A>, coding: Coding) -> Result<Option<u64>> {
    for span in cut(overlap(&low.addresses(), &high.addresses()), CHUNK) {
        let [mut a, mut b] = [(); 2].map(|()| vec![0; (span.end - span.start) as usize]);
        read(file, &[low], coding, span.start, &mut a)?;
        read(file, &[high], coding, span.start, &mut b)?;
        if let Some(at) = a.iter().zip(&b).position(|(a, b)| a != b) {
            return Ok(Some(span.start + at as u64));
        }
    }
    Ok(None)
}

fn read<A>(file: &View, runs: &[Run<A>], coding: Coding, address: u64, buffer: &mut [u8]) -> Result<()> {
    let wanted = address..address + buffer.len() as u64;
    let width = coding as u64;
    buffer.fill(ERASED);
    let mut cursor = file.cursor();
    let mut stored = Vec::new();
    let first = runs.partition_point(|run| run.addresses().end <= wanted.start);
    for run in runs[first..].iter().take_while(|run| run.address < wanted.end) {
        for batch in cut(run.records_at(&overlap(&run.addresses(), &wanted)), BATCH) {
            let start = run.offset_of(batch.start);
            stored.resize((run.offset_of(batch.end - 1) - start + width * run.record_len) as usize, 0);
            cursor.read_at(start, &mut stored)?;
            for (record, stored) in batch.zip(stored.chunks(run.stride as usize)) {
                let record_address = run.address + record * run.record_len;
                let part = overlap(&(record_address..record_address + run.record_len), &wanted);
                let to = &mut buffer[(part.start - address) as usize..(part.end - address) as usize];
                let from = &stored[(width * (part.start - record_address)) as usize..][..width as usize * to.len()];
                match coding {
                    Coding::Bytes => to.copy_from_slice(from),
                    Coding::Digits => decode_digits(from, to)?,
                }
            }
        }
    }
    cursor.finish()
}

/// For digits that have been checked before.
pub(crate) fn decode_digits(digits: &[u8], bytes: &mut [u8]) -> Result<()> {
    let decoded = faster_hex::hex_decode(digits, bytes);
    decoded.map(drop).map_err(|_| ErrorKind::Changed.because("changed while it was being read"))
}

/// Where `span` ends once erased bytes are cut off it.
pub(crate) fn unerased_end(flash: &View, span: Range<u64>) -> Result<u64> {
    let part = flash.part(&span)?;
    let mut end = 0;
    for (place, _) in part.pieces().filter(|(_, piece)| !matches!(piece, Piece::Fill(ERASED))) {
        part.visit(&place, |offset, chunk| {
            end = chunk.iter().rposition(|byte| *byte != ERASED).map_or(end, |last| offset + last as u64 + 1);
        })?;
    }
    Ok(span.start + end)
}
