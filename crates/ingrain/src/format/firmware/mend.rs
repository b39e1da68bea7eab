//! Brings the checksums in flash up to date after a change.

use std::ops::Range;

use super::advice::FirmwareAdvice;
use super::boot::{BootImage, Protection};
use super::checksum::search::Search;
use super::memory::unerased_end;
use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::io::plan::Plan;

/// Computes again each checksum that covers `changes`, or fails if one needs more than that. They are those of the
/// boot images, and those that `search` finds.
pub(super) fn mend(images: &[BootImage], search: &Search, changes: &[Range<u64>], edited: &mut Plan) -> Result<()> {
    let mut declared = Vec::new();
    for image in images.iter().filter(|image| image.covers_any(changes)) {
        declared.extend(image.checks()?.iter().map(|check| check.offset));
        let end = image.span.end;
        if end < search.changed.end && unerased_end(edited, end..search.changed.end)? > end {
            fail!(Limit, "the new data would pass the end of the {} image at {:#x}", image.kind, image.span.start);
        }
    }

    let mut undeclared = Vec::new();
    for (offset, check) in search.run()?.into_iter().filter(|(offset, _)| !declared.contains(offset)) {
        let check = check.ok_or_else(|| cannot_mend(offset))?;
        let span = check.covered[0].start..offset;
        let protection = Protection::Checks(vec![check]);
        undeclared.push(BootImage { kind: "raw", header: span.start, span, protection, segments: Vec::new() });
    }

    // The smallest first, since another may cover its checksum.
    let mut images: Vec<_> = images.iter().chain(&undeclared).collect();
    images.sort_by_key(|image| image.span.end - image.span.start);
    for image in images {
        if image.covers_any(&edited.spans_unlike(search.flash)) {
            image.recompute(search.flash, edited)?;
        }
    }
    Ok(())
}

pub(crate) fn cannot_mend(address: u64) -> Error {
    let fact = format!("has a checksum at {address:#x} that covers the change, in a layout that ingrain does not know");
    ErrorKind::Unsupported.because(fact).advising(FirmwareAdvice::UpdateBefore { step: "add the checksum to" })
}
