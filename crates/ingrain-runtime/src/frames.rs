//! Reading a compressed file at any position.
//!
//! A file has no table of its frames, so they are noted in passing: mark `n` is the frame that holds position
//! `n << mark_shift`. A seek starts from the nearest mark, and passes frames without decoding them.
//! A gzip or brotli file is a single frame.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::Error;
use crate::decode::{self, Coded, Decoder, Frame};

/// The log2 of the size of a zstd frame.
const FRAME_SHIFT: u32 = 20;
const MAX_MARKS: usize = 1 << 15;
/// The stack that is used for contents which a seek passes over.
const DISCARD_SIZE: usize = if cfg!(target_os = "none") { 256 } else { 8192 };

/// Where a frame starts.
#[derive(Clone, Copy, Default)]
struct Mark {
    stored_offset: usize,
    position: usize,
}

pub(crate) struct Frames<'a> {
    whole: Frame<'a>,
    decoder: Box<dyn Decoder<'a> + 'a>,
    marks: Vec<Mark>,
    mark_shift: u32,
    current: Frame<'a>,
    start: Mark,
    /// How much of the current frame the decoder has given. `None` if it has to begin the frame again.
    decoded: Option<usize>,
}

impl<'a> Frames<'a> {
    pub fn open(file: &Coded<'a>) -> Result<Self, Error> {
        let whole = file.whole();
        let decoder = decode::piece_by_piece(file)?;
        let current = decoder.first_frame(whole)?;
        let mark_shift = FRAME_SHIFT + ((whole.size >> FRAME_SHIFT) / MAX_MARKS + 1).next_power_of_two().ilog2();
        let mut marks = Vec::new();
        if current.size < whole.size {
            marks.try_reserve_exact((whole.size >> mark_shift) + 1).map_err(|_| Error::NoMemory)?;
        }
        Ok(Self { whole, decoder, marks, mark_shift, current, start: Mark::default(), decoded: None })
    }

    /// The heap that is needed for the current frame.
    pub fn workspace(&self) -> Result<usize, Error> {
        let marks_size = self.marks.capacity() * size_of::<Mark>();
        Ok(marks_size + size_of_val(&*self.decoder) + self.decoder.workspace(self.current)?)
    }

    /// Fills `out` with the contents at `position`. That range lies within the file.
    pub fn read_at(&mut self, mut position: usize, mut out: &mut [u8]) -> Result<(), Error> {
        while !out.is_empty() {
            self.find_frame(position)?;
            let offset = position - self.start.position;
            let (piece, rest) = out.split_at_mut(out.len().min(self.current.size - offset));
            self.decode_at(offset, piece)?;
            position += piece.len();
            out = rest;
        }
        // Only empty frames may follow the last of the contents.
        while position == self.whole.size && self.end().stored_offset < self.whole.stored.len() {
            self.go_to(self.end())?;
        }
        Ok(())
    }

    /// Makes the current frame the one that holds `position`.
    fn find_frame(&mut self, position: usize) -> Result<(), Error> {
        let nearest = self.marks.get(position >> self.mark_shift).or(self.marks.last()).copied().unwrap_or_default();
        if position < self.start.position || nearest.position > self.start.position {
            self.go_to(nearest)?;
        }
        loop {
            self.mark_current_frame();
            if position < self.end().position {
                return Ok(());
            }
            self.go_to(self.end())?;
        }
    }

    /// Adds the marks that fall in the current frame. All frames before it have been passed.
    fn mark_current_frame(&mut self) {
        while self.marks.len() < self.marks.capacity()
            && self.marks.len() < self.end().position.div_ceil(1 << self.mark_shift)
        {
            self.marks.push(self.start);
        }
    }

    /// Where the frame after the current one starts.
    fn end(&self) -> Mark {
        Mark {
            stored_offset: self.start.stored_offset + self.current.stored.len(),
            position: self.start.position + self.current.size,
        }
    }

    fn go_to(&mut self, start: Mark) -> Result<(), Error> {
        let rest = Frame { stored: &self.whole.stored[start.stored_offset..], size: self.whole.size - start.position };
        self.current = self.decoder.first_frame(rest)?;
        self.start = start;
        self.decoded = None;
        Ok(())
    }

    /// Fills `out` from `offset` in the current frame. Going back, or on after a failure, begins the frame again.
    fn decode_at(&mut self, offset: usize, out: &mut [u8]) -> Result<(), Error> {
        let decoded = match self.decoded.take() {
            Some(decoded) if decoded <= offset => decoded,
            _ => self.decoder.begin(self.current).map(|()| 0)?,
        };
        if decoded < offset {
            let mut discarded = [0; DISCARD_SIZE];
            for at in (decoded..offset).step_by(DISCARD_SIZE) {
                self.decoder.fill(&mut discarded[..DISCARD_SIZE.min(offset - at)], false)?;
            }
        }
        let end = offset + out.len();
        self.decoder.fill(out, end == self.current.size)?;
        self.decoded = Some(end);
        Ok(())
    }
}

#[cfg(all(test, feature = "zstd"))]
mod tests {
    use alloc::vec;
    use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::Encoding;

    const FRAME_SIZE: usize = 1 << FRAME_SHIFT;

    /// Counts the frames that a decoder looks at, and the bytes that it gives.
    struct Counted<'a> {
        inner: Box<dyn Decoder<'a> + 'a>,
        frames: &'a AtomicUsize,
        bytes: &'a AtomicUsize,
    }

    impl<'a> Decoder<'a> for Counted<'a> {
        fn first_frame(&self, rest: Frame<'a>) -> Result<Frame<'a>, Error> {
            self.frames.fetch_add(1, Relaxed);
            self.inner.first_frame(rest)
        }

        fn workspace(&self, frame: Frame<'a>) -> Result<usize, Error> {
            self.inner.workspace(frame)
        }

        fn begin(&mut self, frame: Frame<'a>) -> Result<(), Error> {
            self.inner.begin(frame)
        }

        fn fill(&mut self, out: &mut [u8], is_last: bool) -> Result<(), Error> {
            self.bytes.fetch_add(out.len(), Relaxed);
            self.inner.fill(out, is_last)
        }
    }

    #[test]
    fn a_seek_decodes_one_frame_and_passes_others_only_once() {
        let mut stored = Vec::new();
        for number in 0..40 {
            let mut frame = [0; 1000];
            let size = zstd_safe::compress(&mut frame[..], &vec![number; FRAME_SIZE], 1).unwrap();
            stored.extend(&frame[..size]);
        }
        let size = 40 * FRAME_SIZE;
        let encoding = Encoding::Zstd;
        let file = Coded { stored: &stored, size, encoding, dictionary: &[] };
        let [frames, bytes] = &[const { AtomicUsize::new(0) }; 2];
        let mut reader = Frames::open(&file).unwrap();
        reader.decoder = Box::new(Counted { inner: reader.decoder, frames, bytes });

        for (number, frames_seen) in [(30, 30), (3, 1), (29, 1), (0, 1), (39, 10), (31, 1)] {
            let mut byte = [0];
            reader.read_at((number + 1) * FRAME_SIZE - 1, &mut byte).unwrap();
            assert_eq!(usize::from(byte[0]), number);
            assert_eq!([frames, bytes].map(|count| count.swap(0, Relaxed)), [frames_seen, FRAME_SIZE], "{number}");
        }
    }
}
