//! A file that bytes will be copied from, and a check that it does not change meanwhile.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::base::error::{Cannot, Error, ErrorKind, Result};
use crate::base::threads::lock;
use crate::io::host::{self, FileId};

/// A regular file of known length. Most hold a path and no descriptor, so there can be any number.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    path: PathBuf,
    /// `None` for a file that we are writing ourselves, or have not looked at yet.
    stamp: Option<Stamp>,
    held: Option<Arc<Mutex<Option<Arc<File>>>>>,
}

/// What shows that a file has changed. `ctime` is left out: it also changes when a build step makes a hard link.
#[derive(Clone, Debug, PartialEq)]
struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
    id: Option<FileId>,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self { len: metadata.len(), modified: metadata.modified().ok(), id: host::file_id(metadata) }
    }
}

/// Whether both describe the same file, with no write in between.
#[cfg(feature = "update")]
pub(crate) fn is_unchanged(before: &Metadata, now: &Metadata) -> bool {
    Stamp::of(before) == Stamp::of(now)
}

impl Source {
    /// The file at `path`, which must stay as `metadata` found it.
    pub fn at(path: PathBuf, metadata: &Metadata) -> Arc<Self> {
        Arc::new(Self { path, stamp: Some(Stamp::of(metadata)), held: None })
    }

    /// An open file, which must stay as `metadata` found it, if that is given.
    pub fn held(path: PathBuf, file: Arc<File>, metadata: Option<&Metadata>) -> Arc<Self> {
        Arc::new(Self { path, stamp: metadata.map(Stamp::of), held: Some(Arc::new(Mutex::new(Some(file)))) })
    }

    /// A file that has been found, and is yet to be given its [`Source::stamp`].
    pub fn unstamped(path: PathBuf) -> Self {
        Self { path, stamp: None, held: None }
    }

    /// From now on, the file must stay as `metadata` found it.
    pub fn stamp(&mut self, metadata: &Metadata) {
        self.stamp = Some(Stamp::of(metadata));
    }

    pub fn len(&self) -> u64 {
        self.stamp.as_ref().map_or(0, |stamp| stamp.len)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn into_path(self) -> PathBuf {
        self.path
    }

    pub fn open(&self) -> Result<Reader<'_>> {
        let file = match &self.held {
            Some(held) => lock(held).clone().ok_or_else(|| self.changed())?,
            None => Arc::new(File::open(&self.path).cannot("read", &self.path)?),
        };
        Ok(Reader { source: self, file })
    }

    /// Lets go of a held file, although plans may still refer to it. They can no longer be read.
    pub fn release(&self) {
        if let Some(held) = &self.held {
            lock(held).take();
        }
    }

    fn changed(&self) -> Error {
        ErrorKind::Changed
            .because("changed while it was being read; run again when nothing is writing it")
            .in_file(&self.path)
    }
}

/// An open [`Source`]. Trust what it read only after [`Reader::finish`] has found the file unchanged.
pub(crate) struct Reader<'a> {
    source: &'a Source,
    file: Arc<File>,
}

impl Reader<'_> {
    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn reads(&self, source: &Source) -> bool {
        std::ptr::eq(self.source, source)
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        match host::read_exact_at(&self.file, buffer, offset) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(self.source.changed()),
            result => result.cannot("read", self.path()),
        }
    }

    pub fn finish(self) -> Result<()> {
        let Some(stamp) = &self.source.stamp else { return Ok(()) };
        let now = self.file.metadata().cannot("read", self.path())?;
        if Stamp::of(&now) == *stamp { Ok(()) } else { Err(self.source.changed()) }
    }
}
