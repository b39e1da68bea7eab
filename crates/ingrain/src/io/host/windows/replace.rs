//! Replacing a file, on systems with no POSIX-style rename too.
//!
//! `MoveFileEx` does it in one step, but refuses a target that is read-only, open or running. A
//! running program can still be renamed, so it is moved aside first.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io, thread};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};

/// A virus scanner or an indexer holds a new file for a moment.
const PAUSES_MS: [u64; 6] = [5, 15, 50, 130, 300, 500];
/// Starts the name of an old program that could not be deleted, because it was still running.
const STALE: &str = ".ingrain-stale-";

/// Gives the file at `from` the name `to`, in place of any file that has it. Neither may be open in this process.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if is_refusal(&error) && !to.is_dir() => {}
        result => return result,
    }
    let mut result = replace_in_use(from, to);
    for pause in PAUSES_MS {
        if !result.as_ref().is_err_and(is_refusal) {
            break;
        }
        thread::sleep(Duration::from_millis(pause));
        result = replace_in_use(from, to);
    }
    result.map_err(|error| match error.raw_os_error() {
        Some(code) if code as u32 == ERROR_SHARING_VIOLATION => {
            io::Error::new(io::ErrorKind::ResourceBusy, "another program has it open; close that, and run again")
        }
        _ => error,
    })
}

/// Removes a file, even a read-only one.
pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| while_writable(path, || fs::remove_file(path)))
}

fn is_refusal(error: &io::Error) -> bool {
    matches!(error.raw_os_error().map(|code| code as u32), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
}

fn replace_in_use(from: &Path, to: &Path) -> io::Result<()> {
    while_writable(to, || fs::rename(from, to))
        .or_else(|error| if to.exists() { move_aside(from, to) } else { Err(error) })
}

/// Lifts the read-only attribute for `remove_it`, and puts it back if that fails.
#[expect(clippy::permissions_set_readonly_false, reason = "on Windows it is one attribute, and grants nobody access")]
fn while_writable(path: &Path, remove_it: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let permissions = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file).map(|old| old.permissions());
    let Some(read_only) = permissions.filter(fs::Permissions::readonly) else { return remove_it() };
    let mut writable = read_only.clone();
    writable.set_readonly(false);
    fs::set_permissions(path, writable)?;
    remove_it().inspect_err(|_| _ = fs::set_permissions(path, read_only))
}

/// The last resort, since it is not atomic: between the two renames, `to` does not exist.
fn move_aside(from: &Path, to: &Path) -> io::Result<()> {
    let aside = from.with_added_extension("old");
    fs::rename(to, &aside)?;
    if let Err(error) = fs::rename(from, to) {
        let stranded = |_| io::Error::other(format!("{error}; the old file is now {}", aside.display()));
        return fs::rename(&aside, to).map_err(stranded).and(Err(error));
    }
    discard(&aside);
    Ok(())
}

/// A running program cannot be deleted. It goes to the temporary folder if that is on its drive, and
/// else stays here. Those that earlier runs left in either place are deleted.
fn discard(old: &Path) {
    let folders: Vec<PathBuf> = [env::temp_dir()].into_iter().chain(old.parent().map(Path::to_owned)).collect();
    for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(STALE.as_bytes()) {
            let _still_running = remove(&entry.path());
        }
    }
    if remove(old).is_err() {
        let unique = old.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{STALE}{}", unique.trim_start_matches(".ingrain-"));
        let _else_it_keeps_its_name = folders.iter().any(|folder| fs::rename(old, folder.join(&name)).is_ok());
    }
}
