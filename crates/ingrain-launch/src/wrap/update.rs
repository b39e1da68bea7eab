//! Keeps a wrapped program able to start after an update.

use ingrain::toolkit::Edit;
use ingrain::{Result, Update, fail};

use super::OWN;
use super::advice::WrapAdvice;
use super::binary::Binary;
use super::disk::{is_under, name_of};

/// Selects the new files, and returns whether the program is a wrapped one. Otherwise it does nothing.
pub fn prepare(edit: &mut Edit, update: &Update) -> Result<bool> {
    let Some(program) = edit.old_setting("wrap.program").map(str::to_owned) else { return Ok(false) };
    edit.select(&update.inputs, None)?;
    let old_paths: Vec<_> = edit.old_paths().map(str::to_owned).collect();
    let vital = ["wrap.needed", "wrap.loader", "wrap.unpack"].map(|key| edit.old_setting(key).unwrap_or_default());
    let is_needed = |path: &str| vital.iter().flat_map(|list| list.split(':')).any(|it| name_of(it) == name_of(path));
    let is_vital = |path: &&String| **path == program || is_under(path, OWN) || is_needed(path);
    if let Some(path) = old_paths.iter().filter(is_vital).find(|path| edit.takes_away(path)) {
        fail!(Usage, "{}: cannot start without '{path}'; wrap the program again", edit.program().display());
    }

    // The stub would leave a library that is not packed to the host's loader, in silence.
    let settings = ["wrap.host", "wrap.pair", "wrap.loader"].map(|key| edit.old_setting(key).unwrap_or_default());
    let elsewhere = settings.iter().flat_map(|list| list.split(':'));
    let packed = old_paths.iter().map(String::as_str).filter(|path| !edit.takes_away(path));
    let names: Vec<_> = packed.chain(edit.files().map(|file| file.path)).chain(elsewhere).map(name_of).collect();
    for file in edit.files() {
        let old = || edit.old_start(file.path).is_some_and(|start| start.starts_with(&object::elf::ELFMAG));
        let source = file.source.display();
        match Binary::read_if_sound(file.source).into_elf() {
            Some(elf) if edit.old_setting("wrap.loader").is_some() => {
                let is_packed = |name: &&String| names.contains(&name_of(name)) || name.starts_with("libc.");
                if let Some(name) = elf.needs.iter().find(|name| !is_packed(name)) {
                    fail!(NotFound, advice: WrapAdvice::AddLibrary, "{source}: needs {name}, which is not packed");
                }
            }
            None if file.source.is_file() && old() => {
                fail!(Input, "{source}: is not a program or library, as '{}' is", file.path)
            }
            _ => {}
        }
    }
    Ok(true)
}
