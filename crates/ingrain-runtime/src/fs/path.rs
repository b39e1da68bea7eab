//! Paths in a tree. A clean one has no empty, `.` or `..` part.

use std::path::is_separator;
use std::string::String;
use std::vec::Vec;

use crate::Error;

pub(super) fn clean(path: &str) -> Result<String, Error> {
    let mut parts = Vec::new();
    for part in path.split(is_separator) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or(Error::NotFound)?,
            _ if part.contains('\0') => return Err(Error::NotFound),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// Whether the path is clean as it stands, and this system can have a file there.
pub(crate) fn can_be_on_disk(path: &str) -> bool {
    let is_name = |part: &str| !matches!(part, "" | "." | "..") && !part.contains('\0');
    path.split('/').all(|part| is_name(part) && (!cfg!(windows) || is_plain_name(part)))
}

/// The rest of `path`, if it is `folder` or lies under it.
pub(super) fn under<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether Windows takes this for a file's name, and not for a drive, a stream, a device or another spelling.
pub(super) fn is_plain_name(name: &str) -> bool {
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
