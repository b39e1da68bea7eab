//! Groups a bundle's files into lines. In a bundle's order, all that lies below a folder is one run of files.

use ingrain::ItemFile;

/// One file, or a folder with all that lies below it.
pub struct Row<'a> {
    /// A folder's ends in `/`.
    pub path: &'a str,
    pub files: &'a [ItemFile],
    pub stored_size: u64,
}

impl Row<'_> {
    pub fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }

    pub fn file(&self) -> Option<&ItemFile> {
        self.files.first().filter(|_| !self.is_folder())
    }
}

/// Each file that has at most `depth` parts to its path, and each folder that has that many.
pub fn to_depth(files: &[ItemFile], depth: usize) -> Vec<Row<'_>> {
    group(files, |path| path.match_indices('/').nth(depth - 1).map(|(slash, _)| slash))
}

/// The entries of the one folder that holds all of `files`, and whose path has this length.
pub fn in_folder(files: &[ItemFile], path_len: usize) -> Vec<Row<'_>> {
    group(files, |path| path[path_len..].find('/').map(|slash| path_len + slash))
}

/// `cut` finds the `/` after which a path is not shown.
fn group<'a>(files: &'a [ItemFile], cut: impl Fn(&str) -> Option<usize>) -> Vec<Row<'a>> {
    let shown = |file: &'a ItemFile| cut(&file.path).map_or(&*file.path, |slash| &file.path[..=slash]);
    let mut rows = Vec::new();
    let mut rest = files;
    while let [first, ..] = rest {
        let path = shown(first);
        let len = if path.ends_with('/') { rest.partition_point(|file| file.path.starts_with(path)) } else { 1 };
        rows.push(Row { path, files: &rest[..len], stored_size: stored_size(&rest[..len]) });
        rest = &rest[len..];
    }
    rows
}

/// Bytes that files share count for the first of them, as `du` counts hard links.
pub fn stored_size(files: &[ItemFile]) -> u64 {
    total(files.iter().filter(|file| !file.is_copy).map(|file| file.stored_size))
}

pub fn total(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}
