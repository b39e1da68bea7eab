//! The checks for an update of firmware. It has no headers, so the old bytes are checked before an anchor is trusted.

use std::path::Path;

use ingrain_runtime::format::{HEADER_SIZE, Header};

use crate::base::error::{IfSound, Result, fail};
use crate::base::message::{Message, message};
use crate::format::common::image::{Change, Image, Rewritten};
use crate::format::envelope::EnvelopeKind;
use crate::format::firmware::ERASED;
use crate::format::firmware::advice::FirmwareAdvice;
use crate::format::firmware::chip::Chip;
use crate::format::firmware::flash::Flash;
use crate::format::firmware::hex::IntelHex;
use crate::format::firmware::srec::Srec;
use crate::format::firmware::text::Syntax;
use crate::format::firmware::uf2::PAGE;
use crate::io::hash;
use crate::io::plan::Plan;
use crate::job::container::{Container, Found, ItemKind};
use crate::job::outputs::OutputKind;
use crate::model::partition::Partition;

/// Fails unless an anchor leads to its own data, and to spare room that holds nothing else. It does not where the
/// start-up code copies one of the two to RAM, or where parts of different builds were merged.
pub(super) fn check_anchor(flash: &Flash, found: &Found) -> Result<()> {
    let Some(site) = &found.site else { return Ok(()) };
    let Found { name, bytes, .. } = found;
    let start = site.payload_offset;
    let hash = if found.kind == ItemKind::Bundle {
        let header = bytes.read(0, HEADER_SIZE as u64).if_sound()?.unwrap_or_default();
        Header::parse(&header, bytes.len()).ok().map(|header| header.hash)
    } else {
        Some(hash::of_plan(bytes, |_, _| Ok(()))?)
    };
    if hash != Some(site.anchor.hash) {
        fail!(Damaged, "'{name}' is damaged, or is not at {start:#x}, where its anchor leads");
    }
    if !flash.is_blank(start + bytes.len()..site.payload().end)? {
        fail!(Conflict, "other data lies in the room that is reserved for '{name}', which starts at {start:#x}");
    }
    Ok(())
}

/// Fails if the file holds a partition or a self-contained section without its neighbours, and flashing it would
/// erase those.
pub(super) fn check_has_own_sectors(flash: &Flash, found: &Found) -> Result<()> {
    let Some(chip) = flash.family.and_then(Chip::of) else { return Ok(()) };
    let ours = match (&found.site, &found.partition) {
        (Some(site), _) => site.anchor_offset..site.payload().end,
        (_, Some(Partition { offset, reserve: Some(size), .. })) => *offset..offset.saturating_add(*size),
        (_, Some(partition)) => partition.offset..partition.end().next_multiple_of(chip.sector),
        _ => return Ok(()),
    };
    let Some(run) = flash.span_around(ours.start).filter(|run| chip.flash.contains(&run.start)) else { return Ok(()) };
    let comes_first = ours.start - run.start < PAGE;
    let comes_last = run.end < ours.end.saturating_add(PAGE);
    let is_alone = comes_first && comes_last && found.site.as_ref().is_none_or(|site| site.anchor.pinned);
    if is_alone && !(ours.start.is_multiple_of(chip.sector) && ours.end.is_multiple_of(chip.sector)) {
        fail!(
            Conflict,
            advice: FirmwareAdvice::UseWholeSectors { sector: chip.sector },
            "'{}', at {:#x}, shares a sector of the {}'s flash, and flashing this file would erase the rest of that",
            found.name, ours.start, chip.name
        );
    }
    Ok(())
}

/// Puts `bundle` in the partition, and erases what is left of the old one.
pub(super) fn replace_partition(flash: &Flash, partition: &Partition, bundle: &Plan) -> Result<Rewritten> {
    let Partition { name, offset, .. } = partition;
    if !partition.is_updatable {
        fail!(
            Unsupported,
            advice: FirmwareAdvice::PackAsPartition,
            "the bundle at {offset:#x} has no anchor and was not packed as a partition, so its room is unknown"
        );
    }
    let size = bundle.len();
    let room = flash.room_of(partition)?;
    if size > room {
        let fact = if partition.reserve.is_some() { "its partition has" } else { "with no stated size, it has only" };
        fail!(Limit, advice: FirmwareAdvice::EnlargePartition { size }, "'{name}' needs {size} bytes, and {fact} {room}");
    }
    if !flash.is_blank(partition.end()..offset + size)? {
        fail!(Conflict, "other data lies in the partition of '{name}', which starts at {offset:#x}");
    }
    let mut contents = bundle.clone();
    contents.fill(ERASED, partition.size.saturating_sub(size))?;
    let mut edited = flash.bytes.clone();
    edited.overwrite(*offset, contents)?;
    flash.rewrite(edited, Change::InPlace)
}

/// An update keeps the format, and a flashing tool goes by the extension. A program may have any name, so there it
/// is only a warning.
pub(super) fn check_extension(original: &Container, output: &Path) -> Result<Option<Message>> {
    let Some(named) = OutputKind::from_extension(output).ok().filter(|kind| kind.is_partition()) else {
        return Ok(None);
    };
    let fact = format!("in the format of {}, whatever its extension says", original.path.display());
    let actual = match original.envelope.kind {
        EnvelopeKind::RawFirmware => OutputKind::Bin,
        EnvelopeKind::Firmware { format: IntelHex::NAME } => OutputKind::Hex,
        EnvelopeKind::Firmware { format: Srec::NAME } => OutputKind::Srec,
        EnvelopeKind::Firmware { .. } => OutputKind::Uf2,
        _ if named == OutputKind::Bin => return Ok(None),
        _ => return Ok(Some(message!("{}: is {fact}", output.display()))),
    };
    if named != actual {
        fail!(Usage in output, "would be {fact}; convert it afterwards");
    }
    Ok(None)
}
