//! `ingrain_lua.h` in a program with its own Lua state.

use super::versions::{SANITIZERS, VERSIONS, Version, WARNINGS, versioned_cases};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    let versions = VERSIONS.each_ref();
    versioned_cases!(suite, versions, "sanitizers:cc": the_module_serves_two_bundles_and_a_live_overlay_and_leaks_nothing);
    versioned_cases!(suite, versions, "clang++-19": the_header_is_valid_cpp);
    cases!(suite, "host:linux cc pkg-config lua5.4": a_module_that_cannot_be_decoded_is_an_error_and_not_a_miss);
    cases!(suite, "host:linux cc make pkg-config lua5.4": the_example_follows_edits_without_a_relink);
}

fn write_host(dir: &Scratch, flags: &str) {
    dir.write("host.c", include_str!("host.c"));
    dir.write("base/shared.lua", "return \"base\"");
    dir.write("base/only_base.lua", format!("return \"base\"{}", " ".repeat(1000)));
    dir.write("base/data/packed.txt", "packed\0".repeat(1000));
    dir.write("extra/shared.lua", "return \"extra\"");
    dir.write("extra/data/note.txt", "embedded note");
    dir.sh(&format!(
        "ingrain runtime . && mkdir -p live/data
         ingrain pack base --compress zstd {flags} -o base.o && ingrain pack extra -o extra.o"
    ));
}

fn the_module_serves_two_bundles_and_a_live_overlay_and_leaks_nothing(dir: &Scratch, lua: &Version) {
    write_host(dir, "");
    dir.write("test.lua", include_str!("scripts/module.lua"));
    dir.sh(&format!("cc -std=c99 {WARNINGS} {SANITIZERS} host.c base.o extra.o {} -lzstd -o host", lua.flags()));
    assert_eq!(dir.sh("./host test.lua"), "done\n");
}

fn the_header_is_valid_cpp(dir: &Scratch, lua: &Version) {
    write_host(dir, "");
    dir.write("test.lua", "print((require 'only_base'))");
    dir.sh(&format!("clang++-19 {WARNINGS} -x c++ host.c -x none base.o extra.o {} -lzstd -o host", lua.flags()));
    assert_eq!(dir.sh("./host test.lua"), "base\n");
}

fn a_module_that_cannot_be_decoded_is_an_error_and_not_a_miss(dir: &Scratch) {
    write_host(dir, "--decoders none");
    dir.write("only_base.lua", "return 'a stranger on the path'");
    dir.write("test.lua", "print(pcall(require, 'only_base'))");
    let said = dir.sh("cc host.c base.o extra.o $(pkg-config --cflags --libs lua5.4) -o host && ./host test.lua");
    assert!(said.starts_with("false\terror loading module 'only_base'") && said.contains("no decoder"), "{said}");
}

fn the_example_follows_edits_without_a_relink(dir: &Scratch) {
    dir.sh(&format!("cp -r '{}'/examples/lua/. . && make -s greet", Scratch::repository().display()));
    assert_eq!(dir.sh("mv scripts live && ./greet Ada"), "Hello, Ada!\n");
    dir.write("live/greeting.txt", "Goodbye, NAME.\n");
    assert_eq!(dir.sh("GREET_OVERLAY=live ./greet Ada"), "Goodbye, Ada.\n");
}
