//! A folder on the disk whose files stand in for packed ones: an overlay, a layer, or an input of `live!`.
//!
//! Only regular files and folders are found in it. Paths here are clean, so none climbs out.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::path::is_plain_name;
use crate::Error;

#[derive(Debug)]
pub(super) struct Folder {
    /// An input of `live!` may be a file. Its path within the folder is then empty.
    pub path: PathBuf,
    pub reach: Reach,
}

/// What a path may lead to.
#[derive(Debug)]
pub(super) enum Reach {
    NoLinks,
    AllLinks,
    /// What a build's walk would find: names as they are listed, and only these symbolic links.
    AsBuilt(Arc<[PathBuf]>),
}

impl Folder {
    pub fn metadata(&self, path: &str) -> Result<Metadata, Error> {
        let mut below = self.path.clone();
        let mut metadata = None;
        for name in path.split_terminator('/') {
            let is_misread = cfg!(windows) && !is_plain_name(name);
            if is_misread || matches!(self.reach, Reach::AsBuilt(_)) && is_another_spelling(&below, name)? {
                return Err(Error::NotFound);
            }
            below.push(name);
            metadata = Some(self.metadata_of(&below)?);
        }
        metadata.map_or_else(|| fs::metadata(below).map_err(Error::of_io), Ok)
    }

    fn metadata_of(&self, path: &Path) -> Result<Metadata, Error> {
        let mut metadata = fs::symlink_metadata(path).map_err(Error::of_io)?;
        if metadata.is_symlink() && self.follows(path) {
            metadata = fs::metadata(path).map_err(Error::of_io)?;
        }
        if metadata.is_file() || metadata.is_dir() { Ok(metadata) } else { Err(Error::NotFound) }
    }

    fn follows(&self, link: &Path) -> bool {
        let place = |link: &Path| link.parent()?.canonicalize().ok();
        let is_it = |known: &PathBuf| known.file_name() == link.file_name() && place(known) == place(link);
        match &self.reach {
            Reach::NoLinks => false,
            Reach::AllLinks => true,
            Reach::AsBuilt(links) => links.iter().any(is_it),
        }
    }

    /// For a path that [`metadata`](Self::metadata) has found to be a file.
    pub fn open(&self, path: &str) -> Result<File, Error> {
        let file = match self.reach {
            #[cfg(unix)]
            Reach::NoLinks => open_with_no_links(&self.path, path),
            _ => File::open(self.path.iter().chain(Path::new(path)).collect::<PathBuf>()),
        };
        let file = file.map_err(Error::of_io)?;
        if file.metadata().map_err(Error::of_io)?.is_file() { Ok(file) } else { Err(Error::NotFound) }
    }

    /// The same, and reads the whole file.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Error> {
        let mut contents = Vec::new();
        self.open(path)?.read_to_end(&mut contents).map_err(Error::of_io)?;
        Ok(contents)
    }

    /// Each name, and whether it is a folder. What cannot be looked at is left out, such as a link that leads nowhere.
    pub fn list(&self, path: &str) -> Result<Vec<(String, bool)>, Error> {
        let entries = fs::read_dir(self.path.join(path)).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let describe = |entry: fs::DirEntry| {
            Some((entry.file_name().into_string().ok()?, self.metadata_of(&entry.path()).ok()?.is_dir()))
        };
        Ok(entries.map_err(Error::of_io)?.into_iter().filter_map(describe).collect())
    }
}

/// Whether the file system could take `name` for a file that is listed otherwise: in another case or Unicode form, or
/// by a short name on Windows. That spelling would get past an exclude, and then fail in a release build.
fn is_another_spelling(folder: &Path, name: &str) -> Result<bool, Error> {
    let upper = name.to_ascii_uppercase();
    let in_another_case = if upper == name { name.to_ascii_lowercase() } else { upper };
    // A fast path: this folder minds case.
    if name.is_ascii() && folder.join(in_another_case).symlink_metadata().is_err() {
        return Ok(false);
    }
    Ok(!fs::read_dir(folder).map_err(Error::of_io)?.flatten().any(|entry| entry.file_name() == name))
}

/// Opens one part at a time, so that a link that is swapped in meanwhile is not followed either.
#[cfg(unix)]
fn open_with_no_links(folder: &Path, path: &str) -> io::Result<File> {
    use std::ffi::CString;
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::os::unix::fs::OpenOptionsExt;

    // Without NONBLOCK, opening a FIFO waits for a writer.
    let flags = libc::O_RDONLY | libc::O_CLOEXEC | libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_NOCTTY;
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let flags = flags | libc::O_LARGEFILE;
    let top = File::options().read(true).custom_flags(libc::O_DIRECTORY).open(folder)?;
    path.split('/').try_fold(top, |parent, name| {
        let name = CString::new(name)?;
        // SAFETY: the parent is open, and the name ends in a NUL.
        match unsafe { libc::openat(parent.as_raw_fd(), name.as_ptr(), flags) } {
            -1 => Err(io::Error::last_os_error()),
            // SAFETY: nothing else owns the new descriptor.
            descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
        }
    })
}
