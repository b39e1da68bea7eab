//! The fields of an object that depend on its contents: each section's checksum, and the time stamp.
//!
//! An incremental link by link.exe skips an object if these have not changed. They are filled in once
//! the contents have been copied. The stamp is a hash rather than a time, so builds stay reproducible.

use std::mem::offset_of;
use std::ops::Range;

use object::{LittleEndian as LE, pe, pod};

use crate::base::error::{ErrorKind, Result};
use crate::format::archive;
use crate::io::plan::View;

const SYMBOL_SIZE: usize = size_of::<pe::ImageSymbol>();
const HEADER_SIZE: u64 = size_of::<pe::ImageFileHeader>() as u64;
const SECTION_HEADER_SIZE: u64 = size_of::<pe::ImageSectionHeader>() as u64;

/// Offsets count from the start of the output, which may be a static library.
pub(crate) struct Checksums {
    start: u64,
    /// The file header and the section headers.
    headers: Vec<u8>,
    /// Where each section's contents lie.
    pub sections: Vec<Range<u64>>,
    symbols: Range<u64>,
    end: u64,
}

impl Checksums {
    /// `output` is an object that we planned, or a static library that holds one.
    pub fn locate(output: &View) -> Result<Self> {
        let Range { start, end } = archive::first_member(output)?.unwrap_or(0..output.len());
        let cut_short = |()| ErrorKind::Damaged.because("the object's headers are cut short");
        let mut headers = output.read(start, HEADER_SIZE)?;
        let header = *pod::from_bytes::<pe::ImageFileHeader>(&headers).map_err(cut_short)?.0;
        let table =
            output.read(start + HEADER_SIZE, u64::from(header.number_of_sections.get(LE)) * SECTION_HEADER_SIZE)?;
        headers.extend(&table);

        let span = |offset: u32, len: u64| start + u64::from(offset)..start + u64::from(offset) + len;
        let contents = |section: &pe::ImageSectionHeader| {
            span(section.pointer_to_raw_data.get(LE), section.size_of_raw_data.get(LE).into())
        };
        let sections = pod::slice_from_all_bytes(&table).map_err(cut_short)?.iter().map(contents).collect();
        let symbols_size = u64::from(header.number_of_symbols.get(LE)) * SYMBOL_SIZE as u64;
        let symbols = span(header.pointer_to_symbol_table.get(LE), symbols_size);
        Ok(Self { start, headers, sections, symbols, end })
    }

    /// The bytes to write, each with its offset. `crc` continues a CRC-32 over a span of `output`.
    pub fn fill(self, output: &View, crc: impl Fn(Range<u64>, u32) -> Result<u32>) -> Result<[(u64, Vec<u8>); 2]> {
        // MSVC and clang start from a register of zeros and don't invert the result. LLVM calls it JamCRC.
        let sums = self.sections.iter().map(|span| Ok(!crc(span.clone(), !0)?)).collect::<Result<Vec<u32>>>()?;

        let mut symbols = output.read(self.symbols.start, self.symbols.end - self.symbols.start)?;
        let mut records = symbols.as_chunks_mut::<SYMBOL_SIZE>().0.iter_mut();
        while let Some(record) = records.next() {
            // Only a section's own symbol has an auxiliary record here.
            if let Ok((symbol, _)) = pod::from_bytes::<pe::ImageSymbol>(record)
                && symbol.number_of_aux_symbols > 0
                && let Some(Ok((definition, _))) = records.next().map(|next| pod::from_bytes_mut(next))
            {
                let pe::ImageAuxSymbolSection { check_sum, .. } = definition;
                check_sum.set(LE, sums[usize::from(symbol.section_number.get(LE)) - 1]);
            }
        }

        let mut stamp = crc32fast::Hasher::new();
        stamp.update(&self.headers);
        sums.iter().for_each(|sum| stamp.update(&sum.to_le_bytes()));
        // Tools read 0 and all ones as "no stamp".
        let stamp = crc(self.symbols.start..self.end, stamp.finalize())?.clamp(1, u32::MAX - 1);
        let stamp_offset = self.start + offset_of!(pe::ImageFileHeader, time_date_stamp) as u64;
        Ok([(stamp_offset, stamp.to_le_bytes().to_vec()), (self.symbols.start, symbols)])
    }
}
