//! Zstandard frames (RFC 8878), on libzstd.

use zstd_safe::{DCtx, DictContentType, InBuffer, OutBuffer, ResetDirective};

use super::{Coded, Decoder, Frame};
use crate::Error;
use crate::format::zstd_window;

const MAGIC_SIZE: usize = 4;
/// No frame of ours is larger. The cap keeps a damaged header from asking a stream for more memory.
const MAX_HISTORY: usize = 1 << 20;
const MIN_WINDOW: usize = 1 << 10;
const MAX_BLOCK: usize = 128 << 10;
/// What libzstd adds to its buffers, so that it can copy in wide steps.
const SLACK: usize = 128;

pub(super) fn decode_all(file: &Coded, out: &mut [u8]) -> Result<(), Error> {
    let mut context = DCtx::try_create().ok_or(Error::NoMemory)?;
    let written = context.decompress_using_dict(out, file.stored, file.dictionary).map_err(error)?;
    if written == out.len() { Ok(()) } else { Err(Error::Damaged) }
}

pub(super) struct Zstd<'a> {
    context: DCtx<'a>,
    /// Of the context and the dictionary's tables, before there are any buffers.
    idle_size: usize,
    input: InBuffer<'a>,
}

impl<'a> Zstd<'a> {
    /// An empty `dictionary` is none.
    pub fn new(dictionary: &'a [u8]) -> Result<Self, Error> {
        let mut context = DCtx::try_create().ok_or(Error::NoMemory)?;
        // libzstd reports a damaged dictionary as a failed allocation.
        context.ref_dictionary(dictionary, DictContentType::Auto).map_err(|_| Error::Damaged)?;
        Ok(Self { idle_size: context.sizeof(), context, input: InBuffer::around(&[]) })
    }
}

impl<'a> Decoder<'a> for Zstd<'a> {
    fn first_frame(&self, rest: Frame<'a>) -> Result<Frame<'a>, Error> {
        let stored_size = zstd_safe::find_frame_compressed_size(rest.stored).map_err(error)?;
        let size = match zstd_safe::get_frame_content_size(rest.stored) {
            Ok(Some(size)) if size <= rest.size as u64 => size as usize,
            _ => return Err(Error::Damaged),
        };
        let frame = Frame { stored: rest.stored.get(..stored_size).ok_or(Error::Damaged)?, size };
        if window(frame).min(size) <= MAX_HISTORY { Ok(frame) } else { Err(Error::Damaged) }
    }

    fn workspace(&self, frame: Frame<'a>) -> Result<usize, Error> {
        let window = window(frame).max(MIN_WINDOW);
        let block = window.min(MAX_BLOCK);
        let output = window.saturating_add(2 * block).min(frame.size);
        Ok(self.idle_size + block + output + SLACK)
    }

    fn begin(&mut self, frame: Frame<'a>) -> Result<(), Error> {
        self.input = InBuffer::around(frame.stored);
        self.context.reset(ResetDirective::SessionOnly).map(drop).map_err(error)
    }

    fn fill(&mut self, out: &mut [u8], is_last: bool) -> Result<(), Error> {
        let mut output = OutBuffer::around(out);
        // It has all of the input, so it stops only when the output is full or the frame has ended.
        let has_ended = self.context.decompress_stream(&mut output, &mut self.input).map_err(error)? == 0;
        if output.pos() == output.capacity() && (has_ended || !is_last) { Ok(()) } else { Err(Error::Damaged) }
    }
}

/// A single segment is its own window.
fn window(frame: Frame) -> usize {
    let stated = frame.stored.get(MAGIC_SIZE..).and_then(zstd_window);
    stated.map_or(frame.size, |window| window.try_into().unwrap_or(usize::MAX))
}

fn error(code: zstd_safe::ErrorCode) -> Error {
    let is_out_of_memory =
        zstd_safe::is_error_kind(code, zstd_safe::zstd_sys::ZSTD_ErrorCode::ZSTD_error_memory_allocation);
    if is_out_of_memory { Error::NoMemory } else { Error::Damaged }
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use zstd_safe::{CCtx, CParameter};

    use super::*;

    fn compress(size: usize, window_log: u32) -> Vec<u8> {
        let contents: Vec<u8> = (0..size).map(|at| (at % 251) as u8).collect();
        let mut stored = vec![0; zstd_safe::compress_bound(size)];
        let mut context = CCtx::create();
        context.set_parameter(CParameter::WindowLog(window_log)).unwrap();
        let stored_size = context.compress2(&mut stored[..], &contents).unwrap();
        stored[..stored_size].into()
    }

    #[test]
    fn the_workspace_is_what_libzstd_takes() {
        for (size, window_log) in [(300, 20), (40_000, 12), (200_000, 20), (1 << 20, 20), (3 << 20, 20)] {
            let stored = compress(size, window_log);
            let mut decoder = Zstd::new(b"a dictionary of plain text").unwrap();
            let frame = decoder.first_frame(Frame { stored: &stored, size }).unwrap();
            decoder.begin(frame).unwrap();
            decoder.fill(&mut [0; 100], false).unwrap();
            let taken = decoder.context.sizeof();
            assert!((taken..taken + 1024).contains(&decoder.workspace(frame).unwrap()), "{size}: {taken}");
        }
    }

    #[test]
    fn a_frame_that_needs_too_much_history_is_refused() {
        let stored = compress(MAX_HISTORY + 1, 21);
        let frame = Zstd::new(&[]).unwrap().first_frame(Frame { stored: &stored, size: usize::MAX });
        assert_eq!(frame.err(), Some(Error::Damaged));
    }
}
