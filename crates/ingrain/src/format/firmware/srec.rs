//! Motorola S-records, as in SRecord's manual page srec_motorola(5).
//!
//! ```text
//! S type  length of the rest | address (2 to 4) | data | checksum
//! ```

use std::ops::Range;

use object::Endianness::Big;

use super::text::{Record, Style, Syntax, sum};
use crate::base::endian::{decode, encode};
use crate::base::error::{Result, fail};
use crate::format::common::patches::Patches;
use crate::io::plan::{Plan, View};

const HEADER: u8 = b'0';
// The types of each kind of record, for an address field of 2, 3 and 4 bytes.
const DATA: &[u8] = b"123";
const COUNT: &[u8] = b"56";
const END: &[u8] = b"987";

const MIN_WIDTH: u64 = 2;
/// The most data that fits a record with the widest address.
const MAX_DATA: u64 = 250;

#[derive(Clone, Default)]
pub(crate) struct Srec {
    /// What the last record started with: `S`, unless the whole file was put in lower case.
    letter: u8,
    data_records: u64,
    inserted_records: u64,
    counts: Vec<Count>,
}

/// A record that says how many data records come before it.
#[derive(Clone)]
struct Count {
    span: Range<u64>,
    data_records: u64,
    width: u64,
}

/// A file that holds what `flash` has in `spans`. The format spells a missing start address as 0.
pub(crate) fn plan(flash: &View, spans: &[Range<u64>], entry: Option<u64>) -> Result<Plan> {
    let style = Style::USUAL;
    let entry = entry.unwrap_or(0);
    let width = width_for(spans.last().map_or(0, |last| last.end - 1).max(entry));
    let mut file = Srec { letter: b'S', ..Srec::default() };
    let mut lines = Plan::from(line(style, [file.letter, HEADER], MIN_WIDTH, 0, &[]));
    for span in spans {
        lines.append(file.insert(style, width, span.start, &flash.part(span)?)?)?;
    }
    lines.push(&file.count_line(style, MIN_WIDTH, file.inserted_records).unwrap_or_default())?;
    lines.push(&line(style, [file.letter, END[(width - MIN_WIDTH) as usize]], width, entry, &[]))?;
    style.into_file(&lines)
}

fn width_for(number: u64) -> u64 {
    u64::from(number.max(1).ilog2() / 8 + 1).max(MIN_WIDTH)
}

fn line(style: Style, mark: [u8; 2], width: u64, address: u64, data: &[u8]) -> Vec<u8> {
    let header = [vec![(width + data.len() as u64 + 1) as u8], encode(Big, address, width)].concat();
    style.line::<Srec>(&mark, &header, data)
}

impl Srec {
    /// `None` if no type of record can hold the number.
    fn count_line(&self, style: Style, least_width: u64, count: u64) -> Option<Vec<u8>> {
        let width = width_for(count).max(least_width);
        Some(line(style, [self.letter, *COUNT.get((width - MIN_WIDTH) as usize)?], width, count, &[]))
    }
}

impl Syntax for Srec {
    /// The width of the address field.
    type Addressing = u64;

    const NAME: &str = "S-record";
    const MARK_LEN: usize = 2;
    const UNCOUNTED: usize = 1;
    /// SRecord writes none for an image with no start address.
    const NEEDS_END: bool = false;

    fn has_mark(line: &[u8]) -> bool {
        matches!(line, [b'S' | b's', b'0'..=b'9', ..])
    }

    fn checksum(bytes: &[u8]) -> u8 {
        !sum(bytes)
    }

    fn header_len(width: u64) -> usize {
        1 + width as usize
    }

    fn read(&mut self, mark: &[u8], bytes: &[u8], span: Range<u64>) -> Result<Record<u64>> {
        self.letter = mark[0];
        let kind = mark[1];
        let Some(wider) = [DATA, COUNT, END, &[HEADER]].iter().find_map(|all| all.iter().position(|it| *it == kind))
        else {
            fail!(Unsupported, "the record type S{} is unknown", char::from(kind));
        };
        let width = MIN_WIDTH + wider as u64;
        let Some(address) = bytes.get(1..Self::header_len(width)).map(|field| decode(Big, field)) else {
            fail!(Damaged, "the record is too short for its address");
        };
        if DATA.contains(&kind) {
            self.data_records += 1;
            return Ok(Record::Data { address, addressing: width, board: None });
        }
        if COUNT.contains(&kind) {
            // Some tools let the count wrap round.
            if address != self.data_records % (1 << (8 * width)) {
                fail!(Damaged, "the file counts {address} data records, and has {}", self.data_records);
            }
            self.counts.push(Count { span, data_records: self.data_records, width });
        }
        Ok(if END.contains(&kind) { Record::End((address != 0).then_some(address)) } else { Record::Other })
    }

    fn insert(&mut self, style: Style, around: u64, address: u64, data: &View) -> Result<Plan> {
        if self.counts.iter().any(|count| count.data_records != self.data_records) {
            fail!(Unsupported, "needs more records, which cannot be added: it has a count among its data records");
        }
        let width = width_for(address + data.len() - 1).max(around);
        let mark = [self.letter, DATA[(width - MIN_WIDTH) as usize]];
        let style = Style { record_len: style.record_len.min(MAX_DATA), ..style };
        self.inserted_records += data.len().div_ceil(style.record_len);
        Ok(style.lines(data.clone(), move |offset, bytes| line(style, mark, width, address + offset, bytes)))
    }

    fn amend(&self, style: Style, edits: &mut Patches) {
        let style = Style { line_end: b"", ..style };
        for count in self.counts.iter().filter(|_| self.inserted_records > 0) {
            let line = self.count_line(style, count.width, count.data_records + self.inserted_records);
            edits.splice(count.span.clone(), line.unwrap_or_default().into());
        }
    }
}
