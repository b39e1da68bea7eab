//! Puts the new file together, in the order of the diagram in the parent module.

use object::write::elf::FileHeaderLayout;

use super::headers::{ElfFile, Extent};
use super::layout::Layout;
use super::room;
use super::sections::Sections;
use crate::base::error::Result;
use crate::base::size::narrow;
use crate::format::common::patches::{Patches, without};
use crate::format::common::spans::Span;
use crate::io::plan::{Piece, Plan};

/// `old` is the old file, with its references already corrected.
pub(super) fn plan(elf: &ElfFile, layout: &Layout, sections: &Sections, old: &Plan) -> Result<Plan> {
    let counts = FileHeaderLayout {
        e_phoff: elf.segment_table.start,
        segment_num: narrow(layout.segments.len(), "the number of segments")?,
        e_shoff: sections.table_offset,
        section_num: narrow(sections.headers.len(), "the number of sections")?,
        shstrtab_index: narrow(sections.indices.get(elf.names_index).copied().unwrap_or(0), "a section's index")?,
    };
    let mut file = loaded(elf, layout, old)?;

    let mut front = Patches::default();
    let mut header = Vec::new();
    elf.encoder.file_header(&mut header, &elf.header, &counts)?;
    front.add(0, header);
    front.add(counts.e_phoff, segment_table(elf, layout, sections));
    let (mut annexed, slid): (Vec<_>, Vec<_>) = layout.moved.iter().partition(|moved| moved.is_in_annex);
    for moved in slid {
        front.add(moved.offset, moved.block.contents(old)?);
    }
    file = front.apply(&file)?;

    annexed.sort_by_key(|moved| moved.offset);
    for moved in annexed {
        file.append_at(moved.offset, moved.block.contents(old)?)?;
    }
    for (span, offset) in &sections.carried {
        file.append_at(*offset, old.part(span)?)?;
    }
    if let [_, headers @ ..] = &sections.headers[..] {
        let mut table = Vec::new();
        elf.encoder.null_section_header(&mut table, &counts);
        headers.iter().for_each(|header| elf.encoder.section_header(&mut table, header));
        file.append_at(sections.names_offset, sections.names.clone().into())?;
        file.append_at(sections.table_offset, table.into())?;
    }
    if !elf.encoder.is_64() {
        narrow::<u32>(file.len(), "the size of the file")?;
    }
    let (span, offset) = &sections.appended;
    file.append_at(*offset, old.part(span)?)?;
    Ok(file)
}

/// The loaded bytes, with zeros wherever something has moved away.
fn loaded(elf: &ElfFile, layout: &Layout, old: &Plan) -> Result<Plan> {
    let mut vacated = Patches::default();
    let leftovers = room::leftovers(elf)?;
    let tables = [&elf.segment_table, &elf.section_table];
    for span in layout.moved.iter().map(|moved| &moved.block.span).chain(tables).chain(&leftovers) {
        vacated.add(span.start, Plan::of(span.size(), Piece::Fill(0)));
    }
    without(&vacated.apply(old)?, 0..layout.loaded_end, layout.cuts.clone())
}

fn segment_table(elf: &ElfFile, layout: &Layout, sections: &Sections) -> Vec<u8> {
    let mut segments = layout.segments.clone();
    for &index in &layout.unloaded_segments {
        let segment = &mut segments[index];
        segment.p_offset = sections.offset_of(&segment.in_file()).unwrap_or(segment.p_offset);
    }
    let mut table = Vec::new();
    segments.iter().for_each(|segment| elf.encoder.program_header(&mut table, segment));
    table
}
