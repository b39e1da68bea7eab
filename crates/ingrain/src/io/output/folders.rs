//! Makes the folders that outputs go in.

use std::path::Path;
use std::{fs, io};

use crate::base::error::{Cannot, Result};

/// Makes `path` and the folders above it, where they are missing.
pub(crate) fn make_folders(path: &Path) -> Result<()> {
    fs::create_dir_all(path).cannot("make the folder", path)
}

/// Makes one folder unless the name is taken, and says whether it is now that of a folder. A link to one is not.
pub(crate) fn make_real_folder(path: &Path) -> Result<bool> {
    match fs::create_dir(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error).cannot("make the folder", path),
        _ => Ok(fs::symlink_metadata(path).cannot("read", path)?.is_dir()),
    }
}

/// Makes a symbolic link in place of any file or link there. Says whether the folder and the system allowed it.
#[cfg(feature = "update")]
pub(crate) fn replace_with_link(path: &Path, target: &str) -> bool {
    let _ = fs::remove_file(path);
    crate::io::host::make_link(target, path).is_ok()
}
