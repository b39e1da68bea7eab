//! Finds anchors that no note leads to, by reading what is loaded.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Mutex;

use object::elf;

use super::headers::{ElfFile, Extent};
use super::relocations;
use crate::base::error::Result;
use crate::base::threads::lock;
use crate::format::common::image::Site;
use crate::format::common::scan::scan;
use crate::format::common::spans::subtract;
use crate::model::anchor::{Anchor, MAGIC};

/// Every anchor, except those inside another's payload or an injection.
pub(super) fn all(elf: &ElfFile) -> Result<Vec<Site>> {
    scan(&elf.file, subtract(elf.loads().map(Extent::in_file), injected(elf)), |anchor, offset| {
        locate(elf, anchor, offset)
    })
}

/// The anchors that belong to this program, and not to another that it holds as plain data.
/// Each has a payload with a section of its own, or a pointer to it.
pub(super) fn own(elf: &ElfFile) -> Result<Vec<Site>> {
    let spans = subtract(elf.loads().map(Extent::in_file), injected(elf).chain(payload_sections(elf)));
    let payload_starts: HashSet<u64> = payload_sections(elf).map(|span| span.start).collect();
    let mut sites = Vec::new();
    let mut doubtful = Vec::new();
    for offset in elf.file.find_all(&spans, &MAGIC, usize::MAX)? {
        let Some(site) = site_at(elf, offset).transpose() else { continue };
        match site {
            Ok(site) if payload_starts.contains(&site.payload_offset) => sites.push(site),
            site => doubtful.extend(elf.address_of(offset).map(|address| (address, site))),
        }
    }
    if !doubtful.is_empty() {
        let reached = pointed_to(elf, &spans, doubtful.iter().map(|(address, _)| *address).collect())?;
        for (_, site) in doubtful.into_iter().filter(|(address, _)| reached.contains(address)) {
            sites.push(site?);
        }
    }
    sites.sort_by_key(|site| site.anchor_offset);
    Ok(sites)
}

pub(super) fn site_at(elf: &ElfFile, offset: u64) -> Result<Option<Site>> {
    let Some(anchor) = Anchor::read(&elf.file, offset)? else { return Ok(None) };
    let payload_offset = locate(elf, &anchor, offset);
    Site::new(&elf.file, anchor, offset, payload_offset).map(Some)
}

pub(super) fn payload_sections(elf: &ElfFile) -> impl Iterator<Item = Range<u64>> {
    elf.sections.iter().filter(|section| elf.name_of(section).starts_with(b".ingrain.")).map(Extent::in_file)
}

fn injected(elf: &ElfFile) -> impl Iterator<Item = Range<u64>> {
    elf.notes.iter().filter(|note| note.is_injected()).map(|note| note.span.clone())
}

fn locate(elf: &ElfFile, anchor: &Anchor, anchor_offset: u64) -> Option<u64> {
    let address = elf.add_wrapping(elf.address_of(anchor_offset)?, anchor.distance.cast_unsigned());
    elf.offset_of(address, anchor.capacity)
}

/// Those of `addresses` that a pointer holds.
fn pointed_to(elf: &ElfFile, spans: &[Range<u64>], mut addresses: Vec<u64>) -> Result<HashSet<u64>> {
    addresses.sort_unstable();
    let found = Mutex::new(HashSet::new());
    let visit = |word: u64| {
        if addresses.binary_search(&word).is_ok() {
            lock(&found).insert(word);
        }
    };
    // A PIE's addresses are small numbers, which any data may hold. Its pointers are all writable.
    let can_hold_pointers = |span: &&Range<u64>| {
        elf.header.e_type == elf::ET_EXEC || elf.load_around(span).is_some_and(|load| load.p_flags.contains(elf::PF_W))
    };
    elf.read_words(&spans.iter().filter(can_hold_pointers).cloned().collect::<Vec<_>>(), visit)?;
    relocations::for_each_address(elf, visit)?;
    Ok(std::mem::take(&mut lock(&found)))
}
