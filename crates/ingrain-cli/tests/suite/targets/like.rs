//! `--like OBJECT`

use super::{DATA, assert_prints_samples, embed_samples, write_samples};
use crate::support::{Scratch, Suite, cases, noise, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux clang-19 ld.lld-19 lld-link-19 wasm-ld-19 llvm-ar-19 llvm-lipo-19":
        an_object_stands_for_its_triple,
        archives_images_and_fat_files_do_too,
        abi_flags_that_no_triple_names_are_taken_over,
        what_names_no_machine_is_refused_with_the_way_out,
    );
    cases!(suite, "host:linux links:gcc,-static": the_hosts_own_files_serve_for_every_kind_of_data);
    cases!(suite, "host:linux avr-gcc avr-objcopy": plain_resources_link_for_a_machine_outside_the_table);
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc": mingw_is_told_from_msvc);
}

fn write_sources(dir: &Scratch) {
    dir.write("file", "data");
    dir.write("model.c", programs::NO_LIBC);
}

/// `--export` shows the linker's dialect, and `--updatable` the relocations and whether there is a loader.
#[track_caller]
fn assert_is_like(dir: &Scratch, model: &str, targets: &str) {
    let embed = "ingrain embed file --export --updatable -o -";
    let same = dir.sh_bytes(&format!("{embed} --like {model}")) == dir.sh_bytes(&format!("{embed} --target {targets}"));
    assert!(same, "{model} is not like {targets}");
}

fn an_object_stands_for_its_triple(dir: &Scratch) {
    write_sources(dir);
    let triples = "x86_64-linux-gnu x86_64-linux-gnux32 x86_64-unknown-freebsd i686-linux-gnu aarch64_be-linux-gnu \
        arm-linux-gnueabihf riscv64-linux-gnu s390x-linux-gnu powerpc-linux-gnu loongarch64-linux-gnu wasm32-wasi \
        i686-pc-windows-msvc aarch64-pc-windows-msvc arm64-apple-macos12.3 x86_64-apple-macos10.9 arm64-apple-ios15 \
        arm64-apple-ios15-simulator x86_64-apple-ios11-simulator";
    for triple in triples.split(' ') {
        dir.sh(&format!("clang-19 --target={triple} -c model.c -o {triple}.o"));
        assert_is_like(dir, &format!("{triple}.o"), triple);
    }
}

fn archives_images_and_fat_files_do_too(dir: &Scratch) {
    write_sources(dir);
    dir.sh("clang-19 --target=s390x-linux-gnu -c model.c && ingrain embed file --target s390x-none
            llvm-ar-19 rc model.a file model.o && llvm-ar-19 rc mixed.a file.o model.o
            ld.lld-19 -shared model.o -o model.so
            clang-19 --target=aarch64-pc-windows-msvc -c model.c && lld-link-19 /dll /noentry /export:start model.o
            clang-19 --target=arm64-apple-macos11 -c model.c -o arm.o
            clang-19 --target=x86_64-apple-macos11 -c model.c -o intel.o
            llvm-lipo-19 -create intel.o arm.o -output fat.o");
    assert_is_like(dir, "model.a", "s390x-linux-gnu");
    assert_is_like(dir, "mixed.a", "s390x-linux-gnu");
    assert_is_like(dir, "model.so", "s390x-linux-gnu");
    assert_is_like(dir, "model.dll", "aarch64-pc-windows-msvc");
    assert_is_like(dir, "model.lib", "aarch64-pc-windows-msvc");
    assert_is_like(dir, "fat.o", "x86_64-apple-macos11 --target arm64-apple-macos11");
}

fn abi_flags_that_no_triple_names_are_taken_over(dir: &Scratch) {
    write_sources(dir);
    let abis = [
        "riscv64-unknown-elf -march=rv64imaf -mabi=lp64f",
        "mipsel-linux-gnu -mnan=2008 -mfp64",
        "mips64-linux-gnuabin32",
        "loongarch64-unknown-none -mabi=lp64s -mfpu=none",
        "thumbv7em-none-eabihf",
    ];
    for abi in abis {
        dir.sh(&format!(
            "clang-19 --target={abi} -c model.c && ingrain embed file --updatable --like model.o
             ld.lld-19 --fatal-warnings -e start file.o model.o"
        ));
    }
    // The last is firmware, whose script would know no such section.
    let has_note = || String::from_utf8_lossy(&dir.read("file.o")).contains(".note.ingrain");
    assert!(!has_note());
    dir.sh("ingrain embed file --updatable --target armv7-linux-gnueabihf");
    assert!(has_note());
}

fn what_names_no_machine_is_refused_with_the_way_out(dir: &Scratch) {
    write_sources(dir);
    dir.sh("clang-19 -flto -c model.c -o lto.o && llvm-ar-19 rc lto.a lto.o && : > empty
            clang-19 --target=arm64-apple-macos11 -flto=thin -c model.c -o apple.o
            clang-19 --target=wasm64 -c model.c -o wasm64.o && clang-19 --target=wasm64 -c -x c empty -o bare64.o
            wasm-ld-19 -mwasm64 --no-entry wasm64.o -o linked64.wasm
            clang-19 --target=x86_64-linux-gnu -c model.c && head -c 100 model.o > cut.o");
    for model in ["lto.o", "lto.a", "apple.o"] {
        dir.refuses(&format!("ingrain embed file --like {model}"), 1, &[model, "bitcode", "-fno-lto"]);
    }
    for model in ["model.c", "empty", "wasm64.o", "bare64.o", "linked64.wasm"] {
        dir.refuses(&format!("ingrain embed file --like {model}"), 1, &[model, ".c output"]);
    }
    dir.refuses("ingrain embed file --like cut.o", 1, &["cut.o", "damaged"]);
    dir.refuses("ingrain embed file --like missing.o", 1, &["missing.o", "cannot read"]);
    dir.refuses("ingrain embed file --like model.o -o model.o", 1, &["model.o", "is an input too"]);
    dir.refuses("ingrain embed file --like model.o --target native", 2, &["--like", "--target"]);
}

fn the_hosts_own_files_serve_for_every_kind_of_data(dir: &Scratch) {
    write_samples(dir);
    dir.write("model.c", programs::EMPTY);
    dir.sh("gcc -flto -c model.c && gcc -static model.o -o model");
    for model in ["model.o", "model", "/bin/sh"] {
        embed_samples(dir, &format!("--like {model}"));
        assert_prints_samples(dir, &format!("gcc -Wl,--fatal-warnings program.c {DATA} && ./a.out"));
    }
}

fn plain_resources_link_for_a_machine_outside_the_table(dir: &Scratch) {
    let blob = noise(1, 301);
    dir.write("blob", &blob);
    dir.write("main.c", include_str!("programs/last_byte.c"));
    dir.write("model.c", "");
    for (processor, flags) in [("atmega328p", ""), ("atmega2560", "--section .progmem.data")] {
        dir.sh(&format!(
            "avr-gcc -mmcu={processor} -c model.c && ingrain embed blob --like model.o {flags}
             avr-gcc -mmcu={processor} -Wall -Werror -Wl,--fatal-warnings blob.o main.c
             avr-objcopy -O binary a.out flash.bin"
        ));
        assert!(dir.read("flash.bin").windows(blob.len()).any(|window| window == blob), "{processor}");
    }
    dir.refuses("ingrain embed blob --like model.o --updatable", 1, &["no relocations for avr", ".c file"]);
}

fn mingw_is_told_from_msvc(dir: &Scratch) {
    write_sources(dir);
    dir.sh("x86_64-w64-mingw32-gcc -c model.c && x86_64-w64-mingw32-gcc -shared model.o -o model.dll");
    assert_is_like(dir, "model.o", "x86_64-w64-mingw32");
    assert_is_like(dir, "model.dll", "x86_64-w64-mingw32");
}
