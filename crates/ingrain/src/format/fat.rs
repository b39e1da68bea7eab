//! Apple's fat files: one object, archive or image for each machine.
//!
//! ```text
//! magic, count                            big-endian, whatever the slices are
//! cpu, subtype, offset, size, alignment   one record for each slice
//! the slices                              each at a multiple of its alignment
//! ```
//!
//! The form with 64-bit offsets is read, and never written: lld 19 rejects it.

use object::macho;

use crate::base::error::{Result, fail};
use crate::base::size::{GIB, Size};
use crate::io::plan::Plan;
use crate::model::target::{Format, Target};

pub(super) const HEADER_SIZE: u64 = 8;
pub(super) const RECORD_SIZE: u64 = 20;
/// 16 KiB, the largest page: the kernel maps a slice straight from the file.
const PAGE_LOG2: u32 = 14;
const MAX_SIZE: u64 = 4 * GIB - 1;

#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub cpu: macho::CpuType,
    pub subtype: macho::CpuSubtype,
    pub align_log2: u32,
    /// Where it was read from. [`join`] ignores it.
    pub offset: u64,
    pub contents: Plan,
}

impl Slice {
    pub fn new(cpu: macho::CpuType, subtype: macho::CpuSubtype, contents: Plan) -> Self {
        Self { cpu, subtype, align_log2: PAGE_LOG2, offset: 0, contents }
    }

    /// The machine, as `lipo` names it.
    pub fn arch(&self) -> String {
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

/// The fat file, and the offset of each slice in it.
pub(super) fn join(slices: Vec<Slice>) -> Result<(Plan, Vec<u64>)> {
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
