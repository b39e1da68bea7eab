//! Finds a cache folder in which no other user can change anything.

use std::fs::{self, DirBuilder, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, format};

/// In a Linux user namespace, this id stands for every user that is not mapped, root included.
const OVERFLOW_USER: u32 = 65534;
/// Root owns these on every system, so they count as root's where its id is hidden.
const SYSTEM_FOLDERS: [&str; 9] =
    ["/home", "/var", "/var/home", "/var/tmp", "/tmp", "/run", "/dev", "/run/user", "/dev/shm"];
const WRITABLE_BY_OTHERS: u32 = 0o022;
const STICKY: u32 = 0o1000;

/// Each cache, the best first, made if need be and with no link in its path. One that is mounted `noexec` serves only
/// if no other does.
pub fn caches() -> impl Iterator<Item = io::Result<PathBuf>> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = if cfg!(target_vendor = "apple") { "Library/Caches" } else { ".cache" };
    let own = [variable("XDG_CACHE_HOME"), variable("HOME").map(|home| home.join(in_home))];
    let fixed = |path: &str| Some(PathBuf::from(path));
    let shared = [variable("TMPDIR"), fixed("/var/tmp"), fixed("/tmp"), variable("XDG_RUNTIME_DIR"), fixed("/dev/shm")];

    let own = own.into_iter().flatten().map(|path| make_folders(&path).and_then(|()| resolve(&path)));
    let shared = shared.into_iter().flatten().map(|path| own_folder_in(&resolve(&path)?));
    let all = own.chain(shared);
    let runs_programs = |cache: &io::Result<PathBuf>| cache.as_deref().map_or(true, can_run_programs);
    let in_order = all.clone().filter(runs_programs).chain(all.filter(move |cache| !runs_programs(cache)));
    in_order.take(if is_privileged() { 0 } else { usize::MAX })
}

fn user() -> u32 {
    // SAFETY: it takes no argument, and cannot fail.
    unsafe { libc::geteuid() }
}

/// Whoever starts a setuid program chooses its environment. With setgid or capabilities, they own its files too.
fn is_privileged() -> bool {
    // SAFETY: none of these takes a pointer.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::getauxval(libc::AT_SECURE) != 0 {
            return true;
        }
        libc::getuid() != user() || libc::getgid() != libc::getegid()
    }
}

fn is_own_folder(path: &Path, found: &Metadata) -> bool {
    // If this user is not mapped either, the ids tell nothing. But only the owner may open with O_NOATIME.
    let can_open_as_owner = || {
        let flags = cfg_select! { target_os = "linux" => libc::O_NOATIME, _ => 0 };
        std::os::unix::fs::OpenOptionsExt::custom_flags(fs::File::options().read(true), flags).open(path).is_ok()
    };
    found.uid() == user() && (found.uid() != OVERFLOW_USER || can_open_as_owner())
}

pub fn is_private_file(found: &Metadata) -> bool {
    found.uid() == user() && found.mode() & WRITABLE_BY_OTHERS == 0
}

/// A link is refused too.
pub fn check_private_folder(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path)? {
        found if found.is_dir() && is_private_file(&found) && is_own_folder(path, &found) => Ok(()),
        found if found.is_file() => Err(ErrorKind::NotADirectory.into()),
        _ => Err(ErrorKind::PermissionDenied.into()),
    }
}

fn make_folder(path: &Path) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}

/// Makes the folder if need be, and checks that it is private.
pub fn claim_folder(path: &Path) -> io::Result<()> {
    make_folder(path).and_then(|()| check_private_folder(path))
}

/// Checks that no other user can rename what we put in the folder. In a sticky one, such as `/tmp`, none can.
fn check_ancestor(path: &Path) -> io::Result<()> {
    let found = fs::metadata(path)?;
    let is_system_folder = SYSTEM_FOLDERS.iter().any(|folder| path == Path::new(folder));
    let is_roots = found.uid() == 0 || found.uid() == OVERFLOW_USER && is_system_folder;
    let is_guarded = found.mode() & WRITABLE_BY_OTHERS == 0 || found.mode() & STICKY != 0;
    if is_guarded && (is_roots || is_own_folder(path, &found)) {
        Ok(())
    } else {
        Err(ErrorKind::PermissionDenied.into())
    }
}

/// As `mkdir -p`, but it makes nothing in another user's folder, which `HOME` may name under `sudo`.
fn make_folders(path: &Path) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    if let Some(parent) = path.parent().filter(|parent| parent.parent().is_some()) {
        make_folders(parent).and_then(|()| check_ancestor(parent))?;
    }
    make_folder(path)
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    let resolved = path.canonicalize()?;
    resolved.ancestors().filter(|folder| folder.parent().is_some()).try_for_each(check_ancestor)?;
    Ok(resolved)
}

/// `shared/ingrain-UID`. If another user has taken that name, it gains a suffix.
fn own_folder_in(shared: &Path) -> io::Result<PathBuf> {
    let name = format!("ingrain-{}", user());
    let claim = |path: PathBuf| claim_folder(&path).map(|()| path);
    claim(shared.join(&name)).or_else(|_| {
        let start = name + "-";
        let mut alike =
            fs::read_dir(shared)?.flatten().filter(|it| it.file_name().as_bytes().starts_with(start.as_bytes()));
        match alike.find(|entry| check_private_folder(&entry.path()).is_ok()) {
            Some(earlier) => Ok(earlier.path()),
            None => claim(shared.join(format!("{start}{:x}", RandomState::new().hash_one(())))),
        }
    })
}

#[cfg(target_os = "linux")]
fn can_run_programs(folder: &Path) -> bool {
    let Ok(folder) = std::ffi::CString::new(folder.as_os_str().as_bytes()) else { return true };
    // SAFETY: zeros are a valid `statvfs`, and both pointers are valid during the call.
    unsafe {
        let mut found: libc::statvfs = std::mem::zeroed();
        libc::statvfs(folder.as_ptr(), &mut found) != 0 || found.f_flag & libc::ST_NOEXEC == 0
    }
}

#[cfg(not(target_os = "linux"))]
fn can_run_programs(_: &Path) -> bool {
    true
}
