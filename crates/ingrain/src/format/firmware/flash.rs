//! Flash as an image: the anchors, partitions and boot images in it. Nothing in it can move.

use std::ops::Range;
use std::slice;

use super::boot::{BootImage, rp2350};
use super::checksum::search::Search;
use super::marks::{MAGIC_LEN, Marks};
use super::mend::mend;
use super::{ADDRESS_SPACE, ERASED, Program};
use crate::base::error::{IfSound, Result, fail};
use crate::base::size::MIB;
use crate::format::common::image::{Change, Image, Part, Rewritten, Site};
use crate::format::common::scan::scan;
use crate::format::common::spans::{hull, join, overlap, overlapping};
use crate::format::firmware::advice::FirmwareAdvice;
use crate::io::plan::{Plan, View};
use crate::model::anchor::{Anchor, PayloadKind};
use crate::model::partition::Partition;

/// How much erased flash a payload or image may take in. Without a limit, a tiny file could claim gigabytes.
const MAX_ERASED: u64 = 64 * MIB;

#[derive(Default)]
pub(crate) struct Flash {
    pub bytes: View,
    /// The addresses that the file has data for, sorted.
    spans: Vec<Range<u64>>,
    /// UF2's name for the chip.
    pub family: Option<u32>,
    marks: Marks,
    pub sites: Vec<Site>,
    pub partitions: Vec<Partition>,
    /// The smallest first. None lies in a payload, where it would only be data.
    pub boot_images: Vec<BootImage>,
}

impl Flash {
    /// Reads the program's data once. A changed copy of `earlier` is not searched again, since nothing in it has moved.
    pub fn scan(Program { flash: bytes, spans, family, .. }: Program, earlier: Option<&Self>) -> Result<Self> {
        let marks = earlier.map_or_else(|| Marks::find(&bytes, &spans), |earlier| Ok(earlier.marks.clone()))?;
        let limit = spans.iter().map(|span| span.end - span.start).sum::<u64>() + MAX_ERASED;
        let mut flash = Self { bytes, spans, family, marks: marks.clone(), ..Self::default() };

        for offset in marks.bundles {
            if flash.partitions.last().is_none_or(|outer| outer.end() <= offset) {
                flash.partitions.extend(Partition::read(&flash.bytes, offset, limit)?);
            }
        }
        let bundles: Vec<_> = flash.partitions.iter().map(|bundle| bundle.offset..bundle.end()).collect();

        for (offset, parse) in marks.boot_images.into_iter().filter(|(offset, _)| !is_in(&bundles, *offset)) {
            let Some(image) = parse(&flash.bytes, offset).if_sound()?.flatten() else { continue };
            if image.hashed_len() <= limit && image.segments.iter().all(|segment| segment.span.end <= flash.end()) {
                flash.boot_images.push(image);
            }
        }
        flash.boot_images.sort_by_key(|image| image.span.end - image.span.start);

        let anchors = marks.anchors.into_iter().filter(|offset| !is_in(&bundles, *offset));
        let locate = |anchor: &Anchor, offset| flash.locate(anchor, offset).filter(|_| anchor.size <= limit);
        flash.sites = scan(&flash.bytes, anchors.map(|offset| offset..offset + MAGIC_LEN), locate)?;

        // Only the part in use, so that nothing is overlooked which was put in a payload's spare room.
        let payloads = join(flash.sites.iter().map(Site::used), 0);
        flash.partitions.retain(|bundle| !is_in(&payloads, bundle.offset));
        flash.boot_images.retain(|image| !is_in(&payloads, image.header));
        Ok(flash)
    }

    pub fn holds_our_data(&self) -> bool {
        !self.sites.is_empty() || !self.partitions.is_empty()
    }

    /// Fails if an image hides its contents, which may be why none of our data was found.
    pub fn check_is_legible(&self) -> Result<()> {
        self.boot_images.iter().filter(|image| image.is_opaque()).try_for_each(|image| image.checks().map(drop))
    }

    /// Checks the checksums and hashes of the boot images that hold our data.
    pub fn verify_boot_images(&self) -> Result<()> {
        let ours = self.our_spans();
        self.boot_images.iter().filter(|image| image.covers_any(&ours)).try_for_each(|image| image.verify(&self.bytes))
    }

    /// Whether `span` holds only what tools fill a gap with.
    pub fn is_blank(&self, span: Range<u64>) -> Result<bool> {
        let has_data = |chunk: &[u8]| !chunk.iter().fold(true, |so_far, byte| so_far & matches!(*byte, 0 | ERASED));
        for data in overlapping(&self.spans, &span) {
            if self.bytes.any_chunk(&overlap(data, &span), has_data)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// How large a partition's bundle may become. With no stated size, it can grow only if it is alone in its file.
    pub fn room_of(&self, partition: &Partition) -> Result<u64> {
        let rest = ADDRESS_SPACE - partition.offset;
        Ok(match partition.reserve {
            Some(reserve) => reserve.min(rest),
            None if self.spans[0].start == partition.offset && self.is_blank(partition.end()..ADDRESS_SPACE)? => rest,
            None => partition.size,
        })
    }

    /// What may be a file in another format: the first run of data, and the contents of each U-Boot image that holds
    /// data of ours.
    pub fn files(&self) -> Result<Vec<View>> {
        let ours = self.our_spans();
        let contents = self.boot_images.iter().filter(|image| image.covers_any(&ours)).filter_map(BootImage::contents);
        let spans = self.spans.first().cloned().into_iter().chain(contents);
        spans.map(|span| self.bytes.part(&span)).collect()
    }

    /// The run of data that holds `address`.
    pub fn span_around(&self, address: u64) -> Option<&Range<u64>> {
        overlapping(&self.spans, &(address..address + 1)).first()
    }

    fn our_spans(&self) -> Vec<Range<u64>> {
        let bundles = self.partitions.iter().map(|bundle| bundle.offset..bundle.end());
        join(self.sites.iter().map(Site::payload).chain(bundles), 0)
    }

    /// The whole partition at `address`, if it lies among other data.
    fn member_at(&self, address: u64) -> Option<Range<u64>> {
        let partition = self.partitions.iter().find(|partition| partition.offset == address)?;
        let span = address..address.saturating_add(partition.reserve.unwrap_or(partition.size));
        (span.end <= self.end() && span != (self.spans[0].start..self.end())).then_some(span)
    }

    /// The address after the last data.
    fn end(&self) -> u64 {
        self.spans.last().map_or(0, |span| span.end)
    }

    /// An anchor's distance is between run-time addresses. An ESP image stores its segments elsewhere.
    fn locate(&self, anchor: &Anchor, offset: u64) -> Option<u64> {
        let follow = |address: u64| {
            let payload = address.wrapping_add_signed(anchor.distance);
            if anchor.is_64 { payload } else { payload % ADDRESS_SPACE }
        };
        let mapped = self.boot_images.iter().find_map(|image| {
            let own = image.segments.iter().find(|segment| segment.span.contains(&offset))?;
            Some((&image.segments, follow(own.address + (offset - own.span.start))))
        });
        let start = match mapped {
            Some((segments, address)) => segments.iter().find_map(|segment| {
                let start = segment.span.start.checked_add(address.checked_sub(segment.address)?)?;
                (start.checked_add(anchor.capacity)? <= segment.span.end).then_some(start)
            })?,
            None => follow(offset),
        };
        // Erased bytes may have been trimmed off the file, but not a bundle's header or a resource's NUL.
        let needed = if anchor.kind == PayloadKind::Resource { anchor.size } else { 0 };
        (start.checked_add(needed)? < self.end()).then_some(start)
    }
}

fn is_in(spans: &[Range<u64>], offset: u64) -> bool {
    !overlapping(spans, &(offset..offset + 1)).is_empty()
}

/// Fails if an ELF file holds a sealed RP2350 image, as it does after picotool has sealed it.
pub(crate) fn check_is_not_sealed(file: &View, sites: &[Site]) -> Result<()> {
    let payloads = join(sites.iter().map(Site::payload), 0);
    for (offset, _) in Marks::find(file, slice::from_ref(&(0..file.len())))?.boot_images {
        if !is_in(&payloads, offset) && rp2350::parse(file, offset)?.is_some() {
            fail!(
                Signed,
                advice: FirmwareAdvice::UpdateBefore { step: "seal" },
                "is a sealed RP2350 image, and would not boot if changed"
            );
        }
    }
    Ok(())
}

impl Image for Flash {
    fn sites(&self) -> Result<Vec<Site>> {
        Ok(self.sites.clone())
    }

    fn sections(&self) -> Result<Vec<Part>> {
        fail!(Unsupported, "is a firmware image, which has no sections")
    }

    /// Unlike other images, this reads the new bytes. It also judges signatures, which matter only if they cover the change.
    fn rewrite(&self, mut edited: Plan, change: Change) -> Result<Rewritten> {
        let Change::InPlace = change else { fail!(Unsupported, "is a firmware image, in which nothing can move") };
        let changes = edited.spans_unlike(&self.bytes);
        if let Some(changed) = hull(&changes, &(0..ADDRESS_SPACE)) {
            let member = self.member_at(changed.start);
            let search = Search { flash: &self.bytes, spans: &self.spans, changed, crcs: &self.marks.crcs, member };
            mend(&self.boot_images, &search, &changes, &mut edited)?;
        }
        Ok(edited.into())
    }
}
