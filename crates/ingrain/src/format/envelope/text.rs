//! Intel HEX or S-records as an envelope. Closing it rewrites the digits of the records whose data differs, and adds
//! records for data that lies in a gap. All other text stays.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{EnvelopeKind, Member, Opened};
use crate::base::error::{Error, Result, fail};
use crate::base::message::Message;
use crate::base::size::KIB;
use crate::format::common::image::Rewritten;
use crate::format::common::patches::Patches;
use crate::format::common::spans::hull;
use crate::format::firmware::Program;
use crate::format::firmware::advice::FirmwareAdvice;
use crate::format::firmware::memory::{Addition, Coding, Memory, Records, Run, decode_digits};
use crate::format::firmware::text::{Record, Style, Syntax, trim};
use crate::io::computed::Computed;
use crate::io::plan::View;

/// Far longer than a record, for the sake of comments.
const MAX_LINE_LEN: u64 = 64 * KIB;
/// A length of one byte, and what that does not count.
const MAX_RECORD_BYTES: usize = 260;
const COMMENT_MARKS: [&[u8]; 3] = [b";", b"#", b"//"];

struct TextFile<S: Syntax> {
    file: View,
    syntax: S,
    style: Style,
    /// One for each member.
    memories: Vec<Memory<S::Addressing>>,
}

pub(super) fn open<S: Syntax>(file: &View) -> Result<Opened> {
    let mut parser = Parser::<S>::default();
    let line_end = for_each_line(file, |offset, line| parser.read_line(offset, line))?;
    if S::NEEDS_END && !parser.has_ended {
        fail!(Damaged, "is cut short: no end-of-file record follows {}", line_name(file, parser.last_record)?);
    }
    if parser.records.is_empty() {
        parser.records.insert(None, Records::default());
    }
    let mut memories = Vec::new();
    let mut members = Vec::new();
    for (board, records) in parser.records {
        let memory = Memory::new(file, records, Coding::Digits, |offset| line_name(file, offset))?;
        let program = Program { entry: parser.entry, ..memory.program() };
        members.push(Member::flash(board.map(|id| format!("board {id:#06x}")), program));
        memories.push(memory);
    }
    let record_lens = memories.iter().flat_map(|memory| memory.runs.iter().map(|run| run.record_len));
    let style = Style {
        line_end,
        has_lower_case_digits: parser.first_letter.is_some_and(|letter| letter.is_ascii_lowercase()),
        record_len: record_lens.max().unwrap_or(Style::USUAL.record_len),
    };
    let text = TextFile { file: file.clone(), syntax: parser.syntax, style, memories };
    Ok(Opened::new(EnvelopeKind::Firmware { format: S::NAME }, members, move |members| text.close(members)))
}

/// Passes each line that is not empty to `take`, with its offset, and returns the first line end.
fn for_each_line(file: &View, mut take: impl FnMut(u64, &[u8]) -> Result<()>) -> Result<&'static [u8]> {
    let on_line = |offset, error: Error| match line_name(file, offset) {
        Ok(name) => error.reworded(|fact| Message::from(format!("{name}: ")).then(fact)),
        Err(error) => error,
    };
    let mut line_end = None;
    let mut buffer = vec![0; file.len().min(MAX_LINE_LEN) as usize];
    let mut cursor = file.cursor();
    let mut offset = 0;
    while offset < file.len() {
        let window = &mut buffer[..(file.len() - offset).min(MAX_LINE_LEN) as usize];
        cursor.read_at(offset, window)?;
        let last_end = (offset + window.len() as u64 == file.len()).then_some(window.len());
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', window).chain(last_end) {
            if end > start {
                let at = offset + start as u64;
                take(at, &window[start..end]).map_err(|error| on_line(at, error))?;
                let mut known = [&b"\r\n"[..], b"\r", b"\n"].into_iter();
                line_end = line_end.or_else(|| known.find(|known| window[end..].starts_with(known)));
            }
            start = end + 1;
        }
        if start == 0 {
            fail!(Damaged, "{}: it is too long for a record", line_name(file, offset)?);
        }
        offset += start as u64;
    }
    cursor.finish()?;
    Ok(line_end.unwrap_or(Style::USUAL.line_end))
}

/// Lines are counted only for a message.
fn line_name(file: &View, offset: u64) -> Result<String> {
    let mut feeds = 0;
    let mut returns = 0;
    file.visit(&(0..offset), |_, chunk| {
        feeds += memchr::memchr_iter(b'\n', chunk).count();
        returns += memchr::memchr_iter(b'\r', chunk).count();
    })?;
    Ok(format!("line {}", 1 + if feeds > 0 { feeds } else { returns }))
}

#[derive(Default)]
struct Parser<S: Syntax> {
    syntax: S,
    /// By board.
    records: BTreeMap<Option<u16>, Records<S::Addressing>>,
    /// Its offset.
    last_record: u64,
    has_ended: bool,
    entry: Option<u64>,
    /// The first digit that has a case.
    first_letter: Option<u8>,
}

impl<S: Syntax> Parser<S> {
    fn read_line(&mut self, offset: u64, line: &[u8]) -> Result<()> {
        let trimmed = trim(line);
        let span = offset + trimmed.start as u64..offset + trimmed.end as u64;
        let line = &line[trimmed];
        if !S::has_mark(line) {
            if line.is_empty() || COMMENT_MARKS.iter().any(|mark| line.starts_with(mark)) {
                return Ok(());
            }
            fail!(Damaged, "it is no record of an {} file", S::NAME);
        }
        let (mark, digits) = line.split_at(S::MARK_LEN);
        let mut buffer = [0; MAX_RECORD_BYTES];
        let bytes = decode_record::<S>(digits, &mut buffer)?;
        self.first_letter = self.first_letter.or_else(|| digits.iter().copied().find(u8::is_ascii_alphabetic));
        self.last_record = span.start;
        match self.syntax.read(mark, bytes, span.clone())? {
            Record::Comment => {}
            _ if self.has_ended => {
                fail!(Damaged, advice: FirmwareAdvice::MergeProperly, "a record follows the one that ends the file")
            }
            Record::Data { address, addressing, board } => {
                let len = (bytes.len() - S::header_len(addressing)) as u64;
                let offset = span.start + data_start::<S>(addressing);
                self.records.entry(board).or_default().add(address, len, offset, addressing)?;
            }
            Record::Entry(address) => self.entry = Some(address),
            Record::End(entry) => (self.has_ended, self.entry) = (true, entry.or(self.entry)),
            Record::Other => {}
        }
        Ok(())
    }
}

/// Checks a record's length and checksum, and returns its bytes without the latter.
fn decode_record<'a, S: Syntax>(digits: &[u8], buffer: &'a mut [u8]) -> Result<&'a [u8]> {
    let bytes = buffer.get_mut(..digits.len() / 2).and_then(|bytes| faster_hex::hex_decode(digits, bytes).ok());
    match bytes.map(|bytes| &*bytes) {
        Some(whole @ [len, .., checksum]) if whole.len() == usize::from(*len) + S::UNCOUNTED => {
            let bytes = &whole[..whole.len() - 1];
            if *checksum != S::checksum(bytes) {
                fail!(Damaged, "the checksum is {checksum:02X}, and should be {:02X}", S::checksum(bytes));
            }
            Ok(bytes)
        }
        _ => match digits.iter().find(|digit| !digit.is_ascii_hexdigit()) {
            Some(wrong) => fail!(Damaged, "'{}' is not a hex digit", wrong.escape_ascii()),
            None => fail!(Damaged, "the record does not have the length that it states"),
        },
    }
}

/// How many characters of a record come before its data.
fn data_start<S: Syntax>(addressing: S::Addressing) -> u64 {
    (S::MARK_LEN + 2 * S::header_len(addressing)) as u64
}

/// From the mark of the first of these records to the checksum of the last.
fn text_span<S: Syntax>(run: &Run<S::Addressing>, records: &Range<u64>) -> Range<u64> {
    let end = run.offset_of(records.end - 1) + 2 * (run.record_len + 1);
    run.offset_of(records.start) - data_start::<S>(run.addressing)..end
}

impl<S: Syntax> TextFile<S> {
    /// The text of these records with the data that `flash` has for them, and its offset.
    fn rewrite(&self, run: Run<S::Addressing>, records: Range<u64>, flash: Arc<View>) -> Result<(u64, Computed)> {
        let span = text_span::<S>(&run, &records);
        let old = self.file.part(&span)?;
        let style = self.style;
        let compute = move |first: u64, text: &mut [u8]| {
            text.copy_from_slice(&old.read(first * run.stride, text.len() as u64)?);
            let count = (text.len() as u64).div_ceil(run.stride);
            let data = flash.read(run.address + (records.start + first) * run.record_len, count * run.record_len)?;
            let header_len = S::header_len(run.addressing);
            let mut bytes = vec![0; header_len + run.record_len as usize];
            for (line, data) in text.chunks_mut(run.stride as usize).zip(data.chunks(run.record_len as usize)) {
                let digits = &mut line[S::MARK_LEN..];
                decode_digits(&digits[..2 * bytes.len()], &mut bytes)?;
                if bytes[header_len..] != *data {
                    bytes[header_len..].copy_from_slice(data);
                    style.spell::<S>(&bytes, digits);
                }
            }
            Ok(())
        };
        Ok((span.start, Computed::new(span.end - span.start, run.stride, compute)))
    }

    fn close(&self, members: Vec<Rewritten>) -> Result<Rewritten> {
        let mut edits = Patches::default();
        let mut syntax = self.syntax.clone();
        for (memory, member) in self.memories.iter().zip(members) {
            let flash = Arc::new(member.plan);
            let changed = flash.spans_unlike(&memory.bytes);
            for run in memory.runs.iter().chain(&memory.repeats) {
                if let Some(addresses) = hull(&changed, &run.addresses()) {
                    let (offset, text) = self.rewrite(*run, run.records_at(&addresses), Arc::clone(&flash))?;
                    edits.add(offset, text);
                }
            }
            for Addition { addresses, after, .. } in memory.additions(&flash, &changed)? {
                let data = flash.part(&addresses)?;
                let offset = text_span::<S>(&after, &(0..after.count)).end;
                edits.splice(offset..offset, syntax.insert(self.style, after.addressing, addresses.start, &data)?);
            }
        }
        syntax.amend(self.style, &mut edits);
        Ok(edits.apply(&self.file)?.into())
    }
}
