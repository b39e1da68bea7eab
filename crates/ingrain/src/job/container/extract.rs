//! Writes a file's data out to a folder, and never outside it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{Container, Found, ItemKind};
use crate::base::error::{Result, fail};
use crate::base::progress::Progress;
use crate::bundle::{Bundle, Encoding, Tree};
use crate::io::host::{self, FileId};
use crate::io::output::{self, Destination, Draft};
use crate::job::container::advice::ReadAdvice;

type Take<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

impl Container {
    /// Writes everything, or what goes by `name`, into `folder`, which is made if need be.
    ///
    /// A resource becomes a file of its name. A bundle's files go at the top if it is alone, and
    /// else in a folder of its name. A file that is there already is replaced. No link is followed.
    pub fn extract(&self, name: Option<&str>, folder: impl AsRef<Path>) -> Result<()> {
        self.in_file(|| {
            let found = self.distinct(name)?;
            let mut names = HashSet::new();
            if let Some(twin) = found.iter().find(|found| !names.insert(&found.name)) {
                return Err(
                    self.ambiguity("holds", &found.iter().filter(|other| other.name == twin.name).collect::<Vec<_>>())
                );
            }
            let mut folder = Folder::create(folder.as_ref(), self)?;
            found.iter().try_for_each(|item| folder.add(item, found.len() == 1))?;
            folder.decodable
        })
    }
}

struct Folder<'a> {
    root: PathBuf,
    /// The last subfolder that was checked to be a real folder, and not a link.
    checked: PathBuf,
    source: (&'a Path, Option<FileId>),
    /// The files written so far. They are keyed by identity, since two names may lead to one file.
    written: HashMap<Entry, Box<Path>>,
    progress: &'a Progress,
    /// Names the first file with no decoder. It is reported once all others are written.
    decodable: Result<()>,
}

/// What tells a directory entry from the others.
#[derive(PartialEq, Eq, Hash)]
enum Entry {
    Id(FileId),
    /// For a file system that has no file ids.
    FoldedPath(Box<str>),
}

impl Entry {
    fn at(path: &Path) -> Option<Self> {
        let id = host::identity(path, &fs::symlink_metadata(path).ok()?);
        Some(id.map_or_else(|| Self::FoldedPath(host::fold_case(path).into()), Self::Id))
    }
}

impl<'a> Folder<'a> {
    fn create(root: &Path, container: &'a Container) -> Result<Self> {
        output::make_folders(root)?;
        let id = fs::metadata(&container.path).ok().and_then(|metadata| host::identity(&container.path, &metadata));

        Ok(Self {
            checked: root.to_owned(),
            root: root.to_owned(),
            source: (&container.path, id),
            written: HashMap::new(),
            progress: &container.progress,
            decodable: Ok(()),
        })
    }

    fn add(&mut self, found: &Found, is_alone: bool) -> Result<()> {
        if found.kind != ItemKind::Bundle {
            self.progress.expect(found.bytes.len());
            return self.write(&relative(found.name.split('/'))?, output::DATA, |take| found.read(take));
        }
        let bundle = Bundle::open(&found.bytes)?;
        let top = (!is_alone).then_some(found.name.as_str());
        for record in &bundle.records {
            self.progress.expect(record.stored.size);
        }
        if self.decodable.is_ok() {
            self.decodable = bundle.check_can_decode();
        }
        let made = self.add_tree(bundle.settings.tree.clone().unwrap_or_default(), top)?;
        let records = bundle.records.iter().filter(|record| made.link_on(&record.path).is_none());
        records.filter(|record| record.stored.encoding() != Encoding::Unknown).try_for_each(|record| {
            let mode = if bundle.settings.is_executable(&record.path) { output::PROGRAM } else { output::DATA };
            self.write(&relative(top.into_iter().chain(record.path.split('/')))?, mode, |take| {
                bundle.read(record, take)
            })
        })
    }

    /// Makes the empty folders, and the links that stay inside the bundle. Returns those links that could be made.
    /// The others are written as copies.
    fn add_tree(&mut self, tree: Tree, top: Option<&str>) -> Result<Tree> {
        let relative = |path: &str| relative(top.into_iter().chain(path.split('/')));
        tree.folders.iter().try_for_each(|folder| self.make_folders(&relative(folder)?))?;
        let mut made = Tree::default();
        for (link, target) in tree.links.iter().filter(|(link, _)| tree.resolve(link).is_some()) {
            let link_path = relative(link)?;
            let path = self.root.join(&link_path);
            self.make_folders(link_path.parent().unwrap_or(Path::new("")))?;
            self.check_is_unused(&path)?;
            if host::is_same_file(&path, self.source.0) {
                continue;
            }
            if output::replace_with_link(&path, target) {
                made.add_link(link, target);
                self.written.extend(Entry::at(&path).map(|entry| (entry, link_path.into())));
            }
        }
        Ok(made)
    }

    fn write(&mut self, relative: &Path, mode: u32, read: impl FnOnce(Take) -> Result<()>) -> Result<()> {
        self.make_folders(relative.parent().unwrap_or(Path::new("")))?;
        let path = self.root.join(relative);
        self.check_is_unused(&path)?;
        let destination = Destination::exactly(&path)?;
        destination.spare(self.source.0, self.source.1)?;
        let draft = Draft::create(destination, mode, self.progress)?;
        let mut len = 0;
        read(&mut |chunk| {
            draft.write_at(len, chunk)?;
            len += chunk.len() as u64;
            self.progress.advance(chunk.len() as u64);
            Ok(())
        })?;
        let plan = draft.drafted(0, len);
        output::commit([draft.finish(plan)?])?;
        self.written.extend(Entry::at(&path).map(|entry| (entry, relative.into())));
        Ok(())
    }

    /// Refuses a path that leads to a file which we wrote under another name.
    fn check_is_unused(&self, path: &Path) -> Result<()> {
        let Some(earlier) = Entry::at(path).and_then(|entry| self.written.get(&entry)) else { return Ok(()) };
        let [earlier, later] = [earlier, path.strip_prefix(&self.root).unwrap_or(path)].map(Path::to_string_lossy);
        let [earlier, later] = [&earlier, &later].map(|path| host::with_slashes(path));
        let folder = self.root.display();
        fail!(Conflict, advice: ReadAdvice::ReadEach, "'{earlier}' and '{later}' are one name in {folder}")
    }

    fn make_folders(&mut self, relative: &Path) -> Result<()> {
        let mut path = self.root.clone();
        for part in relative {
            path.push(part);
            if !self.checked.starts_with(&path) && !output::make_real_folder(&path)? {
                self.check_is_unused(&path)?;
                fail!(Conflict in path, "is a file or a link where a folder is needed; move it, or extract elsewhere");
            }
        }
        self.checked = path;
        Ok(())
    }
}

/// Joins the parts, and refuses any that this system would not take as one file name, such as `a\b` or `C:` on Windows.
fn relative<'a>(parts: impl IntoIterator<Item = &'a str>) -> Result<PathBuf> {
    let check = |part: &'a str| match Path::new(part).components().next() {
        Some(Component::Normal(name)) if name == part && host::is_plain_name(part) => Ok(part),
        _ => fail!(Input, advice: ReadAdvice::ReadAlone, "'{part}' cannot be the name of a file here"),
    };
    parts.into_iter().map(check).collect()
}
