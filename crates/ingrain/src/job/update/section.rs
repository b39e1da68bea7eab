//! New bytes for a section of any program. Its size is compiled into the program, so it cannot change.

use super::Update;
use super::check::Intent;
use super::original::Original;
use crate::base::error::{Result, fail};
use crate::format::common::image::{Change, Image, Part};
use crate::format::common::spans::Span;
use crate::io::input::Input;
use crate::job::report::Report;
use crate::job::update::advice::UpdateAdvice;
use crate::model::advice::LinkAdvice;

pub(super) fn update(update: &Update, original: &Original) -> Result<Report> {
    Input::check_stdin_is_read_once(&update.sections)?;
    let draft = original.draft(update.select.dry_run)?;
    let mut edits = Vec::new();
    for Input { name, path, .. } in &update.sections {
        let Some(name) = name else {
            fail!(Usage, advice: UpdateAdvice::NameTheSection, "'{}' names no section", path.display())
        };
        let parts = original.container.find_section(name)?;
        let contents = original.input(path, &draft)?;
        if let Some((_, part)) = parts.iter().find(|(_, part)| part.span.size() != contents.len()) {
            fail!(
                Limit,
                advice: LinkAdvice::LinkUpdatable,
                "the section '{name}' has {} bytes and {} has {}, but the program's code holds the old size",
                part.span.size(),
                path.display(),
                contents.len()
            );
        }
        edits.extend(parts.into_iter().map(|(unit, part)| (unit, part, contents.clone())));
    }

    let changed = original.rewrite(|unit, image, bytes| {
        let mut edited = None;
        for (_, part, contents) in edits.iter().filter(|edit| edit.0 == unit) {
            check_holds_no_payload(image, part)?;
            edited.get_or_insert_with(|| bytes.clone()).overwrite(part.span.start, contents.clone())?;
        }
        edited.map(|edited| image.rewrite(edited, Change::InPlace)).transpose()
    })?;
    original.commit(draft, changed, Intent::Sections, Report::default())
}

/// Overwriting a payload as a section would leave its anchor with the old size and hash.
fn check_holds_no_payload(image: &dyn Image, part: &Part) -> Result<()> {
    let Part { name: section, span } = part;
    match image.sites()?.iter().find(|site| span.contains(&site.payload_offset) || span.contains(&site.anchor_offset)) {
        Some(site) => {
            let name = &site.anchor.name;
            fail!(Usage, advice: UpdateAdvice::UpdateByName { name: name.clone() }, "the section '{section}' holds '{name}'")
        }
        None => Ok(()),
    }
}
