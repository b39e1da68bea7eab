//! The one record that a version resource is made of.
//!
//! ```text
//! its length    the value's length    0 for binary, 1 for text    key, NUL    value    blocks
//! ```
//!
//! The first three have 16 bits, and text is UTF-16. The value and each block are aligned to 4.

use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::format::pe::winres::word;

const HEADER_SIZE: usize = 6;
const ALIGN: usize = 4;
const BINARY: u16 = 0;
const TEXT: u16 = 1;

/// A block is taken apart only on request. So one that does not change keeps its bytes, and its writer's quirks.
pub(super) struct Block {
    key: Vec<u16>,
    kind: u16,
    /// For text it counts UTF-16 units, but some writers count bytes.
    value_len: u16,
    /// The value and the blocks.
    body: Vec<u8>,
}

impl Block {
    pub fn text(key: &str, value: &str) -> Result<Self> {
        let units: Vec<u16> = value.encode_utf16().chain([0]).collect();
        Ok(Self { value_len: length(units.len())?, body: to_bytes(&units), ..Self::list(key) })
    }

    /// The value's length is a multiple of 4.
    pub fn binary(key: &str, value: Vec<u8>) -> Result<Self> {
        Ok(Self { kind: BINARY, value_len: length(value.len())?, body: value, ..Self::list(key) })
    }

    /// A block with no value, and no blocks yet.
    pub fn list(key: &str) -> Self {
        Self { key: key.encode_utf16().collect(), kind: TEXT, value_len: 0, body: Vec::new() }
    }

    /// The block at the start of `bytes`, which gives `len` as its length.
    pub fn parse(bytes: &[u8], len: usize) -> Option<Self> {
        // Some writers count the last block's padding in its own length, but not in its parent's.
        let bytes = bytes.get(..len).or((len <= bytes.len().next_multiple_of(ALIGN)).then_some(bytes))?;
        let units = bytes.get(HEADER_SIZE..)?.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
        let key: Vec<u16> = units.take_while(|&unit| unit != 0).collect();
        let after_key = HEADER_SIZE + 2 * (key.len() + 1);
        let body = bytes.get(after_key..)?.get(after_key % ALIGN..).unwrap_or_default().to_vec();
        Some(Self { key, kind: word(bytes, 4)?, value_len: word(bytes, 2)?, body })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = to_bytes(&[&[0, self.value_len, self.kind], &self.key[..], &[0]].concat());
        pad(&mut bytes);
        bytes.extend(&self.body);
        let len = length(bytes.len())?;
        bytes[..2].copy_from_slice(&len.to_le_bytes());
        Ok(bytes)
    }

    pub fn key(&self) -> String {
        String::from_utf16_lossy(&self.key)
    }

    /// Windows compares keys without case.
    pub fn is(&self, key: &str) -> bool {
        self.key().eq_ignore_ascii_case(key)
    }

    /// For a block that is not text.
    pub fn value(&self) -> &[u8] {
        &self.body[..self.body.len().min(self.value_len.into())]
    }

    /// Reads blocks up to the end, or up to padding.
    pub fn children(&self) -> Result<Vec<Self>> {
        let mut bytes = self.body.get(self.value().len().next_multiple_of(ALIGN)..).unwrap_or_default();
        let mut blocks = Vec::new();
        while let Some(len @ 1..) = word(bytes, 0).map(usize::from) {
            blocks.push(Self::parse(bytes, len).ok_or_else(damaged)?);
            bytes = bytes.get(len.next_multiple_of(ALIGN)..).unwrap_or_default();
        }
        Ok(blocks)
    }

    pub fn set_children(&mut self, children: &[Self]) -> Result<()> {
        self.body.truncate(self.value().len());
        for child in children {
            pad(&mut self.body);
            self.body.extend(child.to_bytes()?);
        }
        Ok(())
    }
}

pub(super) fn damaged() -> Error {
    ErrorKind::Damaged.because("its version information is damaged")
}

fn length(len: usize) -> Result<u16> {
    u16::try_from(len).or_else(|_| fail!(Limit, "the version information is too long; the limit is 64 KiB, in UTF-16"))
}

fn pad(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(ALIGN), 0);
}

fn to_bytes(units: &[u16]) -> Vec<u8> {
    units.iter().flat_map(|unit| unit.to_le_bytes()).collect()
}
