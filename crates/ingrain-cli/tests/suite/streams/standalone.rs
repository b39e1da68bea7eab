//! `--standalone`: the program links no library.

use super::{NEEDS, prose};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    let with_static_zstd = &format!("{NEEDS} links:cc,-l:libzstd.a");
    cases!(suite, with_static_zstd:
        two_bundles_share_the_folder_and_a_program_that_has_libzstd,
        only_the_decoders_in_use_are_written,
    );
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc wine": a_mingw_program_needs_no_library);
    cases!(suite, "host:linux clang-19 wasm-ld-19 node": a_wasm_module_needs_no_library_at_all);
    cases!(suite, "host:linux clang-19 llvm-nm-19 llvm-size-19":
        the_decoders_compile_with_no_c_library,
        the_inflater_takes_under_3072_bytes_of_thumb_2,
    );
    cases!(suite, "host:linux clang-19 ld.lld-19 llvm-objcopy-19 python:intelhex python:unicorn": a_cortex_m_inflates_40_kb_in_8_kib_of_ram);
    cases!(suite, "host:linux cc c++ cmake make ninja":
        cmake_compiles_the_decoders_for_each_kind_of_target,
        cmake_falls_back_on_them_where_a_library_is_not_found,
    );
}

const BOTH: &str = "--standalone --compress '*.z=zstd' --compress '*.g=gzip'";

/// Writes `tree`, and a C function that counts the files of `assets` that are compressed and read as the stored one.
fn write_program(dir: &Scratch, source: &str, function: &str) {
    ["a.z", "b.g", "plain"].iter().for_each(|name| dir.write(format!("tree/{name}"), prose(1, 3000)));
    dir.write(source, include_str!("count_matches.c").replace("FUNCTION", function));
}

fn write_main(dir: &Scratch, source: &str, functions: &[&str]) {
    let prints: String = functions.iter().map(|name| format!("PRINT({name})")).collect();
    dir.write(source, include_str!("print_counts.c").replace("/* functions */", &prints));
}

fn two_bundles_share_the_folder_and_a_program_that_has_libzstd(dir: &Scratch) {
    write_program(dir, "first.c", "first");
    write_program(dir, "second.c", "second");
    write_main(dir, "main.c", &["first", "second"]);
    dir.sh(&format!(
        "ingrain pack tree -o assets.o {BOTH}; ingrain pack tree -o other.c {BOTH}; sed -i s/assets/other/g second.c
         cc -Wall -Wextra -Werror -c *.c"
    ));
    assert_eq!(dir.sh("cc *.o; ./a.out"), "22");
    assert_eq!(dir.sh("cc *.o -Wl,--whole-archive -l:libzstd.a -Wl,--no-whole-archive -pthread; ./a.out"), "22");

    let symbols = dir.sh("nm -gj --defined-only ingrain_zstd.o ingrain_inflate.o");
    assert!(symbols.lines().all(|line| line.is_empty() || line.starts_with("ingrain_")), "{symbols}");
    assert!(dir.text("ingrain_zstd.c").contains("Redistributions of source code must retain"));
}

fn only_the_decoders_in_use_are_written(dir: &Scratch) {
    dir.write("data", prose(1, 500));
    let written = |flags| dir.sh(&format!("rm -rf out; mkdir out; ingrain pack data -o out/a.o {flags} 2>&1; ls out"));
    assert_eq!(written("--standalone --compress gzip"), "a.h\na.o\ningrain.h\ningrain_inflate.c\n");
    assert_eq!(written("--standalone --decoders zstd"), "a.h\na.o\ningrain.h\ningrain_zstd.c\n");
    assert_eq!(written("--standalone --compress gzip --no-runtime"), "a.h\na.o\n");
    assert_eq!(written("--compress gzip"), "a.h\na.o\ningrain.h\n");
    for flags in ["--standalone", "--standalone --compress gzip --no-header"] {
        assert!(written(flags).contains("--standalone has no effect"), "{flags}");
    }
    dir.write("ingrain_inflate.c", "the user's own");
    dir.refuses("ingrain pack data -o a.o --standalone --compress gzip", 1, &["ingrain_inflate.c"]);
}

fn a_mingw_program_needs_no_library(dir: &Scratch) {
    write_program(dir, "check.c", "check");
    write_main(dir, "main.c", &["check"]);
    dir.sh(&format!("ingrain pack tree -o assets.o --target x86_64-w64-mingw32 {BOTH}"));
    dir.sh("x86_64-w64-mingw32-gcc -Wall -Wextra -Werror *.c assets.o -o app.exe");
    assert_eq!(dir.wine("app.exe"), b"2");
}

fn a_wasm_module_needs_no_library_at_all(dir: &Scratch) {
    write_program(dir, "check.c", "check");
    dir.sh(&format!("ingrain pack tree -o assets.o --target wasm32-unknown-unknown {BOTH}"));
    dir.sh("clang-19 --target=wasm32 -ffreestanding -c *.c; wasm-ld-19 --no-entry --export check *.o -o app.wasm");
    let module = "new WebAssembly.Module(require('fs').readFileSync('app.wasm'))";
    assert_eq!(dir.sh(&format!("node -p \"new WebAssembly.Instance({module}).exports.check()\"")), "2\n");
}

fn the_decoders_compile_with_no_c_library(dir: &Scratch) {
    dir.sh("ingrain runtime .");
    for target in ["thumbv7em-none-eabi", "riscv32-none-elf -march=rv32imc"] {
        let compile = format!("clang-19 --target={target} -ffreestanding -Wall -Wextra -Werror -c");
        for (source, level) in [("zstd", "-O0"), ("inflate", "-O0"), ("inflate", "-Os"), ("inflate", "-O2")] {
            let needed = dir.sh(&format!("{compile} {level} ingrain_{source}.c -o out.o; llvm-nm-19 -uj out.o"));
            assert_eq!(needed, "", "{target} {source} {level}");
        }
    }
    dir.sh("clang-19 --target=x86_64-pc-windows-msvc -Wall -Wextra -Werror -c ingrain_zstd.c ingrain_inflate.c");
}

fn the_inflater_takes_under_3072_bytes_of_thumb_2(dir: &Scratch) {
    dir.sh("ingrain runtime .; clang-19 --target=thumbv7em-none-eabihf -Os -c ingrain_inflate.c");
    let table = dir.sh("llvm-size-19 ingrain_inflate.o | tail -1");
    let total: u32 = table.split_whitespace().nth(3).unwrap().parse().unwrap();
    assert!((1000..3072).contains(&total), "{table}");
}

/// The firmware example's board, with 8 KiB of RAM. The emulator stops at any access outside it.
fn a_cortex_m_inflates_40_kb_in_8_kib_of_ram(dir: &Scratch) {
    let example = Scratch::repository().join("examples/firmware");
    dir.write("story.txt", prose(1, 40_000));
    dir.write("main.c", include_str!("firmware.c"));
    dir.sh(&format!("cp {example:?}/flash.ld {example:?}/emulate.py ."));
    let run = |flags: &str| {
        dir.sh_bytes(&format!(
            "ingrain pack story.txt -o files.o --target thumbv7em-none-eabi --compress gzip --standalone {flags}
             clang-19 --target=thumbv7em-none-eabi -ffreestanding -Os -Wall -Wextra -Werror -c *.c
             ld.lld-19 --gc-sections -T flash.ld *.o; llvm-objcopy-19 -O ihex a.out flash.hex
             python3 emulate.py flash.hex"
        ))
    };
    assert!(run("--window 4K --index compact") == dir.read("story.txt"));
    assert_eq!(run(""), b"the buffer is too small");
}

fn build_with_cmake(dir: &Scratch, language: &str, lines: &str, flags: &str) -> String {
    let preamble =
        format!("cmake_minimum_required(VERSION 3.21)\nproject(test {language})\nfind_package(ingrain REQUIRED)");
    dir.write("CMakeLists.txt", format!("{preamble}\n{lines}\n"));
    dir.sh(&format!(
        "ingrain runtime package; cmake -B build -Dingrain_DIR=$PWD/package/cmake {flags}; cmake --build build"
    ))
}

/// With gzip alone, which compiles in a moment.
fn cmake_compiles_the_decoders_for_each_kind_of_target(dir: &Scratch) {
    let names = ["own", "archive", "objects", "more_objects"];
    names.iter().for_each(|name| write_program(dir, &format!("{name}.c"), name));
    write_main(dir, "main.c", &names);
    write_program(dir, "shared.c", "shared");
    write_main(dir, "user.c", &["shared"]);
    let lines = "set(CMAKE_C_VISIBILITY_PRESET hidden)
        add_executable(app main.c own.c)
        add_library(archive STATIC archive.c)
        add_library(objects OBJECT objects.c)
        add_library(more_objects OBJECT more_objects.c)
        add_library(shared SHARED)
        set(options --standalone --compress *.*=gzip)
        foreach(target app archive objects more_objects)
          ingrain_pack(${target} NAME assets INPUTS tree OPTIONS ${options})
        endforeach()
        ingrain_pack(app NAME second INPUTS tree OPTIONS ${options})
        ingrain_pack(shared NAME assets INPUTS tree OPTIONS ${options} PUBLIC)
        target_link_libraries(app archive objects more_objects)
        add_executable(user user.c shared.c)
        target_link_libraries(user shared)
        add_executable(objects_alone main.c)
        target_compile_definitions(objects_alone PRIVATE own=objects archive=objects)
        target_link_libraries(objects_alone objects more_objects)";
    build_with_cmake(dir, "C", lines, "-G Ninja");
    assert_eq!(dir.sh("build/app; build/user; build/objects_alone"), "222222222");
    assert!(!dir.sh("readelf -d build/app build/libshared.so").contains("libz"));
}

fn cmake_falls_back_on_them_where_a_library_is_not_found(dir: &Scratch) {
    write_program(dir, "check.cpp", "check");
    write_main(dir, "main.cpp", &["check"]);
    let lines = "add_executable(app main.cpp check.cpp)
        ingrain_pack(app NAME assets INPUTS tree OPTIONS --compress *.z=zstd --compress *.g=gzip)";
    let hidden = "-DCMAKE_FIND_ROOT_PATH=$PWD -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY";
    assert!(build_with_cmake(dir, "CXX", lines, hidden).contains("app compiles its own decoder"));
    assert_eq!(dir.sh("build/app"), "2");
    assert!(!dir.sh("readelf -d build/app").contains("libz"));
}
