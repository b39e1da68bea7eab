//! Finds the shared libraries in a Lua program that `require` will never be able to load.

use std::collections::HashSet;
use std::path::Path;

use ingrain::toolkit::{Edit, Linkage, System};
use ingrain::{Message, Target, message, printable};

use super::abilities::Abilities;
use super::advice::LuaAdvice;

/// A program may carry a library for each system, so one gets a warning only if none of its name can load.
pub fn check(edit: &Edit, launcher: &Abilities) -> Vec<Message> {
    let libraries = edit.files().filter_map(|file| {
        let name = file.path.rsplit('/').next()?;
        let (stem, extension) = name.rsplit_once('.').filter(|(_, end)| ["so", "dll", "dylib"].contains(end))?;
        file.source.is_file().then(|| (stem, file.source, obstacle(file.source, extension, edit, launcher)))
    });
    let libraries: Vec<_> = libraries.collect();
    let loadable: HashSet<_> = libraries.iter().filter(|(.., why)| why.is_none()).map(|(stem, ..)| *stem).collect();
    let unloadable = libraries.into_iter().filter(|(stem, ..)| !loadable.contains(stem));
    let warn = |path: &Path, why| message!([format!("{}: is packed, and can never load: ", path.display()), why]);
    unloadable.filter_map(|(_, path, why)| Some(warn(path, why?))).collect()
}

fn obstacle(library: &Path, extension: &str, edit: &Edit, launcher: &Abilities) -> Option<Message> {
    let (program, linkage) = (launcher.targets.first()?, edit.linkage().ok()?);
    let Ok(targets) = Target::like(library) else { return Some("it is not a shared library".into()) };
    let (is_elf, is_searched) = match program.system() {
        Some(System::Windows) => (false, extension == "dll"),
        Some(System::MacOs) => (false, extension != "dll"),
        _ => (true, extension == "so"),
    };
    Some(if !targets.iter().any(|own| launcher.targets.iter().any(|target| target.has_machine_of(own))) {
        let [own, wanted] = [&targets[0], program].map(|target| format!("{target} ({})", target.description()));
        message!("it is for {own}, and the program for {wanted}")
    } else if linkage.is_static {
        message!(advice: LuaAdvice::LinkModule, "the program is statically linked")
    } else if !launcher.unpacks() && !is_elf {
        "the launcher was compiled without -DINGRAIN_LUA_UNPACK and ingrain_fs.c".into()
    } else if !is_searched {
        message!("Lua does not look for a .{extension} file on this system")
    } else {
        let name = foreign_import(library, &linkage.exports, launcher)?;
        message!("it is for another version of Lua, and imports {}", printable(&name))
    })
}

/// A function of Lua's that the launcher lacks, or another Lua's DLL. Nothing is known of a launcher whose Lua is
/// itself a shared library, since that launcher exports no such function.
fn foreign_import(library: &Path, exports: &[String], launcher: &Abilities) -> Option<String> {
    let is_luas = |name: &String| ["lua_", "luaL_"].iter().any(|start| name.trim_start_matches('_').starts_with(start));
    let imports = Linkage::of_file(library).ok().filter(|_| exports.iter().any(is_luas))?.imports;
    imports.into_iter().filter(|(_, name)| is_luas(name)).find_map(|(from, name)| {
        let from = from.to_ascii_lowercase();
        let is_other_dll =
            launcher.is_lua54() && from.starts_with("lua") && from.ends_with(".dll") && from != "lua54.dll";
        if is_other_dll { Some(from) } else { (!exports.contains(&name)).then_some(name) }
    })
}
