//! UF2, as in the README of Microsoft's uf2 repository. A file is a run of blocks of 512 bytes.
//!
//! ```text
//! magic (8) | flags | address | size | number | total | family | data, tags, zeros, MD5 region (476) | magic (4)
//! ```

use std::ops::Range;

use object::Endianness::Little;

use super::chip::{RP2040, RP2350};
use crate::base::endian::decode;
use crate::base::error::{Result, fail};
use crate::base::size::KIB;
use crate::format::common::spans::join;
use crate::io::computed::Computed;
use crate::io::plan::{Plan, View};

pub(crate) const MAGIC: &[u8; 8] = b"UF2\n\x57\x51\x5d\x9e";
const END_MAGIC: &[u8; 4] = b"\x30\x6f\xb1\n";

pub(crate) const BLOCK_LEN: u64 = 512;
pub(crate) const DATA: Range<usize> = 32..508;
/// The address and length of a region of flash. Its MD5 follows.
const MD5_REGION: Range<usize> = 484..492;
/// The size of data that every bootloader takes.
pub(crate) const PAGE: u64 = 256;

const NOT_MAIN_FLASH: u32 = 0x1;
const FILE_CONTAINER: u32 = 0x1000;
const HAS_FAMILY: u32 = 0x2000;
const HAS_MD5: u32 = 0x4000;
const HAS_TAGS: u32 = 0x8000;
const SHA2_TAG: u64 = 0xb4_6db0;

/// A block's header.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    flags: u32,
    pub address: u32,
    pub size: u32,
    pub number: u32,
    pub total: u32,
    family_or_file_size: u32,
}

/// What runs of blocks must start and end at a multiple of, for this family. The RP2040 tells by a block's number
/// whether its sector is erased yet (erratum RP2040-E14).
pub(crate) fn granule(family: Option<u32>, block_size: u64) -> u64 {
    match family {
        Some(RP2040) => 4 * KIB,
        _ if block_size.is_power_of_two() => block_size,
        _ => 4,
    }
}

/// A file that holds what `flash` has in `spans`.
pub(crate) fn plan(flash: &View, spans: &[Range<u64>], family: u32) -> Result<Plan> {
    let block = Block { flags: HAS_FAMILY, address: 0, size: 0, number: 0, total: 0, family_or_file_size: family };
    block.sequence(flash, spans)
}

impl Block {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if !bytes.starts_with(MAGIC) || !bytes.ends_with(END_MAGIC) {
            fail!(Damaged, "it lacks UF2's magic numbers");
        }
        let [flags, address, size, number, total, family_or_file_size] =
            std::array::from_fn(|at| decode(Little, &bytes[MAGIC.len() + 4 * at..][..4]) as u32);
        let block = Self { flags, address, size, number, total, family_or_file_size };
        if size > block.max_size() {
            fail!(Damaged, "it cannot hold {size} bytes of data");
        }
        Ok(block)
    }

    /// Writes the header and the magic numbers.
    pub fn write(&self, bytes: &mut [u8]) {
        let fields = [self.flags, self.address, self.size, self.number, self.total, self.family_or_file_size];
        bytes[..MAGIC.len()].copy_from_slice(MAGIC);
        bytes[MAGIC.len()..DATA.start].copy_from_slice(fields.map(u32::to_le_bytes).as_flattened());
        bytes[DATA.end..].copy_from_slice(END_MAGIC);
    }

    /// Blocks like this one, and numbered on from it, that hold `data`. With an MD5, each is its own region, and
    /// `finish` must fill that in.
    pub fn run(self, data: View, finish: impl Fn(&mut [u8]) -> Result<()> + Send + Sync + 'static) -> Plan {
        let size = u64::from(self.size);
        let len = data.len().div_ceil(size) * BLOCK_LEN;
        let compute = move |first: u64, blocks: &mut [u8]| {
            let start = first * size;
            let bytes = data.read(start, (blocks.len() as u64 / BLOCK_LEN * size).min(data.len() - start))?;
            blocks.fill(0);
            let parts = (first as u32..).zip(bytes.chunks(size as usize));
            for ((index, part), bytes) in parts.zip(blocks.chunks_mut(BLOCK_LEN as usize)) {
                let block = Self {
                    flags: self.flags & !HAS_TAGS,
                    address: self.address + index * self.size,
                    size: part.len() as u32,
                    number: self.number + index,
                    ..self
                };
                block.write(bytes);
                bytes[block.data()].copy_from_slice(part);
                if block.flags & HAS_MD5 != 0 {
                    bytes[MD5_REGION].copy_from_slice([block.address, block.size].map(u32::to_le_bytes).as_flattened());
                }
                finish(bytes)?;
            }
            Ok(())
        };
        Computed::new(len, BLOCK_LEN, compute).into()
    }

    /// One sequence of blocks like this one, with what `flash` has in `spans`. Those are sorted, and are widened to the
    /// family's granule.
    pub fn sequence(self, flash: &View, spans: &[Range<u64>]) -> Result<Plan> {
        let granule = granule(self.family(), PAGE);
        // The last page needs no padding, since no block number follows it.
        let top = spans.last().map_or(0, |last| last.end.next_multiple_of(PAGE));
        let widen = |span: &Range<u64>| span.start / granule * granule..span.end.next_multiple_of(granule).min(top);
        let spans = join(spans.iter().map(widen), 0);
        let count = |span: &Range<u64>| ((span.end - span.start) / PAGE) as u32;
        let mut next = Self { size: PAGE as u32, number: 0, total: spans.iter().map(count).sum(), ..self };
        let mut blocks = Plan::default();
        for span in spans {
            next.address = span.start as u32;
            blocks.append(next.run(flash.part(&span)?, |_| Ok(())))?;
            next.number += count(&span);
        }
        Ok(blocks)
    }

    pub fn max_size(&self) -> u32 {
        let end = if self.flags & HAS_MD5 == 0 { DATA.end } else { MD5_REGION.start };
        (end - DATA.start) as u32
    }

    /// Where its data lies within it.
    pub fn data(&self) -> Range<usize> {
        DATA.start..DATA.start + self.size as usize
    }

    pub fn addresses(&self) -> Range<u64> {
        self.address.into()..u64::from(self.address) + u64::from(self.size)
    }

    pub fn family(&self) -> Option<u32> {
        (self.flags & HAS_FAMILY != 0).then_some(self.family_or_file_size)
    }

    /// If not, it holds a comment or a part of a file.
    pub fn is_for_flash(&self) -> bool {
        self.flags & (NOT_MAIN_FLASH | FILE_CONTAINER) == 0
    }

    /// Whether it is what bootloaders take: one page for flash. esptool writes other blocks, for its own USB bridge.
    pub fn is_plain_page(&self) -> bool {
        self.is_for_flash() && u64::from(self.size) == PAGE && self.flags & HAS_MD5 == 0
    }

    /// Whether it is the block that picotool puts first, to make an RP2350 set up its flash (erratum RP2350-E10).
    /// It is no part of the program, and claims to be the first of two.
    pub fn is_rp2350_preamble(&self, bytes: &[u8]) -> bool {
        (self.family(), self.number, self.total) == (Some(*RP2350.start()), 0, 2)
            && bytes[self.data()] == [0xef; PAGE as usize]
    }

    /// The addresses that its MD5 covers, and where in it that lies. A bootloader skips a block if flash matches.
    pub fn md5(&self, bytes: &[u8]) -> Option<(Range<u64>, Range<usize>)> {
        let at = |offset: usize| {
            let start = decode(Little, &bytes[offset..][..4]);
            let md5 = offset + MD5_REGION.len();
            (start..start + decode(Little, &bytes[offset + 4..][..4]), md5..md5 + 16)
        };
        // In a block that is not full, esptool puts both straight after the data.
        let as_esptool_does = || Some(at(self.data().end)).filter(|(region, _)| *region == self.addresses());
        (self.flags & HAS_MD5 != 0).then(|| as_esptool_does().unwrap_or_else(|| at(MD5_REGION.start)))
    }

    /// Whether a tag holds a SHA-2 of the firmware.
    pub fn has_firmware_hash(&self, bytes: &[u8]) -> bool {
        let mut at = self.data().end.next_multiple_of(4);
        while self.flags & HAS_TAGS != 0 && at + 4 <= DATA.end && bytes[at] != 0 {
            if decode(Little, &bytes[at + 1..at + 4]) == SHA2_TAG {
                return true;
            }
            at += usize::from(bytes[at]).next_multiple_of(4);
        }
        false
    }
}
