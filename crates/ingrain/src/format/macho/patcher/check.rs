//! Checks a file's load commands against the rules of dyld and the signing tools.

use object::macho;

use super::linkedit::{self, ChainedFixups};
use super::parse::{Binary, HEADER_SIZE, Segment, has_bytes, offsets, text};
use crate::base::error::{Result, fail};
use crate::format::common::spans::first_overlap;
use crate::format::macho::object::LINKEDIT;

/// Parsing has already shown that all segments and sections lie within the file.
pub(super) fn check(binary: &Binary) -> Result<()> {
    if first_overlap(binary.segments.iter().map(Segment::addresses)).is_some() {
        fail!(Damaged, "one segment lies over another in memory");
    }
    if first_overlap(binary.segments.iter().map(Segment::offsets)).is_some() {
        fail!(Damaged, "one segment lies over another in the file");
    }
    let commands = 0..HEADER_SIZE + u64::from(binary.header.sizeofcmds);
    let filled = binary.section_headers().filter(|section| has_bytes(section));
    if first_overlap(filled.map(offsets).chain([commands])).is_some() {
        fail!(Damaged, "a section lies over another, or over the load commands");
    }
    binary.segments.iter().filter(|segment| segment.header.vmsize > 0).try_for_each(check_sections)?;
    check_tables(binary)
}

fn check_sections(segment: &Segment) -> Result<()> {
    for section in segment.sections.iter().filter(|section| section.size > 0) {
        let is_sound = section.addr.checked_sub(segment.header.vmaddr).is_some_and(|within| {
            let is_in_file = within + section.size <= segment.header.filesize
                && u64::from(section.offset) == segment.header.fileoff + within;
            within + section.size <= segment.header.vmsize && (is_in_file || !has_bytes(section))
        });
        if !is_sound {
            fail!(Damaged, "the section {} is not where {} maps it", text(&section.sectname), segment.name());
        }
    }
    Ok(())
}

fn check_tables(binary: &Binary) -> Result<()> {
    let Some(linkedit) = binary.segment_named(LINKEDIT) else { return Ok(()) };
    let tables = binary.segments[linkedit].offsets();
    let has_tables = |kind| ![macho::LC_SEGMENT_64, macho::LC_NOTE].contains(&kind);
    for command in binary.commands.iter().filter(|command| has_tables(command.kind)) {
        for &field in linkedit::offset_fields(command.kind)? {
            let offset = command.get(field)?;
            if offset != 0 && !(tables.start..=tables.end).contains(&offset) {
                fail!(Damaged, "the table at {offset:#x} lies outside __LINKEDIT");
            }
        }
    }
    if binary.table(macho::LC_CODE_SIGNATURE)?.is_some_and(|signature| signature.end > tables.end) {
        fail!(Damaged, "the signature runs past __LINKEDIT");
    }
    if ChainedFixups::of(binary)?.is_some_and(|fixups| fixups.starts.len() < linkedit) {
        fail!(Damaged, "the chained fixups count too few segments");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linked(name: &str) -> Binary {
        let path = format!("{}/../ingrain-cli/tests/fixtures/patchers/{name}", env!("CARGO_MANIFEST_DIR"));
        Binary::parse(&std::fs::read(path).unwrap().into()).unwrap()
    }

    #[test]
    fn a_linkers_commands_pass_and_each_fault_is_seen() {
        // The segment at 1 is `__TEXT`.
        let faults: [fn(&mut Binary); 5] = [
            |binary| binary.segments[1].header.vmsize += 1,
            |binary| binary.segments[1].header.filesize += 1,
            |binary| binary.header.sizeofcmds += 0x4000,
            |binary| binary.segments[1].sections[0].addr += 1,
            |binary| binary.segments.last_mut().unwrap().header.filesize = 1,
        ];
        for name in ["ld64-x86_64.macho", "lld-arm64.macho"] {
            check(&linked(name)).unwrap();
            for (number, fault) in faults.iter().enumerate() {
                let mut binary = linked(name);
                fault(&mut binary);
                assert!(check(&binary).is_err(), "{name}: fault {number}");
            }
        }
    }
}
