//! Intel HEX, as in Intel's Hexadecimal Object File Format Specification, revision A.
//!
//! ```text
//! :  length of the data | offset (2) | type | data | checksum
//! ```
//!
//! The micro:bit's Universal Hex adds five types of record, to hold a section for each board.

use std::ops::Range;

use object::Endianness::Big;

use super::text::{Record, Style, Syntax, sum};
use crate::base::endian::decode;
use crate::base::error::{Result, fail};
use crate::io::plan::{Plan, View, cut};

const DATA: u8 = 0;
const END: u8 = 1;
const SEGMENT_BASE: u8 = 2;
const SEGMENT_START: u8 = 3;
const LINEAR_BASE: u8 = 4;
const LINEAR_START: u8 = 5;
const BOARD_START: u8 = 0x0a;
const BOARD_END: u8 = 0x0b;
const PADDING: u8 = 0x0c;
const BOARD_DATA: u8 = 0x0d;
const COMMENT: u8 = 0x0e;

const HEADER_LEN: usize = 4;
/// How far a record's offset reaches.
const WINDOW: u64 = 1 << 16;
/// How far segments reach.
const SEGMENTED_SPACE: u64 = 1 << 20;

#[derive(Clone, Default)]
pub(crate) struct IntelHex {
    base: Base,
}

/// What is added to the offset of each data record.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Base {
    address: u64,
    is_segment: bool,
    /// In Universal Hex, the board whose addresses these are.
    board: Option<u16>,
}

/// A file that holds what `flash` has in `spans`.
pub(crate) fn plan(flash: &View, spans: &[Range<u64>], entry: Option<u64>) -> Result<Plan> {
    let style = Style::USUAL;
    let mut lines = Plan::default();
    let mut base = Base::default();
    for span in spans {
        let (more, next) = data_lines(style, base, span.start, &flash.part(span)?)?;
        lines.append(more)?;
        base = next;
    }
    if let Some(entry) = entry {
        lines.push(&line(style, LINEAR_START, 0, &(entry as u32).to_be_bytes()))?;
    }
    lines.push(&line(style, END, 0, &[]))?;
    style.into_file(&lines)
}

fn line(style: Style, kind: u8, offset: u64, data: &[u8]) -> Vec<u8> {
    let [high, low] = (offset as u16).to_be_bytes();
    style.line::<IntelHex>(b":", &[data.len() as u8, high, low, kind], data)
}

/// Also returns the base that holds after them.
fn data_lines(style: Style, mut base: Base, address: u64, data: &View) -> Result<(Plan, Base)> {
    let mut lines = Plan::default();
    for span in cut(address..address + data.len(), WINDOW) {
        if span.start < base.address || span.end > base.address + WINDOW {
            let is_segment = base.is_segment && span.start < SEGMENTED_SPACE;
            let next = Base { address: span.start / WINDOW * WINDOW, is_segment, ..base };
            lines.push(&base.switch_to(next, style))?;
            base = next;
        }
        let start = span.start - base.address;
        let part = data.slice(span.start - address, span.end - span.start)?;
        lines.append(style.lines(part, move |offset, bytes| line(style, DATA, start + offset, bytes)))?;
    }
    Ok((lines, base))
}

impl Base {
    fn line(self, style: Style) -> Vec<u8> {
        let (kind, shift) = if self.is_segment { (SEGMENT_BASE, 4) } else { (LINEAR_BASE, 16) };
        line(style, kind, 0, &((self.address >> shift) as u16).to_be_bytes())
    }

    /// objcopy adds the two kinds of base, where other readers take the last. They agree if one is zero.
    fn switch_to(self, next: Self, style: Style) -> Vec<u8> {
        let must_clear = self.is_segment != next.is_segment && self.address != 0;
        let cleared = must_clear.then_some(Self { address: 0, ..self });
        cleared.into_iter().chain([next]).flat_map(|base| base.line(style)).collect()
    }
}

impl Syntax for IntelHex {
    type Addressing = Base;

    const NAME: &str = "Intel HEX";
    const MARK_LEN: usize = 1;
    const UNCOUNTED: usize = HEADER_LEN + 1;
    const NEEDS_END: bool = true;

    fn has_mark(line: &[u8]) -> bool {
        line.starts_with(b":")
    }

    fn checksum(bytes: &[u8]) -> u8 {
        sum(bytes).wrapping_neg()
    }

    fn header_len(_: Base) -> usize {
        HEADER_LEN
    }

    fn read(&mut self, _: &[u8], bytes: &[u8], _: Range<u64>) -> Result<Record<Base>> {
        let (header, data) = bytes.split_at(HEADER_LEN);
        match (header[3], data.len()) {
            (DATA | BOARD_DATA, len) => {
                let offset = decode(Big, &header[1..3]);
                if self.base.is_segment && offset + len as u64 > WINDOW {
                    fail!(Unsupported, "the record runs past the end of its segment, and tools differ on where to");
                }
                return Ok(Record::Data {
                    address: self.base.address + offset,
                    addressing: self.base,
                    board: self.base.board,
                });
            }
            (END, 0) => return Ok(Record::End(None)),
            (SEGMENT_BASE, 2) => self.base = Base { address: decode(Big, data) << 4, is_segment: true, ..self.base },
            (LINEAR_BASE, 2) => self.base = Base { address: decode(Big, data) << 16, is_segment: false, ..self.base },
            (SEGMENT_START, 4) => return Ok(Record::Entry((decode(Big, &data[..2]) << 4) + decode(Big, &data[2..]))),
            (LINEAR_START, 4) => return Ok(Record::Entry(decode(Big, data))),
            (BOARD_START, 2..) => self.base.board = Some(decode(Big, &data[..2]) as u16),
            (BOARD_END | PADDING, _) => {}
            (COMMENT, _) => return Ok(Record::Comment),
            (kind @ (..=LINEAR_START | BOARD_START), len) => {
                fail!(Damaged, "a record of type {kind:02X} cannot have {len} bytes")
            }
            (kind, _) => fail!(Unsupported, "the record type {kind:02X} is unknown"),
        }
        Ok(Record::Other)
    }

    fn insert(&mut self, style: Style, around: Base, address: u64, data: &View) -> Result<Plan> {
        if around.board.is_some() {
            fail!(Unsupported, "needs more records, which cannot be added: Universal Hex aligns its sections");
        }
        let (mut lines, base) = data_lines(style, around, address, data)?;
        if base != around {
            lines.push(&base.switch_to(around, style))?;
        }
        Ok(lines)
    }
}
