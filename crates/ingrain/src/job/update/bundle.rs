//! A new bundle from the old one and the changes. Files that stay are copied as they are stored.

use std::collections::HashSet;
use std::path::Path;

use super::check::Intent;
use super::edit::Edit;
use super::original::Original;
use super::{Update, place, tree};
use crate::base::error::{Result, fail};
use crate::base::message::{Message, OptionName, message};
use crate::bundle::rule::Globs;
use crate::bundle::{Bundle, Decoders, Encoding, Record, Settings, Tree, Writer, path};
use crate::format::detect::{FileType, detect};
use crate::format::firmware::advice::FirmwareAdvice;
use crate::job::container::Found;
use crate::job::report::Report;
use crate::job::update::advice::UpdateAdvice;
use crate::model::partition;
use crate::model::target::{FAR_LIMIT, NEAR_LIMIT};
use crate::select::{Choice, Member, Selection};

pub(crate) fn store(edit: Edit) -> Result<Report> {
    let Edit { update, original, found, old, mut selection, kept, settings: pairs, stand_ins } = edit;
    if !update.clear && found.iter().any(|other| other.stated_hash() != found[0].stated_hash()) {
        fail!(Unsupported, advice: UpdateAdvice::UpdateSlicesOrClear, "its slices hold different bundles");
    }
    let mut settings = new_settings(update, &old, found)?;
    settings.filter = selection.filter.clone();
    settings.set(&pairs);
    let mut report = Report::default();
    report.warn(selection.warnings.drain(..));
    if let (Some(input), []) = (update.inputs.first(), &selection.members[..]) {
        fail!(Input in &input.path, "there is no file to put in");
    }

    let mut removed = removed(update, &old, &kept)?;
    let mut replaced = replaced(update, &old, &selection.members)?;
    if let Some(old_tree) = settings.tree.take().or(selection.tree.as_ref().map(|_| Tree::default())) {
        settings.tree = Some(tree::carry_over(old_tree, update, &old, &mut removed, &mut selection)?);
        replaced.extend(selection.paths().filter_map(|path| old.find(path)).map(|record| record.path.as_str()));
    }
    let stays = |record: &Record| !removed.contains(&*record.path) && !replaced.contains(&*record.path);
    check_clashes(old.records.iter().filter(|record| stays(record)), &selection.members)?;
    report.warn(check_excludes(update, &selection, &old, |path| removed.contains(path) && !replaced.contains(path))?);
    report.warn(original.container.check_name_is_used(update.name.as_deref()));
    if !update.select.compress.is_empty() && selection.members.is_empty() && old.records.iter().any(stays) {
        let fact = " applies only to files that are put in; those that stay are unchanged";
        report.warn([message!([OptionName("compress"), fact])]);
    }
    if update.select.dry_run {
        report.choices = selection.choices(&settings);
        report.choices.extend(removed.difference(&replaced).map(|path| Choice::left_out(*path, "removed")));
        report.choices.sort_by(|a, b| a.path.cmp(&b.path));
    }

    let draft = original.draft(update.select.dry_run)?;
    // A wrong guess costs a second copy of the new files, and nothing else.
    let gone: u64 = old.records.iter().filter(|record| !stays(record)).map(|record| record.stored.stored_size).sum();
    let guess =
        selection.members.iter().map(Member::len).fold(old.bytes.len().saturating_sub(gone), u64::saturating_add);
    let offset = place::predict_offset(original, found, &draft, guess).unwrap_or(0);

    let mut writer = Writer::new(&draft, offset, &settings, limit(original, found))?;
    writer.reuse(&old);
    writer.keep(&old, stays)?;
    writer.add(&mut selection.members)?;
    let (bundle, hash, _) = writer.finish()?;
    report.dependencies.extend(selection.into_dependencies().map(|path| stand_ins.input_of(path)));
    let changed = place::replace(original, found, &bundle, hash)?;
    original.commit(draft, changed, Intent::Payload(bundle, hash), report)
}

/// A rule that the bundle was packed with is allowed even without a decoder: that program passes
/// the stored bytes on.
fn new_settings(update: &Update, old: &Bundle, found: &[Found]) -> Result<Settings> {
    let mut named = update.select.compress.iter().filter_map(|rule| rule.value.encoding.codec());
    if let Some(codec) = named.find(|codec| codec.format_version > old.settings.version) {
        let version = old.settings.version;
        fail!(
            Unsupported,
            advice: UpdateAdvice::PackAgain { codec: codec.name },
            "the bundle has format version {version}, whose readers do not know {}", codec.name
        );
    }
    let usable = |decoders: Decoders| Decoders(decoders.0 | old.settings.codecs().0);
    let missing = |usable: Decoders| usable.first_missing(&update.select.compress);
    // A name that does not parse is that of a codec from a newer ingrain.
    let stated =
        old.settings.get(partition::DECODERS).map(|list| list.split(',').flat_map(str::parse::<Encoding>).collect());
    if let Some(codec) = stated.map(usable).and_then(missing) {
        fail!(
            Unsupported,
            advice: FirmwareAdvice::StatePartitionDecoder { codec: codec.to_string() },
            "the firmware that reads this partition cannot decompress {codec}"
        );
    }
    for site in found.iter().filter_map(|found| found.site.as_ref()) {
        let usable = usable(Decoders(site.anchor.decoders));
        if let Some(codec) = missing(usable) {
            fail!(
                Unsupported,
                advice: UpdateAdvice::LinkDecoder { codec: codec.to_string(), has_zstd: usable.contains(Encoding::Zstd) },
                "the program cannot decompress {codec}"
            );
        }
    }
    let mut settings = old.settings.clone();
    settings.add_compression(&update.select.compress);
    Ok(settings)
}

fn removed<'a>(update: &Update, old: &'a Bundle, kept: &[&str]) -> Result<HashSet<&'a str>> {
    let mut removed = HashSet::new();
    for typed in &update.remove {
        let path = path::normalize(typed)?;
        let records = old.find(&path).map_or_else(|| old.under(&path), std::slice::from_ref);
        let is_in_tree = || old.settings.tree.as_ref().is_some_and(|tree| tree::has(tree, &path));
        if (records.is_empty() && !is_in_tree()) || path.is_empty() {
            fail!(NotFound, "the bundle has no file or folder '{typed}' to remove");
        }
        removed.extend(records.iter().map(|record| record.path.as_str()));
    }
    let is_cleared = |path: &&str| update.clear && !kept.contains(path);
    removed.extend(old.records.iter().map(|record| record.path.as_str()).filter(is_cleared));
    Ok(removed)
}

/// `exclude` only chooses among the inputs. Users may mistake it for a way to keep files from being removed.
fn check_excludes(
    update: &Update,
    selection: &Selection,
    old: &Bundle,
    goes: impl Fn(&str) -> bool,
) -> Result<Option<Message>> {
    let globs = Globs::new(&selection.unmatched_excludes);
    let mut going = old.records.iter().map(|record| &record.path).filter(|path| goes(path));
    let Some((path, at)) = going.find_map(|path| Some((path, *globs.covering(path).first()?))) else { return Ok(None) };
    let glob = &selection.unmatched_excludes[at];
    let fact =
        message!([OptionName("exclude"), format!(" '{glob}' chooses among the inputs, and does not keep '{path}'")]);
    if selection.members.is_empty() {
        fail!(Usage, advice: UpdateAdvice::RemoveEach, [fact]);
    }
    Ok((!update.inputs.is_empty()).then(|| fact.then(", which is removed")))
}

/// A typo in a path must not leave the old file in use, so a new path has to be asked for.
fn replaced<'a>(update: &Update, old: &'a Bundle, members: &[Member]) -> Result<HashSet<&'a str>> {
    let mut replaced = HashSet::new();
    for member in members {
        match old.find(&member.path) {
            Some(record) => _ = replaced.insert(record.path.as_str()),
            None if update.add || update.clear => {}
            None => {
                let name = |path: &str| path.rsplit('/').next().map(str::to_owned);
                let namesake = old.records.iter().find(|record| name(&record.path) == name(&member.path));
                // Failing that, the only file of its type: 0001.pem is likely meant to become device.pem.
                let extension = |path: &str| Path::new(path).extension().map(ToOwned::to_owned);
                let mut alike = old.records.iter().filter(|record| extension(&record.path) == extension(&member.path));
                let only_one = alike.next().filter(|_| alike.next().is_none() && extension(&member.path).is_some());
                let namesake = namesake.or(only_one).map(|record| record.path.clone());
                let input = member.source_path().to_owned();
                fail!(NotFound, advice: UpdateAdvice::Add { namesake, input }, "'{}' is not in the bundle", member.path);
            }
        }
    }
    Ok(replaced)
}

fn check_clashes<'a>(kept: impl Iterator<Item = &'a Record>, members: &'a [Member]) -> Result<()> {
    let mut paths: Vec<&str> = kept.map(|record| &*record.path).chain(members.iter().map(|new| &*new.path)).collect();
    paths.sort_by(|a, b| path::compare(a, b));
    if let Some((file, other)) = path::find_clash(&paths, |path| path) {
        fail!(Conflict, "'{file}' is a file in the bundle, and '{other}' needs it to be a folder");
    }
    Ok(())
}

/// A first limit, to stop what is plainly too large before it is written. The patcher checks exactly.
fn limit(original: &Original, found: &[Found]) -> u64 {
    let is_elf = matches!(detect(&original.container.units[found[0].unit].bytes), Ok(FileType::Elf { .. }));
    match &found[0].site {
        Some(site) if !(is_elf && site.anchor.is_64) => NEAR_LIMIT,
        _ => FAR_LIMIT,
    }
}
