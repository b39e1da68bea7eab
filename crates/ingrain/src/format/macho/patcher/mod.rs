//! Linked Mach-O files for one 64-bit machine: executables, dylibs and bundles.
//!
//! ```text
//! __TEXT          header, load commands, padding for more of them, code, and our anchors
//! __DATA, ...
//! __INGRAIN       the payloads
//! NODE_SEA, ...   injected data, and other custom segments
//! __LINKEDIT      the loader's tables, the symbols, and last the signature
//! ```
//!
//! Nothing refers to `__LINKEDIT` by address, so the segment before it can take any size. A change
//! gives one segment new contents, in steps:
//!
//! - `parse` reads the load commands;
//! - `refill` works out what the segment is to hold;
//! - `layout` decides where it goes;
//! - `write` plans the file, with `linkedit` and `symbols` for the tables that must be updated;
//! - `sign` signs the result ad hoc;
//! - `check` verifies the written file's load commands.

mod check;
mod layout;
mod linkedit;
mod parse;
mod refill;
mod sign;
mod symbols;
mod write;

use std::ops::Range;

use object::macho;
use object::write::macho::SectionHeader;
pub(crate) use parse::Binary;
use parse::{has_bytes, offsets, text};

use crate::base::error::Result;
use crate::format::common::image::{Change, Image, Part, Rewritten, Site};
use crate::format::common::patches::Patches;
use crate::format::common::scan::scan_section;
use crate::format::common::spans::after;
use crate::format::macho::object::{ANCHORS, PAYLOADS};
use crate::io::plan::Plan;
use layout::Layout;
use refill::INJECTED_PREFIX;
use sign::Signer;

impl Image for Binary {
    fn sites(&self) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        for section in self.section_headers().filter(|section| (section.segname, section.sectname) == ANCHORS) {
            let start = u64::from(section.offset);
            sites.extend(scan_section(&self.file, offsets(section), |anchor, offset| {
                let address = section.addr.checked_add(offset - start)?.checked_add_signed(anchor.distance)?;
                self.offset_of(address, anchor.capacity)
            })?);
        }
        Ok(sites)
    }

    fn sections(&self) -> Result<Vec<Part>> {
        let name = |section: &SectionHeader| format!("{},{}", text(&section.segname), text(&section.sectname));
        Ok(self.section_headers().filter(|section| has_bytes(section)).map(|it| part(name(it), it)).collect())
    }

    fn injected(&self) -> Result<Vec<Part>> {
        let pinned: Vec<_> = self.sites()?.into_iter().filter(|site| site.anchor.pinned).collect();
        let is_payload = |part: &Part| pinned.iter().any(|site| part.span.contains(&site.payload_offset));
        let custom = self.segments.iter().filter(|segment| segment.is_custom());
        let parts = custom.flat_map(|segment| &segment.sections).filter(|it| has_bytes(it)).filter_map(|section| {
            Some(part(text(&section.sectname).strip_prefix(INJECTED_PREFIX)?.to_owned(), section))
        });
        Ok(parts.filter(|part| !is_payload(part)).collect())
    }

    fn appended(&self) -> Result<Vec<Range<u64>>> {
        Ok(after(self.segments.iter().map(|segment| segment.offsets().end).fold(0, u64::max), &self.file))
    }

    fn is_signed(&self) -> Result<bool> {
        Ok(Signer::read(self)?.is_some_and(|signer| signer.replaces_certificate))
    }

    fn can_move_payloads(&self) -> bool {
        self.header.filetype != macho::MH_PRELOAD
    }

    fn check(&self) -> Result<()> {
        check::check(self)
    }

    fn rewrite(&self, mut edited: Plan, change: Change) -> Result<Rewritten> {
        let mut layout = Layout::of(self)?;
        match change {
            Change::InPlace => {}
            Change::Move { site, anchor, payload } => {
                let (refill, anchors) = refill::payloads(self, &edited, self.sites()?, site, anchor, payload)?;
                let address = layout.place(self, refill)?;
                let mut patches = Patches::default();
                for (offset, mut anchor) in anchors {
                    anchor.distance = anchor.distance.wrapping_add_unsigned(address);
                    patches.add(offset, anchor.to_bytes()?);
                }
                edited = patches.apply(&edited)?;
            }
            Change::Inject(injection) => {
                layout.place(self, refill::injection(self, &edited, injection)?)?;
            }
        }
        // Linkers make a segment that they don't know writable.
        for segment in layout.segments.iter_mut().filter(|segment| segment.is_only(PAYLOADS)) {
            segment.make_read_only();
        }
        write::plan(self, edited, layout, Signer::read(self)?)
    }
}

fn part(name: String, section: &SectionHeader) -> Part {
    Part { name, span: offsets(section) }
}
