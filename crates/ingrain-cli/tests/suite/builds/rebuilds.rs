//! Each build tool's example rebuilds when a file is changed, added or removed, and only then.

use std::fs;
use std::time::{Duration, SystemTime};

use super::copy_example;
use crate::support::{Scratch, Suite};

#[derive(Clone, Copy)]
struct Tool {
    name: &'static str,
    example: &'static str,
    needs: &'static str,
    /// The project's folder, with the awkward characters that this tool takes there.
    folder: &'static str,
    /// The same for a packed file.
    file: &'static str,
    configure: &'static str,
    build: &'static str,
    program: &'static str,
}

const CMAKE: Tool = Tool {
    name: "cmake_with_ninja",
    example: "cmake",
    needs: "cmake ninja",
    folder: "my project",
    file: "a b",
    configure: "ingrain runtime ../package && cmake -G Ninja -B build -DCMAKE_PREFIX_PATH=\"$PWD/../package\"",
    build: "cmake --build build",
    program: "build/app",
};

const TOOLS: [Tool; 4] = [
    CMAKE,
    Tool {
        name: "cmake_with_make",
        needs: "cmake make",
        folder: "my $project",
        file: "a #$:b",
        configure: "ingrain runtime ../package && cmake -B build -DCMAKE_PREFIX_PATH=\"$PWD/../package\"",
        ..CMAKE
    },
    Tool {
        name: "meson",
        example: "meson",
        needs: "meson ninja gcc-ar make",
        folder: "my #1 $project",
        file: "a #$b",
        configure: "meson setup build -Db_lto=true",
        build: "ninja -C build",
        program: "build/app",
    },
    Tool {
        name: "make",
        example: "make",
        needs: "make",
        folder: "my #1 $project",
        file: "a #$b",
        configure: "true",
        build: "make",
        program: "./app",
    },
];

pub fn register(suite: &mut Suite) {
    for tool in TOOLS {
        let name = format!("builds::rebuilds::exactly_when_a_file_is_changed_added_or_removed::{}", tool.name);
        suite.add(&name, &format!("host:linux cc {}", tool.needs), move |dir| follows_the_folder(dir, tool));
    }
    suite.add("builds::rebuilds::ccache_never_serves_old_data", "host:linux cc make ccache", under_ccache);
    suite.add("builds::rebuilds::two_crates_have_their_own_assets_and_build_once", "host:linux cargo", two_crates);
}

/// Waits until a new file would be newer than all before it. File times move in steps.
pub fn next_tick(dir: &Scratch) {
    let start = SystemTime::now();
    dir.write("tick", "1");
    while modified(dir, "tick") <= start {
        std::thread::sleep(Duration::from_millis(2));
        dir.write("tick", "1");
    }
}

pub fn modified(dir: &Scratch, name: &str) -> SystemTime {
    fs::metadata(dir.path(name)).unwrap().modified().unwrap()
}

fn follows_the_folder(dir: &Scratch, tool: Tool) {
    let Tool { folder, file, configure, build, program, .. } = tool;
    copy_example(dir, tool.example, folder);
    let sh = |script: &str| dir.sh(&format!("cd '{folder}' && {script}"));
    let compiled = || sh("find . -name 'main*.o' -printf '%T@'");
    let after = |change: &str| {
        next_tick(dir);
        let output = sh(&format!("{change} && {build} > ../log && {program}"));
        let linked = modified(dir, &format!("{folder}/{program}"));
        next_tick(dir);
        let log = sh(build);
        assert_eq!(modified(dir, &format!("{folder}/{program}")), linked, "after {change}, it built twice:\n{log}");
        output
    };

    sh(configure);
    assert_eq!(after("printf 1 > assets/hello.txt"), "hello.txt: 1");
    let (first_compiled, added) = (compiled(), format!("'assets/s t/{file}'"));
    assert_eq!(after("printf 2 > assets/hello.txt"), "hello.txt: 2");
    assert_eq!(
        after(&format!("mkdir 'assets/s t' && sleep .02 && printf 3 > {added}")),
        format!("hello.txt: 2s t/{file}: 3")
    );
    assert_eq!(after(&format!("printf 4 > {added}")), format!("hello.txt: 2s t/{file}: 4"));
    assert_eq!(after("mv assets/s*/* 'assets/s t/c'"), "hello.txt: 2s t/c: 4");
    assert_eq!(after("rm -r 'assets/s t'"), "hello.txt: 2");
    assert!(!first_compiled.is_empty() && compiled() == first_compiled, "new data must not need the compiler");
}

fn under_ccache(dir: &Scratch) {
    copy_example(dir, "make", ".");
    for text in ["old", "new"] {
        dir.write("assets/hello.txt", text);
        let output = dir.sh("CCACHE_DIR=$PWD/cache make -sB CC='ccache cc' && ./app");
        assert_eq!(output, format!("hello.txt: {text}"));
    }
}

/// The Rust example's own test adds and removes files.
fn two_crates(dir: &Scratch) {
    let (top, folder) = (Scratch::repository().display(), "my #1 $project");
    for (name, place) in [("outer", folder.to_owned()), ("inner", format!("{folder}/inner"))] {
        copy_example(dir, "rust", &place);
        let manifest = dir.text(&format!("{place}/Cargo.toml")).replace("../..", &top.to_string());
        let rest = if name == "outer" { "[dependencies.inner]\npath = 'inner'\n[workspace]" } else { "" };
        dir.write(
            format!("{place}/Cargo.toml"),
            manifest.replace("ingrain-example", name).replace("[workspace]", rest),
        );
        dir.write(format!("{place}/assets/a #$b"), name);
        let text = r#"String::from_utf8_lossy(&ingrain_runtime::bundle!("assets").open("a #$b").unwrap()).into()"#;
        dir.write(format!("{place}/src/lib.rs"), format!("pub fn text() -> String {{ {text} }}"));
    }
    dir.write(format!("{folder}/src/main.rs"), r#"fn main() { print!("{} {}", outer::text(), inner::text()); }"#);
    // The workspace's lock file names versions that are already on this machine.
    dir.sh(&format!("cp '{top}/Cargo.lock' '{folder}' && rm '{folder}/inner/src/main.rs'"));
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/cargo");
    let cargo = |command: &str| {
        dir.sh(&format!(
            "cd '{folder}' && CARGO_PROFILE_DEV_DEBUG=false cargo {command} --offline --target-dir '{target}' 2>&1"
        ))
    };

    assert_eq!(cargo("run -q"), "outer inner");
    let second = cargo("build");
    assert!(second.contains("Finished") && !second.contains("Compiling"), "{second}");
    next_tick(dir);
    dir.write(format!("{folder}/inner/assets/a #$b"), "changed");
    assert_eq!(cargo("run -q"), "outer changed");
}
