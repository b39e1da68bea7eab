//! Reads a firmware program from any kind of file that gives its addresses, and lets a partition join it.

use std::ops::Range;

use super::common::image::{Change, Image};
use super::common::patches::Patches;
use super::common::spans::{join, overlapping};
use super::detect::{FileType, detect};
use super::elf::patcher::ElfImage;
use super::envelope::{self, Member};
use super::firmware::advice::FirmwareAdvice;
use super::firmware::flash::Flash;
use super::firmware::{ADDRESS_SPACE, Program};
use crate::base::error::{Result, fail};
use crate::io::plan::{Plan, View};

pub(crate) fn read(file: &View) -> Result<Program> {
    let members = match detect(file)? {
        FileType::Elf { is_object: false, .. } => return of_elf(file),
        FileType::IntelHex | FileType::Srec | FileType::Utf16Records | FileType::Uf2 => {
            envelope::open(file.clone())?.members
        }
        _ => fail!(Input, "does not say where in flash it lies; give the program as ELF, Intel HEX, S-records or UF2"),
    };
    match <[Member; 1]>::try_from(members) {
        Ok([Member { program: Some(program), .. }]) if !program.spans.is_empty() => Ok(program),
        Err(members) if members.len() > 1 => {
            fail!(Unsupported, "is for {} families or boards; give the file for one of them", members.len())
        }
        _ => fail!(Input, "holds nothing for flash"),
    }
}

fn of_elf(file: &View) -> Result<Program> {
    let elf = ElfImage::parse(file)?;
    if elf.can_move_payloads() {
        fail!(Input, "is a program for an operating system, and not firmware");
    }
    let mut patches = Patches::default();
    let mut spans = Vec::new();
    for (address, contents) in elf.stored_sections()? {
        let Some(end) = address.checked_add(contents.len()).filter(|end| *end <= ADDRESS_SPACE) else {
            fail!(Limit, "has data at {address:#x}, past the highest address, 0xffffffff");
        };
        spans.push(address..end);
        patches.add(address, contents);
    }
    if spans.is_empty() {
        fail!(Input, "has no section for flash");
    }
    let flash = patches.apply(&Program::empty().flash)?;
    Ok(Program { flash, spans: join(spans, 0), entry: Some(elf.entry()), ..Program::empty() })
}

/// `edited` is the program's flash with a partition at `span`. Fails if the two share a sector of `sector` bytes.
pub(crate) fn check_and_mend(program: &Program, edited: Plan, span: &Range<u64>, sector: u64) -> Result<Plan> {
    let image = Flash::scan(program.clone(), None)?;
    let address = span.start;
    // Erased bytes may have been trimmed off the room of the program's own payloads.
    let partitions = image.partitions.iter().map(|it| it.offset..it.offset.saturating_add(it.reserve.unwrap_or(0)));
    let rooms = image.sites.iter().map(|site| site.payload()).chain(partitions);
    let taken = join(program.spans.iter().cloned().chain(rooms), 0);
    let sectors = span.start / sector * sector..span.end.next_multiple_of(sector);
    if let [first, ..] = overlapping(&taken, &sectors) {
        let how = if overlapping(&taken, span).is_empty() { "shares a sector with" } else { "overlaps" };
        fail!(
            Conflict,
            advice: FirmwareAdvice::MovePartition,
            "has data from {:#x} to {:#x}, and the partition at {address:#x} {how} it", first.start, first.end - 1
        );
    }
    // A checksum or signature may cover the erased flash that the partition takes.
    Ok(image.rewrite(edited, Change::InPlace)?.plan)
}
