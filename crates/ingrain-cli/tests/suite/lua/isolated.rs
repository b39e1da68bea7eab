//! `--isolated`: a program, and not an interpreter.

use super::versions::{self, Version, assert_says, versioned_cases};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    versioned_cases!(suite, versions::all(), "":
        the_users_variables_and_folder_change_nothing,
        with_hooks_its_files_lie_beside_the_executable,
    );
    cases!(suite, "host:linux cc pkg-config lua5.4": a_launcher_that_is_too_old_is_refused);
}

fn the_users_variables_and_folder_change_nothing(dir: &Scratch, lua: &Version) {
    dir.write("src/main.lua", "print(arg[0], arg[-1], (require 'word'), (pcall(require, 'stranger')), ...)");
    dir.write("src/word.lua", "return 'packed'");
    dir.write("word.lua", "return 'on disk'");
    dir.write("stranger.lua", "");
    lua.write_launcher(dir);
    dir.sh("ingrain lua src/main.lua --launcher launcher --isolated -o app");
    let expected = "./app\tnil\tpacked\tfalse\t-e\n";
    assert_eq!(dir.sh("./app -e"), expected);
    assert_eq!(dir.sh("LUA_INIT='os.exit(7)' LUA_PATH=$PWD/?.lua LUA_PATH_5_4='?.lua' ./app -e"), expected);
    dir.write("src/cpath.lua", "print(package.cpath:find('stranger', 1, true) ~= nil)");
    let cpath = "ingrain lua src/cpath.lua --launcher launcher $FLAG -o cpath && LUA_CPATH='stranger/?.so' ./cpath";
    assert_eq!(dir.sh(&format!("FLAG=; {cpath}; FLAG=--isolated; {cpath}")), "true\nfalse\n");
    assert_eq!(dir.sh("ingrain update app --clear src && ./app -e"), expected);
    assert_says(
        &dir.sh("ingrain lua src/main.lua --launcher app -o open && ./open"),
        &["main.lua\t./open\tpacked\ttrue"],
    );
}

fn with_hooks_its_files_lie_beside_the_executable(dir: &Scratch, lua: &Version) {
    let script = include_str!("scripts/beside.lua");
    dir.write("src/main.lua", script);
    dir.write("src/lib/word.lua", "return 'packed'");
    dir.write("src/data.txt", "text");
    lua.write_launcher(dir);
    dir.sh("mkdir opt bin && ingrain lua src/main.lua src --launcher launcher --isolated --hook-io -o opt/app
            ln -s ../opt/app bin/link && rm -r src");
    for command in ["opt/app", "$PWD/opt/app", "cd bin; ../opt/app", "PATH=$PWD/opt app", "bin/link $(pwd -P)/opt/"] {
        assert_eq!(dir.sh(command), "packed\ttext\tpacked\n", "{command}");
    }
}

fn a_launcher_that_is_too_old_is_refused(dir: &Scratch) {
    dir.write("main.lua", "");
    dir.sh("ingrain runtime . && ingrain pack --empty -o scripts.o
            sed 's/ingrain launcher:/as it was released/' ingrain_launcher.c > old.c
            cc old.c scripts.o $(pkg-config --cflags --libs lua5.4) -o old");
    dir.refuses("ingrain lua main.lua --launcher old -o app", 1, &["old:", "too old", "ingrain runtime"]);
}
