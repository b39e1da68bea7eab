//! One brotli stream (RFC 7932), on brotli-decompressor.

use alloc::boxed::Box;
use alloc::vec::Vec;

use brotli_decompressor::{
    Allocator, BrotliDecompressStream, BrotliResult, BrotliState, SliceWrapper, SliceWrapperMut,
};

use super::{Coded, Decoder, Frame, resize};
use crate::Error;

const MAX_WINDOW_LOG2: u8 = 22;
/// The state and the code tables at their worst: 256 trees of each of three kinds, in buffers that grow by halves.
const MAX_TABLES_SIZE: usize = 5 << 20;
/// The decoder counts its input in 32 bits.
const MAX_INPUT: usize = 1 << 30;
/// The decoder runs on until its input is used up or its window is full, however little output is wanted.
const INPUT_STEP: usize = 4 << 10;
/// The decoder's `BROTLI_DECODER_ERROR_ALLOC_*`.
const ALLOCATION_ERRORS: core::ops::RangeInclusive<i32> = -30..=-21;

pub(super) fn decode_all(file: &Coded, out: &mut [u8]) -> Result<(), Error> {
    let mut decoder = Brotli::default();
    decoder.begin(file.whole())?;
    decoder.fill(out, true)
}

#[derive(Default)]
pub(super) struct Brotli<'a> {
    state: Option<Box<BrotliState<Heap, Heap, Heap>>>,
    unread: &'a [u8],
}

impl<'a> Decoder<'a> for Brotli<'a> {
    fn first_frame(&self, rest: Frame<'a>) -> Result<Frame<'a>, Error> {
        history_size(rest).map(|_| rest)
    }

    fn workspace(&self, frame: Frame<'a>) -> Result<usize, Error> {
        Ok(history_size(frame)? + MAX_TABLES_SIZE)
    }

    fn begin(&mut self, frame: Frame<'a>) -> Result<(), Error> {
        let history_size = history_size(frame)?;
        let state = self.state.insert(Box::new(BrotliState::new_strict(Heap, Heap, Heap)));
        // A ring that grows is held twice while it is copied.
        state.set_initial_ring_buffer_size(history_size as u32);
        self.unread = frame.stored;
        Ok(())
    }

    fn fill(&mut self, out: &mut [u8], is_last: bool) -> Result<(), Error> {
        let state = self.state.as_mut().ok_or(Error::Damaged)?;
        let mut unfilled = out.len();
        let mut filled = 0;
        // The first round only takes what is already decoded.
        let mut step = 0;
        let has_ended = loop {
            let input = &self.unread[..self.unread.len().min(step)];
            step = if is_last { MAX_INPUT } else { INPUT_STEP };
            let mut read = 0;
            let result = BrotliDecompressStream(
                &mut input.len(),
                &mut read,
                input,
                &mut unfilled,
                &mut filled,
                out,
                &mut 0,
                state,
            );
            self.unread = self.unread.get(read..).ok_or(Error::Damaged)?;
            match result {
                BrotliResult::ResultSuccess => break self.unread.is_empty(),
                BrotliResult::NeedsMoreInput if !self.unread.is_empty() && (unfilled > 0 || is_last) => {}
                BrotliResult::NeedsMoreInput | BrotliResult::NeedsMoreOutput => break false,
                _ if ALLOCATION_ERRORS.contains(&(state.error_code as i32)) => return Err(Error::NoMemory),
                _ => return Err(Error::Damaged),
            }
        };
        if unfilled == 0 && (has_ended || !is_last) { Ok(()) } else { Err(Error::Damaged) }
    }
}

/// How much of the contents the decoder keeps, from the `WBITS` in the stream's first byte.
fn history_size(frame: Frame) -> Result<usize, Error> {
    let first = frame.stored.first().ok_or(Error::Damaged)?;
    let window_log2 = match [first & 1, first >> 1 & 7, first >> 4 & 7] {
        [0, _, _] => 16,
        [_, 0, 0] => 17,
        [_, 0, small] => 8 + small,
        [_, large, _] => 17 + large,
    };
    let size = frame.size.min(1 << window_log2).next_power_of_two();
    if window_log2 <= MAX_WINDOW_LOG2 { Ok(size) } else { Err(Error::Damaged) }
}

/// The global allocator. The decoder's own adapter for it needs `std`, and aborts when memory runs out.
struct Heap;

#[derive(Default)]
struct Block<T>(Vec<T>);

impl<T: Clone + Default> Allocator<T> for Heap {
    type AllocatedMemory = Block<T>;

    /// The decoder takes an empty block for a failure.
    fn alloc_cell(&mut self, len: usize) -> Block<T> {
        let mut items = Vec::new();
        resize(&mut items, len).map(|()| Block(items)).unwrap_or_default()
    }

    fn free_cell(&mut self, _: Block<T>) {}
}

impl<T> SliceWrapper<T> for Block<T> {
    fn slice(&self) -> &[T] {
        &self.0
    }
}

impl<T> SliceWrapperMut<T> for Block<T> {
    fn slice_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
