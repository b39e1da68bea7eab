//! Reads Wasm's variable-length fields from a part of a file, without holding that part.

use std::ops::Range;

use crate::base::error::{Result, fail};
use crate::base::size::KIB;
use crate::io::plan::View;

const WINDOW: u64 = 16 * KIB;
/// Far above any real name.
const MAX_NAME: u64 = 1024 * KIB;

pub(crate) struct FieldReader<'a> {
    file: &'a View,
    /// What is yet to be read.
    rest: Range<u64>,
    window: Vec<u8>,
    window_offset: u64,
}

impl<'a> FieldReader<'a> {
    pub fn new(file: &'a View, rest: Range<u64>) -> Self {
        Self { file, window: Vec::new(), window_offset: rest.start, rest }
    }

    pub fn rest(&self) -> Range<u64> {
        self.rest.clone()
    }

    pub fn skip(&mut self, len: u64) -> Result<Range<u64>> {
        let start = self.rest.start;
        if len > self.rest.end.saturating_sub(start) {
            fail!(Damaged, "damaged or cut short: {len} bytes at {start:#x} pass the end of their section");
        }
        self.rest.start += len;
        Ok(start..self.rest.start)
    }

    pub fn byte(&mut self) -> Result<u8> {
        let offset = self.skip(1)?.start;
        if offset - self.window_offset >= self.window.len() as u64 {
            self.window = self.file.read(offset, WINDOW.min(self.rest.end - offset))?;
            self.window_offset = offset;
        }
        Ok(self.window[(offset - self.window_offset) as usize])
    }

    /// The value of a LEB128 number, and how many bits it was written with.
    fn leb(&mut self) -> Result<(u64, u32)> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return Ok((value, shift + 7));
            }
        }
        fail!(Damaged, "damaged file: the number before {:#x} has no end", self.rest.start)
    }

    pub fn number(&mut self) -> Result<u64> {
        Ok(self.leb()?.0)
    }

    pub fn signed(&mut self) -> Result<i64> {
        let (value, bits) = self.leb()?;
        let unused = u64::BITS.saturating_sub(bits);
        Ok((value << unused).cast_signed() >> unused)
    }

    /// Passes over a size and that many bytes, and returns where they lie.
    pub fn sized(&mut self) -> Result<Range<u64>> {
        let len = self.number()?;
        self.skip(len)
    }

    pub fn name(&mut self) -> Result<String> {
        let len = self.number()?;
        if len > MAX_NAME {
            fail!(Damaged, "damaged file: the name at {:#x} has {len} bytes", self.rest.start);
        }
        let bytes = (0..len).map(|_| self.byte()).collect::<Result<Vec<_>>>()?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// A count, then that many records. Each takes at least a byte, so a damaged count soon fails.
    pub fn list<T>(&mut self, mut record: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number()?).map(|_| record(self)).collect()
    }
}
