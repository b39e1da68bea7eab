//! ingrain.h with linked bundles: what it asks of a program, and what it leaves out of one.

use super::C_NEEDS;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, C_NEEDS:
        two_codecs_live_together_in_any_include_order,
        a_missing_decoder_is_reported_and_needs_no_library,
        an_edit_in_the_overlay_shows_while_the_program_runs,
        an_unreadable_overlay_is_an_error,
        a_bundle_is_reached_through_dlsym,
        settings_hold_the_last_packing_rule,
        nothing_runs_at_start_up,
        without_the_overlay_the_names_of_unistd_h_are_free,
        the_header_stands_alone_and_has_the_programs_version,
        finding_and_listing_touch_no_contents,
    );
    cases!(suite, "host:linux cc c++ clang-19 /usr/include/zstd.h /usr/include/zlib.h":
        no_dialect_gives_a_warning,
    );
    cases!(suite, "host:linux clang-19 llvm-nm-19 cc": finding_and_listing_need_no_library);
    cases!(suite, "host:linux clang-19 llvm-size-19": finding_takes_under_1536_bytes_of_thumb_2);
    cases!(suite, "host:linux clang-19 ld.lld-19 qemu-ppc qemu-s390x": big_endian_programs_follow_the_anchor_with_no_libc);
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc": the_header_mixes_with_windows_h_and_an_imported_anchor);
}

const CC: &str = "cc -Wall -Wextra -Werror";

/// Packs `a`, whose contents compress, and `folder/b`.
fn pack(dir: &Scratch, output: &str, flags: &str) {
    dir.write("tree/a", "a".repeat(500));
    dir.write("tree/folder/b", "bee");
    dir.sh(&format!("ingrain pack tree -o {output} {flags}"));
}

/// Links the program to assets.o, and returns what it prints.
fn run(dir: &Scratch, program: &str) -> String {
    dir.write("main.c", program);
    dir.sh(&format!("{CC} main.c assets.o && ./a.out"))
}

fn two_codecs_live_together_in_any_include_order(dir: &Scratch) {
    pack(dir, "one.o", "--compress zstd");
    pack(dir, "two.c", "--compress gzip");
    let orders = [("first.c", "one two ingrain"), ("second.c", "two one one"), ("third.cpp", "ingrain two one")];
    for (source, order) in orders {
        let includes: String = order.split(' ').map(|name| format!("#include \"{name}.h\"\n")).collect();
        let name = source.split_once('.').unwrap().0;
        dir.write(source, includes + &include_str!("programs/two_codecs.c").replace("FUNCTION", name));
    }
    dir.write("main.c", include_str!("programs/two_codecs_main.c"));
    assert_eq!(dir.sh(&format!("{CC} main.c first.c second.c third.cpp one.o two.c -lzstd -lz && ./a.out")), "111222");
}

fn a_missing_decoder_is_reported_and_needs_no_library(dir: &Scratch) {
    pack(dir, "assets.o", "--compress gzip --decoders none");
    assert_eq!(
        run(dir, include_str!("programs/missing_decoder.c")),
        "the program has no decoder for the file's compression"
    );
}

fn an_edit_in_the_overlay_shows_while_the_program_runs(dir: &Scratch) {
    pack(dir, "assets.o", "");
    assert_eq!(run(dir, include_str!("programs/edit_overlay.c")), "1\n22\nbee");
}

/// Falling back in silence would show an old file. Descriptors run out, since root may read anything.
fn an_unreadable_overlay_is_an_error(dir: &Scratch) {
    pack(dir, "assets.o", "");
    dir.write("main.c", include_str!("programs/no_descriptors.c"));
    assert_eq!(dir.sh(&format!("{CC} main.c assets.o && ulimit -n 32 && ./a.out")), "1");
}

fn a_bundle_is_reached_through_dlsym(dir: &Scratch) {
    pack(dir, "assets.o", "--export");
    dir.write("main.c", include_str!("programs/dlsym.c"));
    dir.sh("ingrain embed lone=tree/a --updatable --export && cc -shared assets.o lone.o -o plugin.so");
    assert_eq!(dir.sh(&format!("{CC} main.c -ldl && ./a.out")), "success: 2\nnot found: 0\nnot a bundle: 0\n");
}

fn settings_hold_the_last_packing_rule(dir: &Scratch) {
    pack(dir, "assets.o", "--align a=64 --align b=32");
    assert_eq!(run(dir, include_str!("programs/settings.c")), "b=32");
}

fn without_the_overlay_the_names_of_unistd_h_are_free(dir: &Scratch) {
    pack(dir, "assets.o", "--compress zstd");
    dir.write("tree/folder/b", "edited");
    dir.write("main.c", include_str!("programs/unistd_names.c"));
    assert_eq!(dir.sh(&format!("{CC} -DINGRAIN_NO_OVERLAY main.c assets.o -lzstd; ./a.out")), "a bee");

    // Each source keeps its own choice, though C++ shares inline functions between them.
    dir.write("function.cpp", include_str!("programs/print_with_overlay.cpp"));
    dir.write("main.cpp", include_str!("programs/with_and_without.cpp"));
    let script = "ingrain runtime .
        c++ -std=c++17 -Wall -Wextra -c function.cpp -DNAME=with -o with.o
        c++ -std=c++17 -Wall -Wextra -c function.cpp -DNAME=without -DINGRAIN_NO_OVERLAY -o without.o
        c++ main.cpp with.o without.o assets.o -lzstd
        ./a.out";
    assert_eq!(dir.sh(script), "edited\nbee\n");
}

fn the_header_stands_alone_and_has_the_programs_version(dir: &Scratch) {
    pack(dir, "assets.o", "");
    assert_eq!(run(dir, include_str!("programs/version.c")), env!("CARGO_PKG_VERSION"));
    assert!(!dir.text("ingrain.h").contains("\n#include \""));
}

fn nothing_runs_at_start_up(dir: &Scratch) {
    pack(dir, "assets.o", "--compress zstd");
    dir.write("use.c", include_str!("programs/handle.c"));
    dir.write("wrap.cpp", include_str!("programs/handle.cpp"));
    dir.sh("ingrain runtime .; cc -Wall -c use.c; c++ -Wall -xc++ -c use.c -o use++.o");
    let sections = dir.sh("c++ -Wall -std=c++17 -c wrap.cpp; readelf -SW assets.o use.o use++.o wrap.o");
    assert!(sections.contains(".data.rel") && !sections.contains("init_array"), "{sections}");
}

fn finding_and_listing_touch_no_contents(dir: &Scratch) {
    // The contents and their NUL fill whole pages.
    dir.write("tree/big", [1; 65535]);
    pack(dir, "assets.o", "--align big=64K");
    assert_eq!(run(dir, include_str!("programs/protected_contents.c")), "500 65535 0 ");
}

fn no_dialect_gives_a_warning(dir: &Scratch) {
    pack(dir, "assets.o", "--decoders zstd,gzip");
    dir.write("unused.c", "#include \"assets.h\"\n");
    dir.write("unused.cpp", "#include \"ingrain.hpp\"\n");
    dir.sh("ingrain runtime .");
    let strict =
        "-Wall -Wextra -pedantic -Wconversion -Wshadow -Wcast-qual -Wcast-align -Wundef -Wunused-const-variable";
    let dialects = [
        "cc -std=c99 -Wstrict-prototypes -Wmissing-prototypes -Wredundant-decls -Wc++-compat unused.c",
        "clang-19 -std=c23 unused.c",
        "c++ -std=c++11 -Wold-style-cast -xc++ unused.c",
        "clang-19 -std=c++20 -Wold-style-cast -Wextra-semi -include assets.h unused.cpp",
    ];
    for dialect in dialects {
        dir.sh(&format!("{dialect} {strict} -c"));
    }
}

const FIND: &str = include_str!("programs/find.c");

fn finding_and_listing_need_no_library(dir: &Scratch) {
    pack(dir, "assets.o", "");
    dir.write("use.c", [FIND, include_str!("programs/list.c")].concat());
    // The last has no C library, and is not told so.
    let compilers = [
        "cc -ffreestanding -fno-stack-protector -fno-pic",
        "clang-19 -ffreestanding --target=thumbv7em-none-eabihf",
        "clang-19 -ffreestanding --target=riscv32-none-elf -march=rv32imc",
        "clang-19 --target=x86_64-pc-windows-msvc",
    ];
    for compiler in compilers {
        for level in ["-O0", "-Os", "-O2"] {
            let script = format!("{compiler} {level} -Wall -Werror -c use.c -o use.o && llvm-nm-19 -uj use.o");
            assert_eq!(dir.sh(&script), "assets_anchor\n", "{compiler} {level}");
        }
    }
}

fn finding_takes_under_1536_bytes_of_thumb_2(dir: &Scratch) {
    pack(dir, "assets.o", "--target thumbv7em-none-eabihf");
    dir.write("use.c", FIND);
    let table = dir.sh("clang-19 --target=thumbv7em-none-eabihf -Os -c use.c && llvm-size-19 use.o | tail -1");
    let size: u32 = table.split_whitespace().next().unwrap().parse().unwrap();
    assert!((200..1536).contains(&size), "{table}");
}

fn big_endian_programs_follow_the_anchor_with_no_libc(dir: &Scratch) {
    dir.write("start.c", include_str!("programs/no_libc.c"));
    for (target, qemu) in [("powerpc-linux-gnu", "qemu-ppc"), ("s390x-linux-gnu", "qemu-s390x")] {
        pack(dir, "assets.o", &format!("--target {target}"));
        dir.sh(&format!(
            "clang-19 --target={target} -Wall -O2 -ffreestanding -fno-pic -c start.c && ld.lld-19 start.o assets.o"
        ));
        assert_eq!(dir.try_sh(&format!("{qemu} a.out")).status.code(), Some(i32::from(b'b') + 3), "{target}");
    }
}

fn the_header_mixes_with_windows_h_and_an_imported_anchor(dir: &Scratch) {
    pack(dir, "assets.o", "--target x86_64-w64-mingw32 --export");
    dir.write("use.c", FIND);
    let compiler = "x86_64-w64-mingw32-gcc -Wall -Werror -DINGRAIN_DLLIMPORT -DWIN32_LEAN_AND_MEAN -c use.c";
    dir.sh(&format!("{compiler} -include windows.h && {compiler} -include assets.h -include windows.h"));
    assert!(dir.sh("x86_64-w64-mingw32-nm -u use.o").contains("__imp_assets_anchor"));
}
