//! Plans the file for a layout: splices the new bytes in, then updates every file offset.

use std::cmp::Ordering;
use std::ops::Range;

use object::write::macho::{Encoder, MachHeader, SegmentCommand};
use object::{LittleEndian, macho};

use super::layout::Layout;
use super::linkedit::{self, ChainedFixups};
use super::parse::{Binary, Command, Field, Segment, has_bytes};
use super::sign::{self, Signer};
use super::symbols;
use crate::base::error::{Result, fail};
use crate::base::size::{align_up, narrow};
use crate::format::common::image::{LastPass, Rewritten};
use crate::format::common::patches::Patches;
use crate::format::common::spans::Span;
use crate::io::plan::Plan;

/// Where a `linkedit_data_command` has its offset and size.
const DATA_OFFSET: Field = (8, 4);
const DATA_SIZE: Field = (12, 4);

pub(super) fn plan(binary: &Binary, mut edited: Plan, mut layout: Layout, signer: Option<Signer>) -> Result<Rewritten> {
    let mut commands = binary.commands.clone();
    let old_linkedit = layout.segments[layout.linkedit].offsets();
    let is_added = layout.segments.len() > binary.segments.len();
    let check_in_linkedit = |span: &Range<u64>| match old_linkedit.covers(span) {
        true => Ok(()),
        false => fail!(Damaged, "damaged file: the table at {:#x} lies outside __LINKEDIT", span.start),
    };

    let mut splices = Patches::default();
    if let Some(changed) = &layout.changed {
        symbols::update(binary, &layout, changed, &mut edited)?;
        splices.splice(changed.removed.clone(), Plan::default());
        splices.splice(changed.inserted_at..changed.inserted_at, changed.contents.clone());
        if is_added && let Some(fixups) = ChainedFixups::of(binary)? {
            let span = fixups.span.clone();
            check_in_linkedit(&span)?;
            let table = fixups.with_segment(changed.new)?;
            set_in_all(&mut commands, macho::LC_DYLD_CHAINED_FIXUPS, DATA_SIZE, table.len() as u64)?;
            splices.splice(span, table.into());
        }
    }
    for command in commands.iter_mut().filter(|command| command.kind != macho::LC_SEGMENT_64) {
        for &field in linkedit::offset_fields(command.kind)? {
            let offset = command.get(field)?;
            command.set(field, splices.new_offset(offset))?;
        }
    }
    move_segments(&mut layout, &splices)?;

    let mut linkedit_end = splices.new_offset(old_linkedit.end);
    let signature = binary.table(macho::LC_CODE_SIGNATURE)?.map(|old| (splices.new_offset(old.start), old));
    let mut file = splices.apply(&edited)?;
    let mut last_passes = Vec::<LastPass>::new();
    if let (Some(signer), Some((code_end, old))) = (signer, signature) {
        check_in_linkedit(&old)?;
        if old_linkedit.end - old.end >= sign::ALIGN {
            fail!(Unsupported, "has data after its signature in __LINKEDIT, so it cannot be signed again");
        }
        let appended = file.slice(linkedit_end, file.len() - linkedit_end)?;
        let signer = signer.with_info_plist(binary, &edited)?;
        file = file.slice(0, code_end)?;
        let offset = file.align(sign::ALIGN)?;
        let size = signer.size(offset)?;
        file.fill(0, size)?;
        linkedit_end = file.len();
        file.append(appended)?;
        set_in_all(&mut commands, macho::LC_CODE_SIGNATURE, DATA_OFFSET, offset)?;
        set_in_all(&mut commands, macho::LC_CODE_SIGNATURE, DATA_SIZE, size)?;
        last_passes.push(Box::new(move |written| Ok((offset, signer.sign(&written.slice(0, offset)?)?))));
    }
    let linkedit = &mut layout.segments[layout.linkedit].header;
    linkedit.filesize = linkedit_end - linkedit.fileoff;
    linkedit.vmsize = align_up(linkedit.filesize, binary.page_size())?;

    file.overwrite(0, header_and_commands(binary, &layout, &commands, is_added)?)?;
    Ok(Rewritten { plan: file, last_passes })
}

fn move_segments(layout: &mut Layout, splices: &Patches) -> Result<()> {
    let Some(changed) = &layout.changed else { return Ok(()) };
    let changed_offset = splices.new_offset(changed.inserted_at) - changed.contents.len();
    for (index, Segment { header, sections }) in layout.segments.iter_mut().enumerate() {
        let old_offset = header.fileoff;
        header.fileoff = match index.cmp(&changed.new) {
            // An empty segment at the point of insertion must stay before it: dyld wants offsets in order.
            Ordering::Less => splices.new_offset(old_offset).min(changed_offset),
            Ordering::Equal => changed_offset,
            Ordering::Greater => splices.new_offset(old_offset),
        };
        for section in sections.iter_mut().filter(|section| index == changed.new || has_bytes(section)) {
            let within = match index == changed.new {
                true => section.addr - header.vmaddr,
                false => u64::from(section.offset).saturating_sub(old_offset),
            };
            section.offset = narrow(header.fileoff + within, "the offset of a section")?;
            section.reloff = narrow(splices.new_offset(section.reloff.into()), "the offset of relocations")?;
        }
    }
    Ok(())
}

fn header_and_commands(binary: &Binary, layout: &Layout, commands: &[Command], is_added: bool) -> Result<Vec<u8>> {
    let encoder = Encoder::new(LittleEndian, true);
    let mut bytes = Vec::new();
    let mut segments = layout.segments.iter().enumerate();
    for command in commands {
        if command.kind != macho::LC_SEGMENT_64 {
            bytes.extend(&command.bytes);
            continue;
        }
        for (index, Segment { header, sections }) in segments.by_ref() {
            encoder.segment_command(&mut bytes, &SegmentCommand { nsects: sections.len() as u32, ..*header });
            sections.iter().for_each(|section| encoder.section_header(&mut bytes, section));
            // An added segment comes in just before the command of `__LINKEDIT`.
            if !is_added || index + 1 != layout.linkedit {
                break;
            }
        }
    }
    let ncmds = commands.len() as u32 + u32::from(is_added);
    let sizeofcmds = bytes.len() as u32;
    let mut header = Vec::new();
    encoder.mach_header(&mut header, &MachHeader { ncmds, sizeofcmds, ..binary.header });
    Ok([header, bytes].concat())
}

fn set_in_all(commands: &mut [Command], kind: macho::LoadCommandType, field: Field, value: u64) -> Result<()> {
    commands.iter_mut().filter(|command| command.kind == kind).try_for_each(|command| command.set(field, value))
}
