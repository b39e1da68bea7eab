//! Plans an image in a new layout, with every address and offset that it holds brought up to date.

use std::mem::offset_of;

use object::pod::{self, bytes_of, bytes_of_slice};
use object::{LittleEndian as LE, U32, pe};

use super::headers::{Headers, RESOURCE_SECTION, Section, wide};
use super::layout::Layout;
use crate::base::endian::decode;
use crate::base::error::{ErrorKind, Result};
use crate::base::size::narrow;
use crate::format::common::image::Rewritten;
use crate::format::common::patches::{Patches, without};
use crate::format::pe::object::field;
use crate::io::plan::{Plan, View};

const ADDRESS: &str = "an address in the image";
const OFFSET: &str = "an offset in the image";

impl Patches {
    pub(super) fn add_field(&mut self, offset: u64, value: u64) -> Result<()> {
        self.add(offset, bytes_of(&field(value, "a field of the image")?).to_vec());
        Ok(())
    }
}

/// `contents` fill the changed section.
pub(super) fn plan(file: &View, layout: &Layout, mut contents: Plan, mut patches: Patches) -> Result<Plan> {
    patch_sizes(layout, &mut patches)?;
    patch_directories(layout, contents.len(), &mut patches)?;
    patch_debug_entries(file, layout, &mut patches)?;
    patch_symbols(file, layout, &mut patches)?;
    let file = patches.apply(file)?;

    let mut image = file.slice(0, wide(layout.old.optional.size_of_headers))?;
    image.fill(0, layout.headers_size - image.len())?;
    let table = layout.sections.iter().map(|section| header(section, layout)).collect::<Result<Vec<_>>>()?;
    image.overwrite(layout.old.sections_offset, bytes_of_slice(&table).to_vec())?;

    for (index, section) in layout.sections.iter().enumerate().filter(|(_, section)| section.file_size > 0) {
        let bytes = match layout.predecessor(index) {
            Some(old) if index != layout.changed => file.slice(old.offset, old.file_size)?,
            _ => std::mem::take(&mut contents),
        };
        image.append_at(section.offset, bytes)?;
    }
    let symbols = layout.old.symbols_between_sections().unwrap_or(0..0);
    image.append_at(layout.sections_end, file.part(&symbols)?)?;
    image.append(file.part(&(layout.old.tail()..file.len()))?)?;
    Ok(image)
}

/// The last step of every change: drops the certificate, and arranges for a new checksum.
/// `image` ends with the tail of `old`, so the certificate lies at the same distance from the end of both.
pub(super) fn finish(mut image: Plan, old: &View, headers: &Headers) -> Result<Rewritten> {
    if let Some(certificate) = headers.certificate(old)? {
        let moved = |offset: u64| image.len() - (old.len() - offset);
        image = without(&image, 0..image.len(), Some(moved(certificate.start)..moved(certificate.end)))?;
    }
    if headers.directory(pe::IMAGE_DIRECTORY_ENTRY_SECURITY).is_some() {
        let entry = directory_offset(headers, pe::IMAGE_DIRECTORY_ENTRY_SECURITY);
        image.overwrite(entry, vec![0; size_of::<pe::ImageDataDirectory>()])?;
    }
    narrow::<u32>(image.len(), "the size of the image")?;
    let offset = headers.optional_field(offset_of!(pe::ImageOptionalHeader64, check_sum));
    image.overwrite(offset, vec![0; 4])?;
    let last_pass = move |written: &View| Ok((offset, checksum(written)?.to_le_bytes().to_vec()));
    Ok(Rewritten { plan: image, last_passes: vec![Box::new(last_pass)] })
}

/// The sum of all 16-bit words, with carries added back in, plus the length. Summing them two at
/// a time gives the same.
fn checksum(image: &View) -> Result<u32> {
    let mut sum = 0;
    image.visit(&(0..image.len()), |_, chunk| {
        let (words, rest) = chunk.as_chunks();
        for word in words {
            sum += u64::from(u32::from_le_bytes(*word));
        }
        sum += decode(object::Endianness::Little, rest);
    })?;
    while sum > 0xffff {
        sum = (sum & 0xffff) + (sum >> 16);
    }
    Ok((sum + image.len()) as u32)
}

fn header(section: &Section, layout: &Layout) -> Result<pe::ImageSectionHeader> {
    let moved = |offset| field(layout.offset(wide(offset)), OFFSET);
    Ok(pe::ImageSectionHeader {
        virtual_address: field(section.address, ADDRESS)?,
        virtual_size: field(section.size, ADDRESS)?,
        pointer_to_raw_data: field(section.offset, OFFSET)?,
        size_of_raw_data: field(section.file_size, OFFSET)?,
        pointer_to_relocations: moved(section.header.pointer_to_relocations)?,
        pointer_to_linenumbers: moved(section.header.pointer_to_linenumbers)?,
        ..section.header
    })
}

fn patch_sizes(layout: &Layout, patches: &mut Patches) -> Result<()> {
    use pe::ImageOptionalHeader64 as Optional;
    let old = layout.old;
    let count: u16 = narrow(layout.sections.len(), "the number of sections")?;
    let at = offset_of!(pe::ImageNtHeaders64, file_header.number_of_sections);
    patches.add(old.start + at as u64, count.to_le_bytes().to_vec());

    // Linkers differ in what they count, so only the change is applied.
    let adjust = |total: U32<LE>, flag, size: fn(&Section) -> u64| {
        let sum = |sections: &[Section]| sections.iter().filter(|section| section.has(flag)).map(size).sum::<u64>();
        (wide(total) + sum(&layout.sections)).saturating_sub(sum(&old.sections))
    };
    let Optional { size_of_initialized_data: data, size_of_uninitialized_data: zeros, .. } = old.optional;
    let data = adjust(data, pe::IMAGE_SCN_CNT_INITIALIZED_DATA, |section| section.file_size);
    let zeros = adjust(zeros, pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA, |section| section.size);
    [
        (offset_of!(Optional, size_of_initialized_data), data),
        (offset_of!(Optional, size_of_uninitialized_data), zeros),
        (offset_of!(Optional, size_of_image), layout.image_size),
        (offset_of!(Optional, size_of_headers), layout.headers_size),
    ]
    .into_iter()
    .try_for_each(|(at, value)| patches.add_field(old.optional_field(at), value))
}

fn directory_offset(headers: &Headers, index: usize) -> u64 {
    headers.directories_offset + (index * size_of::<pe::ImageDataDirectory>()) as u64
}

/// `len` is that of the changed section's contents.
fn patch_directories(layout: &Layout, len: u64, patches: &mut Patches) -> Result<()> {
    let changed = &layout.sections[layout.changed];
    for (index, directory) in layout.old.directories.iter().enumerate() {
        let offset = directory_offset(layout.old, index);
        match index {
            pe::IMAGE_DIRECTORY_ENTRY_RESOURCE if changed.name == RESOURCE_SECTION => {
                patches.add_field(offset, changed.address)?;
                patches.add_field(offset + offset_of!(pe::ImageDataDirectory, size) as u64, len)?;
            }
            pe::IMAGE_DIRECTORY_ENTRY_SECURITY => {}
            _ => patches.add_field(offset, layout.address(wide(directory.virtual_address)))?,
        }
    }
    Ok(())
}

/// A debugger finds the name of the PDB file by its offset, not by its address.
fn patch_debug_entries(file: &View, layout: &Layout, patches: &mut Patches) -> Result<()> {
    let Some((offset, mut entries)) = layout.old.debug_entries(file)? else { return Ok(()) };
    for entry in &mut entries {
        entry.address_of_raw_data = field(layout.address(wide(entry.address_of_raw_data)), ADDRESS)?;
        entry.pointer_to_raw_data = field(layout.offset(wide(entry.pointer_to_raw_data)), OFFSET)?;
    }
    patches.add(offset, bytes_of_slice(&entries).to_vec());
    Ok(())
}

fn patch_symbols(file: &View, layout: &Layout, patches: &mut Patches) -> Result<()> {
    let Some(span) = layout.old.symbols.as_ref().map(|symbols| &symbols.records) else { return Ok(()) };
    let at = offset_of!(pe::ImageNtHeaders64, file_header.pointer_to_symbol_table);
    patches.add_field(layout.old.start + at as u64, layout.offset(span.start))?;

    if layout.successors.iter().copied().eq(0..layout.successors.len()) {
        return Ok(());
    }
    let mut table = file.read(span.start, span.end - span.start)?;
    let mut symbols = pod::slice_from_all_bytes_mut::<pe::ImageSymbol>(&mut table)
        .map_err(|()| ErrorKind::Damaged.because("damaged symbol table"))?
        .iter_mut();
    while let Some(symbol) = symbols.next() {
        // Symbols name their sections by number, from 1.
        let index = usize::from(symbol.section_number.get(LE)).wrapping_sub(1);
        if let Some(&successor) = layout.successors.get(index) {
            symbol.section_number.set(LE, narrow(successor + 1, "the number of sections")?);
        }
        symbols.by_ref().take(symbol.number_of_aux_symbols.into()).for_each(drop);
    }
    patches.add(span.start, table);
    Ok(())
}
