//! Where an output goes: a file to replace, or a stream to write into.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::temporary::{self, Temporary};
use crate::base::error::{Cannot, ErrorKind, Result, fail};
use crate::io::host::{self, FileId};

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
            Ok(old) if old.is_file() => host::identity(path, &old),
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
        let id = fs::symlink_metadata(path).ok().and_then(|old| host::identity(path, &old));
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
        match (self.resolved(), other.resolved()) {
            (Some(a), Some(b)) => is_same_entry(a, b),
            _ => matches!((self, other), (Self::Stdout, Self::Stdout)),
        }
    }

    /// Whether writing here would replace the existing file at `other`, whose identity is given.
    pub fn replaces(&self, other: &Path, other_id: Option<FileId>) -> bool {
        match self {
            Self::File { id, .. } if other_id.is_some() => *id == other_id,
            Self::File { resolved, .. } => host::is_same_file(resolved, other),
            _ => false,
        }
    }

    /// Refuses to go on if writing here would replace that input.
    pub fn spare(&self, input: &Path, id: Option<FileId>) -> Result<()> {
        if self.replaces(input, id) {
            fail!(Conflict in self.path(), "is an input too; name another output");
        }
        Ok(())
    }

    /// Sets the time of the file that was written here to now.
    pub fn touch(&self) -> io::Result<()> {
        self.resolved().map_or(Ok(()), host::touch)
    }

    /// It goes in the output's folder, because a rename works only within one file system.
    pub(super) fn create_temporary(&self, mode: u32) -> Result<Temporary> {
        let folder = self.resolved().and_then(Path::parent).map_or_else(std::env::temp_dir, Path::to_owned);
        Temporary::create(&folder, self.path(), mode)
    }

    pub(super) fn open_stream(&self) -> Result<File> {
        let stream = match self {
            Self::Stdout => host::stdout(),
            _ => File::options().append(true).open(self.path()),
        };
        stream.cannot("write", self.path())
    }
}

/// Whether two resolved paths name one directory entry, which need not exist yet.
fn is_same_entry(a: &Path, b: &Path) -> bool {
    let (Some(folder), Some(other_folder)) = (a.parent(), b.parent()) else { return false };
    let (Some(name), Some(other_name)) = (a.file_name(), b.file_name()) else { return false };
    // The system is asked only about names that could be spellings of each other.
    let extension =
        |path: &Path| path.extension().filter(|extension| extension.is_ascii()).map(OsStr::to_ascii_lowercase);
    let is_ascii = name.is_ascii() && other_name.is_ascii();
    let are_alike = if is_ascii { name.eq_ignore_ascii_case(other_name) } else { extension(a) == extension(b) };
    are_alike
        && (folder == other_folder || host::is_same_file(folder, other_folder))
        && (name == other_name || temporary::names_collide(folder, name, other_name))
}

/// Like `fs::canonicalize`, for a file that need not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = path.with_file_name(target);
    }
    match (path.parent(), path.file_name()) {
        // A file that is replaced keeps its name's own spelling.
        (Some(folder), Some(name)) => {
            Ok(fs::canonicalize(folder)?.join(host::stored_name(&path).as_deref().unwrap_or(name)))
        }
        _ => Err(io::ErrorKind::InvalidFilename.into()),
    }
}
