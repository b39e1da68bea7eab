//! Decides whether a new payload takes the old one's place or moves.

use super::flash;
use super::original::Original;
use crate::base::error::{ErrorKind, Result, fail};
use crate::base::message::OptionName;
use crate::base::size::KIB;
use crate::format::common::image::{Change, Image, Rewritten, Site};
use crate::format::common::spans::Span;
use crate::io::hash::Hash;
use crate::io::output::Draft;
use crate::io::plan::{Plan, View};
use crate::job::container::Found;
use crate::model::advice::LinkAdvice;
use crate::model::anchor::Anchor;

/// With more than this unused, a payload moves so that the space is given back.
const MAX_SLACK: u64 = 32 * KIB;

/// The file with `payload` in place of what was found.
pub(super) fn replace(original: &Original, found: &[Found], payload: &Plan, hash: Hash) -> Result<Rewritten> {
    if original.container.units.iter().all(|unit| unit.image.is_none()) {
        return Ok(payload.clone().into());
    }
    original.rewrite(|unit, image, bytes| {
        let Some(found) = found.iter().find(|found| found.unit == unit) else { return Ok(None) };
        if let (Some(flash), Some(partition)) = (&original.container.units[unit].flash, &found.partition) {
            return flash::replace_partition(flash, partition, payload).map(Some);
        }
        let Some(site) = &found.site else {
            let fact = format!("'{}' was embedded without ", found.name);
            fail!(Unsupported, [fact, OptionName("updatable"), ", so it cannot be changed"]);
        };
        replace_in(image, bytes, site, payload, hash).map(Some)
    })
}

/// The offset at which a payload of this length would start, so that it can be streamed there.
pub(super) fn predict_offset(original: &Original, found: &[Found], draft: &Draft, len: u64) -> Result<u64> {
    // Planning firmware reads the payload, for its hashes and records.
    if original.container.is_firmware() {
        return Ok(0);
    }
    let trial = replace(original, found, &draft.stand_in(0, len), Hash::default())?;
    Ok(draft.places(&trial.plan).remove(&0).unwrap_or(0))
}

fn replace_in(image: &dyn Image, bytes: &View, site: &Site, payload: &Plan, hash: Hash) -> Result<Rewritten> {
    let anchor = Anchor { size: payload.len(), hash, ..site.anchor.clone() };
    let slack = anchor.capacity.checked_sub(anchor.needed_capacity());
    let can_move = image.can_move_payloads() && !anchor.pinned;
    let move_away = || {
        let anchor = Anchor { capacity: anchor.needed_capacity(), ..anchor.clone() };
        let payload = anchor.fill_capacity(payload.clone())?;
        image.rewrite(bytes.clone(), Change::Move { site, anchor, payload })
    };

    if let Some(other) = sharer(image, site)? {
        if can_move && image.can_leave_payloads() {
            return move_away();
        }
        fail!(Unsupported, advice: LinkAdvice::AvoidFolding, "'{}' shares its bytes with {other}, and cannot move", anchor.name);
    }
    if can_move && slack.is_none_or(|slack| slack > MAX_SLACK) {
        match move_away() {
            // Moving would only have saved space. The payload still fits where it is.
            Err(error) if slack.is_some() && matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Limit) => {}
            moved => return moved,
        }
    }
    if slack.is_none() {
        let Anchor { name, size, capacity: room, .. } = &anchor;
        let why = if anchor.pinned { "is in a section of its own" } else { "cannot move in this kind of program" };
        fail!(
            Limit,
            advice: LinkAdvice::Reserve { size: anchor.least_reserve() },
            "'{name}' needs {size} bytes, has room for {room}, and {why}"
        );
    }

    let mut edited = bytes.clone();
    edited.overwrite(site.payload_offset, anchor.fill_capacity(payload.clone())?)?;
    edited.overwrite(site.anchor_offset, anchor.to_bytes()?)?;
    image.rewrite(edited, Change::InPlace)
}

/// For a message: what else uses the payload's bytes, as after a linker has folded equal data.
fn sharer(image: &dyn Image, site: &Site) -> Result<Option<String>> {
    let shares = |other: &&Site| other.anchor_offset != site.anchor_offset && other.payload().overlaps(&site.payload());
    match image.sites()?.iter().find(shares) {
        Some(other) => Ok(Some(format!("'{}'", other.anchor.name))),
        None => Ok(image.is_payload_named(site)?.then(|| "other data of the program".into())),
    }
}
