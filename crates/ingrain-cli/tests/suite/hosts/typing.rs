//! What people type at cmd, which separates with `\` and expands no wildcard.

use super::{paths_in, write_files};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        a_backslash_in_a_bundle_path_or_a_glob_is_a_slash,
        wildcards_in_inputs_are_expanded,
        a_wildcard_that_matches_nothing_is_refused,
        a_lua_program_can_have_its_arguments_in_utf_8,
        only_a_windows_program_gets_the_ending_exe,
    );
}

fn a_backslash_in_a_bundle_path_or_a_glob_is_a_slash(dir: &Scratch) {
    write_files(dir, &["in/top", "in/sub/n.txt", "in/sub/old.txt", "in/sub/deep/x", "a.png"]);
    for (arguments, paths) in [
        (r"pack in --exclude 'sub\deep'", &["top", "sub/n.txt", "sub/old.txt"][..]),
        (r"pack in --include '.\sub\*.txt' --exclude '\sub\o*'", &["sub/n.txt"]),
        (r"pack 'img\icon.png=a.png' 'art\=a.png' 'x\y=in\sub\deep'", &["art/a.png", "img/icon.png", "x/y/x"]),
    ] {
        dir.sh(&format!("ingrain.exe {arguments} -o b.ingrain"));
        assert_eq!(paths_in(dir, "b.ingrain"), paths, "{arguments}");
    }
    dir.sh(
        r"ingrain.exe pack in --align 'sub\*=4096' -o b.ingrain; ingrain pack in --align 'sub/*=4096' -o linux.ingrain
             cmp b.ingrain linux.ingrain",
    );
    assert_eq!(dir.sh(r"ingrain.exe cat b.ingrain 'sub\n.txt'"), "in/sub/n.txt");
    dir.sh(r"ingrain.exe update b.ingrain 'sub\n.txt=a.png' --remove 'sub\deep' --remove '.\sub\old.txt'");
    assert_eq!(paths_in(dir, "b.ingrain"), ["top", "sub/n.txt"]);
    assert_eq!(dir.sh("ingrain cat b.ingrain sub/n.txt"), "a.png");
    dir.refuses(r"ingrain.exe pack 'x\..\up=a.png' -o b.ingrain", 2, &["'..'"]);
}

fn wildcards_in_inputs_are_expanded(dir: &Scratch) {
    write_files(
        dir,
        &["b.png", "A.PNG", "é.png", "t[1].png", "c.pngx", "art/x/1.ico", "art/y/1.ico", "art/z/2", "art/3"],
    );
    dir.sh("ingrain.exe embed '*.png' -o expanded.o --target x86_64-linux-gnu
            ingrain embed A.PNG b.png 't[1].png' é.png -o listed.o --target x86_64-linux-gnu
            cmp expanded.o listed.o");
    for (inputs, paths) in [
        ("'?.png'", &["A.PNG", "b.png", "é.png"][..]),
        (r"'img\=t[1]*'", &["img/t[1].png"]),
        (r"'art\*\2'", &["2"]),
        (r"'art\z\*.*'", &["2"]),
        (r#"'\\?\Z:'"${PWD//\//\\}"'\c*'"#, &["c.pngx"]),
    ] {
        dir.sh(&format!("ingrain.exe pack {inputs} -o b.ingrain"));
        assert_eq!(paths_in(dir, "b.ingrain"), paths, "{inputs}");
    }
    dir.sh("ingrain.exe update b.ingrain --add 'b*g'");
    assert_eq!(paths_in(dir, "b.ingrain"), ["b.png", "c.pngx"]);
}

fn a_wildcard_that_matches_nothing_is_refused(dir: &Scratch) {
    write_files(dir, &["a.png"]);
    for pattern in ["*.jpg", r"none\*.png", r"*\a.png"] {
        dir.refuses(&format!("ingrain.exe embed a.png '{pattern}'"), 1, &[pattern, "matches no file"]);
    }
}

fn a_lua_program_can_have_its_arguments_in_utf_8(dir: &Scratch) {
    dir.write("main.lua", "io.write(table.concat(require 'ingrain.arguments', '|'))");
    dir.sh("ingrain.exe lua main.lua -o app.exe; ingrain lua main.lua -o app");
    for program in ["win app.exe", "./app"] {
        assert_eq!(dir.sh(&format!(r#"{program} 日 'é 😀' '' 'a"b\'"#)), r#"日|é 😀||a"b\"#);
    }
}

fn only_a_windows_program_gets_the_ending_exe(dir: &Scratch) {
    dir.write("src/main.lua", "");
    dir.sh("ingrain lua src/main.lua -o launcher; mkdir out
            ingrain.exe lua src/main.lua -o out/built-in
            ingrain.exe lua src/main.lua -o out/named.com
            ingrain.exe lua src/main.lua -o out/windows --launcher out/built-in.exe
            ingrain.exe lua src/main.lua -o out/linux --launcher launcher
            ingrain.exe lua src/main.lua -o - | cmp - out/built-in.exe");
    assert_eq!(dir.sh("ls out"), "built-in.exe\nlinux\nnamed.com\nwindows.exe\n");
}
