//! A fat file as an envelope.

use object::{Endianness, macho};

use super::{EnvelopeKind, Member, Opened};
use crate::base::endian::decode;
use crate::base::error::{Result, fail};
use crate::format::common::image::{LastPass, Rewritten};
use crate::format::fat::{HEADER_SIZE, RECORD_SIZE, Slice, join};
use crate::io::plan::View;

const WIDE_RECORD_SIZE: u64 = 32;
/// The most that `lipo` takes.
const MAX_ALIGN_LOG2: u32 = 15;

pub(in crate::format) fn open(file: &View) -> Result<Opened> {
    let (slices, table_end) = split(file)?;
    let gap = |start: u64| {
        let next = slices.iter().map(|slice| slice.offset).filter(|offset| *offset >= start).min();
        Ok((start, file.slice(start, next.unwrap_or(file.len()) - start)?))
    };
    let ends = slices.iter().map(|slice| slice.offset + slice.contents.len());
    let gaps = ends.chain([table_end]).map(gap).collect::<Result<_>>()?;
    let members = slices.iter().map(|slice| Member::new(Some(slice.arch()), slice.contents.clone())).collect();
    let mut opened = Opened::new(EnvelopeKind::Fat, members, move |members| close(&slices, members));
    opened.envelope.gaps = gaps;
    Ok(opened)
}

/// Each member's last pass sees only its own slice of the file.
fn close(slices: &[Slice], members: Vec<Rewritten>) -> Result<Rewritten> {
    let refill = |(slice, member): (&Slice, &Rewritten)| Slice { contents: member.plan.clone(), ..*slice };
    let (plan, offsets) = join(slices.iter().zip(&members).map(refill).collect())?;
    let passes = members.into_iter().zip(offsets).flat_map(|(member, start)| {
        let len = member.plan.len();
        member.last_passes.into_iter().map(move |pass| -> LastPass {
            Box::new(move |file| pass(&file.slice(start, len)?).map(|(offset, bytes)| (start + offset, bytes)))
        })
    });
    Ok(Rewritten { plan, last_passes: passes.collect() })
}

/// The slices, in the order of their records, and where those end.
fn split(file: &View) -> Result<(Vec<Slice>, u64)> {
    let number = |bytes: &[u8]| decode(Endianness::Big, bytes);
    let is_wide = file.read(0, 4)? == macho::FAT_MAGIC_64.to_be_bytes();
    let (width, record_size) = if is_wide { (8, WIDE_RECORD_SIZE) } else { (4, RECORD_SIZE) };
    let table_end = HEADER_SIZE + number(&file.read(4, 4)?) * record_size;

    let mut slices: Vec<Slice> = Vec::new();
    for record in file.read(HEADER_SIZE, table_end - HEADER_SIZE)?.chunks(record_size as usize) {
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
        if offset < table_end || slices.iter().any(overlaps) {
            fail!(Damaged, "damaged fat file: the {} slice overlaps another part", slice.arch());
        }
        if slice.align_log2 > MAX_ALIGN_LOG2 {
            fail!(Damaged, "damaged fat file: the {} slice is aligned to 2^{}", slice.arch(), slice.align_log2);
        }
        slices.push(slice);
    }
    Ok((slices, table_end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_slices_are_damage() {
        let slice = |cpu| Slice::new(cpu, macho::CpuSubtype(0), vec![7; 100].into());
        let (mut file, offsets) = join(vec![slice(macho::CPU_TYPE_X86_64), slice(macho::CPU_TYPE_ARM64)]).unwrap();
        assert_eq!(split(&file).unwrap().0[1].offset, offsets[1]);
        file.overwrite(HEADER_SIZE + RECORD_SIZE + 8, (offsets[0] as u32 + 99).to_be_bytes().to_vec()).unwrap();
        assert_eq!(split(&file).unwrap_err().kind(), crate::ErrorKind::Damaged);
    }
}
