//! The CMake package and depfiles, with Windows' own CMake and Ninja.

use std::path::PathBuf;

use super::MINGW;
use crate::support::{Scratch, Suite};

/// Where `.ci/windows-host` puts each program, under `INGRAIN_TOOLS`.
const PROGRAMS: [&str; 2] = ["windows-cmake/cmake/data/bin/cmake.exe", "windows-cmake/bin/ninja.exe"];

pub fn register(suite: &mut Suite) {
    let tools = PathBuf::from(std::env::var_os("INGRAIN_TOOLS").unwrap_or("/INGRAIN_TOOLS".into()));
    let programs = PROGRAMS.map(|program| tools.join(program).display().to_string());
    let [cmake, ninja] = &programs;
    let variables = format!("cmake={cmake} ninja={ninja}\n");
    let mut add = |name: &str, case: fn(&Scratch, &str)| {
        let variables = variables.clone();
        suite.add(&format!("hosts::cmake::{name}"), &format!("{MINGW} {cmake} {ninja}"), move |dir| {
            case(dir, &variables)
        });
    };
    add("the_example_builds_with_ingrain_off_the_path", the_example_builds_with_ingrain_off_the_path);
    add("ninja_reads_a_depfile_of_verbatim_paths", ninja_reads_a_depfile_of_verbatim_paths);
}

fn the_example_builds_with_ingrain_off_the_path(dir: &Scratch, variables: &str) {
    let sh = |script: &str| dir.sh(&format!("{variables}{script}"));
    dir.write("gcc_bridge.c", include_str!("gcc_bridge.c"));
    sh(&format!("{MINGW} gcc_bridge.c -o gcc.exe"));
    sh(&format!("cp -r '{}' 'my app'", Scratch::repository().join("examples/cmake").display()));
    sh(r#"ingrain.exe runtime package
          win $cmake -S 'my app' -B build -G Ninja -DCMAKE_MAKE_PROGRAM=Z:$ninja -DCMAKE_C_COMPILER="Z:$PWD/gcc.exe" \
              -DCMAKE_PREFIX_PATH="Z:$PWD/package" 2>&1"#);
    let build = || sh("win $cmake --build build");
    build();
    assert_eq!(sh("win build/app.exe").trim_end(), "hello.txt: Hello from a CMake build.");
    assert!(build().contains("no work to do"));

    dir.write("my app/assets/sub/added.txt", "added");
    build();
    assert!(sh("win build/app.exe").ends_with("sub/added.txt: added"));
    assert!(build().contains("no work to do"));
}

fn ninja_reads_a_depfile_of_verbatim_paths(dir: &Scratch, variables: &str) {
    dir.write("in/sub/a", "old");
    dir.sh(
        r#"printf '%s\n' "rule pack" "  command = Z:$INGRAIN_EXE pack \\\\?\\Z:${PWD//\//\\}\\in -o a.o --depfile a.d" \
                  "  depfile = a.d" "build a.o: pack" > build.ninja"#,
    );
    let build = || dir.sh(&format!("{variables}win $ninja"));
    build();
    assert!(dir.text("a.d").contains(&format!("Z:{}", dir.path("in/sub/a").display())), "{}", dir.text("a.d"));
    assert!(build().contains("no work to do"));
    dir.write("in/sub/a", "new");
    build();
    assert_eq!(dir.sh("ingrain cat a.o sub/a"), "new");
}
