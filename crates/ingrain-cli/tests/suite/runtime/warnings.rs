//! Every C source and header that ingrain ships or generates compiles with no warning, against each C library.

use crate::support::{Scratch, Suite, cases};

const LIBRARIES: &str = "host:linux /usr/include/lua5.4/lua.h /usr/include/zstd.h /usr/include/zlib.h";

/// Each system's name, triple, and folders among the C libraries that come with zig.
const SYSTEMS: [(&str, &str, &str); 6] = [
    ("apple", "arm64-apple-macos11", "any-darwin-any"),
    ("mingw", "x86_64-w64-mingw32", "any-windows-any"),
    ("musl", "x86_64-linux-musl", "x86_64-linux-musl generic-musl x86-linux-any any-linux-any"),
    ("freebsd", "x86_64-unknown-freebsd14", "x86_64-freebsd-none generic-freebsd"),
    ("netbsd", "x86_64-unknown-netbsd10", "x86_64-netbsd-none generic-netbsd"),
    ("openbsd", "x86_64-unknown-openbsd", "x86_64-openbsd-none generic-openbsd"),
];

const DIALECTS: [&str; 6] = [
    "",
    "-std=c99",
    "-std=c99 -D_POSIX_C_SOURCE=200809L",
    "-D_POSIX_C_SOURCE=200809L",
    "-D_POSIX_C_SOURCE=200112L",
    "-D_XOPEN_SOURCE=700",
];

pub fn register(suite: &mut Suite) {
    for (system, triple, folders) in SYSTEMS {
        let name = format!("runtime::warnings::every_c_source_compiles::{system}");
        suite.add(&name, &format!("{LIBRARIES} clang-19 python:ziglang"), move |dir| {
            every_c_source_compiles(dir, &clang_with_zigs_headers(dir, triple, folders));
        });
    }
    for (system, compiler) in [("glibc", "cc"), ("mingw_gcc", "x86_64-w64-mingw32-gcc")] {
        let name = format!("runtime::warnings::every_c_source_compiles::{system}");
        suite.add(&name, &format!("{LIBRARIES} {compiler}"), move |dir| every_c_source_compiles(dir, compiler));
    }
    const MINGW_NEEDS: &str =
        "host:linux x86_64-w64-mingw32-gcc /usr/include/lua5.4/lua.h /usr/include/zstd.h /usr/include/zlib.h";
    cases!(suite, MINGW_NEEDS: no_header_calls_what_msvc_deprecates);
    const CXX_NEEDS: &str = "host:linux c++ clang-19 /usr/include/lua5.4/lua.h /usr/include/zstd.h /usr/include/zlib.h";
    cases!(suite, CXX_NEEDS: strict_cxx_finds_nothing_in_any_header);
    cases!(suite, "host:linux clang-19 python:ziglang": the_flags_that_a_system_hides_have_its_own_values);
}

fn clang_with_zigs_headers(dir: &Scratch, triple: &str, folders: &str) -> String {
    let zig = dir.sh("python3 -c 'import ziglang; print(*ziglang.__path__)'");
    let include = |folder| format!(" -isystem '{}/lib/libc/include/{folder}'", zig.trim());
    format!("clang-19 --target={triple} -nostdlibinc{}", folders.split(' ').map(include).collect::<String>())
}

/// Writes the runtime, each kind of generated file, and `use.c`, which includes every header.
fn write_sources(dir: &Scratch) {
    dir.write("data", "contents");
    // The libraries' headers are copied, to keep the rest of /usr/include out of sight.
    dir.sh("mkdir libraries
        cp /usr/include/lua5.4/*.h /usr/include/{zstd,zstd_errors,zlib,zconf}.h libraries
        sed -i /deb-multiarch/d libraries/luaconf.h
        ingrain runtime .
        ingrain pack data -o scripts.o --decoders zstd,gzip
        ingrain pack data -o bare.o --export
        ingrain pack data -o packed.c
        ingrain embed fixed=data -o fixed.o --export
        ingrain embed updatable=data -o updatable.o --updatable
        ingrain embed array=data -o array.c --align 64");
    // That one needs SDL's header, and the cases under `files` compile it.
    let includes = dir.sh(r#"rm ingrain_sdl.h; printf '#include "%s"\n' scripts.h ingrain_lua.h *.h"#);
    dir.write("use.c", includes + include_str!("programs/use_every_header.c"));
}

fn every_c_source_compiles(dir: &Scratch, compiler: &str) {
    write_sources(dir);
    let compile = format!("{compiler} -isystem libraries -Wall -Wextra -pedantic -Werror -fsyntax-only");
    for dialect in DIALECTS {
        dir.sh(&format!("{compile} {dialect} *.c"));
    }
    dir.sh(&format!("{compile} -DINGRAIN_NO_OVERLAY use.c"));
}

/// MSVC's `/sdl` and `/WX` make such a call an error. MinGW's headers can mark the same functions.
fn no_header_calls_what_msvc_deprecates(dir: &Scratch) {
    write_sources(dir);
    dir.write("control.c", include_str!("programs/getenv.c"));
    let warnings = dir.sh("x86_64-w64-mingw32-gcc -D__MINGW_MSVC_COMPAT_WARNINGS -isystem libraries -fsyntax-only \
        control.c use.c packed.c array.c ingrain_{fs,inflate,zstd}.c 2>&1");
    // MSVC leaves memcpy and memmove alone.
    let found = warnings.lines().filter(|line| line.contains("is deprecated") && !line.contains(": 'mem"));
    let found: Vec<_> = found.collect();
    assert!(matches!(found[..], [only] if only.starts_with("control.c")), "{found:#?}");
}

fn strict_cxx_finds_nothing_in_any_header(dir: &Scratch) {
    write_sources(dir);
    dir.write("use.cpp", "#include \"ingrain_macho.h\"\n#include \"use.c\"\n#include \"ingrain_fs.hpp\"\n");
    let strict = "-Wall -Wextra -pedantic -Werror -Wold-style-cast -Wswitch-default -Wswitch-enum -Wconversion \
                  -Wsign-conversion -Wshadow -Wcast-qual -Wcast-align -Wundef -Wzero-as-null-pointer-constant \
                  -Wextra-semi -Wnon-virtual-dtor -Woverloaded-virtual -Wsuggest-override -Wformat=2";
    let compilers = [
        "c++ -std=c++17 -Wuseless-cast -Wduplicated-cond -Wduplicated-branches -Wlogical-op -Wredundant-decls",
        "clang-19 -std=c++20 -Wcovered-switch-default -Wdeprecated -Wshadow-all",
    ];
    for compiler in compilers {
        dir.sh(&format!("{compiler} {strict} -isystem libraries -fsyntax-only -xc++ use.cpp array.c packed.c"));
    }
}

/// The overlay follows no link only if these are right, and none of these systems runs here.
fn the_flags_that_a_system_hides_have_its_own_values(dir: &Scratch) {
    dir.sh("ingrain runtime .");
    dir.write("flags.c", include_str!("programs/open_flags.c"));
    for (system, triple, folders) in SYSTEMS.into_iter().filter(|(system, ..)| *system != "mingw") {
        let compiler = clang_with_zigs_headers(dir, triple, folders);
        let values = |dialect: &str| dir.sh(&format!("{compiler} {dialect} -S -o - flags.c | grep -F .long"));
        assert_eq!(values("-D_POSIX_C_SOURCE=200112L"), values(""), "{system}");
    }
}
