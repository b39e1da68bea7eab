//! What a path in a bundle may be.

use std::cmp::Ordering;

use ingrain_runtime::format::sort_key;

use crate::base::error::{Result, fail};
use crate::io::host;

/// As long as any path that Linux can open.
const MAX_LEN: usize = 4096;
const MAX_DEPTH: usize = 256;

/// Drops the empty and `.` parts of a path that the user typed.
pub(crate) fn normalize(text: &str) -> Result<String> {
    let text = host::with_slashes(text);
    let parts: Vec<_> = text.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") {
        fail!(Usage, "'{text}' cannot be a path in a bundle, since it has '..' in it");
    }
    Ok(parts.join("/"))
}

pub(crate) fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() { [folder, rest].concat() } else { [folder, "/", rest].concat() }
}

pub(crate) fn check_limits(path: &str) -> Result<()> {
    if path.len() > MAX_LEN {
        fail!(Limit, "its path in the bundle has {} bytes; the limit is {MAX_LEN}", path.len());
    }
    if path.len() > MAX_DEPTH && path.matches('/').count() >= MAX_DEPTH {
        fail!(Limit, "its path in the bundle has more than {MAX_DEPTH} parts, which is the limit");
    }
    Ok(())
}

pub(crate) fn is_valid(path: &str) -> bool {
    !path.contains('\0') && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// Each folder that `path` lies in, outermost first.
pub(crate) fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

/// The order of a bundle's entries.
pub(crate) fn compare(a: &str, b: &str) -> Ordering {
    sort_key(a.as_bytes()).cmp(&sort_key(b.as_bytes()))
}

/// Two of the sorted `items` that cannot both exist: the first has the second's path, or is a
/// file where the second needs a folder.
pub(crate) fn find_clash<T>(items: &[T], path: impl Fn(&T) -> &str) -> Option<(&T, &T)> {
    let are_siblings = |a: &T, b: &T| sort_key(path(a).as_bytes()).0 == sort_key(path(b).as_bytes()).0;
    let twins = items.array_windows().find(|[a, b]| path(a) == path(b)).map(|[a, b]| (a, b));
    twins.or_else(|| {
        items.chunk_by(are_siblings).find_map(|siblings| {
            let file_at = |folder| items.binary_search_by(|item| compare(path(item), folder)).ok();
            folders(path(&siblings[0])).find_map(file_at).map(|at| (&items[at], &siblings[0]))
        })
    })
}
