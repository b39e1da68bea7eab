//! Checksums and hashes that are stored in an image, and need no key.

pub(crate) mod search;

use std::ops::Range;

use crc::{Crc, Table};
use object::Endianness;
use sha2::Digest;
use zlib_rs::adler32::adler32;

use crate::base::endian::{decode, encode};
use crate::base::error::Result;
use crate::io::plan::View;

pub(crate) struct Check {
    /// Where its value is stored. If that is among the covered bytes, it counts as zeros.
    pub offset: u64,
    pub algorithm: Algorithm,
    pub form: Form,
    pub covered: Vec<Range<u64>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Algorithm {
    Xor {
        initial: u8,
    },
    /// zlib's CRC-32, which processors have instructions for.
    Crc32,
    Adler32,
    OtherCrc32(&'static Crc<u32, Table<16>>),
    /// MPEG-2's CRC-32 of little-endian words, as an STM32's hardware computes it.
    Stm32Crc,
    Crc16(&'static Crc<u16, Table<16>>),
    /// Adds up little-endian numbers of `unit` bytes, and keeps `len` bytes of the total.
    Sum {
        unit: u8,
        len: u8,
    },
    Hash(fn() -> Box<dyn State>),
}

/// How a number is stored. A hash is always [`Form::PLAIN`].
#[derive(Clone, Copy)]
pub(crate) struct Form {
    pub endian: Endianness,
    pub transform: fn(u64) -> u64,
}

static MPEG_2: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&crc::CRC_32_MPEG_2);

impl Form {
    pub const PLAIN: Self = Self { endian: Endianness::Little, transform: |number| number };
    pub const BIG_ENDIAN: Self = Self { endian: Endianness::Big, ..Self::PLAIN };

    fn apply(self, value: &[u8]) -> Vec<u8> {
        if value.len() > size_of::<u64>() {
            return value.to_vec();
        }
        encode(self.endian, (self.transform)(decode(Endianness::Little, value)), value.len() as u64)
    }
}

impl Check {
    pub fn new(offset: u64, algorithm: Algorithm, covered: Range<u64>) -> Self {
        Self { offset, algorithm, form: Form::PLAIN, covered: vec![covered] }
    }

    pub fn compute(&self, flash: &View) -> Result<Vec<u8>> {
        let mut state = self.algorithm.start();
        let mut flash = flash.clone();
        flash.overwrite(self.offset, vec![0; state.value().len()])?;
        for span in &self.covered {
            feed(&flash, span, std::slice::from_mut(&mut state))?;
        }
        Ok(self.form.apply(&state.value()))
    }
}

/// Reads `span` once, for all of `states`.
fn feed(flash: &View, span: &Range<u64>, states: &mut [Box<dyn State>]) -> Result<()> {
    flash.visit(span, |_, chunk| states.iter_mut().for_each(|state| state.update(chunk)))
}

/// An algorithm part of the way through its input.
pub(crate) trait State {
    fn update(&mut self, bytes: &[u8]);
    /// The result so far. A number is little-endian.
    fn value(&self) -> Vec<u8>;
}

/// A library's state, and the two calls that drive it.
struct Driven<T>(T, fn(&mut T, &[u8]), fn(T) -> Vec<u8>);

impl<T: Clone> State for Driven<T> {
    fn update(&mut self, bytes: &[u8]) {
        self.1(&mut self.0, bytes);
    }

    fn value(&self) -> Vec<u8> {
        self.2(self.0.clone())
    }
}

fn driven<T: Clone + 'static>(state: T, update: fn(&mut T, &[u8]), value: fn(T) -> Vec<u8>) -> Box<dyn State> {
    Box::new(Driven(state, update, value))
}

impl Algorithm {
    pub const fn hash<D: Digest + Clone + 'static>() -> Self {
        Self::Hash(|| driven(D::new(), |hasher, bytes| hasher.update(bytes), |hasher| hasher.finalize().to_vec()))
    }

    fn start(self) -> Box<dyn State> {
        match self {
            Self::Xor { initial } => {
                driven(initial, |value, bytes| *value = bytes.iter().fold(*value, |a, b| a ^ b), |value| vec![value])
            }
            Self::Crc32 => {
                driven(crc32fast::Hasher::new(), crc32fast::Hasher::update, |it| it.finalize().to_le_bytes().into())
            }
            Self::Adler32 => driven(1, |it, bytes| *it = adler32(*it, bytes), |it| it.to_le_bytes().into()),
            Self::OtherCrc32(crc) => {
                driven(crc.digest(), |it, bytes| it.update(bytes), |it| it.finalize().to_le_bytes().into())
            }
            Self::Crc16(crc) => {
                driven(crc.digest(), |it, bytes| it.update(bytes), |it| it.finalize().to_le_bytes().into())
            }
            Self::Stm32Crc => driven(
                (MPEG_2.digest(), Vec::new()),
                |(digest, pending), bytes| {
                    pending.extend_from_slice(bytes);
                    let words = pending.as_chunks_mut::<4>().0;
                    words.iter_mut().for_each(|word| word.reverse());
                    digest.update(words.as_flattened());
                    pending.drain(..pending.len() / 4 * 4);
                },
                |(digest, _)| digest.finalize().to_le_bytes().into(),
            ),
            Self::Sum { unit, len } => Box::new(Sum { total: 0, position: 0, unit, len }),
            Self::Hash(start) => start(),
        }
    }
}

struct Sum {
    total: u32,
    /// Of the next byte, within its number.
    position: u8,
    /// 1 or 4.
    unit: u8,
    len: u8,
}

impl State for Sum {
    fn update(&mut self, bytes: &[u8]) {
        // Four bytes at a time, which the compiler turns into vector instructions.
        let (words, rest) = if self.position == 0 { bytes.as_chunks::<4>() } else { (&[][..], bytes) };
        let sum =
            |word: &[u8; 4]| if self.unit == 1 { word.map(u32::from).iter().sum() } else { u32::from_le_bytes(*word) };
        self.total = words.iter().map(sum).fold(self.total, u32::wrapping_add);
        for byte in rest {
            self.total = self.total.wrapping_add(u32::from(*byte) << (8 * self.position));
            self.position = (self.position + 1) & (self.unit - 1);
        }
    }

    fn value(&self) -> Vec<u8> {
        self.total.to_le_bytes()[..self.len.into()].to_vec()
    }
}
