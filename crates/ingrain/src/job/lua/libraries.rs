//! Finds the shared libraries in a Lua program that `require` will never be able to load.

use std::collections::HashSet;

use object::Object;

use super::abilities::Abilities;
use super::scripts::as_typed;
use crate::base::message::{Message, message};
use crate::base::text::printable;
use crate::io::input::Contents;
use crate::io::tables::with_tables;
use crate::job::lua::advice::LuaAdvice;
use crate::model::target::{Format, Target};
use crate::select::{Member, Origin};

/// A program may carry a library for each system, so one gets a warning only if none of its name can load.
pub(super) fn check(members: &[Member], launcher: &Abilities) -> Vec<Message> {
    let libraries = members.iter().filter(|member| matches!(member.origin, Origin::File(_)));
    let libraries = libraries.filter_map(|member| {
        let name = member.path.rsplit('/').next()?;
        let (stem, extension) = name.rsplit_once('.').filter(|(_, end)| ["so", "dll", "dylib"].contains(end))?;
        Some((stem, member, obstacle(member, extension, launcher)))
    });
    let libraries: Vec<_> = libraries.collect();
    let loadable: HashSet<_> = libraries.iter().filter(|(.., why)| why.is_none()).map(|(stem, ..)| *stem).collect();
    let unloadable = libraries.into_iter().filter(|(stem, ..)| !loadable.contains(stem));
    let warn = |member: &Member, why: Message| {
        message!([format!("{}: is packed, and can never load: ", as_typed(member.source_path()).display()), why])
    };
    unloadable.filter_map(|(_, member, why)| Some(warn(member, why?))).collect()
}

fn obstacle(library: &Member, extension: &str, launcher: &Abilities) -> Option<Message> {
    let program = launcher.targets.first()?;
    let Ok(targets) = Target::like(library.source_path()) else { return Some("it is not a shared library".into()) };
    let is_elf = matches!(program.format, Format::Elf(_));
    let is_searched = match program.format {
        Format::Coff(_) => extension == "dll",
        _ => extension == "so" || (extension == "dylib" && !is_elf),
    };
    Some(if !targets.iter().any(|own| launcher.targets.iter().any(|target| target.has_machine_of(own))) {
        let [own, wanted] = [&targets[0], program].map(|target| format!("{target} ({})", target.description()));
        message!("it is for {own}, and the program for {wanted}")
    } else if launcher.is_static {
        message!(advice: LuaAdvice::LinkModule, "the program is statically linked")
    } else if !launcher.loads_libraries {
        message!(advice: LuaAdvice::BuildLauncher, "the launcher is from before packed libraries could load")
    } else if !launcher.unpacks && !is_elf {
        "the launcher was compiled without -DINGRAIN_LUA_UNPACK and ingrain_fs.c".into()
    } else if !is_searched {
        message!("Lua does not look for a .{extension} file on this system")
    } else {
        let name = foreign_import(library, launcher)?;
        message!("it is for another version of Lua, and imports {}", printable(&name))
    })
}

/// A function of Lua's that the launcher lacks, or another Lua's DLL. Nothing is known of a launcher whose Lua is
/// itself a shared library, since that exports no such function.
fn foreign_import(library: &Member, launcher: &Abilities) -> Option<String> {
    let is_luas = |name: &String| ["lua_", "luaL_"].iter().any(|start| name.trim_start_matches('_').starts_with(start));
    let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
    let exports = with_tables(&launcher.image, |tables| {
        Ok(object::File::parse(tables)?
            .exports()?
            .flatten()
            .filter_map(|it| it.name().name().map(text))
            .filter(is_luas)
            .collect())
    });
    let exports: HashSet<_> = exports.ok().filter(|exports: &HashSet<_>| !exports.is_empty())?;
    let (Contents::Sized(file), _) = Contents::of(library.source_path()).ok()? else { return None };
    let imports = with_tables(&file, |tables| {
        let described = |import: object::Import| Some((text(import.library()), text(import.name().name()?)));
        Ok(object::File::parse(tables)?.imports()?.flatten().filter_map(described).collect())
    });
    let imports: Vec<_> = imports.ok()?;
    imports.into_iter().filter(|(_, name)| is_luas(name)).find_map(|(from, name)| {
        let from = from.to_ascii_lowercase();
        let is_other_dll =
            launcher.is_lua54 && from.starts_with("lua") && from.ends_with(".dll") && from != "lua54.dll";
        if is_other_dll { Some(from) } else { (!exports.contains(&name)).then_some(name) }
    })
}
