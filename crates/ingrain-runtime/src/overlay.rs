//! Files on disk that stand in for a bundle's.
//!
//! Nothing outside the folder is reached: only paths that a bundle could hold are tried, and no link
//! below the folder is followed. What is not a regular file is not found.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::vec::Vec;

use crate::Error;

pub(crate) fn read(folder: &Path, path: &[u8]) -> Result<Vec<u8>, Error> {
    let is_sound = |part: &str| !matches!(part, "" | "." | "..") && !part.contains('\0');
    match str::from_utf8(path) {
        Ok(path) if !folder.as_os_str().is_empty() && path.split('/').all(is_sound) => {
            open_below(folder, path).and_then(contents).map_err(to_error)
        }
        _ => Err(Error::NotFound),
    }
}

pub(crate) fn to_error(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => Error::NotFound,
        ErrorKind::OutOfMemory => Error::NoMemory,
        kind => Error::Io(kind),
    }
}

pub(crate) fn contents(mut file: File) -> io::Result<Vec<u8>> {
    if !file.metadata()?.is_file() {
        return Err(ErrorKind::NotFound.into());
    }
    let mut contents = Vec::new();
    file.read_to_end(&mut contents)?;
    Ok(contents)
}

/// Opens one part at a time, so that a link swapped in meanwhile is not followed either.
#[cfg(unix)]
pub(crate) fn open_below(folder: &Path, path: &str) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags, open, openat};
    use rustix::io::Errno;

    let as_folder = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::DIRECTORY;
    // Without NONBLOCK, opening a FIFO waits for a writer.
    let as_file = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY;
    let mut parts = path.split('/');
    let name = parts.next_back().unwrap_or(path);
    let descend = |parent, part| openat(parent, part, as_folder | as_file, Mode::empty());
    let parent = open(folder, as_folder, Mode::empty()).and_then(|top| parts.try_fold(top, descend));
    match parent.and_then(|parent| openat(parent, name, as_file, Mode::empty())) {
        // Each system has its own word for a link or a socket.
        Err(Errno::LOOP | Errno::MLINK | Errno::NXIO | Errno::NODEV | Errno::OPNOTSUPP | Errno::ILSEQ) => {
            Err(ErrorKind::NotFound.into())
        }
        #[cfg(target_os = "netbsd")]
        Err(Errno::FTYPE) => Err(ErrorKind::NotFound.into()),
        result => Ok(result?.into()),
    }
}

#[cfg(not(unix))]
pub(crate) fn open_below(folder: &Path, path: &str) -> io::Result<File> {
    let mut below = folder.to_path_buf();
    let mut is_file = false;
    for part in path.split('/') {
        below.push(part);
        if cfg!(windows) && !is_plain_name(part) {
            return Err(ErrorKind::NotFound.into());
        }
        // A link or junction is neither a file nor a folder.
        let kind = std::fs::symlink_metadata(&below)?.file_type();
        is_file = kind.is_file();
        if !kind.is_dir() && !is_file {
            break;
        }
    }
    if is_file { File::open(below) } else { Err(ErrorKind::NotFound.into()) }
}

/// Whether Windows takes this for a file's name, and not for a drive, a stream, a device or another spelling.
#[cfg(any(test, not(unix), feature = "fs"))]
pub(crate) fn is_plain_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_port = port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number));
    let is_device = is_port || ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&&*stem);
    !is_device && !name.contains(['\\', ':', '*', '?', '"', '<', '>', '|']) && !name.ends_with(['.', ' '])
}

#[cfg(test)]
mod tests {
    use super::is_plain_name;

    #[test]
    fn names_that_windows_reads_otherwise_are_not_plain() {
        for name in ["..\\x", "C:", "a:b", ".. ", "a.", "NUL", "aux.json", "con .txt", "COM1", "lpt²", "*"] {
            assert!(!is_plain_name(name), "{name}");
        }
        for name in [".hidden", "console", "com", "com12", "größe.txt", "a b"] {
            assert!(is_plain_name(name), "{name}");
        }
    }
}
