//! Checks that the headers of a file agree with each other. No contents are read.

use std::ops::Range;

use object::elf;
use object::write::elf::{ProgramHeader, SectionHeader};

use super::headers::{ElfFile, Extent};
use crate::base::error::{Result, fail};
use crate::format::common::spans::{Span, first_overlap};

/// Parsing has already shown that sections and loaded segments lie within the file.
pub(super) fn headers(elf: &ElfFile) -> Result<()> {
    let loads: Vec<_> = elf.loads().filter(|load| load.p_memsz > 0).collect();
    check_loads(&loads)?;
    elf.segments.iter().try_for_each(|segment| check_segment(elf, &loads, segment))?;
    elf.sections.iter().skip(1).try_for_each(|section| check_section(elf, &loads, section))?;
    check_overlaps(elf)
}

fn check_loads(loads: &[&ProgramHeader]) -> Result<()> {
    let mut end = 0;
    for load in loads {
        let address = load.p_vaddr;
        let Some(top) = address.checked_add(load.p_memsz).filter(|_| load.p_filesz <= load.p_memsz) else {
            fail!(Damaged, "the segment at {address:#x} has an impossible size");
        };
        if address < end {
            fail!(Damaged, "the segment at {address:#x} does not lie above the one before it");
        }
        if !address.wrapping_sub(load.p_offset).is_multiple_of(load.p_align.max(1)) {
            fail!(Damaged, "the segment at {address:#x} has an offset that does not match its alignment");
        }
        end = top;
    }
    Ok(())
}

/// Whether `span` of the file is what a loader maps at `address`.
fn is_mapped(loads: &[&ProgramHeader], span: &Range<u64>, address: u64) -> bool {
    let below = loads[..loads.partition_point(|load| load.p_vaddr <= address)].last();
    below.is_some_and(|load| load.in_file().covers(span) && span.start - load.p_offset == address - load.p_vaddr)
}

fn check_segment(elf: &ElfFile, loads: &[&ProgramHeader], segment: &ProgramHeader) -> Result<()> {
    let span = segment.in_file();
    if segment.p_type == elf::PT_NULL || span.is_empty() {
        return Ok(());
    }
    let is_read_in_memory = match segment.p_type {
        elf::PT_PHDR | elf::PT_DYNAMIC | elf::PT_TLS | elf::PT_GNU_EH_FRAME | elf::PT_GNU_PROPERTY => true,
        // The kernel reads these from the file, so they may have no address.
        elf::PT_INTERP | elf::PT_NOTE => segment.p_vaddr != 0,
        _ => false,
    };
    if segment.p_type == elf::PT_PHDR && span != elf.segment_table {
        fail!(Damaged, "PT_PHDR does not match the table of program headers");
    }
    if is_read_in_memory && !is_mapped(loads, &span, segment.p_vaddr) {
        fail!(Damaged, "the segment at offset {:#x} is not loaded at its address", span.start);
    }
    if span.start > elf.file.len() {
        fail!(Damaged, "the segment at offset {:#x} lies outside the file", span.start);
    }
    Ok(())
}

fn check_section(elf: &ElfFile, loads: &[&ProgramHeader], section: &SectionHeader) -> Result<()> {
    let span = section.in_file();
    let is_loaded = section.sh_flags.contains(elf::SHF_ALLOC) && !span.is_empty();
    let fault = if section.sh_link as usize >= elf.sections.len() {
        "links to a section that is missing"
    } else if is_loaded && !is_mapped(loads, &span, section.sh_addr) {
        "is not loaded at its address"
    } else {
        return Ok(());
    };
    fail!(Damaged, "the section '{}' {fault}", String::from_utf8_lossy(elf.name_of(section)))
}

fn check_overlaps(elf: &ElfFile) -> Result<()> {
    let tables = [0..elf.encoder.file_header_size(), elf.segment_table.clone(), elf.section_table.clone()];
    match first_overlap(elf.sections.iter().map(Extent::in_file).chain(tables)) {
        Some(offset) => fail!(Damaged, "two sections or header tables overlap at {offset:#x}"),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Embed, Input};

    fn library() -> ElfFile {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("libdata.so");
        std::fs::write(folder.path().join("data"), "data").unwrap();
        let mut embed = Embed::default();
        embed.inputs.push(Input::named("data", folder.path().join("data")));
        embed.output.path = Some(path.clone());
        embed.output.targets = vec!["x86_64-linux-gnu".parse().unwrap()];
        embed.run().unwrap();
        ElfFile::parse(&std::fs::read(path).unwrap().into()).unwrap()
    }

    #[test]
    fn each_kind_of_contradiction_is_found() {
        let sound = library();
        headers(&sound).unwrap();
        let assert_finds = |damage: fn(&mut ElfFile), words: &str| {
            let mut elf = sound.clone();
            damage(&mut elf);
            let message = headers(&elf).unwrap_err().to_string();
            assert!(message.contains(words), "{message}");
        };
        assert_finds(|elf| elf.segments[1].p_offset += 8, "alignment");
        assert_finds(|elf| elf.segments[1].p_memsz = 1, "impossible size");
        assert_finds(|elf| elf.segments.swap(1, 2), "does not lie above");
        assert_finds(|elf| elf.segments[3].p_vaddr += 8, "is not loaded at its address");
        assert_finds(|elf| elf.sections[2].sh_addr += 4, "'.note.ingrain' is not loaded");
        assert_finds(|elf| elf.sections[2].sh_link = 99, "missing");
        assert_finds(|elf| elf.sections[2].sh_size += 16, "overlap");
        assert_finds(|elf| elf.segment_table.end += 56, "overlap");
    }
}
