//! New bytes for an updatable resource.

use super::check::Intent;
use super::original::Original;
use super::{Update, place};
use crate::base::error::{Result, fail};
use crate::job::container::Found;
use crate::job::report::Report;
use crate::job::update::advice::UpdateAdvice;

pub(super) fn update(update: &Update, original: &Original, found: &[Found]) -> Result<Report> {
    let name = &found[0].name;
    let input = match &update.inputs[..] {
        [input] if !update.has_bundle_options() && (input.name.is_none() || update.name.is_none()) => input,
        _ => fail!(
            Usage,
            advice: UpdateAdvice::GiveOneFile { resource: name.clone() },
            "'{name}' is a resource, and not a bundle"
        ),
    };
    let draft = original.draft(update.select.dry_run)?;
    let contents = original.input(&input.path, &draft)?;
    let offset = place::predict_offset(original, found, &draft, contents.len())?;
    draft.progress().expect(contents.len());
    let (payload, hash) = draft.store(&contents, offset)?;
    let changed = place::replace(original, found, &payload, hash)?;
    original.commit(draft, changed, Intent::Payload(payload, hash), Report::default())
}
