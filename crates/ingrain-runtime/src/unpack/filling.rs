//! Fills the folder of one version.
//!
//! A file is written in the draft folder, sealed, synced, and only then moved to where it is trusted. The seal is a
//! modification time of an exact minute. So a file that was edited since, or never synced, is written again.

use std::collections::HashSet;
use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::vec::Vec;

use super::system;
use crate::fs::path::can_be_on_disk;
use crate::{Bundle, File};

pub(super) fn fill(bundle: &Bundle, version: &Path, draft: &Path) -> io::Result<()> {
    let has_version = match system::check_private_folder(version) {
        Err(error) if error.kind() == ErrorKind::NotFound => false,
        checked => checked.map(|()| true)?,
    };
    let mut tree = Tree::at(version);
    let mut missing = Vec::new();
    for file in bundle.files() {
        let file = file?;
        let path = str::from_utf8(file.path).ok().filter(|path| can_be_on_disk(path)).ok_or(ErrorKind::InvalidInput)?;
        if !(has_version && tree.make_parents(path).map(|()| is_whole(&version.join(path), &file))?) {
            missing.push(file);
        }
    }
    if !has_version || !missing.is_empty() {
        let result = write_draft(&missing, draft).and_then(|()| match has_version {
            // Others may be using the version, so it is mended where it is, one whole file at a time.
            true => missing.iter().try_for_each(|file| replace(&draft.join(file.path()), &version.join(file.path()))),
            false => fs::rename(draft, version),
        });
        remove(draft);
        result?;
    }
    mark_executables(bundle, version)
}

/// A folder, and those below it that are known to be private.
struct Tree<'a> {
    top: &'a Path,
    checked: HashSet<&'a str>,
}

impl<'a> Tree<'a> {
    fn at(top: &'a Path) -> Self {
        Self { top, checked: HashSet::new() }
    }

    fn make_parents(&mut self, path: &'a str) -> io::Result<()> {
        let parents = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        parents
            .filter(|parent| self.checked.insert(parent))
            .try_for_each(|parent| make_private_folder(&self.top.join(parent)))
    }
}

pub(super) fn make_private_folder(path: &Path) -> io::Result<()> {
    match system::check_private_folder(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => system::claim_folder(path),
        checked => checked,
    }
}

fn past_the_minute(time: SystemTime) -> Duration {
    let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Duration::new(since_1970.as_secs() % 60, since_1970.subsec_nanos())
}

fn is_whole(path: &Path, file: &File) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| {
        let is_sealed = found.modified().is_ok_and(|time| past_the_minute(time).is_zero());
        found.is_file() && system::is_private_file(&found) && found.len() == file.size() as u64 && is_sealed
    })
}

/// Nothing in the draft is replaced, so two names that the disk takes for one are an error.
fn write_draft(files: &[File], draft: &Path) -> io::Result<()> {
    make_private_folder(draft)?;
    let mut tree = Tree::at(draft);
    let syncs_each = files.len() <= system::MOST_FILES_SYNCED_SINGLY;
    for file in files {
        tree.make_parents(file.path())?;
        let mut out = system::create_file(&draft.join(file.path()))?;
        match file.data() {
            Some(data) => out.write_all(data)?,
            None => {
                let mut buffered = BufWriter::with_capacity(64 << 10, &out);
                io::copy(&mut file.stream()?, &mut buffered).and_then(|_| buffered.flush())?;
            }
        }
        let now = SystemTime::now();
        // A file system that cannot set the time only makes the next start write the file again.
        let _ = out.set_modified(now - past_the_minute(now));
        if syncs_each {
            system::sync_file(&out)?;
        }
    }
    system::finish_syncing(draft, syncs_each)
}

fn replace(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to).or_else(|_| {
        // A folder may have taken the file's place.
        remove(to);
        fs::rename(from, to)
    })
}

/// Removes what it can of a file or a tree, and follows no link.
pub(super) fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

fn mark_executables(bundle: &Bundle, version: &Path) -> io::Result<()> {
    let mut texts = bundle.index()?.settings.split(|&byte| byte == 0);
    while let (Some(key), Some(path)) = (texts.next(), texts.next()) {
        // An older ingrain may have removed the file, and kept the setting.
        if key == b"executable-file"
            && let Ok(file) = bundle.find(path)
        {
            system::make_executable(&version.join(file.path()))?;
        }
    }
    Ok(())
}
