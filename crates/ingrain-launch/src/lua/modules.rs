//! C modules that are linked into the launcher, each given as `NAME=FILE,...`. The build script shares this module.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use ingrain::toolkit::Cannot;
use ingrain::{OptionName, Result, fail};

use crate::compiler::CC;

pub const MODULE: OptionName = OptionName("module");

const SOURCES: [&str; 5] = ["c", "cc", "cpp", "cxx", "m"];
const OBJECTS: [&str; 4] = ["o", "obj", "a", "lib"];

#[derive(Default)]
pub struct Modules {
    names: Vec<String>,
    /// Each source file, with the flags of its module.
    pub sources: Vec<(PathBuf, Vec<String>)>,
    /// Object files and archives.
    pub objects: Vec<PathBuf>,
    pub link_flags: Vec<String>,
    /// Modules may share a file, which must be linked once. This maps a real path to its place in `sources`.
    seen: HashMap<PathBuf, usize>,
}

impl Modules {
    pub fn parse(arguments: &[String]) -> Result<Self> {
        let mut modules = Self::default();
        for argument in arguments {
            let Some((name, list)) = argument.split_once('=') else {
                fail!(Input, [MODULE, " takes NAME=FILE, as in lfs=src/lfs.c"])
            };
            modules.add(name, list)?;
        }
        Ok(modules)
    }

    fn add(&mut self, name: &str, list: &str) -> Result<()> {
        let items = list.split(',').filter(|item| !item.is_empty());
        let (flags, files): (Vec<_>, Vec<_>) = items.partition(|item| item.starts_with('-'));
        let (link_flags, flags): (Vec<_>, Vec<_>) =
            flags.into_iter().map(str::to_owned).partition(|flag| flag.starts_with("-l") || flag.starts_with("-L"));
        let is_for_linker = |flag: &&String| ["-Wl", "-framework", "-pthread"].iter().any(|it| flag.starts_with(it));
        let has_source = files.iter().any(|file| has_extension(Path::new(file), &SOURCES));
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.-".contains(letter)) {
            fail!(Input, [MODULE, format!(" '{name}': a name has only letters, digits, '_', '.' and '-'")]);
        } else if self.names.iter().any(|other| other == name) {
            fail!(Input, [MODULE, format!(" {name} is given twice; join its files with commas")]);
        } else if files.is_empty() {
            fail!(Input, [MODULE, format!(" {name} names no file")]);
        } else if let Some(flag) = flags.iter().find(is_for_linker) {
            fail!(Input, [MODULE, format!(" {name}: only -l and -L reach the linker from here; give {flag} in "), CC]);
        } else if let Some(flag) = flags.first().filter(|_| !has_source) {
            fail!(Input, [MODULE, format!(" {name} has no source for {flag} to apply to")]);
        }
        self.names.push(name.to_owned());
        self.link_flags.extend(link_flags);
        files.into_iter().map(Path::new).try_for_each(|path| self.add_file(path, &flags).map_err(|it| it.in_file(path)))
    }

    fn add_file(&mut self, path: &Path, flags: &[String]) -> Result<()> {
        let real = fs::canonicalize(path).cannot("read", path)?;
        if !real.is_file() {
            fail!(Input, ["is not a file; ", MODULE, " takes a list of files, with commas between them"]);
        }
        let is_new = !self.seen.contains_key(&real);
        let position = *self.seen.entry(real).or_insert(self.sources.len());
        if has_extension(path, &SOURCES) {
            self.sources.extend(is_new.then(|| (path.to_owned(), Vec::new())));
            self.sources.get_mut(position).into_iter().for_each(|(_, own)| own.extend_from_slice(flags));
        } else if has_extension(path, &OBJECTS) {
            self.objects.extend(is_new.then(|| path.to_owned()));
        } else if has_extension(path, &["so", "dll", "dylib"]) {
            fail!(Input, "a shared library cannot be linked in; pack it, as an input");
        } else {
            fail!(Input, [MODULE, format!(" takes .{} and .{} files", SOURCES.join(", ."), OBJECTS.join(", ."))]);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources.iter().map(|(path, _)| path).chain(&self.objects)
    }

    pub fn has_cxx(&self) -> bool {
        self.sources.iter().any(|(path, _)| has_extension(path, &["cc", "cpp", "cxx"]))
    }

    /// Each module's name and function. As for Lua's own searcher, a hyphen starts a version.
    pub fn functions(&self) -> impl Iterator<Item = (&String, String)> {
        let function = |name: &str| format!("luaopen_{}", name.split('-').next().unwrap_or(name).replace('.', "_"));
        self.names.iter().map(move |name| (name, function(name)))
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
