//! `ingrain lua` with the launcher that ships inside it.

use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        a_program_needs_no_tool_to_build_and_no_source_to_run,
        it_takes_the_lua_files_under_main_and_what_is_named,
        main_may_have_any_name_and_be_a_link,
        the_same_sources_give_the_same_program,
        a_syntax_error_is_refused_with_file_and_line,
        sources_as_editors_save_them_pass_the_syntax_check,
        wrong_inputs_and_outputs_are_refused,
        a_development_build_follows_edits_from_any_folder,
        the_io_library_sees_the_bundle_only_on_request,
        list_and_update_work_on_a_program,
        a_program_can_be_the_launcher_of_another,
        the_example_runs,
        the_licence_notices_stay_and_the_script_does_not_see_them,
        many_scripts_that_nobody_named_are_counted,
        a_link_loop_beside_main_is_passed_over,
        an_exe_that_is_not_for_windows_gets_a_warning,
    );
    cases!(suite, "host:linux cc nm pkg-config lua5.4": a_c_module_loads_from_a_shared_library);
}

/// The paths in a program's bundle.
fn packed(dir: &Scratch, program: &str) -> String {
    dir.sh(&format!("ingrain extract {program} -o out && find out -type f ! -name LICENSE-NOTICES.txt -printf '%P\\n' | sort | xargs; rm -r out"))
}

fn a_program_needs_no_tool_to_build_and_no_source_to_run(dir: &Scratch) {
    dir.write("src/main.lua", "print(_VERSION, require 'lib.word', ...)");
    dir.write("src/lib/word.lua", "return 'hello'");
    dir.write("lib/word.lua", "return 'a stranger on the path'");
    assert_eq!(dir.sh("ingrain=$(command -v ingrain); PATH= $ingrain lua src/main.lua -o app && rm -r src"), "");
    assert_eq!(dir.sh("./app a; LUA_PATH='./?.lua' ./app b"), "Lua 5.4\thello\ta\nLua 5.4\thello\tb\n");
    assert!(dir.size("app") < 700 << 10, "{}", dir.size("app"));
}

fn it_takes_the_lua_files_under_main_and_what_is_named(dir: &Scratch) {
    for path in ["main.lua", ".hidden.lua", "lib/a.lua", "lib/a.txt", "data/b.txt", "data/b.lua", "spec/c.lua", "d.txt"]
    {
        dir.write(format!("src/{path}"), "");
    }
    dir.write("vendor/e.lua", "");
    // Neither is a source, so neither is a reason to stop.
    dir.sh("ln -s nowhere src/dangling && mkfifo src/pipe");

    dir.sh("ingrain lua src/main.lua -o app");
    assert_eq!(packed(dir, "app"), ".hidden.lua data/b.lua lib/a.lua main.lua spec/c.lua\n");
    let expected = "data/b.lua data/b.txt lib/a.lua lib/a.txt main.lua third/e.lua\n";
    dir.sh("ingrain lua src/main.lua src/data $PWD/src/lib/a.txt third=vendor --exclude spec --exclude '.*' -o app");
    assert_eq!(packed(dir, "app"), expected);
    dir.sh("cd src && ingrain lua main.lua ./data/ ../src/lib/a.txt third=../vendor --exclude spec --exclude '.*' -o ../app");
    assert_eq!(packed(dir, "app"), expected);

    let listed = dir.sh("ingrain lua src/main.lua src/d.txt --dry-run -o dry && test ! -e dry");
    assert!(listed.contains("d.txt") && listed.contains("lib/a.lua") && !listed.contains("a.txt"), "{listed}");
}

fn main_may_have_any_name_and_be_a_link(dir: &Scratch) {
    dir.write("elsewhere/script", "print(arg[0], (require 'beside'))");
    dir.write("bin/beside.lua", "return 'found'");
    dir.sh("ln -s ../elsewhere/script 'bin/größe=1' && ingrain lua 'bin/größe=1' -o app");
    assert_eq!(dir.sh("./app"), "größe=1\tfound\n");
}

fn the_same_sources_give_the_same_program(dir: &Scratch) {
    dir.write("one/main.lua", "print(1)");
    dir.write("one/data.txt", "text");
    // The second time, the folder holds the first program.
    dir.sh("cp -r one two && ingrain lua one/main.lua one -o app
            cd two && ingrain lua main.lua . -o app && ingrain lua main.lua . -o app && cmp app ../app");
}

fn a_syntax_error_is_refused_with_file_and_line(dir: &Scratch) {
    dir.write("src/main.lua", "print 'fine'");
    dir.sh("ingrain lua src/main.lua -o app");
    let deep = "a_folder_with_a_name_longer_than_the_sixty_bytes_that_lua_keeps/bad.lua";
    dir.write(format!("src/{deep}"), "\u{feff}#!/bin/lua\r\n\r\nlocal = 1\r\n");
    dir.refuses("ingrain lua src/main.lua -o app", 1, &[&format!("src/{deep}:3: <name> expected"), "--exclude"]);
    dir.sh("ingrain lua src/main.lua --exclude bad.lua -o other");
    dir.refuses("ingrain lua src/main.lua --launcher app -o other", 1, &["bad.lua:3:"]);
    dir.sh("rm -r src/a_folder*");

    dir.write("tool", "\nif");
    dir.refuses("ingrain lua tool -o app", 1, &["tool:2:"]);
    dir.refuses("ingrain lua src/main.lua extra.lua=tool -o app", 1, &["tool:2:"]);
    dir.write("src/wide.lua", b"\xff\xfer\0e\0t\0");
    dir.refuses("ingrain lua src/main.lua -o app", 1, &["wide.lua", "UTF-16"]);
    dir.write("src/wide.lua", "(".repeat(100_000));
    dir.refuses("ingrain lua src/main.lua -o app", 1, &["wide.lua"]);
}

fn sources_as_editors_save_them_pass_the_syntax_check(dir: &Scratch) {
    dir.write("main.lua", "\u{feff}#!/usr/bin/env lua\r\nio.write(string.dump(load 'print \"é\"'))\r\n");
    dir.write("nothing.lua", "#!/bin/lua");
    let bytecode = dir.sh_bytes("ingrain lua main.lua -o app && ./app");
    dir.write("main.lua", [b"#!/bin/lua\n", &bytecode[..]].concat());
    assert_eq!(dir.sh("ingrain lua main.lua -o app && ./app"), "é\n");
}

fn wrong_inputs_and_outputs_are_refused(dir: &Scratch) {
    dir.write("main.lua", "");
    dir.write("src/main.lua", "");
    dir.write("outside.txt", "");
    dir.refuses("ingrain lua missing.lua -o app", 1, &["missing.lua"]);
    dir.refuses("ingrain lua src -o app", 1, &["src", "folder"]);
    dir.refuses("ingrain lua src/main.lua outside.txt -o app", 1, &["outside.txt", "PATH="]);
    dir.refuses("ingrain lua src/main.lua main.lua=outside.txt -o app", 1, &["main.lua", "outside.txt"]);
    dir.refuses("ingrain lua main.lua --exclude '*.lua' -o app", 1, &["main.lua", "--exclude"]);
    dir.refuses("ingrain lua main.lua --compress gzip -o app", 1, &["gzip"]);
    dir.refuses("ingrain lua main.lua -o main.lua", 1, &["main.lua"]);
    dir.write("util.lua", "return 1");
    dir.refuses("ingrain lua main.lua -o util.lua", 1, &["util.lua", "is an input"]);
    dir.refuses("ingrain lua main.lua --launcher outside.txt -o app", 1, &["outside.txt"]);
    dir.sh("ingrain pack --empty -o scripts.ingrain");
    for launcher in ["scripts.ingrain", "/bin/true"] {
        dir.refuses(
            &format!("ingrain lua main.lua --launcher {launcher} -o app"),
            1,
            &[launcher, "not a Lua launcher"],
        );
    }
    dir.refuses("ingrain lua main.lua --overlay outside.txt -o app", 1, &["outside.txt", "not a folder"]);
    dir.refuses("ingrain lua main.lua", 2, &["--output"]);
}

fn a_development_build_follows_edits_from_any_folder(dir: &Scratch) {
    dir.write("src/main.lua", "print(require 'word', require 'ingrain'.read 'data.txt')");
    dir.write("src/word.lua", "return 'old'");
    dir.write("src/data.txt", "old");
    dir.sh("ingrain lua src/main.lua src/data.txt --overlay src -o dev && ingrain lua src/main.lua src -o release");
    dir.write("src/word.lua", "return 'new'");
    dir.write("src/data.txt", "newer");
    assert_eq!(dir.sh("mkdir away && cd away && ../dev && ../release"), "new\tnewer\nold\told\n");
    assert_eq!(dir.sh("mkdir src/word && mv src/word.lua src/word/init.lua && ./dev"), "new\tnewer\n");
    dir.write("src/main.lua", "print 'rewritten'");
    assert_eq!(dir.sh("./dev && rm -r src && ./dev"), "rewritten\nold\told\n");
}

fn the_io_library_sees_the_bundle_only_on_request(dir: &Scratch) {
    dir.write("src/main.lua", "print(io.type(io.open 'main.lua'))");
    let said = dir.sh("ingrain lua src/main.lua -o a && ingrain lua src/main.lua --hook-io -o b && ./a && ./b");
    assert_eq!(said, "nil\nfile\n");
}

fn list_and_update_work_on_a_program(dir: &Scratch) {
    dir.write("src/start.lua", "print((require 'word'))");
    dir.write("src/word.lua", "return 'old'");
    dir.write("word.lua", format!("return #'{}'", "x".repeat(100_000)));
    dir.write("new/start.lua", "print(#io.open 'big':read 'a')");
    dir.write("new/big", noise(1, 2_000_000));
    assert!(
        dir.sh("ingrain lua src/start.lua --hook-io --compress zstd -o app && ingrain list app").contains("word.lua")
    );
    assert_eq!(dir.sh("ingrain update app word.lua && rm word.lua && ./app"), "100000\n");
    assert_eq!(dir.sh("ingrain update app --clear new && ingrain verify app && ./app"), "2000000\n");
    dir.refuses("ingrain update app --remove start.lua", 2, &["cannot start without 'start.lua'"]);
    dir.refuses("ingrain update app --clear big=new/big", 2, &["cannot start without 'start.lua'"]);
}

fn a_program_can_be_the_launcher_of_another(dir: &Scratch) {
    dir.write("one/first.lua", "");
    dir.write("one/second.lua", "print 'from the old overlay'");
    dir.write("two/second.lua", "print(io.open 'second.lua' == nil)");
    dir.sh("ingrain lua one/first.lua --hook-io --overlay one -o first && cp first before
            ingrain lua two/second.lua --launcher first -o second && cmp first before");
    assert_eq!(dir.sh("./second"), "true\n");
    assert_eq!(packed(dir, "second"), "second.lua\n");
}

fn the_example_runs(dir: &Scratch) {
    let scripts = Scratch::repository().join("examples/lua/scripts");
    dir.sh(&format!("ingrain lua '{0}/main.lua' '{0}/greeting.txt' -o greet", scripts.display()));
    assert_eq!(dir.sh("./greet Ada"), "Hello, Ada!\n");
}

fn the_licence_notices_stay_and_the_script_does_not_see_them(dir: &Scratch) {
    dir.write("src/main.lua", "print(table.unpack(require 'ingrain'.list()))");
    dir.sh("ingrain lua src/main.lua --include '*.lua' -o first && ingrain lua src/main.lua --launcher first -o app
            ingrain update app --clear src");
    let notices = dir.sh("ingrain cat app LICENSE-NOTICES.txt");
    for phrase in [
        "Lua.org, PUC-Rio",
        "For Zstandard software",
        "Permission is hereby granted",
        "The ingrain contributors",
        "Redistributions in binary",
    ] {
        assert!(notices.contains(phrase), "no {phrase} in {notices}");
    }
    assert_eq!(dir.sh("./app"), "main.lua\n");

    dir.write("all.txt", "with those of our modules");
    dir.sh("ingrain lua src/main.lua LICENSE-NOTICES.txt=all.txt -o app");
    assert_eq!(dir.sh("ingrain cat app LICENSE-NOTICES.txt"), "with those of our modules");
}

fn many_scripts_that_nobody_named_are_counted(dir: &Scratch) {
    dir.write("src/main.lua", "");
    (0..200).for_each(|number| dir.write(format!("src/spec/{number}.lua"), ""));
    let said = dir.sh("ingrain lua src/main.lua -o app 2>&1");
    assert!(said.contains("took 200 more .lua files") && said.contains("--exclude"), "{said}");
    for choice in ["--exclude spec", "--include '*.lua'", "src/spec"] {
        dir.sh(&format!("ingrain lua src/main.lua {choice} -o app"));
    }
}

fn a_link_loop_beside_main_is_passed_over(dir: &Scratch) {
    dir.write("bin/tool", "print((require 'word'))");
    dir.write("bin/word.lua", "return 'found'");
    assert_eq!(dir.sh("ln -s . bin/X11 && ingrain lua bin/tool -o app && ./app"), "found\n");
    assert_eq!(packed(dir, "app"), "tool word.lua\n");
    dir.refuses("ingrain lua bin/tool bin -o app", 1, &["X11", "loops"]);
}

fn an_exe_that_is_not_for_windows_gets_a_warning(dir: &Scratch) {
    dir.write("main.lua", "");
    let said = dir.sh("ingrain lua main.lua -o app.exe 2>&1");
    assert!(said.contains("warning: app.exe is not a Windows program; --target x86_64-windows-gnu"), "{said}");
}

fn a_c_module_loads_from_a_shared_library(dir: &Scratch) {
    // It is not linked to Lua, and refers to everything that Debian's library exports.
    let symbols = dir.sh("nm -D --defined-only --without-symbol-versions $(cc -print-file-name=liblua5.4.so)");
    let names = symbols.lines().filter_map(|line| line.split_once(" T ")).map(|(_, name)| format!("(void *){name}, "));
    let functions = format!("#define FUNCTIONS {}\n", names.collect::<String>());
    dir.write("native.c", functions + include_str!("modules/whole_api.c"));
    dir.write("main.lua", "print(require 'native' > 140)");
    dir.sh("cc -shared -fPIC native.c $(pkg-config --cflags lua5.4) -o native.so && ingrain lua main.lua -o app");
    assert_eq!(dir.sh("./app"), "true\n");
}
