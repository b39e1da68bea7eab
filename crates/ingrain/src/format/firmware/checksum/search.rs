//! Finds checksums that no known format describes, such as one that a build script appends. Only one that is right
//! can be found: the usual algorithms are run over the likely ranges, and their results looked for in the likely places.
//!
//! ```text
//! header, perhaps with a length and a checksum | code, with our data in it | checksum, perhaps | erased flash
//! ```
//!
//! A range starts and ends with an *island*, which is data between stretches of erased flash, or has a length that the
//! island's header or trailer states.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crc::{Crc, Table};
use crc32fast::Hasher;
use memchr::memmem;
use object::Endianness::{Big, Little};

use super::{Algorithm, Check, Form, MPEG_2, feed};
use crate::base::error::Result;
use crate::base::size::MIB;
use crate::format::common::spans::{overlap, overlapping};
use crate::format::firmware::ERASED;
use crate::io::plan::View;

const HEADER: u64 = 512;
/// The longest hash, and some fields after it.
const TRAILER: u64 = 96;
/// So many erased bytes, aligned, end an island.
const ERASED_BLOCK: usize = 32;
/// Each range costs a pass over the image, so only so many starts and ends on either side of the change are tried.
const NEAREST: usize = 3;
/// How much more than the file's data a range may take in.
const MAX_GAP: u64 = 16 * MIB;

static CASTAGNOLI: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&crc::CRC_32_ISCSI);
static CRC_16: [Crc<u16, Table<16>>; 6] = [
    Crc::<u16, Table<16>>::new(&crc::CRC_16_IBM_3740),
    Crc::<u16, Table<16>>::new(&crc::CRC_16_XMODEM),
    Crc::<u16, Table<16>>::new(&crc::CRC_16_SPI_FUJITSU),
    Crc::<u16, Table<16>>::new(&crc::CRC_16_KERMIT),
    Crc::<u16, Table<16>>::new(&crc::CRC_16_MODBUS),
    Crc::<u16, Table<16>>::new(&crc::CRC_16_ARC),
];

/// Those of 32 bits or more, which hardly ever match by chance.
static WIDE: [Algorithm; 13] = [
    Algorithm::Crc32,
    Algorithm::OtherCrc32(&CASTAGNOLI),
    Algorithm::OtherCrc32(&MPEG_2),
    Algorithm::Stm32Crc,
    Algorithm::Adler32,
    Algorithm::Sum { unit: 1, len: 4 },
    Algorithm::Sum { unit: 4, len: 4 },
    Algorithm::hash::<md5::Md5>(),
    Algorithm::hash::<sha1::Sha1>(),
    Algorithm::hash::<sha2::Sha224>(),
    Algorithm::hash::<sha2::Sha256>(),
    Algorithm::hash::<sha2::Sha384>(),
    Algorithm::hash::<sha2::Sha512>(),
];
const FORMS: [Form; 6] = [
    Form::PLAIN,
    Form::BIG_ENDIAN,
    Form { endian: Little, transform: |number| !number },
    Form { endian: Big, transform: |number| !number },
    Form { endian: Little, transform: u64::wrapping_neg },
    Form { endian: Big, transform: u64::wrapping_neg },
];

pub(crate) struct Search<'a> {
    /// Before the change.
    pub flash: &'a View,
    /// The addresses that have data, sorted.
    pub spans: &'a [Range<u64>],
    pub changed: Range<u64>,
    /// The CRC-32 of some of the spans, if it is known already.
    pub crcs: &'a [(Range<u64>, u32)],
    /// The partition that is changed. A container may hold a checksum of that alone.
    pub member: Option<Range<u64>>,
}

/// By its offset, each checksum that covers the change. There is a [`Check`] if computing it again is all that is
/// needed: it is a CRC or a hash, and nothing follows it that could be a signature.
pub(crate) type Found = BTreeMap<u64, Option<Check>>;

impl Search<'_> {
    pub fn run(&self) -> Result<Found> {
        let mut found = Found::new();
        let Some(own) = self.spans.iter().rfind(|span| span.start <= self.changed.start) else { return Ok(found) };
        let ends = self.ends()?;
        let mut starts = BTreeSet::from([self.spans[0].start, own.start]);
        if !ends.is_empty() {
            let islands = self.islands(0..self.changed.start, ERASED)?;
            starts.extend(islands.iter().rev().take(NEAREST).map(|island| island.start));
        }
        let all_ends: BTreeSet<_> = ends.iter().copied().chain([own.end]).collect();
        for &start in &starts {
            self.try_trailers(start, &ends, &WIDE, &mut found)?;
            for &end in &all_ends {
                for covered in self.stated_ranges(start, end)? {
                    self.try_range(covered, &mut found)?;
                }
            }
        }
        // One of 16 bits would match by chance if it were looked for in many places.
        if let Some(last) = ends.last() {
            let sum = Algorithm::Sum { unit: 1, len: 2 };
            let narrow: Vec<_> = CRC_16.iter().map(Algorithm::Crc16).chain([sum]).collect();
            self.try_trailers(self.spans[0].start, &[*last], &narrow, &mut found)?;
        }
        if let Some(member) = &self.member {
            self.try_range(member.clone(), &mut found)?;
        }
        for (span, crc) in self.crcs.iter().filter(|(span, _)| span.contains(&self.changed.start)) {
            self.try_header_crc(span, *crc, &mut found)?;
        }
        Ok(found)
    }

    /// Where the nearest islands after the change end, and the last, also if zeros pad it.
    fn ends(&self) -> Result<Vec<u64>> {
        let after = self.changed.end..self.flash.len();
        let islands = self.islands(after.clone(), ERASED)?;
        let Some(last) = islands.last() else { return Ok(Vec::new()) };
        let unpadded = self.islands(last.clone(), 0)?;
        let chosen = islands.iter().take(NEAREST).chain([last]).chain(unpadded.last());
        Ok(chosen.map(|island| island.end).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn islands(&self, within: Range<u64>, blank: u8) -> Result<Vec<Range<u64>>> {
        let mut islands = Vec::<Range<u64>>::new();
        for span in overlapping(self.spans, &within).iter().map(|span| overlap(span, &within)) {
            self.flash.visit(&span, |start, chunk| {
                for (offset, block) in (start..).step_by(ERASED_BLOCK).zip(chunk.chunks(ERASED_BLOCK)) {
                    let is_data = |byte: &u8| *byte != blank;
                    if let (Some(first), Some(last)) = (block.iter().position(is_data), block.iter().rposition(is_data))
                    {
                        let data = offset + first as u64..offset + last as u64 + 1;
                        match islands.last_mut().filter(|island| island.end + ERASED_BLOCK as u64 > offset) {
                            Some(island) => island.end = data.end,
                            None => islands.push(data),
                        }
                    }
                }
            })?;
        }
        Ok(islands)
    }

    /// Looks near each of `ends` for a checksum of all from `start` up to itself, or up to some fields before it.
    fn try_trailers(&self, start: u64, ends: &[u64], algorithms: &[Algorithm], found: &mut Found) -> Result<()> {
        let reach = self.reach();
        let mut states: Vec<_> = algorithms.iter().map(|algorithm| algorithm.start()).collect();
        let mut position = start;
        for &end in ends.iter().filter(|end| **end - start <= reach) {
            let first = end.saturating_sub(TRAILER).max(self.changed.end).max(position);
            feed(self.flash, &(position..first), &mut states)?;
            let trailer = self.read(first..end + TRAILER)?;
            let mut detached = Vec::new();
            for (at, offset) in (first..end).enumerate() {
                for (state, &algorithm) in states.iter_mut().zip(algorithms) {
                    let value = state.value();
                    state.update(&trailer[at..=at]);
                    let is_last = offset + value.len() as u64 >= end;
                    let is_wide = value.len() >= size_of::<u32>();
                    let is_strong = is_wide && !matches!(algorithm, Algorithm::Sum { .. });
                    let Some((form, _)) = stored_forms(&value).find(|(_, stored)| trailer[at..].starts_with(stored))
                    else {
                        // A sum is often a small number, which another field may equal.
                        if is_strong {
                            detached.extend(find_stored(&trailer[at..], &value).map(|gap| offset + gap as u64));
                        }
                        continue;
                    };
                    let can_compute = is_last && is_strong;
                    if is_wide || offset + value.len() as u64 == end {
                        let check = Check { form, ..Check::new(offset, algorithm, start..offset) };
                        found.entry(offset).or_insert(can_compute.then_some(check));
                    }
                }
            }
            for offset in detached {
                found.entry(offset).or_insert(None);
            }
            position = end;
            for value in states.iter().map(|state| state.value()).filter(|value| value.len() >= size_of::<u32>()) {
                self.look_around(&(start..end), &value, found)?;
            }
        }
        Ok(())
    }

    /// The ranges whose length a header at `start` or a trailer before `end` may state.
    fn stated_ranges(&self, start: u64, end: u64) -> Result<Vec<Range<u64>>> {
        let header = self.read(start..self.changed.start.min(start + HEADER))?;
        let trailer = self.read(end.saturating_sub(TRAILER).max(self.changed.end)..end)?;
        let mut ranges = Vec::new();
        let is_near = |len: &u64| (1..=2 * HEADER).contains(&(end - start).saturating_sub(*len)) && *len > 2 * HEADER;
        for len in numbers(&header, 4).filter(is_near).take(NEAREST) {
            // The header fills what the body and a trailing checksum leave.
            let bodies =
                [0, 4, 16, 20, 32, 64].map(|checksum| end.checked_sub(len + checksum).filter(|at| *at >= start));
            ranges.extend(bodies.into_iter().flatten().map(|body| body..body + len));
        }
        ranges.extend(numbers(&trailer, 1).filter(is_near).take(NEAREST).map(|len| start..start + len));
        ranges.retain(|range| range.contains(&self.changed.start));
        Ok(ranges)
    }

    fn try_range(&self, covered: Range<u64>, found: &mut Found) -> Result<()> {
        if covered.end - covered.start > self.reach() {
            return Ok(());
        }
        let mut states = WIDE.map(Algorithm::start);
        feed(self.flash, &covered, &mut states)?;
        states.iter().try_for_each(|state| self.look_around(&covered, &state.value(), found))
    }

    /// Looks for `value` just before and after the bytes that it covers, and at the end of all data.
    fn look_around(&self, covered: &Range<u64>, value: &[u8], found: &mut Found) -> Result<()> {
        let last = self.spans.last().map_or(0, |span| span.end);
        let before = covered.start.saturating_sub(2 * HEADER)..covered.start;
        for place in [before, covered.end..covered.end + TRAILER, last.saturating_sub(TRAILER).max(covered.end)..last] {
            let bytes = self.read(place.clone())?;
            for at in find_stored(&bytes, value) {
                found.entry(place.start + at as u64).or_insert(None);
            }
        }
        Ok(())
    }

    /// Looks in a header of any length for a CRC-32 of what follows it, or of the whole span with that field as zeros.
    /// A CRC is linear, so both follow from the span's own `crc`, with no further pass.
    fn try_header_crc(&self, span: &Range<u64>, crc: u32, found: &mut Found) -> Result<()> {
        let bytes = self.read(span.start..self.changed.start.min(span.start + HEADER))?;
        let fields = bytes.as_chunks::<4>().0;
        let header = fields.as_flattened();
        // What each bit of the header's CRC adds to that of the span.
        let effects: [u32; 32] = std::array::from_fn(|bit| {
            let mut shifted = Hasher::new_with_initial(1 << bit);
            shifted.combine(&Hasher::new_with_initial_len(0, span.end - span.start - header.len() as u64));
            shifted.finalize()
        });
        let header_crc = crc32fast::hash(header);
        let crc_with = |other_header: &[u8]| {
            let difference = header_crc ^ crc32fast::hash(other_header);
            (0..32).fold(crc, |crc, bit| crc ^ (effects[bit] * (difference >> bit & 1))).to_le_bytes()
        };
        for last in 0..fields.len() {
            let (before, after) = (&header[..4 * last], &header[4 * last + 4..]);
            for (value, first) in [(crc_with(after), 0), (crc_with(&[before, &[0; 4], after].concat()), last)] {
                for stored in stored_forms(&value).filter_map(|(_, stored)| <[u8; 4]>::try_from(stored).ok()) {
                    let position = fields[first..=last].iter().position(|field| *field == stored);
                    found.extend(position.map(|at| (span.start + 4 * (first + at) as u64, None)));
                }
            }
        }
        Ok(())
    }

    /// The length of the longest range that is tried.
    fn reach(&self) -> u64 {
        self.spans.iter().map(|span| span.end - span.start).sum::<u64>() + MAX_GAP
    }

    /// As much of `span` as there is.
    fn read(&self, span: Range<u64>) -> Result<Vec<u8>> {
        let start = span.start.min(self.flash.len());
        self.flash.read(start, span.end.min(self.flash.len()).saturating_sub(start))
    }
}

/// Where `bytes` hold `value` in any form, hexadecimal text included.
fn find_stored(bytes: &[u8], value: &[u8]) -> impl Iterator<Item = usize> {
    stored_forms(value).flat_map(move |(_, stored)| {
        let digits = stored.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
        let text: Vec<u8> = digits.map(|digit| b"0123456789abcdef"[usize::from(digit)]).collect();
        [text.to_ascii_uppercase(), text, stored].into_iter().filter_map(move |it| memmem::find(bytes, &it))
    })
}

/// The ways in which `value` may be stored. One that looks like padding proves nothing, and is left out.
fn stored_forms(value: &[u8]) -> impl Iterator<Item = (Form, Vec<u8>)> {
    let count = match value.len() {
        2 => 2,
        4 => FORMS.len(),
        _ => 1,
    };
    let forms = FORMS.into_iter().take(count).map(move |form| (form, form.apply(value)));
    forms.filter(|(_, stored)| stored.iter().any(|byte| *byte != stored[0]))
}

/// The 32-bit number at every `step`th byte, in each byte order.
pub(crate) fn numbers(bytes: &[u8], step: usize) -> impl Iterator<Item = u64> {
    let fields = bytes.array_windows::<4>().step_by(step);
    fields.flat_map(|field| [u32::from_le_bytes(*field), u32::from_be_bytes(*field)]).map(u64::from)
}
