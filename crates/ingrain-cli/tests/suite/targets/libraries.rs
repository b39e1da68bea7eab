//! Static libraries, in the flavour that each linker needs. The matrix links one for each ELF and Wasm machine.

use crate::support::{Scratch, Suite, cases, noise};

const CCTOOLS: &str = "arm64-apple-darwin20.0.0";

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux ar nm": ar_finds_the_object_and_an_index_of_its_global_symbols);
    cases!(suite, "host:linux clang-19 lld-link-19 x86_64-w64-mingw32-ld i686-w64-mingw32-ld wine": windows_linkers_use_the_index);
    cases!(suite, "host:linux clang-19 ld64.lld-19 arm64-apple-darwin20.0.0-ld arm64-apple-darwin20.0.0-lipo python:unicorn python:lief":
        apple_linkers_use_the_index_of_each_slice,
    );
}

/// Writes `file`, and `main.c`, whose `entry` returns 0 if the resource has the same bytes.
fn write_checker(dir: &Scratch, entry: &str) {
    let bytes = noise(1, 1_100_001);
    let sum = bytes.iter().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add((*byte).into()));
    dir.write("file", bytes);
    dir.write(
        "main.c",
        include_str!("programs/checksum.c").replace("ENTRY", entry).replace("EXPECTED", &format!("{sum}u")),
    );
}

fn ar_finds_the_object_and_an_index_of_its_global_symbols(dir: &Scratch) {
    for (name, size) in [("a", 1), ("longer_than_a_header_has_room_for", 1_100_001)] {
        dir.write("file", noise(1, size));
        let index = dir.sh(&format!(
            "ingrain embed {name}=file --target i686-linux -o data.o
             ingrain embed {name}=file --target i686-linux -o data.a
             ar p data.a {name}.o | cmp - data.o && nm -s data.a | grep ' in '"
        ));
        assert_eq!(index, format!("{name} in {name}.o\n{name}_size in {name}.o\n"));
    }
    // A stream is not padded as a file is, but must arrive whole.
    dir.sh("cat file | ingrain embed a=- -o data.a && ar x data.a && ingrain cat a.o | cmp - file");
}

fn windows_linkers_use_the_index(dir: &Scratch) {
    write_checker(dir, "start");
    let lld_link = "lld-link-19 /WX /entry:start /subsystem:console /nodefaultlib /out:app.exe";
    let links = [
        ("x86_64-pc-windows-msvc", lld_link),
        ("i686-pc-windows-msvc", lld_link),
        ("aarch64-pc-windows-msvc", lld_link),
        ("x86_64-w64-mingw32", "x86_64-w64-mingw32-ld --fatal-warnings -e start -o app.exe"),
        ("i686-w64-mingw32", "i686-w64-mingw32-ld --fatal-warnings -e _start -o app.exe"),
    ];
    for (target, link) in links {
        dir.sh(&format!(
            "ingrain embed file --target {target} -o data.lib
             clang-19 --target={target} -ffreestanding -c main.c && {link} main.o data.lib"
        ));
        if target.starts_with("x86_64") {
            dir.wine("app.exe");
        }
    }
}

fn apple_linkers_use_the_index_of_each_slice(dir: &Scratch) {
    write_checker(dir, "main");
    let support = Scratch::repository().join("crates/ingrain-cli/tests/suite/apple");
    let support = support.display();
    dir.sh("ingrain embed file --target arm64-apple-macos11 --target x86_64-apple-macos11 -o data.a");
    assert_eq!(dir.sh(&format!("{CCTOOLS}-lipo -archs data.a")).trim(), "arm64 x86_64");
    for arch in ["arm64", "x86_64"] {
        dir.sh(&format!("clang-19 --target={arch}-apple-macos11 -O1 -ffreestanding -fno-stack-protector -c main.c"));
        for linker in ["ld64.lld-19".to_owned(), format!("{CCTOOLS}-ld -Z")] {
            dir.sh(&format!(
                "{linker} -fatal_warnings -arch {arch} -platform_version macos 11.0 11.0 -L'{support}' -lSystem \
                 main.o data.a"
            ));
            dir.with_lief("apple/run.py a.out");
        }
    }
}
