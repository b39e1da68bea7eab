//! The symbolic links on the way to an input.
//!
//! Build tools look only at the file behind a link, so they miss a link that is pointed at an older
//! file. That does change the folder that holds the link, which they can watch.

use crate::base::order;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Every link that is followed to reach these paths, those within the targets of links too.
pub(crate) fn on_the_way_to(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let mut links = Vec::new();
    while let Some(path) = paths.pop() {
        // With a `/` at its end, a link would be followed and not seen.
        for step in path.components().as_path().ancestors() {
            if !seen.insert(step.to_owned()) {
                break;
            }
            let Ok(target) = fs::read_link(step) else { continue };
            let Ok(folder) = fs::canonicalize(folder_of(step)) else { continue };
            // Those of `/dev/stdin` and `/proc/self` differ for each process.
            if folder == Path::new("/dev") || folder.starts_with("/proc") {
                continue;
            }
            paths.push(folder.join(target));
            // Ninja drops `x/..` from a path without asking whether `x` is a link.
            let is_plain = step.iter().all(|part| part != "..");
            links.push(if is_plain { step.to_owned() } else { folder.join(step.file_name().unwrap_or_default()) });
        }
    }
    order::sort(&mut links);
    links
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
