//! No command costs the user a file that it was not asked to replace or remove.

use super::{build, paths};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        no_output_replaces_a_file_among_the_inputs,
        no_output_replaces_an_argument_file_or_redirected_input,
        earlier_outputs_among_the_inputs_are_replaced,
        a_dll_leaves_a_static_library_of_its_name_alone,
    );
    cases!(suite, "host:linux cc": exclude_is_not_taken_to_keep_a_file_from_removal);
}

const WINDOWS: &str = "--target x86_64-pc-windows-msvc";

fn no_output_replaces_a_file_among_the_inputs(dir: &Scratch) {
    dir.write("main.lua", "");
    dir.sh("ingrain pack main.lua -o b.ingrain");
    let binary = [&[0][..], &noise(1, 500)].concat();
    for contents in [&b"mine\n"[..], b"TODO:\n", b"x.o: \\\n  x.c\n\tcc -c x.c\n", &binary] {
        dir.write("in/mine", contents);
        dir.sh("ln -sf in/mine link");
        for call in [
            "pack in -o x.o --header in/mine",
            "pack in -o x.o --header link",
            "pack in -o x.o --depfile in/mine",
            "pack in -o x.o --depfile in/../in/mine",
            "pack in -o in/mine --emit object",
            "pack in -o in/mine --emit bundle",
            "update b.ingrain --add in -o in/mine",
            "lua main.lua in -o in/mine",
        ] {
            dir.refuses(&format!("ingrain {call}"), 1, &["is an input"]);
            assert_eq!(dir.read("in/mine"), contents, "{call}");
        }
    }
}

fn no_output_replaces_an_argument_file_or_redirected_input(dir: &Scratch) {
    dir.write("main.lua", "");
    dir.write("list", "-o\nlist\n");
    dir.sh("ingrain pack main.lua -o b.ingrain");
    for call in [
        "pack main.lua --emit object @list",
        "update b.ingrain main.lua @list",
        "inject b.ingrain blob main.lua @list",
        "lua main.lua @list",
        "pack a=- -o x.o --header list < list",
        "update b.ingrain main.lua=- -o list < list",
    ] {
        dir.refuses(&format!("ingrain {call}"), 1, &["list", "is an input"]);
    }
}

fn earlier_outputs_among_the_inputs_are_replaced(_: &Scratch) {
    for flags in [
        "-o out.o --header my.h --depfile out.d",
        "-o 'o $1.a' --depfile out.d",
        "-o out.c",
        "-o out.so",
        "-o out.ingrain --depfile out.d",
        "-o out.o --target wasm32-wasip1",
        &format!("-o out.dll {WINDOWS}"),
    ] {
        let dir = Scratch::new();
        dir.write("a", "a");
        dir.write("a.sh", "");
        let pack = format!("ingrain pack . {flags}; cksum *");
        assert_eq!(dir.sh(&pack), dir.sh(&pack), "{flags}");
    }
}

fn a_dll_leaves_a_static_library_of_its_name_alone(dir: &Scratch) {
    dir.write("a", "a");
    dir.sh(&format!("ingrain embed other=a -o data.lib --no-header {WINDOWS}"));
    for command in ["embed", "pack"] {
        dir.refuses(&format!("ingrain {command} a -o data.dll {WINDOWS}"), 1, &["data.lib", "import library"]);
    }
    dir.sh(&format!(
        "mv data.lib mine.lib; ingrain embed a -o data.dll {WINDOWS}; ingrain pack a -o data.dll {WINDOWS}"
    ));
}

fn exclude_is_not_taken_to_keep_a_file_from_removal(dir: &Scratch) {
    for name in ["in/keep.txt", "in/saves/keep.txt", "in/saves/old.txt", "in/other", "new/other"] {
        dir.write(name, name);
    }
    build(dir, "in");
    for flags in ["--clear --exclude keep.txt", "--remove saves --exclude 'keep*'", "--clear --exclude saves --dry-run"]
    {
        dir.refuses(&format!("ingrain update reader {flags}"), 2, &["--exclude", "keep.txt", "--remove"]);
    }
    assert!(dir.sh("ingrain update reader --remove saves/old.txt --exclude keep.txt 2>&1").contains("warning"));
    assert_eq!(paths(dir), ["keep.txt", "other", "saves/keep.txt"]);

    dir.sh("ingrain update reader --clear in --exclude saves");
    assert_eq!(paths(dir), ["keep.txt", "other"]);
    assert!(dir.sh("ingrain update reader --clear new --exclude keep.txt 2>&1").contains("does not keep 'keep.txt'"));
}
