//! Notices a folder that an update puts at another path than the build did.
//!
//! The build's `exclude` globs match paths in the bundle, so one such as `web/drafts` then misses its files. A bundle
//! does not record where its files came from. The sign is new files with the name and size of old ones at other paths.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::base::error::{Result, fail};
use crate::bundle::Bundle;
use crate::bundle::rule::Globs;
use crate::io::input::Input;
use crate::select::Member;
use crate::select::advice::SelectAdvice;

/// Each costs a pass over the new files, so only those with the most evidence are tried.
const MAX_MOVES: usize = 16;

/// Refuses a file that the build would have left out, had its folder been where it was then.
pub(super) fn check(old: &Bundle, members: &[Member], inputs: &[Input]) -> Result<()> {
    let excludes = &old.settings.filter.exclude;
    if excludes.is_empty() {
        return Ok(());
    }
    let globs = Globs::new(excludes);
    let (known, new): (Vec<_>, Vec<_>) = members.iter().partition(|member| old.find(&member.path).is_some());
    for ((now, before), count) in moves(old, &new) {
        // If more files are at their old paths, only a few have moved, and not the folder.
        if known.iter().filter(|member| member.path.starts_with(now)).count() > count {
            continue;
        }
        for member in &new {
            let Some(path) = member.path.strip_prefix(now).map(|rest| format!("{before}{rest}")) else { continue };
            if let Some(glob) = globs.covering(&path).first().map(|&at| &excludes[at])
                && old.find(&path).is_none()
                && inputs.iter().all(|input| input.path != member.source_path())
            {
                fail!(
                    Input in member.source_path(),
                    advice: SelectAdvice::Reselect,
                    "its folder seems to have had another path in the bundle, where '{path}' was excluded by '{glob}'"
                );
            }
        }
    }
    Ok(())
}

/// How the paths of `new` files start, and how those of their old twins did, with the number of such files.
fn moves<'a>(old: &'a Bundle, new: &[&'a Member]) -> Vec<((&'a str, &'a str), usize)> {
    let outline = |path: &'a str, size: u64| (path.rsplit('/').next(), size);
    let records = old.records.iter().filter(|record| record.stored.size > 0 && !new.is_empty());
    let twins: HashMap<_, _> =
        records.map(|record| (outline(&record.path, record.stored.size), &record.path)).collect();
    let mut counts = HashMap::new();
    for member in new {
        if let Some(twin) = twins.get(&outline(&member.path, member.len())) {
            *counts.entry(without_common_end(&member.path, twin)).or_insert(0) += 1;
        }
    }
    let mut moves: Vec<_> = counts.into_iter().collect();
    moves.sort_by_key(|&(starts, count)| (Reverse(count), starts));
    moves.truncate(MAX_MOVES);
    moves
}

/// What is left of each is empty, or ends in `/`.
fn without_common_end<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let common = a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b);
    let len = common.map(|(part, _)| part.len() + 1).sum::<usize>().saturating_sub(1);
    (&a[..a.len() - len], &b[..b.len() - len])
}
