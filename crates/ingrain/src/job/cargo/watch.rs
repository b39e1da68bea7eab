//! The paths that Cargo must watch for a build script, and what that costs.
//!
//! Cargo searches a watched folder by itself, to any depth and in every build, and knows nothing of our globs.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::message::{Message, message};
use crate::base::order;
use crate::io::input::Input;
use crate::job::outputs::{depfile, links};

/// The number of directory entries from which a search costs Cargo some milliseconds.
const LARGE: usize = 1000;

/// What Cargo must watch to see a link pointed elsewhere. It reads a link's own time only while it searches a folder.
pub(super) fn for_link<'a>(link: &'a Path, out_dir: &Path) -> Option<&'a Path> {
    if !link.is_dir() {
        return Some(links::folder_of(link));
    }
    // A link to a folder that holds the build, as `/home` may be, would look changed after every build.
    (!holds(link, out_dir)).then_some(link)
}

/// Cargo takes a missing path for a changed one, and would run the script in every build. So it watches the folder
/// where the input is awaited, unless each build changes that too.
pub(super) fn for_optional(input: &Input, out_dir: &Path) -> PathBuf {
    let input = input.to_optional();
    input.awaited_in().filter(|folder| !holds(folder, out_dir)).unwrap_or(&input.path).to_owned()
}

fn holds(folder: &Path, other: &Path) -> bool {
    matches!([folder, other].map(fs::canonicalize), [Ok(folder), Ok(other)] if other.starts_with(&folder))
}

/// A warning for each large folder that lies in a watched one, and gave the bundle no file.
pub(super) fn needless_searches(watched: &[PathBuf], dependencies: &[PathBuf]) -> Vec<Message> {
    let used = folders_with_files(dependencies);
    let mut seen = HashSet::new();
    let mut warnings = Vec::new();
    for top in watched {
        let mut entries = WalkDir::new(top).follow_links(true).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let Some(folder) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
            let real = fs::canonicalize(folder.path()).unwrap_or_default();
            if used.contains(&real) {
                continue;
            }
            entries.skip_current_dir();
            if seen.insert(real) && WalkDir::new(folder.path()).follow_links(true).into_iter().nth(LARGE).is_some() {
                warnings.push(message!(
                    "{}: nothing here is packed, but Cargo searches its {LARGE} or more entries in every build, and \
                     rebuilds when one changes, since it must watch {}; name only the subfolders that you want, or move it out",
                    folder.path().display(),
                    top.display()
                ));
            }
        }
    }
    order::sort_by_key(&mut warnings, Message::to_string);
    warnings
}

/// The real paths of all folders that hold one of the files, at any depth.
fn folders_with_files(dependencies: &[PathBuf]) -> HashSet<PathBuf> {
    let files = dependencies.iter().filter(|path| !depfile::is_folder(path));
    let parents: HashSet<_> = files.map(|file| links::folder_of(file)).collect();
    let as_written: HashSet<_> = parents.into_iter().flat_map(Path::ancestors).collect();
    let real: Vec<_> = as_written.into_iter().filter_map(|folder| fs::canonicalize(folder).ok()).collect();
    real.iter().flat_map(|folder| folder.ancestors()).map(Path::to_owned).collect()
}
