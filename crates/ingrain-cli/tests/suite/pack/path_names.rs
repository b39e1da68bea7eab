//! `--path-names`

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc c++":
        a_macro_finds_its_file_and_a_misspelled_one_does_not_compile,
        paths_that_would_share_a_name_are_told_apart,
        a_name_that_is_taken_does_not_compile,
    );
}

/// Each file holds its own path.
fn pack(dir: &Scratch, paths: &[&str]) {
    paths.iter().for_each(|path| dir.write(format!("in/{path}"), path));
    dir.write("main.c", include_str!("path_names.c"));
    dir.sh("ingrain pack in -o assets.o --path-names");
}

fn read(compiler: &str, macros: &str) -> String {
    format!("{compiler} -Wall -Wextra -pedantic -Werror -DPATHS={macros} main.c -x none assets.o -o app && ./app")
}

fn a_macro_finds_its_file_and_a_misspelled_one_does_not_compile(dir: &Scratch) {
    let paths = ["img/logo.png", ".a - b", "語.txt", "3\"\\\n??/*/x"];
    pack(dir, &paths);
    for compiler in ["cc -std=c99", "c++ -x c++"] {
        let found = dir.sh(&read(compiler, "ASSETS_IMG_LOGO_PNG,ASSETS_A_B,ASSETS_U8A9E_TXT,ASSETS_3_X"));
        assert_eq!(found, paths.join("\n") + "\n");
        let misspelled = dir.try_sh(&read(compiler, "ASSETS_IMG_LOGO_JPG"));
        assert!(!misspelled.status.success() && String::from_utf8_lossy(&misspelled.stderr).contains("LOGO_JPG"));
    }
}

fn paths_that_would_share_a_name_are_told_apart(dir: &Scratch) {
    pack(dir, &["A_B", "a-b", "a/b"]);
    let names = dir.sh("awk '/^#define ASSETS_/ { print $2 }' assets.h");
    assert!(names.lines().all(|name| name.starts_with("ASSETS_A_B_")), "{names}");
    let macros = names.trim().replace('\n', ",");
    assert_eq!(dir.sh(&read("cc", &macros)), "A_B\na-b\na/b\n");
    pack(dir, &["A.B"]);
    assert_eq!(dir.sh(&read("cc", &macros)), "A_B\na-b\na/b\n");

    let twin = names.lines().next().unwrap().trim_start_matches("ASSETS_");
    dir.write(format!("in/{twin}"), "");
    dir.refuses("ingrain pack in -o assets.o --path-names", 1, &[twin, "would both be"]);
}

fn a_name_that_is_taken_does_not_compile(dir: &Scratch) {
    pack(dir, &["img/a"]);
    dir.sh("ingrain pack in/img -o assets_img.o --path-names");
    let output = dir.try_sh("cc -fsyntax-only -include assets.h -x c assets_img.h");
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("ASSETS_IMG_A is taken"));
}
