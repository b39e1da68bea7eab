//! Under CMake, one build brings in a change that no file's own time announces beforehand.

use super::rebuilds::{modified, next_tick};
use super::{cmake, printer, write_project};
use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    type Case = fn(&Scratch, &str);
    let cases: [(&str, Case); 3] = [
        ("what_a_target_generates_is_fresh_after_one_build", what_a_target_generates_is_fresh),
        ("a_link_that_is_pointed_elsewhere_is_followed", a_link_that_is_pointed_elsewhere_is_followed),
        ("an_optional_input_comes_and_goes", an_optional_input_comes_and_goes),
    ];
    let generators = [
        ("ninja", "ninja", "-G Ninja"),
        ("ninja_multi_config", "ninja", "-G 'Ninja Multi-Config' -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_DEBUG=$PWD/build"),
        ("make", "make", "-G 'Unix Makefiles'"),
    ];
    for (name, case) in cases {
        for (label, tool, generator) in generators {
            let needs = format!("host:linux cc cmake {tool}");
            suite.add(&format!("builds::freshness::{name}::{label}"), &needs, move |dir| case(dir, generator));
        }
    }
}

/// Makes a change, builds once, and returns what the program prints. A second build must not link again.
fn after(dir: &Scratch, change: &str) -> String {
    next_tick(dir);
    dir.sh(change);
    dir.sh("cmake --build build");
    let linked = modified(dir, "build/app");
    next_tick(dir);
    let log = dir.sh("cmake --build build");
    assert_eq!(modified(dir, "build/app"), linked, "after {change}, it built twice:\n{log}");
    dir.sh("build/app")
}

fn what_a_target_generates_is_fresh(dir: &Scratch, generator: &str) {
    // The target comes last, and its name is not yet known to be a target's.
    write_project(
        dir,
        r#"add_executable(app main.c)
        ingrain_pack(app NAME assets INPUTS "${CMAKE_BINARY_DIR}/my dist" DEPENDS web)
        ingrain_embed(app FILES version DEPENDS web)
        add_custom_target(web COMMAND sh -e generate.sh WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})"#,
    );
    dir.write("generate.sh", "test -e change.sh || exit 0\nmkdir -p 'build/my dist'\n. ./change.sh\nrm change.sh\n");
    dir.write("version", "v1");
    dir.write("main.c", include_str!("programs/list_generated.c"));
    dir.write("change.sh", "printf 1 > 'build/my dist/a'");
    dir.sh(&cmake(generator));
    let generated = |change: &str| after(dir, &format!("echo \"{change}\" > change.sh"));
    assert_eq!(generated("printf 2 > 'build/my dist/a'"), "v1 a=2");
    assert_eq!(generated("mkdir 'build/my dist/s'; printf 3 > 'build/my dist/s/b'"), "v1 a=2 s/b=3");
    assert_eq!(generated("rm 'build/my dist/a'"), "v1 s/b=3");
    assert_eq!(generated("printf v2 > version"), "v2 s/b=3");
}

fn a_link_that_is_pointed_elsewhere_is_followed(dir: &Scratch, generator: &str) {
    write_project(
        dir,
        r#"add_executable(app main.c theme.c)
        ingrain_pack(app NAME assets INPUTS themes/current)
        ingrain_embed(app FILES "my logos/logo" icons/current/icon)"#,
    );
    dir.write("theme.c", printer("print_theme", "assets", "name"));
    dir.write("main.c", include_str!("programs/logo_and_theme.c"));
    for name in ["a", "b"] {
        for path in [format!("themes/{name}/name"), format!("my logos/{name}"), format!("icons/{name}/icon")] {
            dir.write(path, name);
        }
    }
    dir.sh("ln -s a themes/current; ln -s a 'my logos/logo'; ln -s a icons/current");
    dir.sh(&cmake(generator));
    assert_eq!(after(dir, "ln -sfn b themes/current"), "a a b");
    assert_eq!(after(dir, "ln -sfn b 'my logos/logo'"), "b a b");
    assert_eq!(after(dir, "ln -sfn b icons/current"), "b b b");
}

fn an_optional_input_comes_and_goes(dir: &Scratch, generator: &str) {
    write_project(dir, "add_executable(app main.c)\ningrain_pack(app NAME assets OPTIONAL more=data/dlc)");
    dir.write("main.c", include_str!("programs/count.c"));
    dir.sh(&format!("mkdir data; {}", cmake(generator)));
    assert_eq!(after(dir, "true"), "0");
    assert_eq!(after(dir, "mkdir data/dlc; touch data/dlc/a"), "1");
    assert_eq!(after(dir, "rm -r data/dlc"), "0");
}
