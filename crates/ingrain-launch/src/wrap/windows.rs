//! Finds the DLLs of a Windows program, and of every program and DLL among its inputs.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use ingrain::toolkit::{Cannot, folder_of as source_folder};
use ingrain::{Globs, Result, fail};

use super::Wrap;
use super::advice::WrapAdvice;
use super::binary::{Binary, Pe};
use super::contents::Contents;
use super::disk::{Disk, folder_of, join, name_of};
use super::program::{Kind, Program};

/// The DLLs that come with Windows 10, or with its graphics drivers. Visual C++'s runtime is not among them.
const SYSTEM_LIBRARIES: &str = include_str!("windows-libraries.txt");

fn is_windows_own(name: &str) -> bool {
    let stem = name.strip_suffix(".dll").unwrap_or(name);
    let is_api_set = stem.starts_with("api-ms-") || stem.starts_with("ext-ms-");
    is_api_set || SYSTEM_LIBRARIES.split_whitespace().any(|known| known == stem)
}

/// Windows takes a name in any case.
fn files_by_lower_name(folder: &Path) -> Result<HashMap<String, PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder).cannot("read", folder)?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths.into_iter().filter_map(|path| Some((path.file_name()?.to_str()?.to_lowercase(), path))).collect())
}

/// Each DLL goes beside the program that needs it, where Windows looks first.
pub fn add_libraries(wrap: &Wrap, program: &Program, disk: &Disk, contents: &mut Contents) -> Result<()> {
    let Kind::Windows(Pe { machine, .. }) = program.kind else { return Ok(()) };
    let read = |source: &Path| match Binary::read_if_sound(source) {
        Binary::Pe(pe) if pe.machine == machine => Some(pe),
        _ => None,
    };
    let mut folders = Vec::new();
    for folder in &wrap.library_path {
        folders.push(files_by_lower_name(&disk.locate(folder)?)?);
    }
    folders.push(files_by_lower_name(source_folder(&program.source))?);

    let hosts = Globs::new(&wrap.host);
    let top = folder_of(&contents.layout.program_file).to_owned();
    let mut packed: HashSet<_> = contents.files.keys().map(|path| path.to_lowercase()).collect();
    let inputs: HashSet<_> = packed.iter().map(|path| name_of(path).to_owned()).collect();
    let mut pending = Vec::new();
    for (path, source) in &contents.files {
        let Some(pe) = read(source) else { continue };
        let home = if pe.is_library { top.clone() } else { folder_of(path).to_owned() };
        pending.push((source.clone(), pe, home, *path != contents.layout.program_file));
    }
    while let Some((needer, pe, home, can_exclude)) = pending.pop() {
        for name in pe.imports {
            let lower = name.to_lowercase();
            let is_hosts = [&name, &lower].iter().any(|name| hosts.covers(name));
            if is_hosts || packed.contains(&join(&home, &name).to_lowercase()) {
                continue;
            }
            let candidates = folders.iter().filter_map(|files| files.get(&lower));
            match candidates.into_iter().find_map(|source| Some((source, read(source)?))) {
                Some((source, library)) => {
                    let path = join(&home, &source.file_name().unwrap_or_default().to_string_lossy());
                    if wrap.excludes(&path) {
                        let fact = format!("{}: is excluded, and needed by {}", source.display(), needer.display());
                        fail!(Input, advice: WrapAdvice::TakeFromHost { name }, [fact]);
                    }
                    packed.insert(path.to_lowercase());
                    contents.add(path, source.clone(), format!("needed by {}", needer.display()));
                    pending.push((source.clone(), library, home.clone(), false));
                }
                // A plug-in may be opened so that its own folder is searched, or one that the program adds.
                None if is_windows_own(&lower) || (can_exclude && inputs.contains(&lower)) => {}
                None => {
                    let fact = format!(
                        "{}: needs {name}, which is neither beside the program nor Windows' own",
                        needer.display()
                    );
                    fail!(NotFound, advice: WrapAdvice::FindLibrary { name, can_exclude }, [fact]);
                }
            }
        }
    }
    Ok(())
}
