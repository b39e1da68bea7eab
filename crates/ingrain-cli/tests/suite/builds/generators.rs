//! What CMake's generators and build folders demand of the package.

use super::rebuilds::next_tick;
use super::{cmake, printer, write_project};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc cmake ninja":
        paths_that_look_like_flags_stay_whole,
        every_file_that_is_written_is_cleaned_and_comes_back,
        secrets_and_path_names_have_keywords,
        the_rules_for_xcode_have_one_source_for_all_configurations,
        the_rules_for_visual_studio_need_no_depfile,
    );
    cases!(suite, "host:unix git": a_checkout_needs_no_symbolic_link);
}

fn write_app(dir: &Scratch, before: &str, arguments: &str) {
    let lines = format!("{before}\nadd_executable(app main.c)\ningrain_pack(app NAME assets {arguments})");
    write_project(dir, &lines);
    dir.write("in/data", "hello");
    dir.write("main.c", printer("main", "assets", "data"));
}

fn paths_that_look_like_flags_stay_whole(dir: &Scratch) {
    write_app(dir, "", r#"INPUTS in OPTIONS --exclude "x --empty" --exclude "'y'""#);
    dir.sh(r#"touch 'in/x --empty' "in/'y'" in/x in/y"#);
    dir.sh(&cmake("-G Ninja").replace("-B build", "-B 'b -o --debug'").replace("--build build", "--build b\\ *"));
    assert_eq!(dir.sh("b*/app; ingrain list b*/app | awk 'NR > 2 { printf \" %s\", $5 }'"), "hello data x y");
}

fn every_file_that_is_written_is_cleaned_and_comes_back(dir: &Scratch) {
    write_app(dir, "", "INPUTS in");
    dir.sh(&cmake("-G Ninja"));
    dir.sh(r#"cd build/app.ingrain/assets; list() { find . -type f ! -name '*.d' ! -name arguments.txt | sort; }
        all=$(list); grep -q ingrain_fs.c <<< "$all"
        ninja -C ../.. clean; test -z "$(list)"
        ninja -C ../..; test "$(list)" = "$all"
        for file in ingrain.h ingrain_intercept.c; do rm $file; ninja -C ../..; test -e $file; done"#);
}

fn secrets_and_path_names_have_keywords(dir: &Scratch) {
    write_app(dir, "", "INPUTS in");
    dir.write("in/.env", "");
    let refusal = dir.sh(&format!("if {{ {}; }} 2>&1; then false; fi", cmake("-G Ninja")));
    assert!(refusal.contains("in/.env (environment"), "{refusal}");
    write_app(dir, "", "INPUTS in ALLOW_SECRET .env PATH_NAMES");
    dir.write("main.c", dir.text("main.c").replace("\"data\"", "ASSETS_DATA"));
    assert!(dir.text("main.c").contains("ASSETS_DATA"));
    assert!(dir.sh("cmake --build build && build/app").ends_with("hello"));
}

/// Those generators exist only on their own systems. So the package is told that it has one, and Ninja runs its rules.
fn builds_once_for_each_change(dir: &Scratch, pretence: &str) {
    write_app(dir, pretence, "INPUTS in config=${CMAKE_SOURCE_DIR}/$<CONFIG>.txt");
    let report = "get_target_property(sources app SOURCES)\nfile(WRITE sources \"${sources}\")";
    dir.write("CMakeLists.txt", dir.text("CMakeLists.txt") + report);
    dir.sh("printf slow > Debug.txt && printf fast > Release.txt");
    dir.sh(&cmake("-G 'Ninja Multi-Config'"));
    dir.sh("! grep -r 'depfile = .*app.ingrain/' build/CMakeFiles/*.ninja");
    for (change, config, path, expected) in [
        ("true", "Release", "config", "fast"),
        ("true", "Debug", "config", "slow"),
        ("printf new > in/added", "Debug", "added", "new"),
        ("printf edited > in/data", "Debug", "data", "edited"),
    ] {
        next_tick(dir);
        let build = format!("cmake --build build --config {config}");
        dir.sh(&format!("{change}; {build}"));
        assert_eq!(dir.sh(&format!("ingrain cat build/{config}/app {path}")), expected);
        assert!(!dir.sh(&build).contains("Ingraining"), "after {change} in {config}");
    }
    next_tick(dir);
    dir.sh("rm in/added; cmake --build build; ! ingrain cat build/Debug/app added 2> /dev/null");
}

fn the_rules_for_xcode_have_one_source_for_all_configurations(dir: &Scratch) {
    builds_once_for_each_change(dir, "set(XCODE 1)\nset(CMAKE_GENERATOR Xcode)");
    assert!(dir.text("sources").ends_with("/app.ingrain/assets/assets.o"), "{}", dir.text("sources"));
}

fn the_rules_for_visual_studio_need_no_depfile(dir: &Scratch) {
    builds_once_for_each_change(dir, "set(CMAKE_GENERATOR \"Visual Studio 17 2022\")");
}

/// Git for Windows checks one out as a text file.
fn a_checkout_needs_no_symbolic_link(dir: &Scratch) {
    dir.sh(&format!(
        "cd '{}'
        if [[ -e .git ]]; then test -z \"$(git ls-files --stage | awk '$1 == 120000')\"; fi
        for crate in crates/*/; do for licence in LICENSE-*; do cmp $licence $crate$licence; done; done",
        Scratch::repository().display()
    ));
}
