//! The system that the program comes from: this machine's root folder, or another that stands for one.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use ingrain::toolkit::Cannot;
use ingrain::{Result, fail};

use super::SYSROOT;

/// As in Linux.
const MAX_LINKS: usize = 40;

pub struct Disk {
    root: Option<PathBuf>,
}

/// Where an absolute path leads.
pub struct Resolved {
    /// It holds no link, and is empty for the root.
    pub path: String,
    /// The path and target of each link on the way.
    pub links: Vec<(String, String)>,
}

impl Disk {
    pub fn new(sysroot: Option<&Path>) -> Result<Self> {
        let root = sysroot.map(|root| fs::canonicalize(root).cannot("read", root)).transpose()?;
        if let Some(root) = root.as_ref().filter(|root| !root.is_dir()) {
            fail!(Input, [format!("{}: is not a folder, as ", root.display()), SYSROOT, " needs"]);
        }
        Ok(Self { root })
    }

    pub fn is_this_machine(&self) -> bool {
        self.root.is_none()
    }

    /// Where to read an absolute path that holds no link.
    pub fn source(&self, path: &str) -> PathBuf {
        self.root.as_deref().unwrap_or(Path::new("/")).join(path.trim_start_matches('/'))
    }

    /// The absolute path under which the program sees a folder of this machine. `source` holds no link.
    pub fn name_for(&self, source: &Path) -> String {
        let inside = self.root.as_ref().and_then(|root| source.strip_prefix(root).ok()).unwrap_or(source);
        let steps = inside.components().filter(|step| matches!(step, Component::Normal(_)));
        steps.map(|step| format!("/{}", step.as_os_str().display())).collect()
    }

    /// Follows links as a process with this root would: an absolute target starts there again.
    pub fn resolve(&self, path: &str) -> io::Result<Resolved> {
        let steps = |path: &str| path.rsplit('/').map(str::to_owned).collect::<Vec<_>>();
        let (mut pending, mut resolved) = (steps(path), Resolved { path: String::new(), links: Vec::new() });
        while let Some(step) = pending.pop() {
            let next = match &*step {
                "" | "." => continue,
                ".." => folder_of(&resolved.path).to_owned(),
                name => format!("{}/{name}", resolved.path),
            };
            if !fs::symlink_metadata(self.source(&next))?.is_symlink() {
                resolved.path = next;
                continue;
            }
            let target = fs::read_link(self.source(&next))?.into_os_string().into_string();
            let target = target.map_err(|_| io::Error::other("a link's target is not UTF-8"))?;
            if resolved.links.len() == MAX_LINKS {
                return Err(io::Error::other("too many levels of symbolic links"));
            } else if target.starts_with('/') {
                resolved.path.clear();
            }
            pending.extend(steps(&target));
            resolved.links.push((next, target));
        }
        Ok(resolved)
    }

    /// Where to read any absolute path, if it leads anywhere.
    pub fn find(&self, path: &str) -> Option<PathBuf> {
        self.resolve(path).ok().map(|resolved| self.source(&resolved.path))
    }

    /// Where to read a path that the user typed.
    pub fn locate(&self, typed: &Path) -> Result<PathBuf> {
        match absolute(typed).filter(|_| !self.is_this_machine()) {
            Some(path) => Ok(self.source(&self.resolve(path).cannot("read", self.source(path))?.path)),
            None => Ok(typed.to_owned()),
        }
    }
}

/// The text of a path that starts at the root of a Linux system.
pub fn absolute(path: &Path) -> Option<&str> {
    path.to_str().filter(|path| path.starts_with('/'))
}

/// Empty at the top.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `folder` may be empty, for the top of the bundle.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
