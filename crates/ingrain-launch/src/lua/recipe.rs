//! What a Lua launcher is compiled from. The build script shares this module.

use std::ffi::OsString;

use ingrain::message;
use ingrain::toolkit::System;
use ingrain_runtime::sources::{CORE, FS, LAUNCHER, LUA};

use super::modules::{MODULE, Modules};
use crate::compiler::Compiler;
use crate::recipe::{HIDDEN, Part, Recipe};

/// The name and text of each of Lua's own files.
type Sources<'a> = &'a [(&'a str, &'a str)];

const PUBLIC_HEADERS: [&str; 4] = ["lauxlib.h", "lua.h", "luaconf.h", "lualib.h"];
/// C++ modules include this, which the lua-src crate leaves out.
const LUA_HPP: &str = "extern \"C\" {\n#include \"lauxlib.h\"\n#include \"lualib.h\"\n}\n";

pub fn launcher<'a>(sources: Sources<'a>, modules: &Modules, compiler: &Compiler) -> Recipe<'a> {
    let system = compiler.platform.system;
    let headers: Vec<_> = sources.iter().copied().filter(|(name, _)| PUBLIC_HEADERS.contains(name)).collect();
    let list: String = modules.functions().map(|(name, function)| format!(" MODULE(\"{name}\", {function})")).collect();
    let mut main = Part::new(
        &[&headers, CORE, FS, LUA, LAUNCHER],
        &["main.c"],
        &[HIDDEN, "-DINGRAIN_LUA_UNPACK", "-DINGRAIN_LUA_EVERY_STATE"],
    );
    main.files.push(("main.c", format!("#define INGRAIN_LUA_MODULES{list}\n#include \"ingrain_launcher.c\"\n").into()));

    let mut recipe = Recipe::default();
    recipe.bundle = Some("scripts");
    recipe.notices.push(("Lua", notice(sources)));
    recipe.parts.push(main);
    for (source, flags) in &modules.sources {
        // Some modules include Lua's private headers.
        let mut part = Part::new(&[sources, &[("lua.hpp", LUA_HPP)]], &[], &[HIDDEN]);
        part.files.retain(|(name, _)| !name.ends_with(".c"));
        part.flags.extend_from_slice(flags);
        recipe.parts.push(Part { sources: vec![source.clone()], is_users: true, ..part });
    }
    recipe.add_zstd(compiler);
    recipe.parts.extend([Part::new(&[CORE, FS], &["ingrain_fs.c"], &[HIDDEN]), lua(sources, system)]);
    if system == System::StaticLinux {
        recipe.parts.push(Part::new(&[&[("no_dlopen.c", include_str!("no_dlopen.c"))]], &["no_dlopen.c"], &[HIDDEN]));
    }

    recipe.objects = modules.objects.clone();
    let flags = modules.link_flags.iter().map(String::as_str).chain(compiler.program_flags().iter().copied());
    recipe.link_flags.extend(flags.chain(link_flags(modules, compiler)).map(OsString::from));
    for (name, function) in modules.functions() {
        let message = message!([MODULE, format!(" {name}: none of its files defines {function}")]);
        recipe.required.push((function, message));
    }
    if !modules.objects.is_empty() {
        recipe.link_hint = "; a module's objects must be compiled for Lua 5.4, and for this target's C library";
    }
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

/// The program exports Lua's functions, for the C modules that it loads.
fn link_flags(modules: &Modules, compiler: &Compiler) -> Vec<&'static str> {
    let system = compiler.platform.system;
    let mut flags = match system {
        System::StaticLinux => vec!["-lm"],
        System::Linux => vec!["-rdynamic", "-lm", "-ldl"],
        System::OtherUnix => vec!["-rdynamic", "-lm"],
        // Other systems have sockets in their C library. A DLL that nothing calls is not imported.
        System::Windows if !modules.is_empty() => vec!["-lws2_32"],
        System::Windows => vec![],
        System::MacOs => vec![if compiler.is_zig() { "-rdynamic" } else { "-Wl,-export_dynamic" }],
    };
    if modules.has_cxx() {
        flags.push(if compiler.is_zig() || system == System::MacOs { "-lc++" } else { "-lstdc++" });
    }
    flags
}

/// The comment at the end of `lua.h`, without its stars.
fn notice(sources: Sources) -> String {
    let header = sources.iter().find(|(name, _)| *name == "lua.h").map_or("", |(_, text)| text);
    let comment = &header[header.rfind("* Copyright (C)").unwrap_or_default()..];
    let lines = comment.lines().take_while(|line| !line.starts_with("**"));
    lines.map(|line| format!("{}\n", line.trim_start_matches('*').trim())).collect()
}
