//! Apple's fat files: one object, archive or image for each machine.
//!
//! ```text
//! magic, count                            big-endian, whatever the slices are
//! cpu, subtype, offset, size, alignment   one record for each slice
//! the slices                              each at a multiple of its alignment
//! ```
//!
//! The form with 64-bit offsets is read, and never written: lld 19 rejects it.

use object::{Endianness, macho};

use super::{Closed, Envelope, EnvelopeKind, Member, Opened};
use crate::base::endian::decode;
use crate::base::error::{Result, fail};
use crate::base::size::{GIB, Size};
use crate::format::common::image::Rewritten;
use crate::format::detect::Class;
use crate::io::plan::{Plan, View};
use crate::model::target::{Format, Target};

const HEADER_SIZE: u64 = 8;
const RECORD_SIZE: u64 = 20;
const WIDE_RECORD_SIZE: u64 = 32;
/// The most that `lipo` takes.
const MAX_ALIGN_LOG2: u32 = 15;
/// 16 KiB, the largest page: the kernel maps a slice straight from the file.
const PAGE_LOG2: u32 = 14;
const MAX_SIZE: u64 = 4 * GIB - 1;

#[derive(Clone, Debug)]
struct Slice {
    cpu: macho::CpuType,
    subtype: macho::CpuSubtype,
    align_log2: u32,
    /// Where [`split`] found it. [`join`] ignores it.
    offset: u64,
    contents: Plan,
}

impl Slice {
    fn new(cpu: macho::CpuType, subtype: macho::CpuSubtype, contents: Plan) -> Self {
        Self { cpu, subtype, align_log2: PAGE_LOG2, offset: 0, contents }
    }

    /// The machine, as `lipo` names it.
    fn arch(&self) -> String {
        // The top byte holds capabilities, such as the version of pointer authentication.
        match (self.cpu, self.subtype.0 & 0x00ff_ffff) {
            (macho::CPU_TYPE_ARM64, 2) => "arm64e".into(),
            (macho::CPU_TYPE_ARM64, _) => "arm64".into(),
            (macho::CPU_TYPE_X86_64, 8) => "x86_64h".into(),
            (macho::CPU_TYPE_X86_64, _) => "x86_64".into(),
            (macho::CPU_TYPE_X86, _) => "i386".into(),
            (cpu, subtype) => format!("cputype {} subtype {subtype}", cpu.0),
        }
    }
}

/// `thin` plans the file for one target. For several targets, the results are joined in a fat file.
pub(crate) fn plan(targets: &[Target], thin: impl Fn(&Target) -> Result<Plan>) -> Result<Plan> {
    if let [target] = targets {
        return thin(target);
    }
    let mut slices: Vec<Slice> = Vec::new();
    for target in targets {
        let Format::MachO(abi) = target.format else {
            fail!(Usage, "only Apple targets can share one file; give {target} an output of its own");
        };
        let slice = Slice::new(abi.cpu, abi.subtype, thin(target)?);
        if let Some((earlier, _)) = targets.iter().zip(&slices).find(|(_, other)| other.arch() == slice.arch()) {
            let arch = slice.arch();
            fail!(Usage, "a fat file has one {arch} slice, so {earlier} and {target} need an output each");
        }
        slices.push(slice);
    }
    Ok(join(slices)?.0)
}

/// The same for files that are in memory.
pub fn join_slices(targets: &[Target], thin: impl Fn(&Target) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let joined = plan(targets, |target| Ok(thin(target)?.into()))?;
    joined.read(0, joined.len())
}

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

/// The fat file, and the offset of each slice in it.
fn join(slices: Vec<Slice>) -> Result<(Plan, Vec<u64>)> {
    let mut file = Plan::default();
    let mut offsets = Vec::new();
    file.fill(0, HEADER_SIZE + slices.len() as u64 * RECORD_SIZE)?;
    let mut fields = vec![macho::FAT_MAGIC, slices.len() as u32];
    for Slice { cpu, subtype, align_log2, contents, .. } in slices {
        let size = contents.len();
        let offset = file.align(1 << align_log2)?;
        file.append(contents)?;
        if file.len() > MAX_SIZE {
            let limit = Size(MAX_SIZE + 1);
            fail!(Limit, "the slices pass {limit}, the limit for a fat file; keep one file for each machine");
        }
        fields.extend([cpu.0, subtype.0, offset as u32, size as u32, align_log2]);
        offsets.push(offset);
    }
    file.overwrite(0, fields.into_iter().flat_map(u32::to_be_bytes).collect::<Vec<_>>())?;
    Ok((file, offsets))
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
