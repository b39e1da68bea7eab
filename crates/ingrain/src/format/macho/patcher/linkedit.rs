//! The tables in `__LINKEDIT`: which commands point to them, and what they say about each segment.

use std::ops::Range;

use object::read::macho::{BindOperation, RebaseOperation};
use object::{Endianness, LittleEndian as LE, macho, pod};

use super::parse::{Binary, Field, section_numbers};
use super::sign;
use crate::base::endian::decode;
use crate::base::error::{Result, fail};
use crate::base::size::{MIB, narrow};
use crate::io::tables::{Tables, with_tables};

/// Far more than the chain starts and imports of any real program.
const MAX_FIXUPS_SIZE: u64 = 32 * MIB;

/// The fields of a command that hold file offsets. An unknown command is refused: it might hold one
/// too, which would be left pointing at the wrong bytes.
pub(super) fn offset_fields(kind: macho::LoadCommandType) -> Result<&'static [Field]> {
    use macho::*;
    Ok(match kind {
        LC_SYMTAB => &[(8, 4), (16, 4)],
        LC_DYSYMTAB => &[(32, 4), (40, 4), (48, 4), (56, 4), (64, 4), (72, 4)],
        LC_DYLD_INFO | LC_DYLD_INFO_ONLY => &[(8, 4), (16, 4), (24, 4), (32, 4), (40, 4)],
        LC_NOTE => &[(24, 8)],
        LC_ATOM_INFO
        | LC_CODE_SIGNATURE
        | LC_DATA_IN_CODE
        | LC_DYLD_CHAINED_FIXUPS
        | LC_DYLD_EXPORTS_TRIE
        | LC_DYLIB_CODE_SIGN_DRS
        | LC_FUNCTION_STARTS
        | LC_FUNCTION_VARIANTS
        | LC_FUNCTION_VARIANT_FIXUPS
        | LC_LINKER_OPTIMIZATION_HINT
        | LC_SEGMENT_SPLIT_INFO
        | LC_TWOLEVEL_HINTS => &[(8, 4)],
        // These two point into `__TEXT`, which stays.
        LC_ENCRYPTION_INFO_64 | LC_MAIN => &[],
        LC_BUILD_VERSION
        | LC_DYLD_ENVIRONMENT
        | LC_ID_DYLIB
        | LC_LAZY_LOAD_DYLIB
        | LC_LINKER_OPTION
        | LC_LOAD_DYLIB
        | LC_LOAD_DYLINKER
        | LC_LOAD_UPWARD_DYLIB
        | LC_LOAD_WEAK_DYLIB
        | LC_REEXPORT_DYLIB
        | LC_ROUTINES_64
        | LC_RPATH
        | LC_SOURCE_VERSION
        | LC_SUB_CLIENT
        | LC_SUB_FRAMEWORK
        | LC_SUB_LIBRARY
        | LC_SUB_UMBRELLA
        | LC_TARGET_TRIPLE
        | LC_UNIXTHREAD
        | LC_UUID
        | LC_VERSION_MIN_IPHONEOS
        | LC_VERSION_MIN_MACOSX
        | LC_VERSION_MIN_TVOS
        | LC_VERSION_MIN_WATCHOS => &[],
        _ => fail!(
            Unsupported,
            "has the load command {:#x}, which ingrain does not know, so it cannot be changed safely",
            kind.0
        ),
    })
}

/// Whether the loader writes pointers into the segment with this index.
pub(super) fn has_fixups(binary: &Binary, segment: usize) -> Result<bool> {
    if let Some(fixups) = ChainedFixups::of(binary)? {
        return Ok(fixups.starts.get(segment).is_some_and(|&offset| offset != 0));
    }
    let info = binary.find::<macho::DyldInfoCommand<LE>>(macho::LC_DYLD_INFO_ONLY)?;
    let Some(info) = info.or(binary.find(macho::LC_DYLD_INFO)?) else { return Ok(false) };
    with_tables(&binary.file, |file| opcodes_name_segment(info, file, segment))
}

fn opcodes_name_segment(info: &macho::DyldInfoCommand<LE>, file: &Tables, segment: usize) -> Result<bool> {
    let mut rebases = info.rebase_operations(LE, file)?;
    while let Some((_, operation)) = rebases.next()? {
        if matches!(operation, RebaseOperation::SetSegmentAndOffset { index, .. } if usize::from(index) == segment) {
            return Ok(true);
        }
    }
    for mut binds in
        [info.bind_operations(LE, file)?, info.weak_bind_operations(LE, file)?, info.lazy_bind_operations(LE, file)?]
    {
        while let Some((_, operation)) = binds.next()? {
            if matches!(operation, BindOperation::SetSegmentAndOffset { segment_index: index, .. } if usize::from(index) == segment)
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The table of `LC_DYLD_CHAINED_FIXUPS`.
///
/// ```text
/// version, starts_offset, imports_offset, symbols_offset, ...
/// seg_count, and for each segment an offset from here, or 0     at starts_offset
/// each segment's chain starts, the imports, their names
/// ```
pub(super) struct ChainedFixups {
    pub span: Range<u64>,
    bytes: Vec<u8>,
    starts_offset: usize,
    /// One for each segment.
    pub starts: Vec<u32>,
}

impl ChainedFixups {
    const HEADER_SIZE: usize = 28;
    const STARTS_OFFSET: usize = 4;
    const LATER_OFFSETS: [usize; 2] = [8, 12];

    pub fn of(binary: &Binary) -> Result<Option<Self>> {
        let Some(span) = binary.table(macho::LC_DYLD_CHAINED_FIXUPS)?.filter(|span| !span.is_empty()) else {
            return Ok(None);
        };
        if span.end - span.start > MAX_FIXUPS_SIZE {
            fail!(Damaged, "damaged file: it claims {} bytes of chained fixups", span.end - span.start);
        }
        let bytes = binary.file.read(span.start, span.end - span.start)?;
        let parse = || {
            let starts_offset = word(&bytes, Self::STARTS_OFFSET)? as usize;
            let count = word(&bytes, starts_offset)? as usize;
            let starts = (1..=count).map(|n| word(&bytes, starts_offset + 4 * n)).collect::<Option<Vec<_>>>()?;
            let end = starts_offset + 4 * (1 + count);
            let is_in_order = starts_offset >= Self::HEADER_SIZE
                && Self::LATER_OFFSETS.iter().all(|&at| word(&bytes, at).is_some_and(|offset| offset as usize >= end));
            (word(&bytes, 0)? == 0 && is_in_order).then_some((starts_offset, starts))
        };
        let Some((starts_offset, starts)) = parse() else {
            fail!(Unsupported, "its chained fixups are in a form that ingrain does not know");
        };
        Ok(Some(Self { span, bytes, starts_offset, starts }))
    }

    /// Returns the table with an empty entry for a new segment at `index`, just before `__LINKEDIT`.
    /// dyld refuses an image whose `seg_count` leaves that segment out.
    pub fn with_segment(mut self, index: usize) -> Result<Vec<u8>> {
        let old = self.starts_offset..self.starts_offset + 4 * (1 + self.starts.len());
        self.starts.resize(self.starts.len().max(index + 1), 0);
        self.starts.insert(index, 0);
        // Growing by a multiple of the signature's alignment keeps all later tables aligned, with no gaps.
        let growth = (4 * (1 + self.starts.len()) - old.len()).next_multiple_of(sign::ALIGN as usize);
        let moved = |offset: u32| narrow::<u32>(u64::from(offset) + growth as u64, "an offset in the chained fixups");

        let mut array = (self.starts.len() as u32).to_le_bytes().to_vec();
        for offset in self.starts {
            array.extend(if offset == 0 { 0 } else { moved(offset)? }.to_le_bytes());
        }
        array.resize(old.len() + growth, 0);
        self.bytes.splice(old, array);
        for at in Self::LATER_OFFSETS {
            let offset = moved(word(&self.bytes, at).unwrap_or(0))?;
            self.bytes[at..at + 4].copy_from_slice(&offset.to_le_bytes());
        }
        Ok(self.bytes)
    }
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(decode(Endianness::Little, bytes.get(at..)?.get(..4)?) as u32)
}

/// Whether a symbol of the segment with this index passes `test`. Exports have symbols too, even after `strip`.
pub(super) fn any_symbol(binary: &Binary, segment: usize, test: impl Fn(&macho::Nlist64<LE>) -> bool) -> Result<bool> {
    let numbers = section_numbers(&binary.segments, segment);
    binary.file.any_chunk(&binary.symbols()?, |chunk| {
        let entries = pod::slice_from_all_bytes::<macho::Nlist64<LE>>(chunk).unwrap_or_default();
        entries.iter().any(|entry| numbers.contains(&entry.n_sect.into()) && test(entry))
    })
}
