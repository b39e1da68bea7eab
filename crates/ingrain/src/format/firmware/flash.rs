//! Flash as an image: the anchors, partitions and boot images in it. Nothing in it can move.

use std::ops::Range;
use std::rc::Rc;
use std::slice;

use memchr::memmem::Finder;

use super::boot::{BootImage, esp, mcuboot, rp2350};
use super::{ADDRESS_SPACE, ERASED};
use crate::base::error::{IfSound, Result, fail};
use crate::base::size::{KIB, MIB};
use crate::format::common::image::{Change, Image, Part, Rewritten, Site};
use crate::format::common::scan::scan;
use crate::format::common::spans::{join, overlap, overlapping};
use crate::format::firmware::advice::FirmwareAdvice;
use crate::io::buffer::PageBuffer;
use crate::io::plan::{Plan, View, cut};
use crate::model::anchor::{self, Anchor, PayloadKind};
use crate::model::partition::Partition;

/// Small enough to stay in the processor's cache while it is searched for each magic number.
const WINDOW: u64 = 64 * KIB;
/// The longest magic number.
const MAGIC_LEN: u64 = 8;
/// What the magic numbers of anchors and bundles both start with.
const OUR_MAGIC: &[u8] = b"\x89ingr";
/// How much erased flash a payload or image may take in. Without a limit, a tiny file could claim gigabytes.
const MAX_ERASED: u64 = 64 * MIB;

pub(crate) struct Flash {
    bytes: View,
    /// The addresses that the file has data for, sorted.
    spans: Vec<Range<u64>>,
    marks: Marks,
    pub sites: Vec<Site>,
    pub partitions: Vec<Partition>,
    /// The smallest first, since one may hold another. None lies in a payload, where it would only be data.
    pub boot_images: Vec<BootImage>,
}

type ParseImage = fn(&View, u64) -> Result<Option<BootImage>>;

/// Where magic numbers lie, each list in order.
#[derive(Clone, Default)]
struct Marks {
    anchors: Vec<u64>,
    bundles: Vec<u64>,
    boot_images: Vec<(u64, ParseImage)>,
}

impl Flash {
    /// Reads the data in `spans` once.
    pub fn scan(bytes: View, spans: Vec<Range<u64>>) -> Result<Self> {
        Self::at_marks(Marks::find(&bytes, &spans)?, bytes, spans)
    }

    /// Reads a changed copy. Nothing in it has moved, so it is not searched again.
    pub fn changed_to(&self, bytes: View, spans: Vec<Range<u64>>) -> Result<Self> {
        Self::at_marks(self.marks.clone(), bytes, spans)
    }

    fn at_marks(marks: Marks, bytes: View, spans: Vec<Range<u64>>) -> Result<Self> {
        let limit = spans.iter().map(|span| span.end - span.start).sum::<u64>() + MAX_ERASED;
        let mut flash = Self {
            bytes,
            spans,
            marks: marks.clone(),
            sites: Vec::new(),
            partitions: Vec::new(),
            boot_images: Vec::new(),
        };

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
        let used = |site: &Site| site.payload_offset..site.payload_offset + site.anchor.size;
        let payloads = join(flash.sites.iter().map(used), 0);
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
        let bundles = self.partitions.iter().map(|bundle| bundle.offset..bundle.end());
        let ours = join(self.sites.iter().map(Site::payload).chain(bundles), 0);
        self.boot_images.iter().filter(|image| image.covers_any(&ours)).try_for_each(|image| image.verify(&self.bytes))
    }

    /// Whether `span` holds only what tools fill a gap with.
    pub fn is_blank(&self, span: Range<u64>) -> Result<bool> {
        let mut is_blank = true;
        for part in overlapping(&self.spans, &span).iter().map(|data| overlap(data, &span)) {
            self.bytes.slice(part.start, part.end - part.start)?.for_each_chunk(|chunk| {
                is_blank &= chunk.iter().fold(true, |so_far, byte| so_far & matches!(*byte, 0 | ERASED));
                Ok(())
            })?;
        }
        Ok(is_blank)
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

impl Marks {
    fn find(bytes: &View, spans: &[Range<u64>]) -> Result<Self> {
        let ours = Finder::new(OUR_MAGIC);
        let magics: [(_, ParseImage); 4] = [
            (esp::DESCRIPTION_MAGIC.to_le_bytes(), esp::parse_by_description),
            (mcuboot::MAGIC.to_le_bytes(), mcuboot::parse),
            (mcuboot::MAGIC.to_be_bytes(), mcuboot::parse),
            (rp2350::MAGIC.to_le_bytes(), rp2350::parse),
        ];
        let others = magics.each_ref().map(|(magic, parse)| (Finder::new(magic), *parse));

        let mut marks = Self::default();
        let mut buffer = PageBuffer::new((WINDOW + MAGIC_LEN) as usize);
        let mut cursor = bytes.cursor();
        for span in join(spans.iter().cloned(), MAGIC_LEN).into_iter().flat_map(|span| cut(span, WINDOW)) {
            let window = &mut buffer[..((span.end + MAGIC_LEN).min(bytes.len()) - span.start) as usize];
            cursor.read_at(span.start, window)?;
            let from = |offset: u64| &window[(offset - span.start) as usize..];
            let find = |finder: &Finder| -> Vec<u64> {
                finder.find_iter(window).map(|at| span.start + at as u64).filter(|at| *at < span.end).collect()
            };
            for offset in find(&ours) {
                marks.anchors.extend(from(offset).starts_with(&anchor::MAGIC).then_some(offset));
                marks.bundles.extend(from(offset).starts_with(&ingrain_runtime::format::MAGIC).then_some(offset));
            }
            for (finder, parse) in &others {
                marks.boot_images.extend(find(finder).into_iter().map(|offset| (offset, *parse)));
            }
            let sectors = (span.start.next_multiple_of(esp::SECTOR)..span.end).step_by(esp::SECTOR as usize);
            let starts = sectors.filter(|offset| from(*offset)[0] == esp::MAGIC);
            marks.boot_images.extend(starts.map(|offset| (offset, esp::parse as ParseImage)));
        }
        cursor.finish()?;
        Ok(marks)
    }
}

/// On `Rc`, because `Unit::flash` holds it too, to reach partitions and boot images.
impl Image for Rc<Flash> {
    fn sites(&self) -> Result<Vec<Site>> {
        Ok(self.sites.clone())
    }

    fn sections(&self) -> Result<Vec<Part>> {
        fail!(Unsupported, "is a firmware image, which has no sections")
    }

    fn injected(&self) -> Result<Vec<Part>> {
        Ok(Vec::new())
    }

    /// A signature matters only if it covers the change, so `rewrite` decides.
    fn is_signed(&self) -> Result<bool> {
        Ok(false)
    }

    fn can_move_payloads(&self) -> bool {
        false
    }

    /// Unlike other images, this reads the new bytes.
    fn rewrite(&self, mut edited: Plan, change: Change) -> Result<Rewritten> {
        let Change::InPlace = change else { fail!(Unsupported, "is a firmware image, in which nothing can move") };
        for image in &self.boot_images {
            if image.covers_any(&edited.spans_unlike(&self.bytes)) {
                image.recompute(&self.bytes, &mut edited)?;
            }
        }
        Ok(edited.into())
    }
}
