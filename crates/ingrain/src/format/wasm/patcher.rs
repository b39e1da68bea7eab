//! WebAssembly modules and objects.
//!
//! Addresses are built into the code, and the stack and heap follow the data, so nothing can move:
//! a payload changes within its capacity. Anchors are found by a scan of the data segments, which
//! needs none of the sections that stripping removes.

use std::collections::BTreeMap;

use super::file::{self, DATA_COUNT_SECTION, File, SYMBOL_UNDEFINED, Segment};
use crate::base::error::{Result, fail};
use crate::format::common::image::{Change, Image, Part, Rewritten, Site};
use crate::format::common::patches::without;
use crate::format::common::relocatable::Relocatable;
use crate::format::common::scan::scan;
use crate::format::common::spans::first_overlap;
use crate::format::wasm::object::{CUSTOM_SECTION, DATA_SECTION, DATA_SYMBOL};
use crate::io::plan::{Plan, View};
use crate::model::advice::LinkAdvice;
use crate::model::anchor::Anchor;

pub(crate) fn open(bytes: &View) -> Result<Box<dyn Image>> {
    let file = File::parse(bytes)?;
    let Some(symbols) = &file.symbols else { return Ok(Box::new(file)) };
    let data = symbols.iter().filter(|symbol| symbol.kind == DATA_SYMBOL && symbol.flags & SYMBOL_UNDEFINED == 0);
    let spans = data.filter_map(|symbol| {
        let segment = file.segments.get(symbol.index as usize).filter(|segment| symbol.offset <= segment.len())?;
        Some((symbol.name.clone()?, segment.bytes.start + symbol.offset..segment.bytes.end))
    });
    Ok(Box::new(Relocatable::of_wasm(bytes.clone(), file.sections()?, spans.collect())))
}

impl Image for File {
    fn sites(&self) -> Result<Vec<Site>> {
        let filled = self.segments.iter().filter(|segment| segment.len() > 0);
        let by_address: BTreeMap<u64, &Segment> =
            filled.clone().filter_map(|segment| Some((segment.address?, segment))).collect();
        let locate = |anchor: &Anchor, offset: u64| {
            let own = &self.segments[self.segments.partition_point(|segment| segment.bytes.end <= offset)];
            let from_own = (offset - own.bytes.start).checked_add_signed(anchor.distance);
            let (holder, within) = match own.address {
                Some(start) => {
                    let address = (start + offset - own.bytes.start).checked_add_signed(anchor.distance)?;
                    by_address.range(..=address).next_back().map(|(start, holder)| (*holder, address - start))?
                }
                // With no addresses, only a payload in the anchor's own segment can be found.
                None => (own, from_own?),
            };
            (within.checked_add(anchor.capacity)? <= holder.len()).then(|| holder.bytes.start + within)
        };
        scan(&self.bytes, filled.map(|segment| segment.bytes.clone()), locate)
    }

    /// What other formats call sections are Wasm's data segments and custom sections. The rest hold no user data.
    fn sections(&self) -> Result<Vec<Part>> {
        let custom = self.sections.iter().filter(|section| section.id == CUSTOM_SECTION);
        let segments = self.segments.iter().filter_map(|segment| Some((segment.name.as_ref()?, &segment.bytes)));
        let named = segments.chain(custom.map(|section| (&section.name, &section.body)));
        Ok(named.map(|(name, span)| Part { name: name.clone(), span: span.clone() }).collect())
    }

    fn is_signed(&self) -> Result<bool> {
        Ok(self.signature().is_some())
    }

    /// Parsing has shown that each section and segment lies within its own size.
    fn check(&self) -> Result<()> {
        if let Some(section) = self.section(DATA_COUNT_SECTION)
            && self.reader(section).number()? != self.segments.len() as u64
        {
            fail!(Damaged, "the data count is not the number of segments");
        }
        if let (Some(data), Some(last)) = (self.section(DATA_SECTION), self.segments.last())
            && last.bytes.end != data.body.end
        {
            fail!(Damaged, "the data section is longer than its segments");
        }
        if first_overlap(self.segments.iter().filter_map(Segment::addresses)).is_some() {
            fail!(Damaged, "one data segment lies over another in memory");
        }
        Ok(())
    }

    fn rewrite(&self, edited: Plan, change: Change) -> Result<Rewritten> {
        match change {
            Change::InPlace => {}
            Change::Move { anchor, .. } => {
                fail!(Limit, advice: LinkAdvice::Reserve { size: anchor.size }, "data cannot grow in a Wasm module")
            }
            Change::Inject(_) => fail!(Unsupported, "is Wasm, for which postject's conventions have no place"),
        }
        without(&edited, 0..edited.len(), self.signature().map(|signature| signature.whole.clone()))
            .map(Rewritten::from)
    }
}

impl File {
    /// By the tool conventions, a signature is the first section.
    fn signature(&self) -> Option<&file::Section> {
        self.sections.first().filter(|section| section.id == CUSTOM_SECTION && section.name == "signature")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linkers_segments_pass_and_overlapping_ones_do_not() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../ingrain-cli/tests/fixtures/patchers/lld.wasm");
        let mut file = File::parse(&std::fs::read(path).unwrap().into()).unwrap();
        file.check().unwrap();
        file.segments[1].address = file.segments[0].address;
        assert!(file.check().is_err());
    }
}
