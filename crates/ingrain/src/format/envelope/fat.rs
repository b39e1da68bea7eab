//! A fat file as an envelope.

use object::{Endianness, macho};

use super::{Closed, Envelope, EnvelopeKind, Member, Opened};
use crate::base::endian::decode;
use crate::base::error::{Result, fail};
use crate::format::common::image::Rewritten;
use crate::format::detect::Class;
use crate::format::fat::{HEADER_SIZE, RECORD_SIZE, Slice, join};
use crate::io::plan::View;

const WIDE_RECORD_SIZE: u64 = 32;
/// The most that `lipo` takes.
const MAX_ALIGN_LOG2: u32 = 15;

struct Fat {
    file: View,
    slices: Vec<Slice>,
    table_end: u64,
}

pub(in crate::format) fn open(file: &View, class: Class) -> Result<Opened> {
    let slices = split(file, class)?;
    let member = |slice: &Slice| Member::new(Some(slice.arch()), slice.contents.clone());
    let record_size = if class == Class::Bits64 { WIDE_RECORD_SIZE } else { RECORD_SIZE };
    let table_end = HEADER_SIZE + slices.len() as u64 * record_size;
    Ok(Opened {
        members: slices.iter().map(member).collect(),
        envelope: Box::new(Fat { file: file.clone(), slices, table_end }),
    })
}

impl Envelope for Fat {
    fn kind(&self) -> EnvelopeKind {
        EnvelopeKind::Fat
    }

    fn gaps(&self) -> Result<Vec<(u64, View)>> {
        let ends = self.slices.iter().map(|slice| slice.offset + slice.contents.len());
        let gap = |start: u64| {
            let next = self.slices.iter().map(|slice| slice.offset).filter(|offset| *offset >= start).min();
            Ok((start, self.file.slice(start, next.unwrap_or(self.file.len()) - start)?))
        };
        ends.chain([self.table_end]).map(gap).collect()
    }

    fn close(&self, members: Vec<Rewritten>) -> Result<Closed> {
        let refill = |(slice, member): (&Slice, &Rewritten)| Slice { contents: member.plan.clone(), ..*slice };
        let (plan, offsets) = join(self.slices.iter().zip(&members).map(refill).collect())?;
        Ok(Closed::around(plan, members, &offsets))
    }
}

/// The slices, in the order of their records.
fn split(file: &View, class: Class) -> Result<Vec<Slice>> {
    let number = |bytes: &[u8]| decode(Endianness::Big, bytes);
    let (width, record_size) = if class == Class::Bits64 { (8, WIDE_RECORD_SIZE) } else { (4, RECORD_SIZE) };
    let count = number(&file.read(4, 4)?);

    let mut slices: Vec<Slice> = Vec::new();
    for record in file.read(HEADER_SIZE, count * record_size)?.chunks(record_size as usize) {
        let field = |at: usize, size: usize| number(&record[at..at + size]);
        let offset = field(8, width);
        let size = field(8 + width, width);
        let slice = Slice {
            cpu: macho::CpuType(field(0, 4) as u32),
            subtype: macho::CpuSubtype(field(4, 4) as u32),
            align_log2: field(8 + 2 * width, 4) as u32,
            offset,
            contents: file.slice(offset, size)?,
        };
        let overlaps = |other: &Slice| offset < other.offset + other.contents.len() && other.offset < offset + size;
        if offset < HEADER_SIZE + count * record_size || slices.iter().any(overlaps) {
            fail!(Damaged, "damaged fat file: the {} slice overlaps another part", slice.arch());
        }
        if slice.align_log2 > MAX_ALIGN_LOG2 {
            fail!(Damaged, "damaged fat file: the {} slice is aligned to 2^{}", slice.arch(), slice.align_log2);
        }
        slices.push(slice);
    }
    Ok(slices)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_slices_are_damage() {
        let slice = |cpu| Slice::new(cpu, macho::CpuSubtype(0), vec![7; 100].into());
        let (mut file, offsets) = join(vec![slice(macho::CPU_TYPE_X86_64), slice(macho::CPU_TYPE_ARM64)]).unwrap();
        assert_eq!(split(&file, Class::Bits32).unwrap()[1].offset, offsets[1]);
        file.overwrite(HEADER_SIZE + RECORD_SIZE + 8, (offsets[0] as u32 + 99).to_be_bytes().to_vec()).unwrap();
        assert_eq!(split(&file, Class::Bits32).unwrap_err().kind(), crate::ErrorKind::Damaged);
    }
}
