//! A folder on the disk that serves as a layer. Only regular files and folders are found in it.

use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::string::String;
use std::time::{Duration, SystemTime};
use std::vec::Vec;

use crate::Error;
use crate::overlay::{is_plain_name, open_below, to_error};

/// The longest step of the clocks that date files.
const TICK: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub follows_links: bool,
}

impl Folder {
    pub fn metadata(&self, path: &str) -> Result<Metadata, Error> {
        let mut below = self.path.clone();
        let mut metadata = None;
        for part in path.split_terminator('/') {
            if cfg!(windows) && !is_plain_name(part) {
                return Err(Error::NotFound);
            }
            below.push(part);
            metadata = Some(self.metadata_of(&below)?);
        }
        metadata.map_or_else(|| fs::metadata(below).map_err(to_error), Ok)
    }

    fn metadata_of(&self, path: &Path) -> Result<Metadata, Error> {
        let metadata = if self.follows_links { fs::metadata(path) } else { fs::symlink_metadata(path) };
        Some(metadata.map_err(to_error)?).filter(|found| found.is_file() || found.is_dir()).ok_or(Error::NotFound)
    }

    /// For a path that [`metadata`](Self::metadata) has found.
    pub fn open(&self, path: &str) -> Result<File, Error> {
        if self.follows_links { File::open(self.path.join(path)) } else { open_below(&self.path, path) }
            .map_err(to_error)
    }

    /// Leaves out what cannot be looked at, such as a link that leads nowhere.
    pub fn list(&self, path: &str) -> Result<Vec<(String, bool)>, Error> {
        let entries = fs::read_dir(self.path.join(path)).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let describe = |entry: fs::DirEntry| {
            Some((entry.file_name().into_string().ok()?, self.metadata_of(&entry.path()).ok()?.is_dir()))
        };
        Ok(entries.map_err(to_error)?.into_iter().filter_map(describe).collect())
    }

    /// A second edit within one tick could keep the stamp, so for a file that has just changed this waits the tick
    /// out. The caller then reads that edit, and any later one changes the stamp.
    pub fn stamp(metadata: &Metadata) -> u64 {
        let modified = metadata.modified().ok();
        if let Some(age) = modified.and_then(|time| SystemTime::now().duration_since(time).ok()) {
            std::thread::sleep(TICK.saturating_sub(age));
        }
        let mut hasher = DefaultHasher::new();
        (metadata.len(), modified).hash(&mut hasher);
        // A tool can put the time of modification back, but not these.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
        }
        hasher.finish()
    }
}
