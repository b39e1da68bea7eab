//! Where an output goes: a file to replace, or a stream to write into.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Cannot, ErrorKind, Result};
use crate::host::{self, FileId};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug)]
pub(crate) enum Destination {
    File {
        /// As the user spelled it.
        path: PathBuf,
        /// With symbolic links followed, so that replacing the file keeps a link to it.
        resolved: PathBuf,
        id: Option<FileId>,
    },
    /// A device or a pipe, which a rename would replace with a plain file.
    Stream(PathBuf),
    Stdout,
}

impl Destination {
    pub fn of(path: &Path) -> Result<Self> {
        if path.as_os_str() == "-" {
            return Ok(Self::Stdout);
        }
        if host::names_a_stream(path) {
            return Ok(Self::Stream(path.to_owned()));
        }
        let is_a_folder = || ErrorKind::Conflict.because("is a folder; name a file to write").in_file(path);
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(is_a_folder());
        }
        let id = match fs::metadata(path) {
            Ok(old) if old.is_file() => host::file_id(&old),
            Ok(old) if old.is_dir() => return Err(is_a_folder()),
            Ok(_) => return Ok(Self::Stream(path.to_owned())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error).cannot("write", path),
        };
        Ok(Self::File { path: path.to_owned(), resolved: resolve(path).cannot("write", path)?, id })
    }

    /// Whatever is at `path` is replaced, a link or a device too, and never written through.
    #[cfg(feature = "update")]
    pub fn exactly(path: &Path) -> Result<Self> {
        let id = fs::symlink_metadata(path).ok().as_ref().and_then(host::file_id);
        let resolved = std::path::absolute(path).cannot("write", path)?;
        Ok(Self::File { path: path.to_owned(), resolved, id })
    }

    /// The name for messages.
    pub fn path(&self) -> &Path {
        match self {
            Self::File { path, .. } | Self::Stream(path) => path,
            Self::Stdout => Path::new("standard output"),
        }
    }

    pub fn is_file(&self) -> bool {
        self.resolved().is_some()
    }

    pub fn resolved(&self) -> Option<&Path> {
        match self {
            Self::File { resolved, .. } => Some(resolved),
            _ => None,
        }
    }

    /// Whether two outputs would overwrite or run into each other. A device can take any number.
    pub fn is_same(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Stdout, Self::Stdout)) || self.is_file() && self.resolved() == other.resolved()
    }

    /// Whether writing here would replace the existing file at `other`, whose identity is given.
    pub fn replaces(&self, other: &Path, other_id: Option<FileId>) -> bool {
        match self {
            Self::File { id, .. } if other_id.is_some() => *id == other_id,
            Self::File { resolved, .. } => fs::canonicalize(other).is_ok_and(|other| other == *resolved),
            _ => false,
        }
    }

    /// Refuses to go on if writing here would replace that input.
    pub fn spare(&self, input: &Path, id: Option<FileId>) -> Result<()> {
        if self.replaces(input, id) {
            return Err(ErrorKind::Conflict.because("is an input too; name another output").in_file(self.path()));
        }
        Ok(())
    }

    /// Where the draft goes: a rename works only within one file system.
    pub(super) fn folder(&self) -> PathBuf {
        self.resolved().and_then(Path::parent).map_or_else(std::env::temp_dir, Path::to_owned)
    }

    pub(super) fn open_stream(&self) -> Result<File> {
        let stream = match self {
            Self::Stdout => host::stdout(),
            _ => File::options().append(true).open(self.path()),
        };
        stream.cannot("write", self.path())
    }
}

/// Like `fs::canonicalize`, for a file that need not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = path.with_file_name(target);
    }
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => Ok(fs::canonicalize(folder)?.join(name)),
        _ => Err(io::ErrorKind::InvalidFilename.into()),
    }
}
