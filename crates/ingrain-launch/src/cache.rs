//! What took a compiler to make, kept in a folder under a hash of all that went in.
//!
//! An entry is one file, which appears whole or not at all:
//!
//! ```text
//! hash of the rest | for each item: its size in 8 bytes, and its bytes
//! ```

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{cmp, env};

use ingrain::toolkit::Cannot;
use ingrain::{Result, fail};
use tempfile::{NamedTempFile, TempDir};

const VARIABLE: &str = "INGRAIN_CACHE";
/// Most entries take far less than 1 MiB. Those that were used longest ago are removed first.
const MAX_ENTRIES: usize = 500;
/// A work folder that is older than this was left by a build that was killed.
const LONGEST_BUILD: Duration = Duration::from_secs(24 * 60 * 60);

/// All that goes into an entry.
#[derive(Clone, Default)]
pub struct Key(blake3::Hasher);

impl Key {
    pub fn add(&mut self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
    }

    /// Adds a file's path, size and time. A compiler is too large to read for each build.
    pub fn add_stamp(&mut self, path: &Path) {
        self.add(format!("{:?}", fs::metadata(path).ok().map(|file| (path, file.len(), file.modified().ok()))));
    }
}

/// The folder that `ingrain_unpack` uses. The crates for this import shell32, which would slow every command on Windows.
fn users_cache_folder() -> Option<PathBuf> {
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" };
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let chosen = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    chosen.or_else(|| Some(env::home_dir()?.join(in_home)))
}

/// A folder of compiled objects and launchers.
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The user's cache.
    pub fn open() -> Result<Self> {
        let chosen = env::var_os(VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let Some(folder) = chosen.or_else(|| Some(users_cache_folder()?.join("ingrain"))) else {
            fail!(Io, "there is no cache folder; name one in {VARIABLE}")
        };
        Self::at(&folder)
    }

    /// A cache below `folder`, which need not exist yet.
    pub fn at(folder: &Path) -> Result<Self> {
        Ok(Self { folder: std::path::absolute(folder).cannot("find", folder)?.join("launchers") })
    }

    fn path_of(&self, key: &Key) -> PathBuf {
        self.folder.join(&key.0.finalize().to_hex()[..32])
    }

    /// `None` also if the entry is damaged.
    pub fn get(&self, key: &Key) -> Option<Vec<Vec<u8>>> {
        let path = self.path_of(key);
        let entry = fs::read(&path).ok()?;
        let (_, mut rest) = entry.split_first_chunk().filter(|(hash, rest)| blake3::hash(rest) == **hash)?;
        let mut items = Vec::new();
        while let Some((size, tail)) = rest.split_first_chunk() {
            rest = tail;
            items.push(rest.split_off(..u64::from_le_bytes(*size) as usize)?.to_vec());
        }
        // The time only orders the removal of entries, so a read-only cache still serves.
        let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(items)
    }

    pub fn put(&self, key: &Key, items: &[Vec<u8>]) -> Result<()> {
        let sized: Vec<_> = items.iter().map(|item| [&(item.len() as u64).to_le_bytes(), &item[..]].concat()).collect();
        let rest = sized.concat();
        self.write(|| {
            let mut draft = NamedTempFile::new_in(&self.folder)?;
            draft.write_all(&[blake3::hash(&rest).as_bytes(), &rest[..]].concat())?;
            Ok(draft.persist(self.path_of(key)).map(drop)?)
        })
    }

    /// A folder to compile in. Old entries and folders are removed first.
    pub fn work_folder(&self) -> Result<TempDir> {
        self.remove_old();
        self.write(|| TempDir::with_prefix_in("work-", &self.folder))
    }

    fn write<T>(&self, step: impl FnOnce() -> io::Result<T>) -> Result<T> {
        let result = fs::create_dir_all(&self.folder).and_then(|()| step());
        result.cannot(&format!("write in this folder ({VARIABLE} names another)"), &self.folder)
    }

    /// What cannot be removed now is tried again by the next build.
    fn remove_old(&self) {
        let Ok(listing) = fs::read_dir(&self.folder) else { return };
        let dated = listing.flatten().filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())));
        let (folders, mut files): (Vec<_>, Vec<_>) = dated.partition(|(_, path)| path.is_dir());
        files.sort_by_key(|(time, _)| cmp::Reverse(*time));
        files.iter().skip(MAX_ENTRIES).for_each(|(_, path)| _ = fs::remove_file(path));
        let abandoned = folders.iter().filter(|(time, _)| *time + LONGEST_BUILD < SystemTime::now());
        abandoned.for_each(|(_, path)| _ = fs::remove_dir_all(path));
    }
}
