//! All that goes into the bundle: the inputs' files, what they need, and the settings that the stub reads.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use ingrain::toolkit::Edit;
use ingrain::{Input, Message, OptionName, Result, fail, message};

use super::advice::WrapAdvice;
use super::binary::Binary;
use super::disk::is_under;
use super::layout::Layout;
use super::program::{Program, is_setuid, mode};
use super::{ROOT, WORKING, Wrap};

#[derive(Default)]
pub struct Contents {
    pub layout: Layout,
    /// The source of each file, by its path in the bundle.
    pub files: BTreeMap<String, PathBuf>,
    /// The files that lie behind a link among the inputs. The program finds the link's target instead.
    pub copies: HashSet<String>,
    /// Why each file or folder is in that the user did not name.
    added: BTreeMap<String, (PathBuf, String)>,
    /// Folders that are in unless they are excluded.
    optional: BTreeMap<String, (PathBuf, String)>,
    settings: Vec<(String, String)>,
    pub warnings: Vec<Message>,
}

impl Contents {
    /// Starts with the program, and the files of the inputs.
    pub fn select(edit: &mut Edit, layout: Layout, program: &Program, wrap: &Wrap) -> Result<Self> {
        edit.select_tree(&layout.inputs, &layout.unfollowed, wrap.depfile.as_deref())?;
        let files = edit.files().map(|file| (file.path.to_owned(), file.source.to_owned())).collect();
        let program_file = layout.program_file.clone();
        let mut contents = Self { layout, files, ..Self::default() };
        // A link's target is a path in the bundle, and the program does not see the subtrees side by side. The copy
        // behind such a link serves instead.
        let tree = edit.tree();
        let subtree = |path: &str| [ROOT, WORKING].into_iter().find(|subtree| is_under(path, subtree));
        let stays_inside = |link: &&String| tree.resolve(link).is_none_or(|target| subtree(&target) == subtree(link));
        let kept: HashSet<_> = tree.links.keys().filter(stays_inside).cloned().collect();
        tree.links.retain(|link, _| kept.contains(link));
        let is_copy = |path: &&String| tree.resolve(path).as_ref() != Some(path);
        contents.copies = contents.files.keys().filter(is_copy).cloned().collect();
        contents.layout.closed.retain(|folder| !wrap.excludes(folder));
        match contents.files.get(&program_file) {
            Some(other) if !ingrain::toolkit::is_same_file(other, &program.source) => {
                fail!(Conflict, "{} and the program would both be '{program_file}' in the bundle", other.display())
            }
            _ => contents.add(program_file, program.source.clone(), "the program".into()),
        }
        if let Some(source) = contents.files.values().find(|it| fs::metadata(it).is_ok_and(|it| is_setuid(&it))) {
            let fact = "is setuid or setgid, and a packed program cannot take those rights";
            fail!(Unsupported, advice: WrapAdvice::Exclude, "{}: {fact}", source.display());
        }
        Ok(contents)
    }

    /// An unpacked program reads the disk, where only its own folder is ours to fill.
    pub fn check_all_is_in_own_folder(&self, program: &Program) -> Result<()> {
        let is_outside = |path: &&String| is_under(path, ROOT) || is_under(path, WORKING);
        let Some(path) = self.files.keys().filter(|path| **path != self.layout.program_file).find(is_outside) else {
            return Ok(());
        };
        let why = match program.why_unpacked() {
            Some(kind) => message!("{kind} is unpacked, and"),
            None => message!(["with ", OptionName("unpack"), " the program"]),
        };
        let source = self.files[path].display();
        fail!(Unsupported, advice: WrapAdvice::MoveData, [format!("{source}: "), why, format!(" would not find it at '{path}'")])
    }

    pub fn add(&mut self, path: String, source: PathBuf, reason: String) {
        self.files.entry(path.clone()).or_insert_with(|| source.clone());
        self.added.entry(path).or_insert((source, reason));
    }

    pub fn add_unless_excluded(&mut self, folder: String, source: PathBuf, reason: String) {
        self.optional.insert(folder, (source, reason));
    }

    pub fn set(&mut self, key: &str, value: String) {
        self.settings.push((format!("wrap.{key}"), value));
    }

    /// Returns why each file is in, sorted by path.
    pub fn store(self, edit: &mut Edit) -> Result<Vec<(String, String)>> {
        let inputs = |files: &BTreeMap<String, (PathBuf, String)>| -> Vec<_> {
            files.iter().map(|(path, (source, _))| Input::named(path, source)).collect()
        };
        edit.add(&inputs(&self.added), false)?;
        edit.add(&inputs(&self.optional), true)?;
        let why = |path: &str| {
            let folder = || self.optional.iter().find(|(folder, _)| is_under(path, folder)).map(|(_, added)| added);
            self.added.get(path).or_else(folder).map_or("an input", |(_, reason)| reason).to_owned()
        };
        let mut reasons: Vec<_> = edit.files().map(|file| (file.path.to_owned(), why(file.path))).collect();
        reasons.sort();

        let Layout { program_file, links, closed, .. } = &self.layout;
        let executables = edit.files().filter(|file| file.path == program_file || is_executable(file.source));
        let executables: Vec<_> = executables.map(|file| file.path.to_owned()).collect();
        let tree = edit.tree();
        executables.iter().for_each(|path| tree.add_executable(path));
        links.iter().for_each(|(path, target)| tree.add_link(path, target));
        closed.iter().for_each(|folder| tree.close(folder));
        edit.settings = self.settings;
        edit.warn(self.warnings);
        Ok(reasons)
    }
}

/// Where files have no modes, every Linux program counts.
fn is_executable(source: &Path) -> bool {
    let by_contents = || Binary::read_if_sound(source).into_elf().is_some_and(|elf| !elf.is_library);
    fs::metadata(source).is_ok_and(|metadata| mode(&metadata).map_or_else(by_contents, |mode| mode & 0o111 != 0))
}
