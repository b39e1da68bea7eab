//! Locks are `flock`'s, and lie on the folders themselves, which systemd-tmpfiles then spares too.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;
use std::vec::Vec;

use super::checked;

/// The folders and pins on which this process keeps a shared lock, each with the file that keeps it, if no mapping does.
static HELD: Mutex<Vec<(Identity, Option<File>)>> = Mutex::new(Vec::new());

type Identity = (u64, u64);

fn identity(metadata: Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

pub struct Lock(File);

impl Drop for Lock {
    /// Closing alone would leave the lock to a child that another thread has just forked.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn open(path: &Path, flags: libc::c_int) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | flags).mode(0o400).open(path)
}

fn open_locked(path: &Path, flags: libc::c_int, lock: fn(&File) -> io::Result<()>) -> io::Result<File> {
    let file = open(path, flags)?;
    loop {
        match lock(&file) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result.map(|()| file),
        }
    }
}

/// Waits for other threads and processes.
pub fn lock_folder(path: &Path) -> io::Result<Lock> {
    open_locked(path, libc::O_DIRECTORY, File::lock).map(Lock)
}

/// Marks the version as in use until the process ends.
pub fn hold(version: &Path, pin: &Path) -> io::Result<()> {
    // On Linux a mapping keeps a file's lock, even if a daemon closes every descriptor. A folder cannot be mapped.
    if cfg!(target_os = "linux") {
        let _ = hold_once(pin, libc::O_CREAT, |pin| {
            // SAFETY: the mapping is a new one, and can be neither read nor written.
            let at =
                unsafe { libc::mmap(std::ptr::null_mut(), 1, libc::PROT_NONE, libc::MAP_PRIVATE, pin.as_raw_fd(), 0) };
            if at == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(None) }
        });
    }
    // The time tells which versions were used last.
    let _ = open(version, libc::O_DIRECTORY).and_then(|folder| folder.set_modified(SystemTime::now()));
    // This lock passes through `exec`, since a child may be the folder's real user.
    hold_once(version, libc::O_DIRECTORY, |folder| {
        // SAFETY: the descriptor is open.
        checked(unsafe { libc::fcntl(folder.as_raw_fd(), libc::F_SETFD, 0) }).map(|()| Some(folder))
    })
}

fn hold_once(path: &Path, flags: libc::c_int, keep: impl FnOnce(File) -> io::Result<Option<File>>) -> io::Result<()> {
    let mut held = HELD.lock().unwrap_or_else(PoisonError::into_inner);
    let wanted = fs::metadata(path).ok().map(identity);
    // A daemon may have closed the descriptor since, or used its number again.
    let still_keeps = |file: &File| file.metadata().ok().map(identity) == wanted;
    if !held.iter().any(|(id, file)| Some(*id) == wanted && file.as_ref().is_none_or(still_keeps)) {
        let file = open_locked(path, flags, File::lock_shared)?;
        held.push((identity(file.metadata()?), keep(file)?));
    }
    Ok(())
}

/// Fails while any process holds the version.
pub fn move_unheld(version: &Path, pin: &Path, to: &Path) -> bool {
    let is_unlocked = |path| match open(path, 0) {
        Ok(file) => Lock(file).0.try_lock().is_ok(),
        Err(error) => error.kind() == ErrorKind::NotFound,
    };
    is_unlocked(version) && is_unlocked(pin) && !has_running_program(version) && fs::rename(version, to).is_ok()
}

/// A program that was started from the folder may have no lock on it. Only Linux lists the running programs so.
fn has_running_program(folder: &Path) -> bool {
    let mut processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    processes.any(|process| process.path().join("exe").read_link().is_ok_and(|program| program.starts_with(folder)))
}
