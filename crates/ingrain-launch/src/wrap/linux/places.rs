//! Where to look for a library, and where it then goes in the bundle.

use std::env;
use std::path::{Path, PathBuf};

use ingrain::{Result, fail};

use super::{Finder, Object, real};
use crate::wrap::advice::WrapAdvice;
use crate::wrap::binary::{Binary, Elf};
use crate::wrap::disk::{Resolved, absolute, folder_of, is_under, join, name_of};
use crate::wrap::layout::follow;
use crate::wrap::search::musl_machine;
use crate::wrap::{APP, ROOT};

/// A folder to look in.
pub(super) enum Folder {
    /// An absolute path on the program's system.
    System(String),
    /// A folder of the bundle, and the one on the disk that it stands for.
    Beside { path: String, source: PathBuf },
    /// One that the stub would not search, unless the settings name it.
    Unlisted(PathBuf),
    /// It lies this many levels above the folder that the top of the bundle stands for.
    Above { levels: usize, source: PathBuf },
}

impl Finder<'_> {
    /// An RPATH serves the libraries that an object needs, and theirs too. With glibc, a RUNPATH serves only the first.
    pub(super) fn named_folders(&self, needer: &Object) -> Vec<Folder> {
        let unlisted = |folder: &Path| Folder::Unlisted(self.disk.locate(folder).unwrap_or_else(|_| PathBuf::new()));
        let mut folders: Vec<_> = self.wrap.library_path.iter().map(|folder| unlisted(folder)).collect();
        let is_musl = self.program.elf.interpreter.as_deref().and_then(musl_machine).is_some();
        let chain = std::iter::successors(Some(needer), |object| object.needer.as_deref());
        for object in chain.filter(|_| is_musl || needer.elf.runpath.is_none()) {
            let Elf { rpath, runpath, .. } = &object.elf;
            let list = if runpath.is_some() { runpath.as_ref().filter(|_| is_musl) } else { rpath.as_ref() };
            folders.extend(list.into_iter().flat_map(|list| self.folders_of(list, object)));
        }
        let variable = env::var_os("LD_LIBRARY_PATH").filter(|_| self.disk.is_this_machine());
        folders.extend(variable.iter().flat_map(env::split_paths).map(|folder| unlisted(&folder)));
        folders.extend(needer.elf.runpath.iter().flat_map(|list| self.folders_of(list, needer)));
        folders
    }

    pub(super) fn folders_of(&self, list: &str, owner: &Object) -> Vec<Folder> {
        let folder = |entry: &str| {
            let Some(steps) = entry.strip_prefix("$ORIGIN").or(entry.strip_prefix("${ORIGIN}")) else {
                return absolute(Path::new(entry))
                    .map_or(Folder::Unlisted(entry.into()), |it| Folder::System(it.into()));
            };
            let at_home = owner.path.strip_prefix(ROOT).filter(|path| self.disk.source(path) == owner.source);
            if let Some(path) = at_home {
                return Folder::System(format!("{}/{steps}", folder_of(path)));
            }
            // The kernel follows a link to a program. The loader follows none to a library.
            let file = if owner.elf.interpreter.is_some() { real(&owner.source) } else { owner.source.clone() };
            let source = file.with_file_name(".").join(steps.trim_start_matches('/'));
            match follow(folder_of(&owner.path), steps) {
                Ok(path) => Folder::Beside { path, source },
                Err(levels) if self.can_widen(owner, levels) => Folder::Above { levels, source },
                Err(_) => Folder::Unlisted(source),
            }
        };
        list.split(':').filter(|entry| !entry.is_empty()).map(folder).collect()
    }

    fn can_widen(&self, owner: &Object, levels: usize) -> bool {
        let layout = &self.contents.layout;
        let has_room = layout.base.as_ref().is_some_and(|base| base.ancestors().nth(levels).is_some());
        has_room && layout.is_relative(&owner.path, &owner.source)
    }

    /// Packs the first library of this name in the folders, and returns its path in the bundle.
    pub(super) fn first_in(&mut self, folders: Vec<Folder>, name: &str, reason: &str) -> Result<Option<String>> {
        for folder in folders {
            let mut way = None;
            let (path, source) = match &folder {
                Folder::System(folder) => {
                    let resolved =
                        self.disk.resolve(folder).unwrap_or(Resolved { path: folder.clone(), links: vec![] });
                    let path = format!("{ROOT}{}/{name}", resolved.path);
                    way = Some(resolved);
                    (path, self.disk.find(&format!("{folder}/{name}")).unwrap_or_default())
                }
                Folder::Beside { path, source } => (join(path, name), source.join(name)),
                Folder::Unlisted(source) => {
                    (format!("{ROOT}{}/{name}", self.disk.name_for(&real(source))), source.join(name))
                }
                Folder::Above { source, .. } => (String::new(), source.join(name)),
            };
            let source = self.contents.files.get(&path).cloned().unwrap_or(source);
            if Binary::read_if_sound(&source).into_elf().is_none_or(|elf| elf.machine != self.program.elf.machine) {
                continue;
            }
            if let Folder::Above { levels, .. } = folder {
                self.widening = levels;
                return Ok(None);
            }
            if let Some(resolved) = way {
                self.contents.layout.keep_links(resolved);
            }
            return self.pack(path, source, matches!(folder, Folder::Unlisted(_)), reason).map(Some);
        }
        Ok(None)
    }

    /// A file that is packed already gets a link, so that the process does not load it twice.
    pub(super) fn pack(
        &mut self,
        mut path: String,
        source: PathBuf,
        mut must_list: bool,
        reason: &str,
    ) -> Result<String> {
        let twin = self.packed.get(&real(&source)).filter(|_| !self.contents.files.contains_key(&path)).cloned();
        let file = match twin {
            Some(twin) => {
                if folder_of(&twin) != folder_of(&path) {
                    (path, must_list) = (join(folder_of(&twin), name_of(&path)), true);
                }
                self.contents.layout.links.extend((path != twin).then(|| (path.clone(), name_of(&twin).to_owned())));
                twin
            }
            None if self.wrap.excludes(&path) => {
                let fact = format!("{}: is excluded, and {reason}", source.display());
                fail!(Input, advice: WrapAdvice::TakeFromHost { name: name_of(&path).into() }, [fact]);
            }
            None => {
                self.packed.entry(real(&source)).or_insert(path.clone());
                self.contents.add(path.clone(), source, reason.to_owned());
                path.clone()
            }
        };
        if must_list {
            let listed = search_path_entry(folder_of(&path))?;
            self.library_path.extend((!self.library_path.contains(&listed)).then_some(listed));
        }
        Ok(file)
    }
}

/// How the stub's search paths name a folder of the bundle.
pub(super) fn search_path_entry(folder: &str) -> Result<String> {
    if folder.contains(':') {
        fail!(Unsupported, "'{folder}' is searched for libraries, and a search path cannot name a folder with a colon");
    }
    let absolute = folder.strip_prefix(ROOT).filter(|_| is_under(folder, ROOT));
    Ok(absolute.map_or_else(|| join(APP, folder), |rest| format!("/{}", rest.trim_start_matches('/'))))
}
