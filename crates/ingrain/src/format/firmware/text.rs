//! What Intel HEX and S-records share. A record is one line: a mark, then bytes as pairs of hex digits. The first of
//! those bytes gives the length, and the last is a checksum.

use std::ops::Range;

use crate::base::error::Result;
use crate::format::common::patches::Patches;
use crate::io::computed::Computed;
use crate::io::plan::{Plan, View};

/// One of the two formats. A value holds what the records so far mean for the next.
pub(crate) trait Syntax: Clone + Default + 'static {
    /// What a data record needs, beside its own address field, to give an address.
    type Addressing: Copy + Default + PartialEq + Send + Sync;

    const NAME: &str;
    const MARK_LEN: usize;
    /// How many of a record's bytes its first does not count.
    const UNCOUNTED: usize;
    /// Whether a file that has no [`Record::End`] is cut short.
    const NEEDS_END: bool;

    /// Whether a line starts with this format's mark.
    fn has_mark(line: &[u8]) -> bool;

    /// Of a record's other bytes.
    fn checksum(bytes: &[u8]) -> u8;

    /// How many of a data record's bytes come before its data.
    fn header_len(addressing: Self::Addressing) -> usize;

    /// Takes the next record, which lies at `span` of the file. Its length is right, and its checksum is cut off.
    fn read(&mut self, mark: &[u8], bytes: &[u8], span: Range<u64>) -> Result<Record<Self::Addressing>>;

    /// Lines that put `data` at `address`, to go between records with this addressing.
    fn insert(&mut self, style: Style, around: Self::Addressing, address: u64, data: &View) -> Result<Plan>;

    /// Replaces the records that are wrong because of what was inserted.
    fn amend(&self, _: Style, _: &mut Patches) {}
}

pub(crate) enum Record<A> {
    Data {
        address: u64,
        addressing: A,
        /// Whose address that is, in a file that serves several boards.
        board: Option<u16>,
    },
    /// Where the program starts.
    Entry(u64),
    /// It may give the entry too.
    End(Option<u64>),
    /// No flashing tool reads it, so it may even follow the end.
    Comment,
    Other,
}

/// How a file spells its records.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub line_end: &'static [u8],
    pub has_lower_case_digits: bool,
    /// How many bytes of data a new record gets.
    pub record_len: u64,
}

impl Style {
    /// What every tool reads.
    pub const USUAL: Self = Self { line_end: b"\n", has_lower_case_digits: false, record_len: 16 };

    /// A line end, and then the record. So it can follow any record, also a last one that has no line end.
    pub fn line<S: Syntax>(self, mark: &[u8], header: &[u8], data: &[u8]) -> Vec<u8> {
        let mut line = [self.line_end, mark].concat();
        let start = line.len();
        line.resize(start + 2 * (header.len() + data.len() + 1), 0);
        self.spell::<S>(&[header, data].concat(), &mut line[start..]);
        line
    }

    /// Fills `digits` with `bytes` and their checksum.
    pub fn spell<S: Syntax>(self, bytes: &[u8], digits: &mut [u8]) {
        let alphabet = if self.has_lower_case_digits { b"0123456789abcdef" } else { b"0123456789ABCDEF" };
        for (byte, pair) in bytes.iter().chain([&S::checksum(bytes)]).zip(digits.as_chunks_mut().0) {
            *pair = [alphabet[usize::from(byte >> 4)], alphabet[usize::from(byte & 0xf)]];
        }
    }

    /// `data` in records. `line` makes each from its offset in `data` and its bytes.
    pub fn lines(self, data: View, line: impl Fn(u64, &[u8]) -> Vec<u8> + Send + Sync + 'static) -> Plan {
        let record_len = self.record_len;
        let overhead = line(0, &[]).len() as u64;
        let step = overhead + 2 * record_len;
        let len = data.len().div_ceil(record_len) * overhead + 2 * data.len();
        let compute = move |first: u64, text: &mut [u8]| {
            let start = first * record_len;
            let wanted = (text.len() as u64).div_ceil(step) * record_len;
            let bytes = data.read(start, wanted.min(data.len() - start))?;
            let records = (start..).step_by(record_len as usize).zip(bytes.chunks(record_len as usize));
            for ((offset, bytes), text) in records.zip(text.chunks_mut(step as usize)) {
                text.copy_from_slice(&line(offset, bytes));
            }
            Ok(())
        };
        Computed::new(len, step, compute).into()
    }

    /// Makes a file of lines from [`Style::line`], by moving the first line end to the end.
    pub fn into_file(self, lines: &Plan) -> Result<Plan> {
        let skipped = self.line_end.len() as u64;
        let mut file = lines.slice(skipped, lines.len() - skipped)?;
        file.push(self.line_end)?;
        Ok(file)
    }
}

pub(super) fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum.wrapping_add(*byte))
}

/// Without the blanks around it, a byte order mark, or what MS-DOS and serial transfers pad a file with.
pub(crate) fn trim(line: &[u8]) -> Range<usize> {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t' | 0 | 0x1a);
    let skipped = if line.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let start = skipped + line[skipped..].iter().take_while(|byte| is_blank(byte)).count();
    start..line.len() - line[start..].iter().rev().take_while(|byte| is_blank(byte)).count()
}

/// Whether the start of a file is text in which a line looks like a record. Other lines may be damaged.
pub(crate) fn starts_like<S: Syntax>(start: &[u8]) -> bool {
    /// As many as the shortest record of either format has.
    const DIGITS: usize = 8;
    let lines = start.split(|byte| matches!(byte, b'\n' | b'\r')).map(|line| &line[trim(line)]);
    lines.take_while(|line| line.iter().all(|byte| *byte >= b' ' && *byte != 0xff || *byte == b'\t')).any(|line| {
        let digits = line.get(S::MARK_LEN..S::MARK_LEN + DIGITS);
        S::has_mark(line) && digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    })
}
