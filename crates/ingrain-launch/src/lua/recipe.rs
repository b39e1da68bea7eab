//! What a Lua launcher is compiled from. The build script shares this module.

use std::ffi::OsString;

use ingrain::toolkit::System;
use ingrain_runtime::sources::{CORE, FS, LAUNCHER, LUA};

use crate::compiler::Compiler;
use crate::recipe::{HIDDEN, Part, Recipe};

/// The name and text of each of Lua's own files.
pub type Sources<'a> = &'a [(&'a str, &'a str)];

const PUBLIC_HEADERS: [&str; 4] = ["lauxlib.h", "lua.h", "luaconf.h", "lualib.h"];

/// `modules` is the value of `INGRAIN_LUA_MODULES`. The first part is the launcher's own source.
pub fn launcher<'a>(sources: Sources<'a>, modules: &str, compiler: &Compiler) -> Recipe<'a> {
    let system = compiler.platform.system;
    let headers: Vec<_> = sources.iter().copied().filter(|(name, _)| PUBLIC_HEADERS.contains(name)).collect();
    let mut main = Part::new(
        &[&headers, CORE, FS, LUA, LAUNCHER],
        &["main.c"],
        &[HIDDEN, "-DINGRAIN_LUA_UNPACK", "-DINGRAIN_LUA_EVERY_STATE"],
    );
    main.files
        .push(("main.c", format!("#define INGRAIN_LUA_MODULES{modules}\n#include \"ingrain_launcher.c\"\n").into()));

    let mut recipe = Recipe::default();
    recipe.bundle = Some("scripts");
    recipe.notices.push(("Lua", notice(sources)));
    recipe.parts.push(main);
    recipe.add_zstd(compiler);
    recipe.parts.extend([Part::new(&[CORE, FS], &["ingrain_fs.c"], &[HIDDEN]), lua(sources, system)]);
    if system == System::StaticLinux {
        recipe.parts.push(Part::new(&[&[("no_dlopen.c", include_str!("no_dlopen.c"))]], &["no_dlopen.c"], &[HIDDEN]));
    }
    // The program exports Lua's functions, for the C modules that it loads.
    let flags: &[_] = match system {
        System::StaticLinux => &["-lm"],
        System::Linux => &["-rdynamic", "-lm", "-ldl"],
        System::OtherUnix => &["-rdynamic", "-lm"],
        System::Windows => &[],
        System::MacOs => &[if compiler.is_zig() { "-rdynamic" } else { "-Wl,-export_dynamic" }],
    };
    recipe.link_flags.extend(compiler.program_flags().iter().chain(flags).map(OsString::from));
    recipe
}

/// Lua's own library.
pub fn lua(sources: Sources<'_>, system: System) -> Part<'_> {
    let configuration = match system {
        System::StaticLinux | System::Linux | System::OtherUnix => "-DLUA_USE_LINUX",
        System::Windows => "-DLUA_BUILD_AS_DLL",
        System::MacOs => "-DLUA_USE_MACOSX",
    };
    let names: Vec<_> = sources.iter().map(|(name, _)| *name).filter(|name| name.ends_with(".c")).collect();
    // The launcher defines these two itself, so that every state gets the bundle.
    let (libraries, package) = ("-DluaL_openlibs=plain_luaL_openlibs", "-Dluaopen_package=plain_luaopen_package");
    Part::new(&[sources], &names, &[configuration, "-DLUA_COMPAT_5_3", libraries, package])
}

/// The comment at the end of `lua.h`, without its stars.
fn notice(sources: Sources) -> String {
    let header = sources.iter().find(|(name, _)| *name == "lua.h").map_or("", |(_, text)| text);
    let comment = &header[header.rfind("* Copyright (C)").unwrap_or_default()..];
    let lines = comment.lines().take_while(|line| !line.starts_with("**"));
    lines.map(|line| format!("{}\n", line.trim_start_matches('*').trim())).collect()
}
