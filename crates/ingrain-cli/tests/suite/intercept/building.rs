//! Builds that work, and mistakes that must not pass in silence.

use super::{PROGRAMS, STRICT, build, write_tree};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc links:cc,-static": a_mistake_in_the_build_is_never_silent);
    cases!(suite, "host:linux cc c++": objects_in_a_static_library_work_or_do_not_link);
    cases!(suite, "host:linux c++ clang-19": the_sources_build_as_cxx);
    cases!(suite, "host:linux cc x86_64-w64-mingw32-gcc": other_systems_are_told_what_to_use);
    cases!(suite, "host:linux cc links:cc,-static cmake ninja make": cmake_builds_dynamic_and_static_programs);
}

#[track_caller]
fn errors(dir: &Scratch, script: &str) -> String {
    let output = dir.try_sh(script);
    assert!(!output.status.success(), "{script}");
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn a_mistake_in_the_build_is_never_silent(dir: &Scratch) {
    build(dir, "show.c", "data", "");
    let compile = format!("cc '{PROGRAMS}/show.c' assets_intercept.c ingrain_fs.o assets.o");
    assert!(errors(dir, &compile).contains("ingrain_intercept_c_must_be_linked"));
    let alone = errors(dir, &format!("{compile} ingrain_intercept.o -static; ./a.out"));
    assert!(alone.contains("@ingrain_intercept.flags") || alone.contains("multiple definition"), "{alone}");
    let indirect = format!(
        "cc -shared -fPIC assets_intercept.c ingrain_*.c assets.o -o inner.so
         cc -shared -Wl,--no-as-needed ./inner.so -o outer.so
         cc '{PROGRAMS}/show.c' -Wl,--no-as-needed ./outer.so; ./a.out"
    );
    assert!(errors(dir, &indirect).contains("not into a shared library"));
    dir.refuses("ingrain pack tree -o x.ingrain --intercept data", 2, &["--intercept", "header"]);
}

fn objects_in_a_static_library_work_or_do_not_link(dir: &Scratch) {
    write_tree(dir);
    dir.sh(&format!(
        "ingrain pack tree -o assets.o --intercept data; cc -c *.c; ar rcs libassets.a *.o; c++ -c '{PROGRAMS}/stream.cpp'"
    ));
    assert!(errors(dir, "c++ stream.o libassets.a").contains("ingrain_mounts_not_in_a_static_library"));
    dir.sh("c++ stream.o -Wl,--whole-archive libassets.a -Wl,--no-whole-archive; ./a.out");
    dir.sh("c++ stream.o assets_intercept.o libassets.a; ./a.out");
}

fn the_sources_build_as_cxx(dir: &Scratch) {
    write_tree(dir);
    dir.sh("ingrain pack tree -o assets.o --intercept data");
    for compiler in ["c++", "clang++-19"] {
        dir.sh(&format!("{compiler} {STRICT} assets.o -xc++ *.c '{PROGRAMS}/stream.cpp'; ./a.out"));
    }
}

fn other_systems_are_told_what_to_use(dir: &Scratch) {
    write_tree(dir);
    for target in ["x86_64-windows-gnu", "aarch64-macos", "i686-linux-gnu", "aarch64-linux-android", "x86_64-freebsd"] {
        let pack = format!("ingrain pack tree -o assets.o --intercept data --target {target}");
        dir.refuses(&pack, 1, &["--intercept needs 64-bit Linux", "ingrain wrap"]);
    }
    dir.sh("ingrain pack tree -o assets.c --intercept data");
    for compiler in ["x86_64-w64-mingw32-gcc", "cc -U__LP64__"] {
        assert!(errors(dir, &format!("{compiler} -c assets_intercept.c")).contains("ingrain_fs or ingrain_unpack"));
    }
}

fn cmake_builds_dynamic_and_static_programs(dir: &Scratch) {
    write_tree(dir);
    dir.write("CMakeLists.txt", include_str!("programs/CMakeLists.txt"));
    dir.sh("ingrain runtime package; ln -s a tree/alias; mkdir tree/hollow");
    for generator in ["Ninja", "Unix Makefiles"] {
        dir.sh(&format!(
            "rm -rf build; cmake -B build -G '{generator}' -Dingrain_DIR=$PWD/package/cmake -DPROGRAMS='{PROGRAMS}'
             cmake --build build"
        ));
        let shown = dir.sh("for app in dynamic alone; do build/$app /opt/x/{alias,hollow} build/data/b; done");
        assert_eq!(shown, "->a a  b\n".repeat(2));
        assert!(!dir.sh("cmake --build build").contains("ing "));
    }
    dir.sh("sed -i 's/add_executable(${target}/add_library(${target} SHARED/' CMakeLists.txt");
    assert!(dir.sh("! cmake build 2>&1").contains("INTERCEPT needs an executable"));
}
