//! Finds the libraries of a Linux program and of every program and library among its inputs, as the loader would.
//!
//! The stub searches again at each start, in the bundle. So each library is put where that search will find it.

mod c_library;
mod places;
mod settings;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ingrain::{Glob, Globs, Result, fail, message};
use places::{Folder, search_path_entry};

use super::advice::WrapAdvice;
use super::binary::{Binary, Elf};
use super::contents::Contents;
use super::disk::{Disk, folder_of, is_under, name_of};
use super::launcher::Launcher;
use super::search::{SystemFolders, musl_machine};
use super::{HOST, LIBRARY_PATH, Wrap};

/// Graphics and GPU drivers, and the libraries that choose among them, belong to the machine's hardware and kernel.
const DRIVERS: &str = "lib{GL,GLX,GLX_*,GLdispatch,OpenGL,EGL,EGL_*,GLESv1_CM,GLESv2,glapi,gallium*,vulkan,vulkan_*,\
                       OpenCL,cuda,nvcuvid,nvidia-*,amdhip64,hsa-runtime64,ze_loader}.so*";

/// A packed program or library.
struct Object {
    path: String,
    source: PathBuf,
    elf: Elf,
    /// The first object that needed this one, or for a plug-in the program. The needer's RPATH applies here too.
    needer: Option<Rc<Object>>,
}

struct Finder<'a> {
    wrap: &'a Wrap,
    disk: &'a Disk,
    contents: &'a mut Contents,
    program: Rc<Object>,
    system: SystemFolders,
    users_hosts: Globs,
    drivers: Globs,
    /// The bundle's path for each program or library, by the real path of its source.
    packed: HashMap<PathBuf, String>,
    objects: Vec<Rc<Object>>,
    /// The path in the bundle of the last library that was found for each name.
    found: HashMap<String, String>,
    hosts: BTreeSet<String>,
    /// The folders for the stub to search first, and those to search last.
    library_path: Vec<String>,
    last_folders: Vec<String>,
    widening: usize,
}

/// Returns by how many levels the base must move up, for a library that lies beside it.
pub fn add_libraries(
    wrap: &Wrap,
    elf: &Elf,
    disk: &Disk,
    launcher: &Launcher,
    contents: &mut Contents,
) -> Result<usize> {
    let program_file = &contents.layout.program_file;
    let inputs = contents.files.iter().filter(|(path, _)| *path != program_file && !contents.copies.contains(*path));
    let inputs = inputs.filter_map(|(path, source)| Some((path, source, Binary::read_if_sound(source).into_elf()?)));
    let object = |(path, source, elf): (&String, &PathBuf, Elf), needer| {
        Rc::new(Object { path: path.clone(), source: source.clone(), elf, needer })
    };
    let program = object((program_file, &contents.files[program_file], elf.clone()), None);
    let Some(interpreter) = &elf.interpreter else {
        if let Some((_, source, _)) = inputs.into_iter().find(|(.., other)| other.interpreter.is_some()) {
            let fact = "is dynamic, and a static program starts it with the host's libraries";
            contents.warnings.push(message!("{}: {fact}", source.display()));
        }
        for (option, count) in [(HOST, wrap.host.len()), (LIBRARY_PATH, wrap.library_path.len())] {
            contents.warnings.extend((count > 0).then(|| message!([option, " has no effect: the program is static"])));
        }
        return Ok(0);
    };

    // Files for another machine or C library are data. Programs come first, since their RPATHs lead to libraries.
    let has_loader = |other: &Elf| other.interpreter.as_deref().is_none_or(|own| name_of(own) == name_of(interpreter));
    let mut others: Vec<_> = inputs
        .filter(|(.., other)| other.machine == elf.machine && has_loader(other) && is_for_same_libc(other, interpreter))
        .map(|input| (input.2.interpreter.is_none().then(|| program.clone()), input))
        .map(|(needer, input)| object(input, needer))
        .collect();
    others.sort_by_key(|other| other.needer.is_some());

    let mut finder = Finder {
        system: SystemFolders::of_loader(interpreter, disk),
        users_hosts: Globs::new(&wrap.host),
        drivers: Globs::new(&[DRIVERS.parse::<Glob>()?]),
        packed: others.iter().chain([&program]).map(|it| (real(&it.source), it.path.clone())).collect(),
        program: program.clone(),
        objects: Vec::new(),
        found: HashMap::new(),
        hosts: BTreeSet::new(),
        library_path: Vec::new(),
        last_folders: Vec::new(),
        widening: 0,
        wrap,
        disk,
        contents,
    };
    for object in [program].into_iter().chain(others) {
        finder.add_needs_of(object)?;
    }
    if finder.widening == 0 {
        c_library::add(&mut finder, interpreter, launcher)?;
        finder.describe()?;
    }
    Ok(finder.widening)
}

/// Python's and Node's packages bring plug-ins for both C libraries.
fn is_for_same_libc(elf: &Elf, interpreter: &str) -> bool {
    let is_musl = musl_machine(interpreter).is_some();
    let is_other =
        |name: &String| if is_musl { name == "libc.so.6" } else { name == "libc.so" || name.contains("musl") };
    !elf.needs.iter().any(is_other)
}

fn real(source: &Path) -> PathBuf {
    fs::canonicalize(source).unwrap_or_else(|_| source.to_owned())
}

impl Finder<'_> {
    /// Breadth first, as the loader goes.
    fn add_needs_of(&mut self, first: Rc<Object>) -> Result<()> {
        let mut pending = VecDeque::from([first]);
        while let Some(needer) = pending.pop_front().filter(|_| self.widening == 0) {
            if self.objects.iter().any(|done| done.path == needer.path) {
                continue;
            }
            self.objects.push(needer.clone());
            if needer.elf.is_filter {
                let (name, source) = (name_of(&needer.path).into(), needer.source.display());
                let fact = "is a filter, whose other library the loader would look for on the disk";
                fail!(Unsupported, advice: WrapAdvice::TakeFromHost { name }, "{source}: {fact}");
            }
            if needer.elf.rpath.iter().chain(&needer.elf.runpath).any(|list| list.contains("ORIGIN")) {
                search_path_entry(folder_of(&needer.path))?;
            }
            for name in &needer.elf.needs {
                if c_library::is_loader(name, &self.program.elf) {
                    continue;
                }
                let reason = format!("needed by {}", needer.source.display());
                match self.find(name, &needer, &reason)? {
                    Some(library) => pending.push_back(library),
                    None if self.widening > 0 || self.hosts.contains(name) => {}
                    None => {
                        let can_exclude = needer.path != self.program.path && self.is_input(&needer.path);
                        let fact = format!("{}: needs {name}, which is nowhere to be found", needer.source.display());
                        fail!(NotFound, advice: WrapAdvice::FindLibrary { name: name.clone(), can_exclude }, [fact]);
                    }
                }
            }
        }
        Ok(())
    }

    fn is_input(&self, path: &str) -> bool {
        self.contents.layout.inputs.iter().any(|input| is_under(path, input.name.as_deref().unwrap_or_default()))
    }

    /// Packs a library that no header names, with its own needs, and returns its path in the bundle.
    fn add_if_present(&mut self, name: &str, reason: &str) -> Result<Option<String>> {
        let Some(library) = self.find(name, &self.program.clone(), reason)? else { return Ok(None) };
        self.add_needs_of(library.clone()).map(|()| Some(library.path.clone()))
    }

    fn is_hosts(&self, name: &str) -> bool {
        self.users_hosts.covers(name_of(name))
    }

    /// Notes a name that the program may give to `dlopen`, if that library is the host's.
    fn note_if_hosts(&mut self, name: &str) {
        let is_packed = || self.contents.files.keys().any(|path| name_of(path) == name);
        if self.is_hosts(name) || (self.drivers.covers(name) && !is_packed()) {
            self.hosts.insert(name.to_owned());
        }
    }

    /// The program may have loaded the library already, or may set `LD_LIBRARY_PATH` for it. The stub tries it last.
    fn find_among_packed(&mut self, name: &str) -> Result<Option<String>> {
        let is_library =
            |source| Binary::read_if_sound(source).into_elf().is_some_and(|it| it.machine == self.program.elf.machine);
        let mut namesakes =
            self.contents.files.iter().filter(|(path, source)| name_of(path) == name && is_library(source));
        let Some(path) = self.found.get(name).or_else(|| Some(namesakes.next()?.0)).cloned() else { return Ok(None) };
        self.last_folders.push(search_path_entry(folder_of(&path))?);
        Ok(Some(path))
    }

    /// Packs the library. Returns `None` if it is missing, or if the host is to provide it.
    fn find(&mut self, name: &str, needer: &Rc<Object>, reason: &str) -> Result<Option<Rc<Object>>> {
        if self.is_hosts(name) || self.hosts.contains(name) {
            self.hosts.insert(name.to_owned());
            return Ok(None);
        }
        let named = match name.contains('/') {
            true => self.folders_of(if folder_of(name).is_empty() { "/" } else { folder_of(name) }, needer),
            false => self.named_folders(needer),
        };
        let mut library = self.first_in(named, name_of(name), reason)?;
        if library.is_none() && !name.contains('/') && self.widening == 0 {
            self.note_if_hosts(name);
            if self.hosts.contains(name) {
                return Ok(None);
            }
            let system = self.system.for_name(name).cloned().map(Folder::System).collect();
            library = self.first_in(system, name, reason)?;
        }
        let Some(path) = library.map_or_else(|| self.find_among_packed(name), |path| Ok(Some(path)))? else {
            return Ok(None);
        };
        self.found.insert(name.to_owned(), path.clone());
        let source = self.contents.files[&path].clone();
        let elf = Binary::read(&source)?.into_elf().unwrap_or_default();
        Ok(Some(Rc::new(Object { path, source, elf, needer: Some(needer.clone()) })))
    }
}
