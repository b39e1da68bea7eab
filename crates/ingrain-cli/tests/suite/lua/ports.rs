//! Launchers of the user's own: with C modules linked in, and for another system.

use super::versions::WARNINGS;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc pkg-config lua5.4": a_linked_c_module_keeps_its_exact_name);
    cases!(suite, "host:linux cc pkg-config luacheck /usr/include/lua5.1/lfs.h":
        luacheck_in_one_file_says_what_the_installed_one_does);
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc wine": a_windows_program_runs);
}

const EMPTY_BUNDLE: &str = "ingrain runtime . && ingrain pack --empty -o scripts.o";

fn a_linked_c_module_keeps_its_exact_name(dir: &Scratch) {
    dir.write("modules.c", include_str!("modules/odd_names.c"));
    dir.write("src/main.lua", "print(require '_openssl', require 'a_b.c', (pcall(require, '.openssl')))");
    dir.sh(&format!(
        r#"{EMPTY_BUNDLE}
           cc ingrain_launcher.c modules.c scripts.o $(pkg-config --cflags --libs lua5.4) -o launcher \
             -DINGRAIN_LUA_MODULES='MODULE("_openssl", luaopen__openssl) MODULE("a_b.c", luaopen_a_b_c)'"#
    ));
    dir.refuses("./launcher", 1, &["no script to run"]);
    let said = dir.sh("ingrain lua src/main.lua --launcher launcher -o app && ./app");
    assert_eq!(said, "I am _openssl\tI am a_b.c\tfalse\n");
}

fn luacheck_in_one_file_says_what_the_installed_one_does(dir: &Scratch) {
    dir.sh(&format!(
        r#"{EMPTY_BUNDLE}
           cc ingrain_launcher.c scripts.o -l:liblua5.1-filesystem.a $(pkg-config --cflags --libs lua5.1) \
             -DINGRAIN_LUA_MODULES='MODULE("lfs", luaopen_lfs)' -o launcher
           mkdir bin subject && cp /usr/bin/luacheck bin && cp /usr/share/lua/5.1/luacheck/[a-c]*.lua subject
           ingrain lua bin/luacheck luacheck=/usr/share/lua/5.1/luacheck argparse.lua=/usr/share/lua/5.1/argparse.lua \
             --launcher launcher -o app"#
    ));
    dir.write("subject/deep/sloppy.lua", "local unused\nundefined()\n");
    dir.write("subject/deep/broken.lua", "return (");
    for (arguments, phrase) in [("subject", "unused variable"), ("--help", "Usage"), ("--wrong", "unknown option")] {
        let installed = dir.try_sh(&format!("luacheck {arguments} 2>&1"));
        let bundled = dir.try_sh(&format!("LUA_PATH=nowhere LUA_CPATH=nowhere ./app {arguments} 2>&1"));
        assert!(String::from_utf8_lossy(&installed.stdout).contains(phrase), "{installed:?}");
        assert_eq!(bundled, installed);
    }
}

fn a_windows_program_runs(dir: &Scratch) {
    let mut lua = lua_src::Build::new();
    lua.target("x86_64-pc-windows-gnu").host("x86_64-unknown-linux-gnu").out_dir(dir.path("lua"));
    lua.opt_level("0").debug(false).build(lua_src::Lua54);
    dir.write("src/lib/name.lua", "return 'from ' .. package.config:sub(1, 1)");
    dir.write("src/data/crlf.txt", "one\r\ntwo\r\n");
    dir.write("src/main.lua", include_str!("scripts/windows.lua"));
    dir.sh(&format!(
        "{EMPTY_BUNDLE} --target x86_64-pc-windows-gnu
         x86_64-w64-mingw32-gcc {WARNINGS} -Ilua/include ingrain_launcher.c scripts.o lua/lib/liblua5.4.a -o launcher.exe
         ingrain lua src/main.lua src/data --hook-io --launcher launcher.exe -o app.exe && rm -r src"
    ));
    let (status, said, errors) = dir.try_wine("app.exe argument");
    assert_eq!((status, &*String::from_utf8_lossy(&said)), (Some(5), "from \\ argument 8 10 one nil"), "{errors}");
}
