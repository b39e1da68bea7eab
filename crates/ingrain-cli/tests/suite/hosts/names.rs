//! One file has many spellings on Windows.

use super::{link_app, paths_in, write_files};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        no_spelling_of_an_input_is_overwritten,
        two_spellings_of_one_output_are_refused,
        an_output_is_left_out_however_it_is_spelled,
        extract_names_both_files_that_would_be_one,
        extract_refuses_names_that_windows_cannot_have,
        devices_are_written_into,
        objres_knows_its_name_in_any_case,
        a_lua_script_is_packed_once_under_its_own_name,
    );
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc": another_spelling_of_the_program_is_an_update_in_place);
}

fn no_spelling_of_an_input_is_overwritten(dir: &Scratch) {
    let files = ["data.c", "é.c", "assets/mine.c", "lua/main.lua"];
    write_files(dir, &files);
    dir.write("arguments.o", "data.c");
    for arguments in [
        "embed data.c -o DATA.C",
        "embed é.c -o É.C",
        "embed data.c -o data.c. --emit c",
        r#"embed data.c -o '\\?\Z:'"${PWD//\//\\}"'\Data.c'"#,
        r#"embed data.c -o '\\.\Z:'"${PWD//\//\\}"'\Data.c'"#,
        "embed data.c -o a.o --header DATA.c",
        "embed data.c -o a.o --depfile DATA.c",
        "embed @arguments.o -o ARGUMENTS.O",
        r"pack assets -o 'assets\MINE.c'",
        r"pack 'assets\mine.c' -o ASSETS/mine.C",
        r"lua lua/main.lua -o 'LUA\MAIN.LUA'",
    ] {
        dir.refuses(&format!("ingrain.exe {arguments}"), 1, &["is an input too"]);
    }
    let redirected = r#"win cmd /c "Z:${INGRAIN_EXE//\//\\} embed x=- -o DATA.C < data.c""#;
    dir.refuses(redirected, 1, &["is an input too"]);
    for file in files {
        assert_eq!(dir.text(file), file);
    }
}

fn two_spellings_of_one_output_are_refused(dir: &Scratch) {
    write_files(dir, &["out/data"]);
    for outputs in ["-o a.o --header A.O", "-o é.o --depfile É.o", "-o out/a.o --depfile OUT/a.H"] {
        dir.refuses(&format!("ingrain.exe embed out/data {outputs}"), 2, &["two outputs"]);
    }
    assert_eq!(dir.sh("ingrain.exe embed out/data -o out/é.o --depfile out/è.o; ls -A out | wc -l"), "4\n");
}

fn an_output_is_left_out_however_it_is_spelled(dir: &Scratch) {
    write_files(dir, &["in/a"]);
    dir.sh("ingrain.exe pack in -o in/b.ingrain; ingrain.exe pack in -o IN/B.INGRAIN");
    assert_eq!(paths_in(dir, "in/b.ingrain"), ["a"]);
}

fn extract_names_both_files_that_would_be_one(dir: &Scratch) {
    write_files(dir, &["first", "second"]);
    for [a, b] in [["README", "readme"], ["É", "é"], ["Docs/a", "docs/a"], ["DOCS", "docs/a"]] {
        dir.sh(&format!("rm -rf out; ingrain pack {a}=first {b}=second -o b.ingrain; mkdir out"));
        // Windows prints its own separator.
        let other = b.split('/').next().unwrap();
        dir.refuses("ingrain.exe extract b.ingrain -o out", 1, &[&format!("'{a}'"), &format!("'{other}")]);
        assert_eq!(dir.text(&format!("out/{a}")), "first");
        assert_eq!(dir.sh(&format!("ingrain.exe cat b.ingrain {b}")), "second");
    }
    // Folders that become one lose nothing, and neither does a second run.
    dir.sh("ingrain pack Docs/a=first docs/b=second -o b.ingrain");
    assert_eq!(dir.sh("for _ in 1 2; do ingrain.exe extract b.ingrain -o all; done; cat all/Docs/*"), "firstsecond");
}

fn extract_refuses_names_that_windows_cannot_have(dir: &Scratch) {
    write_files(dir, &["out/file"]);
    for name in ["nul.txt", "a:b", "a.", "what?", r"a\b"] {
        dir.sh(&format!("ingrain pack '{name}=out/file' -o b.ingrain"));
        dir.refuses("ingrain.exe extract b.ingrain -o out", 1, &[name, "cannot be the name"]);
        assert_eq!(dir.sh(&format!("ingrain.exe cat b.ingrain '{name}'")), "out/file");
    }
}

fn devices_are_written_into(dir: &Scratch) {
    write_files(dir, &["data"]);
    assert_eq!(dir.sh(r"ingrain.exe embed data -o NUL; ingrain.exe embed data -o '.\nul'; ls -A"), "data\n");
}

fn objres_knows_its_name_in_any_case(dir: &Scratch) {
    write_files(dir, &["data"]);
    dir.sh(r#"cp "$INGRAIN_EXE" OBJRES.EXE; cp "${INGRAIN_EXE%/*}"/*.dll .
              win OBJRES.EXE -m 64 data; mv data.o made.o; ingrain objres -m 64 data; cmp data.o made.o"#);
}

fn a_lua_script_is_packed_once_under_its_own_name(dir: &Scratch) {
    dir.write("src/main.lua", "io.write((require 'word'))");
    dir.write("src/word.lua", "return 'hello'");
    dir.write("src/data/a.txt", "");
    dir.sh(r"ingrain.exe lua 'SRC\MAIN.LUA' 'Src\WORD.lua' 'src\DATA' -o app");
    assert_eq!(paths_in(dir, "app.exe"), ["LICENSE-NOTICES.txt", "main.lua", "word.lua", "data/a.txt"]);
    assert_eq!(dir.sh("test ! -e app; win app.exe"), "hello");
}

fn another_spelling_of_the_program_is_an_update_in_place(dir: &Scratch) {
    link_app(dir);
    assert_eq!(dir.sh("ingrain.exe update app.exe a=new -o APP.EXE; test ! -e APP.EXE; win app.exe"), "newold");
    dir.refuses("ingrain.exe update app.exe a=in/a -o 'IN\\A'", 1, &["is an input too"]);
}
