//! The one pass over flash, which finds every magic number.

use std::ops::Range;

use memchr::memmem::Finder;

use super::boot::{BootImage, esp, esp8266, mcuboot, rp2350, uboot};
use crate::base::error::Result;
use crate::base::size::KIB;
use crate::format::common::spans::join;
use crate::io::buffer::PageBuffer;
use crate::io::plan::{View, cut};
use crate::model::anchor;

/// Small enough to stay in the processor's cache while it is searched for each magic number.
const WINDOW: u64 = 64 * KIB;
/// The longest magic number.
pub(super) const MAGIC_LEN: u64 = 8;
/// What the magic numbers of anchors and bundles both start with.
const OUR_MAGIC: &[u8] = b"\x89ingr";

type ParseImage = fn(&View, u64) -> Result<Option<BootImage>>;

/// Where magic numbers lie, each list in order.
#[derive(Clone, Default)]
pub(super) struct Marks {
    pub anchors: Vec<u64>,
    pub bundles: Vec<u64>,
    pub boot_images: Vec<(u64, ParseImage)>,
    /// The CRC-32 of each run of data. The search for checksums needs it, and here it costs no further read.
    pub crcs: Vec<(Range<u64>, u32)>,
}

/// The two kinds share a magic byte, and only the ESP8266's is sure to be told by its header.
fn parse_any_esp(flash: &View, start: u64) -> Result<Option<BootImage>> {
    esp8266::parse(flash, start)?.map_or_else(|| esp::parse(flash, start), |image| Ok(Some(image)))
}

impl Marks {
    pub fn find(bytes: &View, spans: &[Range<u64>]) -> Result<Self> {
        let ours = Finder::new(OUR_MAGIC);
        let magics: [(_, ParseImage); 5] = [
            (esp::DESCRIPTION_MAGIC.to_le_bytes(), esp::parse_by_description),
            (mcuboot::MAGIC.to_le_bytes(), mcuboot::parse),
            (mcuboot::MAGIC.to_be_bytes(), mcuboot::parse),
            (rp2350::MAGIC.to_le_bytes(), rp2350::parse),
            (uboot::MAGIC.to_be_bytes(), uboot::parse),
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
            let starts = sectors.filter(|offset| matches!(from(*offset)[0], esp::MAGIC | esp8266::VERSION_2_MAGIC));
            marks.boot_images.extend(starts.map(|offset| (offset, parse_any_esp as ParseImage)));
            marks.add_to_crc(span.clone(), &window[..(span.end - span.start) as usize]);
        }
        cursor.finish()?;
        Ok(marks)
    }

    fn add_to_crc(&mut self, span: Range<u64>, bytes: &[u8]) {
        let (run, crc) = self.crcs.pop_if(|(run, _)| run.end == span.start).unwrap_or((span.clone(), 0));
        let mut hasher = crc32fast::Hasher::new_with_initial(crc);
        hasher.update(bytes);
        self.crcs.push((run.start..span.end, hasher.finalize()));
    }
}
