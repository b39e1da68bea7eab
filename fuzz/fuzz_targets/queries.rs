//! What the two readers are asked about a bundle.

use ingrain_runtime::Bundle;

/// Larger contents are legal, and only slow the search down.
pub const MOST_CONTENTS: usize = 1 << 18;

const MOST_FILES: usize = 32;

/// The bundle's own paths and folders, and some that it lacks.
pub fn paths<'a>(bundle: &Bundle<'a>) -> Vec<&'a str> {
    let own = bundle.files().take(MOST_FILES).flatten().map(|file| file.path());
    let with_folder = |path: &'a str| [path, &path[..path.rfind('/').unwrap_or(0)]];
    let mut paths: Vec<_> = own.flat_map(with_folder).chain(["", "/", "/a/", "a/b", "not in any seed"]).collect();
    paths.sort();
    paths.dedup();
    paths
}
