//! One gzip member (RFC 1952), on miniz_oxide, which needs no `std` and works in a window of any size.
//!
//! ```text
//! 1f 8b 08, flags, 6 more bytes | extra field | name | comment | CRC-16 | blocks | CRC-32, size
//! ```

use alloc::boxed::Box;
use alloc::vec::Vec;

use crc32fast::Hasher;
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF as NOT_WRAPPED;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress, decompress_with_limit};

use super::{Coded, Decoder, Frame, resize};
use crate::Error;

const MAX_WINDOW_LOG2: u8 = 15;

const HAS_CRC: u8 = 2;
const HAS_EXTRA: u8 = 4;
const HAS_NAME: u8 = 8;
const HAS_COMMENT: u8 = 16;
const RESERVED_FLAGS: u8 = 0xe0;

#[derive(Default)]
struct Member<'a> {
    blocks: &'a [u8],
    /// The CRC-32 that the contents must have.
    crc: u32,
    /// How much of the contents a decoder must keep: a power of two.
    history_size: usize,
}

impl<'a> Member<'a> {
    fn parse(frame: Frame<'a>) -> Option<Self> {
        let (&[0x1f, 0x8b, 8, flags, ..], mut rest) = frame.stored.split_first_chunk::<10>()? else { return None };
        let mut window_log2 = MAX_WINDOW_LOG2;
        if flags & HAS_EXTRA != 0 {
            window_log2 = stated_window_log2(take_counted(&mut rest)?).unwrap_or(MAX_WINDOW_LOG2);
        }
        for text in [HAS_NAME, HAS_COMMENT] {
            if flags & text != 0 {
                rest = &rest[rest.iter().position(|&byte| byte == 0)? + 1..];
            }
        }
        if flags & HAS_CRC != 0 {
            let header = &frame.stored[..frame.stored.len() - rest.len()];
            rest = rest.strip_prefix(&(crc32fast::hash(header) as u16).to_le_bytes())?;
        }
        let (blocks, crc) = rest.strip_suffix(&(frame.size as u32).to_le_bytes())?.split_last_chunk()?;
        let history_size = frame.size.min(1 << window_log2).next_power_of_two();
        (flags & RESERVED_FLAGS == 0).then_some(Self { blocks, crc: u32::from_le_bytes(*crc), history_size })
    }
}

/// Takes a 16-bit length, and the bytes that it counts.
fn take_counted<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = u16::from_le_bytes(*rest.split_off(..2)?.first_chunk()?);
    rest.split_off(..len.into())
}

/// ingrain states a small window in the extra field's subfield `IW`.
fn stated_window_log2(mut extra: &[u8]) -> Option<u8> {
    loop {
        let id = extra.split_off(..2)?;
        match take_counted(&mut extra)? {
            &[log2] if id == b"IW" && log2 < MAX_WINDOW_LOG2 => return Some(log2),
            _ => {}
        }
    }
}

pub(super) fn decode_all(file: &Coded, out: &mut [u8]) -> Result<(), Error> {
    let member = Member::parse(file.whole()).ok_or(Error::Damaged)?;
    let outcome = decompress(&mut Box::default(), member.blocks, out, 0, NOT_WRAPPED);
    let is_exact = outcome == (TINFLStatus::Done, member.blocks.len(), out.len());
    if is_exact && crc32fast::hash(out) == member.crc { Ok(()) } else { Err(Error::Damaged) }
}

#[derive(Default)]
pub(super) struct Gzip<'a> {
    /// With the blocks that are not yet read.
    member: Member<'a>,
    inflater: DecompressorOxide,
    /// A ring, which the inflater writes to.
    history: Vec<u8>,
    decoded: usize,
    crc: Hasher,
}

impl<'a> Decoder<'a> for Gzip<'a> {
    fn first_frame(&self, rest: Frame<'a>) -> Result<Frame<'a>, Error> {
        Member::parse(rest).map(|_| rest).ok_or(Error::Damaged)
    }

    fn workspace(&self, frame: Frame<'a>) -> Result<usize, Error> {
        Ok(Member::parse(frame).ok_or(Error::Damaged)?.history_size)
    }

    fn begin(&mut self, frame: Frame<'a>) -> Result<(), Error> {
        self.member = Member::parse(frame).ok_or(Error::Damaged)?;
        self.inflater.init();
        self.decoded = 0;
        self.crc.reset();
        resize(&mut self.history, self.member.history_size)
    }

    fn fill(&mut self, out: &mut [u8], is_last: bool) -> Result<(), Error> {
        let mut status = TINFLStatus::HasMoreOutput;
        let mut unfilled = &mut *out;
        while !unfilled.is_empty() {
            let start = self.decoded % self.history.len();
            let wanted = unfilled.len().min(self.history.len() - start);
            // On the first lap this catches a match that reaches back before the start of the file.
            let flags = if self.decoded == start { NOT_WRAPPED } else { 0 };
            let (outcome, read, written) =
                decompress_with_limit(&mut self.inflater, self.member.blocks, &mut self.history, start, wanted, flags);
            status = outcome;
            if written < wanted {
                return Err(Error::Damaged);
            }
            let (piece, rest) = unfilled.split_at_mut(wanted);
            piece.copy_from_slice(&self.history[start..][..wanted]);
            unfilled = rest;
            self.member.blocks = &self.member.blocks[read..];
            self.decoded += wanted;
        }
        self.crc.update(out);
        let has_ended = status == TINFLStatus::Done && self.member.blocks.is_empty();
        if !is_last || (has_ended && self.crc.clone().finalize() == self.member.crc) {
            Ok(())
        } else {
            Err(Error::Damaged)
        }
    }
}
