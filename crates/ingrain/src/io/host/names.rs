//! How paths are spelled on this system.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf, Prefix};

/// A bundle path or a glob as the user typed it, with `/` for each separator. On Windows `\` is one.
pub fn with_slashes(typed: &str) -> Cow<'_, str> {
    if cfg!(windows) { typed.replace('\\', "/").into() } else { typed.into() }
}

/// The path without Windows' `\\?\`, which cmd, CMake and Ninja refuse. Public only for the command.
pub fn without_verbatim_prefix(path: &Path) -> Cow<'_, Path> {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path.into() };
    let root = match prefix.kind() {
        Prefix::VerbatimDisk(drive) => format!(r"{}:\", char::from(drive)),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}\", server.display(), share.display()),
        _ => return path.into(),
    };
    let mut plain = PathBuf::from(root);
    plain.extend(components.filter(|part| *part != Component::RootDir));
    plain.into()
}

/// Close to what a file system compares if it ignores case. Only the system itself can be exact.
pub fn fold_case(path: &Path) -> String {
    path.to_string_lossy().to_lowercase().to_uppercase()
}

/// The path with each name spelled as its directory entry is, where the system accepts other spellings.
pub fn as_stored(path: &Path) -> PathBuf {
    let mut stored = PathBuf::new();
    for part in path.components() {
        stored.push(part);
        if let Component::Normal(_) = part
            && let Some(name) = super::stored_name(&stored)
        {
            stored.set_file_name(name);
        }
    }
    stored
}

/// Whether creating this name makes an ordinary file with exactly this name. On Windows it may instead
/// open a device or an alternate data stream, or lose its last characters.
pub fn is_plain_name(name: &str) -> bool {
    if !cfg!(windows) {
        return true;
    }
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let is_port = (stem.starts_with("COM") || stem.starts_with("LPT")) && stem.chars().count() == 4;
    let is_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || is_port && stem.ends_with(char::is_numeric);
    let is_reserved = |c: char| c < ' ' || r#":*?"<>|"#.contains(c);
    !(is_device || name.contains(is_reserved) || name.ends_with(['.', ' ']))
}
