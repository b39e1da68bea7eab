//! C modules that are packed as shared libraries.

use super::versions::{self, Version, WARNINGS, assert_says, versioned_cases};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    versioned_cases!(suite, versions::all(), "": packed_libraries_load_from_memory);
    cases!(suite, "host:linux cc pkg-config lua5.4":
        one_that_needs_another_beside_it_is_unpacked,
    );
    cases!(suite, "host:linux cc links:cc,-static pkg-config lua5.4":
        one_that_can_never_load_gets_a_warning,
    );
}

/// A C module whose value is its function's name.
pub fn module(functions: &[&str]) -> String {
    let modules: String = functions.iter().map(|name| format!("MODULE({name})\n")).collect();
    [include_str!("modules/named.c"), &modules].concat()
}

fn packed_libraries_load_from_memory(dir: &Scratch, lua: &Version) {
    let script = include_str!("scripts/libraries.lua");
    dir.write("src/main.lua", script);
    dir.write("src/junk.so", "text");
    dir.sh("mkdir src/deep src/clib");
    for (path, functions) in [
        ("one", &["one", "one_inner"][..]),
        ("deep/two", &["deep_two"]),
        ("clib/three", &["three"]),
        ("lacking", &["other"]),
    ] {
        dir.write("module.c", module(functions));
        dir.sh(&format!("cc -shared -fPIC module.c {} -o src/{path}.so", lua.flags()));
    }
    lua.write_launcher(dir);
    let warning = dir.sh("ingrain lua src/main.lua src --launcher launcher --compress zstd -o app 2>&1; rm -r src");
    assert_eq!(warning, "ingrain: warning: src/junk.so: is packed, and can never load: it is not a shared library\n");
    let said = dir.sh("./app");
    assert!(said.starts_with("one\none_inner\ndeep_two\nthree\n"), "{said}");
    assert_says(&said, &["'lacking.so' does not load: /proc/self/fd/", "luaopen_lacking", "'junk.so' does not load"]);
}

fn one_that_needs_another_beside_it_is_unpacked(dir: &Scratch) {
    dir.write("src/main.lua", "print((require 'caller'))");
    dir.write("inner.c", include_str!("modules/value.c"));
    dir.write("outer.c", include_str!("modules/caller.c"));
    dir.sh(&format!(
        "cc -shared -fPIC -DVALUE=42 inner.c -o src/libinner.so
         cc -shared -fPIC outer.c $(pkg-config --cflags lua5.4) -Lsrc -linner -Wl,-rpath,'$ORIGIN' -o src/caller.so
         ingrain runtime . && ingrain pack --empty -o scripts.o
         cc -std=c99 {WARNINGS} -DINGRAIN_LUA_UNPACK ingrain_launcher.c ingrain_fs.c scripts.o \
           $(pkg-config --cflags --libs lua5.4) -o launcher
         ingrain lua src/main.lua src --launcher launcher -o 'My App' && rm -r src"
    ));
    assert_eq!(dir.sh("XDG_CACHE_HOME=$PWD/cache './My App'; ls cache"), "42\ningrain-lua-%4dy%20%41pp\n");
}

fn one_that_can_never_load_gets_a_warning(dir: &Scratch) {
    dir.write("src/main.lua", "");
    dir.write("native.c", module(&["native"]));
    dir.sh("ingrain runtime . && ingrain pack --empty -o scripts.o
            cc ingrain_launcher.c scripts.o $(pkg-config --cflags --libs lua5.4) -o launcher
            cc -static ingrain_launcher.c scripts.o $(pkg-config --cflags --libs --static lua5.4) -o static 2> /dev/null
            ingrain pack --empty --target x86_64-windows-gnu -o src/native.dll --no-header");
    let build = |launcher| dir.sh(&format!("ingrain lua src/main.lua src --launcher {launcher} -o app 2>&1"));
    assert_says(&build("launcher"), &["src/native.dll: is packed, and can never load", "COFF", "ELF"]);
    dir.sh("cc -shared -fPIC native.c $(pkg-config --cflags lua5.4) -o src/native.so");
    assert_eq!(build("launcher"), "");
    assert_says(&build("static"), &["src/native.so: is packed", "statically linked", "--module"]);

    dir.write("old.c", include_str!("modules/for_lua51.c"));
    dir.sh("cc -shared -fPIC old.c -o src/native.so
            cc -rdynamic ingrain_launcher.c scripts.o $(pkg-config --cflags lua5.4) -l:liblua5.4.a -lm -o whole");
    assert_says(&build("whole"), &["src/native.so: is packed", "another version of Lua, and imports lua_getfenv"]);
}
