//! Each input's path in the bundle.
//!
//! An absolute input lies under `.root`, at the path that it leads to, and the links on the way are kept. Relative ones
//! lie as they do under the deepest folder that holds them all.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use ingrain::toolkit::{Cannot, is_same_file};
use ingrain::{Input, Result, fail};
use walkdir::WalkDir;

use super::disk::{Disk, Resolved, absolute, folder_of, is_under, join, name_of};
use super::program::Program;
use super::{OWN, ROOT, WORKING, Wrap};

#[derive(Default)]
pub struct Layout {
    /// The path that the program is started by, and that of its file. They differ if the first is a link.
    pub program: String,
    pub program_file: String,
    /// Each is named by its path in the bundle.
    pub inputs: Vec<Input>,
    /// The folders that show only their packed files.
    pub closed: Vec<String>,
    /// The target of each link, by its path in the bundle.
    pub links: BTreeMap<String, String>,
    /// Links inside the inputs that a walk must not follow: they lead nowhere, or elsewhere under the sysroot.
    pub unfollowed: Vec<String>,
    /// The folder that the top of the bundle stands for, if any input is relative.
    pub base: Option<PathBuf>,
}

/// How an input says where it goes.
enum Given<'a> {
    Named(String),
    Absolute(&'a str),
    Relative(PathBuf),
}

impl Layout {
    /// `widening` moves the base up by that many folders.
    pub fn new(wrap: &Wrap, program: &Program, disk: &Disk, widening: usize) -> Result<Self> {
        // Windows has no root folder to put a program in.
        let first = match Given::of(&wrap.program, false)? {
            Given::Absolute(_) if program.is_for_windows() => Given::Relative(from_here(&program.source)?),
            given => given,
        };
        let sources = wrap.inputs.iter().map(|input| disk.locate(&input.path)).collect::<Result<Vec<_>>>()?;
        let mut others = Vec::new();
        for (input, source) in wrap.inputs.iter().zip(sources) {
            let is_folder = input.path != Path::new("-") && fs::metadata(&source).cannot("read", &source)?.is_dir();
            others.push((Given::of(input, is_folder)?, source, is_folder));
        }

        // A program that is a relative link finds its data beside the link's target.
        let real_program = if let Given::Relative(path) = &first { behind_relative_links(path) } else { None };
        // `.` and `..` have no name to lie under, so each holds itself.
        let typed =
            wrap.inputs.iter().zip(&others).map(|(input, (given, ..))| (given, input.path.file_name().is_some()));
        let relative =
            typed.chain([(&first, true)]).filter_map(|(given, has_name)| Some((given.relative()?, has_name)));
        let relative = relative.chain(real_program.as_deref().map(|path| (path, true)));
        let holders = relative.map(|(path, has_name)| path.parent().filter(|_| has_name).unwrap_or(path));
        let mut layout = Self { base: deepest_holder(holders, widening), ..Self::default() };

        (layout.program, layout.program_file) = match &first {
            Given::Named(path) => (path.clone(), path.clone()),
            Given::Absolute(path) => {
                let resolved = disk.resolve(path).cannot("read", disk.source(path))?;
                let is_plain = !path.split('/').skip(1).any(|step| ["", ".", ".."].contains(&step));
                let typed = format!("{ROOT}{}", if is_plain { path } else { &*resolved.path });
                (typed, layout.keep_links(resolved))
            }
            Given::Relative(path) => {
                let (link, file) = (layout.in_base(path)?, layout.in_base(real_program.as_ref().unwrap_or(path))?);
                let up = "../".repeat(link.matches('/').count());
                layout.links.extend((link != file).then(|| (link.clone(), up + &file)));
                (link, file)
            }
        };
        if is_under(&layout.program, WORKING) || is_under(&layout.program, OWN) {
            fail!(Usage, "the program cannot lie at '{}' in the bundle", layout.program);
        }

        for (given, source, is_folder) in others {
            match given {
                Given::Named(path) if is_under(&path, OWN) => fail!(Usage, "{OWN} holds ingrain's own files"),
                Given::Named(path) if is_under(&path, ".root/proc") => fail!(Usage, "/proc must stay the host's"),
                Given::Named(path) => layout.add(path, source, is_folder),
                Given::Absolute(path) => layout.add_absolute(path, disk, wrap)?,
                Given::Relative(path) => layout.add(layout.in_base(&path)?, source, is_folder),
            }
        }
        Ok(layout)
    }

    /// Keeps the links on the way to a path, and returns that path in the bundle.
    pub fn keep_links(&mut self, resolved: Resolved) -> String {
        self.links.extend(resolved.links.into_iter().map(|(path, target)| (format!("{ROOT}{path}"), target)));
        format!("{ROOT}{}", resolved.path)
    }

    /// An input that another holds already is taken once.
    fn add(&mut self, path: String, source: PathBuf, is_folder: bool) {
        let holds = |outer: (&str, &Path), inner: (&str, &Path)| {
            let rest = inner.0.strip_prefix(outer.0).filter(|_| is_under(inner.0, outer.0));
            let held =
                rest.map(|rest| outer.1.iter().chain(Path::new(rest.trim_start_matches('/'))).collect::<PathBuf>());
            held.is_some_and(|held| is_same_file(&held, inner.1))
        };
        fn place(input: &Input) -> (&str, &Path) {
            (input.name.as_deref().unwrap_or_default(), &input.path)
        }
        if self.inputs.iter().any(|earlier| holds(place(earlier), (&path, &source))) {
            return;
        }
        self.inputs.retain(|earlier| !is_folder || !holds((&path, &source), place(earlier)));
        if is_folder && path != ROOT && is_under(&path, ROOT) {
            self.closed.push(path.clone());
        }
        self.inputs.push(Input::named(path, source));
    }

    fn add_absolute(&mut self, typed: &str, disk: &Disk, wrap: &Wrap) -> Result<()> {
        let resolved = disk.resolve(typed).cannot("read", disk.source(typed))?;
        let (folder, source) = (resolved.path.clone(), disk.source(&resolved.path));
        let (path, count) = (self.keep_links(resolved), self.closed.len());
        self.add(path, source.clone(), source.is_dir());
        if self.closed.len() == count {
            return Ok(());
        }
        for link in WalkDir::new(&source).sort_by_file_name().into_iter().flatten().filter(|it| it.path_is_symlink()) {
            let Some(rest) = link.path().strip_prefix(&source).ok().and_then(Path::to_str) else { continue };
            let path = format!("{folder}/{}", ingrain::with_slashes(rest));
            let (target, in_bundle) = (disk.find(&path), format!("{ROOT}{path}"));
            if (target.is_some() && target == fs::canonicalize(link.path()).ok()) || !wrap.takes(&in_bundle) {
                continue;
            }
            self.unfollowed.push(in_bundle.clone());
            match (target, fs::read_link(link.path()).cannot("read", link.path())?) {
                (Some(_), _) => self.add_absolute(&path, disk, wrap)?,
                (None, target) => _ = self.links.insert(in_bundle, target.to_string_lossy().into()),
            }
        }
        Ok(())
    }

    fn in_base(&self, path: &Path) -> Result<String> {
        let rest = self.base.as_ref().and_then(|base| path.strip_prefix(base).ok());
        match rest.and_then(Path::to_str).map(ingrain::with_slashes) {
            Some(rest) if ![ROOT, WORKING, OWN].iter().any(|subtree| is_under(&rest, subtree)) => Ok(rest.into()),
            _ => fail!(Input, "{}: cannot have that path in the bundle; give it one with PATH=", path.display()),
        }
    }

    /// Whether the file lies in the bundle as it does under the base.
    pub fn is_relative(&self, path: &str, source: &Path) -> bool {
        self.base.as_ref().is_some_and(|base| is_same_file(&base.join(path), source))
    }
}

impl<'a> Given<'a> {
    fn of(input: &'a Input, is_folder: bool) -> Result<Self> {
        Ok(match (&input.name, absolute(&input.path)) {
            (Some(name), _) => {
                let steps: Vec<_> = name.split('/').filter(|step| !["", "."].contains(step)).collect();
                let keeps_name = !is_folder && (steps.is_empty() || name.ends_with('/'));
                let own_name = input.path.file_name().filter(|_| keeps_name).map(|name| name.to_string_lossy());
                Self::Named(own_name.map_or_else(|| steps.join("/"), |own| join(&steps.join("/"), &own)))
            }
            (None, Some(path)) => Self::Absolute(path),
            (None, None) if input.path == Path::new("-") => fail!(Usage, "standard input has no name; give PATH=-"),
            (None, None) => Self::Relative(from_here(&input.path)?),
        })
    }

    fn relative(&self) -> Option<&Path> {
        if let Self::Relative(path) = self { Some(path) } else { None }
    }
}

/// An absolute path with no `.` or `..`. Its links stay, so that a linked folder lies where the user named it.
fn from_here(path: &Path) -> Result<PathBuf> {
    let mut whole = env::current_dir().cannot("read", ".")?;
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => {
                whole = ingrain::without_verbatim_prefix(&fs::canonicalize(&whole).cannot("read", path)?).into();
                whole.pop();
            }
            step => whole.push(step),
        }
    }
    Ok(whole)
}

/// `None` if the path is no link with a relative target. The links are known to end.
fn behind_relative_links(path: &Path) -> Option<PathBuf> {
    let target = fs::read_link(path).ok().filter(|target| target.is_relative())?;
    let next = from_here(&path.with_file_name(target)).ok()?;
    behind_relative_links(&next).or(Some(next))
}

fn deepest_holder<'a>(holders: impl Iterator<Item = &'a Path>, widening: usize) -> Option<PathBuf> {
    let common = |a: &'a Path, b: &'a Path| a.ancestors().find(|folder| b.starts_with(folder)).unwrap_or(Path::new(""));
    let holder = holders.reduce(common)?;
    holder.ancestors().take(widening + 1).last().map(Path::to_owned)
}

/// Follows `steps` from a folder of the bundle. An error is how many levels they climb above its top.
pub fn follow(folder: &str, steps: &str) -> Result<String, usize> {
    let (mut path, mut above) = (folder.to_owned(), 0);
    for step in steps.split('/').filter(|step| !["", "."].contains(step)) {
        match step {
            ".." if path.is_empty() => above += 1,
            ".." if name_of(&path) != ROOT => path = folder_of(&path).to_owned(),
            ".." => {}
            name => path = join(&path, name),
        }
    }
    if above == 0 { Ok(path) } else { Err(above) }
}
