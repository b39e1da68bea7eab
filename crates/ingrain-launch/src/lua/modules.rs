//! C modules that are linked into the launcher, each given as `NAME=FILE,...`.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use ingrain::toolkit::{Cannot, System};
use ingrain::{OptionName, Result, fail, inspect};

use super::recipe::{self, Sources};
use crate::compiler::{CC, Compiler};
use crate::machine::other_machine;
use crate::recipe::{HIDDEN, Part, Recipe};

const MODULE: OptionName = OptionName("module");

const SOURCES: [&str; 5] = ["c", "cc", "cpp", "cxx", "m"];
const OBJECTS: [&str; 4] = ["o", "obj", "a", "lib"];
/// C++ modules include this, which the lua-src crate leaves out.
const LUA_HPP: &str = "extern \"C\" {\n#include \"lauxlib.h\"\n#include \"lualib.h\"\n}\n";

#[derive(Default)]
pub struct Modules {
    names: Vec<String>,
    /// Each source file, with the flags of its module.
    sources: Vec<(PathBuf, Vec<String>)>,
    /// Object files and archives.
    objects: Vec<PathBuf>,
    link_flags: Vec<OsString>,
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
        self.link_flags.extend(link_flags.into_iter().map(OsString::from));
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

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources.iter().map(|(path, _)| path).chain(&self.objects)
    }

    /// The launcher, with these modules linked in.
    pub fn recipe<'a>(&'a self, lua: Sources<'a>, compiler: &Compiler) -> Result<Recipe<'a>> {
        let (target, system) = (&compiler.platform.target, compiler.platform.system);
        // Linkers pass over an archive for another machine, and then say only that a function is missing.
        for path in &self.objects {
            if let Some(other) = other_machine(path, target) {
                fail!(Input, "{}: is for {other}, and not for {target}; give the module's .c files", path.display());
            }
        }
        let list: String = self.names.iter().map(|name| format!(" MODULE(\"{name}\", {})", opener(name))).collect();
        let mut recipe = recipe::launcher(lua, &list, compiler);
        let parts = self.sources.iter().map(|(source, flags)| {
            // Some modules include Lua's private headers.
            let mut part = Part::new(&[lua, &[("lua.hpp", LUA_HPP)]], &[], &[HIDDEN]);
            part.files.retain(|(name, _)| !name.ends_with(".c"));
            part.flags.extend_from_slice(flags);
            Part { sources: vec![source.clone()], is_users: true, ..part }
        });
        recipe.parts.splice(1..1, parts);
        recipe.objects = self.objects.clone();
        recipe.link_flags.splice(..0, self.link_flags.clone());
        // Other systems have sockets in their C library. A DLL that nothing calls is not imported.
        if system == System::Windows && !self.names.is_empty() {
            recipe.link_flags.push("-lws2_32".into());
        }
        if self.sources.iter().any(|(path, _)| has_extension(path, &["cc", "cpp", "cxx"])) {
            let library = if compiler.is_zig() || system == System::MacOs { "-lc++" } else { "-lstdc++" };
            recipe.link_flags.push(library.into());
        }
        recipe.diagnose = Some(Box::new(|objects| self.check_openers(objects)));
        if !self.objects.is_empty() {
            recipe.link_hint = "; a module's objects must be compiled for Lua 5.4, and for this target's C library";
        }
        Ok(recipe)
    }

    fn check_openers(&self, objects: &[PathBuf]) -> Result<()> {
        let Some(defined) = defined_names(objects) else { return Ok(()) };
        let Some(name) = self.names.iter().find(|name| !defined.contains(&opener(name))) else { return Ok(()) };
        fail!(Input, [MODULE, format!(" {name}: none of its files defines {}", opener(name))])
    }
}

/// The function that opens a module. As for Lua's own searcher, a hyphen starts a version.
fn opener(name: &str) -> String {
    format!("luaopen_{}", name.split('-').next().unwrap_or(name).replace('.', "_"))
}

/// The names that the objects and archives define for each other, with no leading underscore. `None` if one of them
/// has no symbol table that tells, as with LTO.
fn defined_names(files: &[PathBuf]) -> Option<HashSet<String>> {
    let mut names = HashSet::new();
    for file in files {
        for object in inspect::open(file).ok()? {
            let object = object.ok().filter(|object| !object.format.is_empty())?;
            let shared = object.symbols.iter().filter(|symbol| !["local", "undefined"].contains(&symbol.scope));
            names.extend(shared.map(|symbol| symbol.name.trim_start_matches('_').to_owned()));
        }
    }
    (!names.contains("gnu_lto_slim")).then_some(names)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
