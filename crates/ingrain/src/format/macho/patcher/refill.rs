//! Builds the new contents of the changed segment, before its address is known.

use std::collections::BTreeMap;
use std::ops::Range;

use object::macho;
use object::write::macho::SectionHeader;

use super::linkedit;
use super::parse::{Binary, Segment, has_bytes, is_reserved, offsets, text};
use crate::base::error::{Result, fail};
use crate::format::common::advice::FormatAdvice;
use crate::format::common::image::{Injection, Site};
use crate::format::common::spans::Span;
use crate::format::macho::object::{ANCHORS, Name, PAYLOADS, name};
use crate::io::plan::{Plan, View};
use crate::model::advice::LinkAdvice;
use crate::model::anchor::Anchor;

/// postject puts this before an injection's name to make the name of its section.
pub(super) const INJECTED_PREFIX: &str = "__";
const INJECTED_ALIGN_LOG2: u32 = 4;

/// A segment's new contents.
pub(super) struct Refill {
    pub name: Name,
    /// The index of the segment that has this name now.
    pub old: Option<usize>,
    /// Whether the program still finds the contents if their address changes.
    pub can_move: bool,
    /// The old sections, in order, then any new one. Addresses count from the segment's start.
    pub sections: Vec<SectionHeader>,
    pub contents: Plan,
    /// For the old address of each payload or section, its offset in `contents`.
    pub moves: BTreeMap<u64, u64>,
    /// What to advise if there is no room for another load command.
    pub advice: LinkAdvice,
}

/// Packs the other payloads together, and puts the changed one last. It can then be streamed to its
/// offset before its size is known, and changing it again moves nothing else.
///
/// Also returns the anchors, each with its offset in the file, and pointing as if the segment's address were 0.
pub(super) fn payloads(
    binary: &Binary,
    edited: &View,
    mut sites: Vec<Site>,
    changed: &Site,
    anchor: Anchor,
    payload: Plan,
) -> Result<(Refill, Vec<(u64, Anchor)>)> {
    let holds = |section, offset| offsets(section).contains(&offset);
    let old =
        binary.segments.iter().position(|it| it.is_only(PAYLOADS) && holds(&it.sections[0], changed.payload_offset));
    let mut anchor_sections = binary.section_headers().filter(|it| (it.segname, it.sectname) == ANCHORS);
    let (Some(old), Some(anchors), None) = (old, anchor_sections.next(), anchor_sections.next()) else {
        fail!(
            Unsupported,
            advice: LinkAdvice::Reserve { size: anchor.size },
            "'{}' was not linked into a segment of its own, so it cannot move",
            anchor.name
        );
    };
    check_only_data(binary, old)?;
    if linkedit::any_symbol(binary, old, |symbol| symbol.n_type.is_ext())? {
        let Anchor { name, size, .. } = anchor;
        fail!(Unsupported, advice: LinkAdvice::Reserve { size }, "a global symbol lies beside '{name}', so it cannot move");
    }
    let section = &binary.segments[old].sections[0];
    sites.retain(|site| holds(section, site.payload_offset));
    sites.sort_by_key(|site| site.payload_offset);
    check_all_known(binary, section, &sites)?;

    let mut parts = Vec::new();
    for site in sites.iter().filter(|site| site.anchor_offset != changed.anchor_offset) {
        parts.push((site, site.anchor.clone(), edited.part(&site.payload())?));
    }
    parts.push((changed, anchor, payload));

    let mut contents = Plan::default();
    let mut moves = BTreeMap::new();
    let mut records = Vec::new();
    let mut align = 1;
    for (site, anchor, payload) in parts {
        if anchor.align > binary.page_size() {
            fail!(
                Limit,
                "'{}' cannot be aligned to {}; the limit is {}",
                anchor.name,
                anchor.align,
                binary.page_size()
            );
        }
        align = align.max(anchor.align);
        let offset = contents.align(anchor.align)?;
        contents.append(payload)?;
        moves.insert(section.addr + (site.payload_offset - u64::from(section.offset)), offset);
        let from = anchors.addr + (site.anchor_offset - u64::from(anchors.offset));
        records.push((site.anchor_offset, Anchor { distance: offset.wrapping_sub(from).cast_signed(), ..anchor }));
    }
    let sections = vec![SectionHeader { addr: 0, size: contents.len(), align: align.ilog2(), ..section.clone() }];
    let advice = LinkAdvice::ReserveOrPadHeader;
    let refill = Refill { name: PAYLOADS.0, old: Some(old), can_move: true, sections, contents, moves, advice };
    Ok((refill, records))
}

/// Refuses bytes that belong to no anchor, such as a payload whose anchor is damaged: they would be lost.
fn check_all_known(binary: &Binary, section: &SectionHeader, sites: &[Site]) -> Result<()> {
    let Range { start: mut from, end } = offsets(section);
    for payload in sites.iter().map(Site::payload).chain(std::iter::once(end..end)) {
        let gap = from..payload.start;
        if gap.start > gap.end || gap.size() >= binary.page_size() || !binary.file.part(&gap)?.is_all(0)? {
            fail!(Damaged, "damaged file: the payloads at {from:#x} do not match their anchors; link it again");
        }
        from = payload.end;
    }
    Ok(())
}

/// Adds or replaces the section `__NAME`, in the segment that the program will ask for.
pub(super) fn injection(binary: &Binary, edited: &View, injection: Injection) -> Result<Refill> {
    let Injection { name: given_name, data, macho_segment, overwrite } = injection;
    let segname = name(macho_segment, "segment")?;
    let bare_name = given_name.strip_prefix(INJECTED_PREFIX).unwrap_or(given_name);
    // A long name is truncated, as in postject. The program's lookup compares only these 16 bytes.
    let mut name_bytes = INJECTED_PREFIX.bytes().chain(bare_name.bytes());
    let sectname: Name = std::array::from_fn(|_| name_bytes.next().unwrap_or(0));
    let old = binary.segment_named(segname);
    let segment = old.map(|old| &binary.segments[old]);
    if is_reserved(macho_segment) || segment.is_some_and(|segment| !segment.is_custom()) {
        fail!(Unsupported, advice: FormatAdvice::UseAnotherSegment, "the segment {macho_segment} is not one for injected data");
    }
    old.map_or(Ok(()), |old| check_only_data(binary, old))?;

    let mut sections = segment.map_or(Vec::new(), |segment| segment.sections.clone());
    let changed = match sections.iter().position(|section| section.sectname == sectname) {
        Some(_) if !overwrite => {
            let section = text(&sectname);
            fail!(Conflict, advice: FormatAdvice::Overwrite, "already has '{given_name}', as {macho_segment},{section}");
        }
        Some(changed) => changed,
        None => sections.len(),
    };
    let can_move = old.map_or(Ok(true), |old| is_found_only_by_name(binary, old))?;
    let origin = segment.map_or(0, |segment| segment.header.vmaddr);

    let mut contents = Plan::default();
    let mut moves = BTreeMap::new();
    for (at, section) in sections.iter_mut().enumerate() {
        let old_offset = section.addr - origin;
        if at <= changed || !can_move {
            let Some(gap) = old_offset.checked_sub(contents.len()) else {
                let next = text(&section.sectname);
                fail!(
                    Unsupported,
                    "'{given_name}' cannot grow, because the linker put {next} after it; inject it in a segment of its own"
                );
            };
            contents.fill(0, gap)?;
        } else {
            contents.align(1 << section.align)?;
        }
        let bytes = if at == changed { data.clone() } else { edited.slice(section.offset.into(), section.size)? };
        moves.insert(section.addr, contents.len());
        section.addr = contents.len();
        // So that a section of postject's is still known as injected once its segment is padded.
        section.align = if can_move { INJECTED_ALIGN_LOG2 } else { section.align };
        section.size = bytes.len();
        contents.append(bytes)?;
    }
    if changed == sections.len() {
        sections.push(SectionHeader {
            segname,
            sectname,
            addr: contents.align(1 << INJECTED_ALIGN_LOG2)?,
            size: data.len(),
            offset: 0,
            align: INJECTED_ALIGN_LOG2,
            reloff: 0,
            nreloc: 0,
            flags: macho::S_REGULAR.to_flags(),
            reserved1: 0,
            reserved2: 0,
            reserved3: 0,
        });
        contents.append(data)?;
    }
    Ok(Refill { name: segname, old, can_move, sections, contents, moves, advice: LinkAdvice::PadHeader })
}

/// Whether the segment is just as `inject` or postject leaves it. Code may know addresses in one that a
/// linker made, even with no symbol left to show it.
fn is_found_only_by_name(binary: &Binary, index: usize) -> Result<bool> {
    let Segment { header, sections } = &binary.segments[index];
    // A linker pads each segment to whole pages, and postject does not.
    let is_from_postject = !header.filesize.is_multiple_of(binary.page_size())
        && matches!(&sections[..], [only] if (only.addr, only.size) == (header.vmaddr, header.filesize));
    let looks_injected = |section: &SectionHeader| {
        (is_from_postject || section.align == INJECTED_ALIGN_LOG2)
            && section.sectname.starts_with(INJECTED_PREFIX.as_bytes())
    };
    Ok(header.initprot == macho::VM_PROT_READ
        && header.flags == macho::SegmentFlags(0)
        && sections.iter().all(looks_injected)
        && !linkedit::any_symbol(binary, index, |_| true)?)
}

/// Refuses a segment that is anything but plain sections, in order, which the loader leaves alone.
fn check_only_data(binary: &Binary, index: usize) -> Result<()> {
    let segment @ Segment { header, sections } = &binary.segments[index];
    let mut next = header.vmaddr;
    let is_plain = |section: &SectionHeader| {
        let follows = std::mem::replace(&mut next, section.addr + section.size) <= section.addr;
        let is_mapped = section.size == 0
            || has_bytes(section) && binary.offset_of(section.addr, section.size) == Some(section.offset.into());
        follows
            && is_mapped
            && next <= header.vmaddr + header.filesize
            && section.flags.typ() == macho::S_REGULAR
            && section.align <= binary.page_size().ilog2()
    };
    let has_unnamed_bytes = sections.is_empty() && header.filesize > 0;
    if has_unnamed_bytes || !sections.iter().all(is_plain) || linkedit::has_fixups(binary, index)? {
        fail!(Unsupported, "the segment {} holds more than plain data, so it cannot be changed", segment.name());
    }
    Ok(())
}
