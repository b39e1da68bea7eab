//! Reads a changed file back before it gets its name.
//!
//! Only headers, anchors and the two ends of each payload are read, so the cost does not grow with
//! the data; but firmware in records is parsed again. A fault that the original has too is not blamed on the change.

use std::collections::HashSet;
use std::ops::Range;

use ingrain_runtime::format::{HEADER_SIZE, Header};

use crate::base::error::{ErrorKind, IfSound, Result, fail};
use crate::format::common::image::{Image, Part};
use crate::io::hash::Hash;
use crate::io::plan::{Plan, View};
use crate::job::container::{Container, Unit};

/// How much of each end of a payload is compared. It covers a bundle's header.
const SAMPLE: u64 = 256;

/// What a change is meant to leave in the file.
pub(crate) enum Intent {
    /// New bytes behind one anchor, or a new bare bundle.
    Payload(Plan, Hash),
    Injection(Plan),
    /// New bytes for sections that hold no anchor or payload.
    Sections,
    /// A Windows program's own resources, and none of the data.
    WindowsResources,
}

/// The length and both ends of some data: enough to tell it from other data in the file.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Sample {
    len: u64,
    ends: [Vec<u8>; 2],
    /// What the anchor claims, if there is one.
    hash: Option<Hash>,
}

impl Sample {
    fn of(bytes: &View, span: Range<u64>, hash: Option<Hash>) -> Result<Self> {
        let len = span.end - span.start;
        let taken = len.min(SAMPLE);
        Ok(Self { len, ends: [bytes.read(span.start, taken)?, bytes.read(span.end - taken, taken)?], hash })
    }
}

/// A payload or injected data, and the parts of the file that belong to it.
struct Located {
    name: String,
    sample: Sample,
    spans: Vec<Range<u64>>,
}

pub(crate) fn read_back(original: &Container, draft: &View, intent: &Intent) -> Result<()> {
    compare(original, draft, intent).map_err(|error| {
        if error.is_access_failure() {
            return error;
        }
        ErrorKind::Unsupported.because(format_args!(
            "has a layout that ingrain cannot change safely, and nothing was written: in the result, {}",
            error.message()
        ))
    })
}

fn compare(original: &Container, draft: &View, intent: &Intent) -> Result<()> {
    let result = original.changed_to(draft.clone())?;
    if result.units.len() != original.units.len() {
        fail!(Damaged, "a slice is missing");
    }
    let wanted = match intent {
        Intent::Payload(bytes, hash) => Some(Sample::of(bytes, 0..bytes.len(), Some(*hash))?),
        Intent::Injection(bytes) => Some(Sample::of(bytes, 0..bytes.len(), None)?),
        Intent::Sections | Intent::WindowsResources => None,
    };
    let mut has_wanted = false;
    for (old, new) in original.units.iter().zip(&result.units) {
        let (Some(old_image), Some(new_image)) = (&old.image, &new.image) else {
            return check_bare_bundle(&new.bytes);
        };
        if old_image.check().if_sound()?.is_some() {
            new_image.check()?;
        }
        let before = locate(old_image.as_ref(), old, intent)?;
        let after = locate(new_image.as_ref(), new, intent)?;
        check_contents(&before, &after, wanted.as_ref())?;
        check_overlaps(&before, &after)?;
        has_wanted |= after.iter().any(|held| Some(&held.sample) == wanted.as_ref());
    }
    if wanted.is_some() && !has_wanted {
        fail!(Damaged, "nothing leads to the new data");
    }
    Ok(())
}

fn check_bare_bundle(bytes: &View) -> Result<()> {
    match Header::parse(&bytes.read(0, HEADER_SIZE as u64)?, bytes.len()) {
        Ok(header) if header.size() == bytes.len() => Ok(()),
        _ => fail!(Damaged, "the bundle's header does not give its size"),
    }
}

fn locate(image: &dyn Image, Unit { bytes, flash, .. }: &Unit, intent: &Intent) -> Result<Vec<Located>> {
    let mut all = Vec::new();
    // An injection moves no payload that only a search of the whole program would find.
    let sites = if matches!(intent, Intent::Injection(_)) { image.marked_sites()? } else { image.sites()? };
    for site in sites {
        let sample = Sample::of(bytes, site.used(), Some(site.anchor.hash))?;
        let spans = vec![site.payload(), site.record()];
        all.push(Located { name: site.anchor.name, sample, spans });
    }
    for partition in flash.iter().flat_map(|flash| &flash.partitions) {
        let span = partition.offset..partition.end();
        let sample = Sample::of(bytes, span.clone(), Some(partition.hash))?;
        all.push(Located { name: partition.name.clone(), sample, spans: vec![span] });
    }
    // A section that the user replaces may well be one that was injected.
    if !matches!(intent, Intent::Sections) {
        for Part { name, span } in image.injected()? {
            all.push(Located { name, sample: Sample::of(bytes, span.clone(), None)?, spans: vec![span] });
        }
    }
    Ok(all)
}

/// Every name is still there, and all but one lead to what they led to before.
fn check_contents(before: &[Located], after: &[Located], wanted: Option<&Sample>) -> Result<()> {
    let names: HashSet<_> = after.iter().map(|held| &held.name).collect();
    if let Some(lost) = before.iter().find(|held| !names.contains(&held.name)) {
        fail!(Damaged, "'{}' is missing", lost.name);
    }
    let old: HashSet<_> = before.iter().map(|held| (&held.name, &held.sample)).collect();
    let mut changed = after.iter().filter(|held| !old.contains(&(&held.name, &held.sample)));
    let first = changed.next().filter(|held| Some(&held.sample) != wanted);
    match first.or_else(|| changed.next()) {
        Some(wrong) => fail!(Damaged, "'{}' leads to the wrong bytes", wrong.name),
        None => Ok(()),
    }
}

/// Overlaps that were there before are allowed: a linker may have folded equal payloads into one.
fn check_overlaps(before: &[Located], after: &[Located]) -> Result<()> {
    let folded = overlapping(before);
    match overlapping(after).difference(&folded).min() {
        Some(name) => fail!(Damaged, "'{name}' lies over other data"),
        None => Ok(()),
    }
}

fn overlapping(all: &[Located]) -> HashSet<&str> {
    let mut spans: Vec<_> = all.iter().flat_map(|held| held.spans.iter().map(|span| (span, &*held.name))).collect();
    spans.retain(|(span, _)| !span.is_empty());
    spans.sort_by_key(|(span, _)| span.start);
    let mut names = HashSet::new();
    let mut furthest = (0, "");
    for (span, name) in spans {
        if span.start < furthest.0 {
            names.extend([name, furthest.1]);
        }
        furthest = furthest.max((span.end, name));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::common::image::Site;
    use crate::model::anchor::Anchor;
    use crate::{Embed, Input};

    /// An object with the updatable resources `one` and `two`, and a change that gives `one` new bytes.
    fn changed_object() -> (tempfile::TempDir, Container, Vec<Site>, Plan, Intent) {
        let folder = tempfile::tempdir().unwrap();
        let mut embed = Embed::default();
        for name in ["one", "two"] {
            std::fs::write(folder.path().join(name), name).unwrap();
            embed.inputs.push(Input::named(name, folder.path().join(name)));
        }
        embed.updatable = true;
        embed.output.path = Some(folder.path().join("data.o"));
        embed.output.targets = vec!["x86_64-linux-gnu".parse().unwrap()];
        embed.run().unwrap();

        let object = Container::open(folder.path().join("data.o")).unwrap();
        let sites = object.units[0].image.as_ref().unwrap().sites().unwrap();
        let hash = blake3::hash(b"new").into();
        let mut draft = object.units[0].bytes.clone();
        draft.overwrite(sites[0].payload_offset, b"new".to_vec()).unwrap();
        let anchor = Anchor { hash, ..sites[0].anchor.clone() };
        draft.overwrite(sites[0].anchor_offset, anchor.to_bytes().unwrap()).unwrap();
        (folder, object, sites, draft, Intent::Payload(b"new".to_vec().into(), hash))
    }

    #[test]
    fn a_draft_passes_only_if_each_name_leads_to_its_own_bytes() {
        let (_folder, object, sites, draft, intent) = changed_object();
        read_back(&object, &draft, &intent).unwrap();

        let fault = |offset: u64, bytes: &[u8]| {
            let mut draft = draft.clone();
            draft.overwrite(offset, bytes.to_vec()).unwrap();
            read_back(&object, &draft, &intent).unwrap_err().to_string()
        };
        assert!(fault(sites[1].payload_offset, b"new").ends_with("'two' leads to the wrong bytes"));
        assert!(fault(sites[0].payload_offset, b"old").ends_with("'one' leads to the wrong bytes"));
        assert!(fault(sites[1].anchor_offset, &[0; 8]).contains("nothing was written"));
        let unchanged = read_back(&object, &object.units[0].bytes, &intent).unwrap_err();
        assert!(unchanged.to_string().ends_with("nothing leads to the new data"));
    }

    #[test]
    fn only_an_overlap_that_the_change_made_is_a_fault() {
        let held = |name: &str, span: Range<u64>| {
            let sample = Sample { len: 0, ends: Default::default(), hash: None };
            Located { name: name.into(), sample, spans: vec![span] }
        };
        let folded = [held("a", 0..8), held("b", 0..8), held("c", 8..16)];
        check_overlaps(&folded, &folded).unwrap();
        let grown = [held("a", 0..8), held("b", 0..9), held("c", 8..16)];
        assert_eq!(check_overlaps(&folded, &grown).unwrap_err().to_string(), "'c' lies over other data");
    }
}
