//! Carries an update through a bundle's links, so that no path gives the old contents of a file that was changed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Update;
use crate::base::error::{Result, fail};
use crate::bundle::{Bundle, MAX_FILES, Time, Tree, path};
use crate::select::{Member, Origin, Selection, source_of_pyc};

/// Whether `path` is `top`, or lies under it.
fn is_within(path: &str, top: &str) -> bool {
    path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether the path is a link or a folder that only the tree has.
pub(super) fn has(tree: &Tree, path: &str) -> bool {
    tree.links.keys().chain(&tree.folders).any(|other| is_within(other, path))
}

/// Makes the tree for the new bundle. The copies that lie behind links join `removed` or the selection, as the files
/// that they lead to did.
pub(super) fn carry_over<'a>(
    mut tree: Tree,
    update: &Update,
    old: &'a Bundle,
    removed: &mut HashSet<&'a str>,
    selection: &mut Selection,
) -> Result<Tree> {
    let before = tree.clone();
    let gone: Vec<_> = update.remove.iter().map(|typed| path::normalize(typed)).collect::<Result<_>>()?;
    let stays = |path: &str| !update.clear && !gone.iter().any(|top| is_within(path, top));
    tree.links.retain(|link, _| stays(link));
    tree.folders.retain(|folder| stays(folder));

    // A link that the update changes something in becomes a copy, so only the path that was named changes.
    let new = selection.tree.take().unwrap_or_default();
    let changed = selection.paths().chain(new.folders.iter().chain(new.links.keys()).chain(&gone).map(String::as_str));
    for path in changed.filter(|path| new.link_on(path).is_none_or(|link| link == *path)) {
        while let Some(link) = tree.link_on(path).filter(|link| !new.links.contains_key(*link)) {
            if link != path && old.under(link).is_empty() && !new.folders.contains(link) {
                fail!(
                    Conflict,
                    "'{link}' is a link to '{}' in the bundle, and '{path}' needs it to be a folder",
                    tree.links[link]
                );
            }
            tree.links.remove(link);
        }
    }
    // What lay where a new link lies is no copy of its target.
    for link in new.links.keys().filter(|link| tree.links.get(*link) != new.links.get(*link)) {
        let records = old.find(link).map_or_else(|| old.under(link), std::slice::from_ref);
        removed.extend(records.iter().map(|record| record.path.as_str()));
    }
    // A `.pyc` file that comes without its source must not match the program's own time by chance.
    for source in selection.paths().filter_map(source_of_pyc).filter(|source| old.find(source).is_some()) {
        tree.times.entry(source).or_insert(Time::Stale);
    }
    tree.merge(new);
    let is_stale_copy = |path: &&str| {
        let target = tree.link_on(path).and_then(|_| tree.resolve(path));
        target.is_some_and(|target| removed.contains(&*target) || before.resolve(path) != Some(target))
    };
    let stale: Vec<_> = old.records.iter().map(|record| record.path.as_str()).filter(is_stale_copy).collect();
    removed.extend(stale);
    add_copies(&tree, old, selection)?;
    Ok(tree)
}

/// Adds each new file again, behind each link that leads to it.
fn add_copies(tree: &Tree, old: &Bundle, selection: &mut Selection) -> Result<()> {
    // A link that the bundle holds no copies for, as one that loops, gets none.
    let has_copies = |link: &&String| old.find(link).is_some() || !old.under(link).is_empty();
    let mut links_to: HashMap<String, Vec<&str>> = HashMap::new();
    for (target, link) in tree.links.keys().filter(has_copies).filter_map(|link| Some((tree.resolve(link)?, link))) {
        links_to.entry(target).or_default().push(link);
    }
    let mut known: BTreeSet<String> = selection.paths().map(str::to_owned).collect();
    let mut copies = Vec::new();
    for member in selection.members.iter().filter(|member| tree.link_on(&member.path).is_none()) {
        let mut pending = vec![(member.path.clone(), Vec::new())];
        while let Some((path, passed)) = pending.pop().filter(|_| known.len() <= MAX_FILES) {
            for target in path::folders(&path).chain([path.as_str()]) {
                for link in links_to.get(target).into_iter().flatten().filter(|link| !passed.contains(*link)) {
                    let copy = format!("{link}{}", &path[target.len()..]);
                    pending.push((copy.clone(), [&passed[..], &[*link]].concat()));
                    if !known.insert(copy.clone()) {
                        continue;
                    }
                    let Origin::File(source) = &member.origin else {
                        fail!(
                            Unsupported,
                            "the link '{link}' leads to '{path}', so its contents must come from a file"
                        );
                    };
                    copies.push(Member { path: copy, origin: Origin::File(source.clone()), is_screened: false });
                }
            }
        }
    }
    selection.members.append(&mut copies);
    selection.members.sort_by(|a, b| path::compare(&a.path, &b.path));
    Ok(())
}
