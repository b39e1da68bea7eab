//! Temporary files that either get their final name or vanish.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::base::error::{Cannot, Result};
use crate::base::threads::lock;
use crate::io::host;
use crate::io::source::Source;

/// The temporary files that have a name. Holding the lock keeps an interrupt from coming between
/// one rename and the next.
static NAMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes the temporary files of all running jobs, and blocks those jobs before they create or
/// rename another. Call it just before the process exits on an interrupt, and at no other time.
pub fn abandon_outputs() {
    let named = lock(&NAMED);
    for path in named.iter() {
        // The process is about to exit, so nothing more can be done about a failure.
        let _ = host::remove(path);
    }
    std::mem::forget(named);
}

/// A file that is open for writing.
pub(super) struct Temporary {
    pub file: Arc<File>,
    /// How plans read it back.
    pub source: Arc<Source>,
    /// `None` where the host can make a file without one.
    name: Option<Name>,
}

impl Temporary {
    /// Messages name `output`, the file that this one will become.
    pub fn create(folder: &Path, output: &Path, mode: u32) -> Result<Self> {
        let (file, name) = match host::create_unnamed(folder, mode) {
            Some(file) => (file, None),
            None => {
                let (file, name) = Name::create(folder, mode).cannot("write", output)?;
                (file, Some(name))
            }
        };
        let file = Arc::new(file);
        Ok(Self { source: Source::held(output.to_owned(), Arc::clone(&file), None), file, name })
    }

    /// Closing comes before the rename: NFS and quotas report a full disk only then, and no system
    /// starts a program that is open for writing.
    pub fn close(self) -> io::Result<Complete> {
        let closed = match self.name {
            Some(name) => Complete::Named(name),
            None => Complete::Unnamed(host::pin_unnamed(&self.file)?),
        };
        self.source.release();
        host::close(Arc::into_inner(self.file).ok_or_else(|| io::Error::other("it is still being read"))?)?;
        Ok(closed)
    }
}

/// A file that is complete, and only waits for its name.
pub(super) enum Complete {
    Named(Name),
    Unnamed(File),
}

impl Complete {
    /// Call it while holding [`hold_off_interrupts`].
    pub fn rename(&self, path: &Path) -> io::Result<()> {
        let file = match self {
            Self::Named(Name(name)) => return host::replace(name, path),
            Self::Unnamed(file) => file,
        };
        match (host::give_name(file, path), path.parent()) {
            // Only a rename replaces a file in one step, and that needs a name to start from.
            (Err(error), Some(folder)) if error.kind() == io::ErrorKind::AlreadyExists => {
                let ((), passing) = with_unused_name(folder, OsStr::new(""), |name| host::give_name(file, name))?;
                host::replace(&passing, path).inspect_err(|_| _ = host::remove(&passing))
            }
            (result, _) => result,
        }
    }
}

/// An entry of [`NAMED`]. Dropping it removes the file.
pub(super) struct Name(PathBuf);

impl Name {
    fn create(folder: &Path, mode: u32) -> io::Result<(File, Self)> {
        let mut named = lock(&NAMED);
        let (file, name) = with_unused_name(folder, OsStr::new(""), |name| host::create_new(name, mode))?;
        named.push(name.clone());
        Ok((file, Self(name)))
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        let mut named = lock(&NAMED);
        named.retain(|other| *other != self.0);
        // This fails if the file has been renamed, which is the usual case.
        let _ = host::remove(&self.0);
    }
}

/// Tries random names until `create` finds one free. The tempfile crate would add a tenth to a build script's first build.
fn with_unused_name<T>(
    folder: &Path,
    suffix: &OsStr,
    create: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(T, PathBuf)> {
    const ATTEMPTS: u32 = 100;
    for attempt in 0..ATTEMPTS {
        let mut name = OsString::from(format!(".ingrain-{:06x}", RandomState::new().hash_one(attempt) >> 40));
        name.push(suffix);
        let path = folder.join(name);
        match create(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            result => return result.map(|created| (created, path)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// Makes [`abandon_outputs`] wait until the guard is dropped. Dropping a temporary file meanwhile would deadlock.
pub(super) fn hold_off_interrupts() -> MutexGuard<'static, impl Sized> {
    lock(&NAMED)
}

/// Whether `a` and `b` name the same file in `folder`, as they may if they differ only in case or in Unicode
/// form. No call tells, so this creates a file whose name ends in `a`, and looks for it with `b` instead.
pub(super) fn names_collide(folder: &Path, a: &OsStr, b: &OsStr) -> bool {
    let _uninterrupted = hold_off_interrupts();
    let Ok(((), probe)) = with_unused_name(folder, a, |name| host::create_new(name, 0o600).map(drop)) else {
        return false;
    };
    let name = probe.file_name().unwrap_or_default().as_encoded_bytes();
    let mut twin = OsString::from(String::from_utf8_lossy(&name[..name.len() - a.len()]).into_owned());
    twin.push(b);
    let collides = folder.join(twin).exists();
    let _ = host::remove(&probe);
    collides
}
