//! `--target`: programs for other systems, whose launchers zig compiles.

use std::env;

use super::libraries::module;
use super::versions::assert_says;
use crate::support::{Scratch, Suite, cases};

pub const FROM_C_MODULES: &str = "directory 123 ping aGk=";

/// Each with the command that runs its programs.
const LINUX: [(&str, &str); 4] = [
    ("x86_64-unknown-linux-musl", "env"),
    ("x86_64-linux-gnu", "env"),
    ("aarch64-linux-musl", "qemu-aarch64"),
    ("aarch64-unknown-linux-gnu", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
];
const WINDOWS: &str = "x86_64-pc-windows-msvc";

pub fn register(suite: &mut Suite) {
    let needs = format!("host:linux-x86_64 python-zig flock {}", module_sources());
    for (target, runner) in LINUX {
        let name = format!("{}::a_linux_program_runs_with_c_modules::{target}", module_path!());
        let needs = format!("{needs} readelf {}", runner.replace("-L", ""));
        suite.add(&name, &needs, move |dir| a_linux_program_runs_with_c_modules(dir, target, runner));
    }
    let (with_wine, with_llvm) = (
        &format!("{needs} wine x86_64-w64-mingw32-gcc x86_64-w64-mingw32-dlltool"),
        &format!(
            "{needs} llvm-objdump-19 llvm-lipo-19 python:lief arm64-apple-darwin20.0.0-lipo arm64-apple-darwin20.0.0-codesign_allocate"
        ),
    );
    cases!(suite, with_wine:
        a_windows_program_runs_with_c_modules,
        an_isolated_windows_program_has_utf_8_arguments_and_paths,
        a_packed_dll_that_imports_from_lua54_dll_loads,
    );
    cases!(suite, with_llvm: a_fat_macos_program_links_and_is_signed);
    cases!(suite, "host:linux-x86_64 python-zig python:ziglang flock": zig_is_found_wherever_pip_put_it);
    cases!(suite, "host:linux-x86_64 clang-19 qemu-s390x links:clang-19,--target=s390x-linux-gnu s390x-linux-gnu-ld": another_machine_needs_only_a_compiler);
}

/// Where `.ci/install` puts Debian's sources of the modules.
fn module_sources() -> String {
    format!("{}/lua-modules", env::var("INGRAIN_TOOLS").unwrap_or("/INGRAIN_TOOLS".into()))
}

/// Runs `ingrain lua src/main.lua` for a target. All cases share a cache, and wait while another fills it.
fn build(dir: &Scratch, target: &str, flags: &str) -> String {
    dir.sh(&format!(
        "export INGRAIN_CACHE='{}/lua' sources='{}'
         flock \"$INGRAIN_CACHE-{}.lock\" ingrain lua src/main.lua --target {target} {flags} 2>&1",
        env!("CARGO_TARGET_TMPDIR"),
        module_sources(),
        target.split(' ').next().unwrap()
    ))
}

fn build_with_modules(dir: &Scratch, target: &str, flags: &str) -> String {
    dir.write("src/main.lua", include_str!("scripts/c_modules.lua"));
    let sockets = if target == WINDOWS { "wsocket" } else { "usocket" };
    let list = |folder: &str, names: &str| {
        names.split(' ').map(|name| format!("$sources/{folder}/{name}.c")).collect::<Vec<_>>().join(",")
    };
    let socket = format!("luasocket timeout buffer io auxiliar compat options inet except select tcp udp {sockets}");
    let modules = format!(
        "--module lfs={} --module lpeg={} --module socket.core={} --module mime.core={}",
        list("lua-filesystem/src", "lfs"),
        list("lua-lpeg", "lpcap lpcode lpprint lptree lpvm"),
        list("luasocket/src", &socket),
        list("luasocket/src", "mime compat")
    );
    let scripts = "=$sources/luasocket/src/{socket,mime,ltn12}.lua";
    build(dir, target, &format!("{modules} {scripts} --isolated --strip --compress zstd {flags}"))
}

fn a_linux_program_runs_with_c_modules(dir: &Scratch, target: &str, runner: &str) {
    build_with_modules(dir, target, "-o app");
    assert_eq!(dir.sh(&format!("{runner} ./app")), FROM_C_MODULES);

    dir.write("src/main.lua", "print(select(2, pcall(require, 'native')))");
    dir.write("native.c", module(&["native"]));
    build(dir, target, "-o hello");
    assert!(dir.size("hello") < 500 << 10, "{}", dir.size("hello"));
    let machine = target.split('-').next().unwrap();
    dir.sh(&format!(
        "python-zig cc -target {machine}-linux-gnu.2.17 -O2 -shared -I/usr/include/lua5.4 \
                       -idirafter /usr/include/x86_64-linux-gnu native.c -o src/native.so"
    ));
    let warning = build(dir, target, "src/native.so -o packed");
    let said = dir.sh(&format!("{runner} ./packed"));
    if target.ends_with("musl") {
        dir.sh("! readelf --segments --dynamic app | grep -E 'INTERP|NEEDED'");
        assert_says(&warning, &["native.so: is packed, and can never load"]);
        assert_says(&said, &["statically linked"]);
        assert_says(&dir.sh("ingrain cat app LICENSE-NOTICES.txt"), &["PUC-Rio", "musl as a whole"]);
    } else {
        let newest = dir.sh("(echo GLIBC_2.17; readelf -W -V app | grep -o 'GLIBC_[0-9.]*') | sort -V | tail -n 1");
        assert_eq!((&*newest, &*warning, &*said), ("GLIBC_2.17\n", "", "native\tnative.so\n"));
    }
}

fn a_windows_program_runs_with_c_modules(dir: &Scratch) {
    build_with_modules(dir, WINDOWS, "-o app");
    assert_eq!(dir.wine("app.exe"), FROM_C_MODULES.as_bytes());
    assert_says(&dir.sh("ingrain cat app.exe LICENSE-NOTICES.txt"), &["PUC-Rio", "==== mingw-w64"]);

    dir.write("src/main.lua", include_str!("scripts/windows_interpreter.lua"));
    build(dir, WINDOWS, "-o hello.exe");
    assert_eq!(dir.wine("hello.exe"), b"42");
    assert!(dir.size("hello.exe") < 500 << 10, "{}", dir.size("hello.exe"));
}

fn an_isolated_windows_program_has_utf_8_arguments_and_paths(dir: &Scratch) {
    dir.write("src/main.lua", include_str!("scripts/utf_8_paths.lua"));
    dir.write("日.txt", "read");
    build(dir, WINDOWS, "--isolated -o app.exe");
    assert_eq!(dir.wine("app.exe 日.txt"), "日.txt read".as_bytes());
    dir.sh("rm 'né 😀'; ingrain winres app.exe --info ProductName=App; ingrain update app.exe src/main.lua");
    assert_eq!(dir.wine("app.exe 日.txt"), "日.txt read".as_bytes());

    dir.write("own.xml", r#"<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0"/>"#);
    dir.refuses("ingrain winres app.exe --manifest own.xml", 1, &["activeCodePage"]);
}

fn a_packed_dll_that_imports_from_lua54_dll_loads(dir: &Scratch) {
    dir.write("src/main.lua", "io.write(require 'lib.native', ' ', select(2, pcall(require, 'broken')))");
    dir.write("lua54.def", "LIBRARY lua54.dll\nEXPORTS\nlua_pushfstring\n");
    dir.write("helper.c", include_str!("modules/value.c"));
    dir.write("native.c", include_str!("modules/dll.c"));
    dir.sh("mkdir src/lib; x86_64-w64-mingw32-dlltool -d lua54.def -l lua54.a
            x86_64-w64-mingw32-gcc -shared -DVALUE=42 helper.c -o src/lib/helper.dll
            x86_64-w64-mingw32-gcc -shared native.c src/lib/helper.dll lua54.a -o src/lib/native.dll
            cp src/lib/helper.dll src/broken.dll");
    build(dir, WINDOWS, "src --compress zstd -o app.exe");
    dir.sh("rm -r src; cp app.exe '工具 1.2.exe'");
    // The second run finds all in place.
    for program in ["app.exe", "app.exe", "'工具 1.2.exe'"] {
        let said = String::from_utf8(dir.wine(program)).unwrap();
        assert_says(&said, &["42 0.5 module 'broken' not found", "'broken.dll' does not load: luaopen_broken"]);
    }
}

fn a_fat_macos_program_links_and_is_signed(dir: &Scratch) {
    build_with_modules(dir, "aarch64-apple-darwin --target x86_64-macos", "-o app");
    for arch in ["arm64", "x86_64"] {
        let headers =
            dir.sh(&format!("llvm-lipo-19 app -thin {arch} -output {arch}; llvm-objdump-19 --macho -p {arch}"));
        assert_says(&headers, &["minos 11.0", "/usr/lib/libSystem.B.dylib"]);
        assert_eq!(headers.matches("LC_LOAD_DYLIB").count(), 1);
        assert_says(&dir.sh(&format!("llvm-objdump-19 --macho --exports-trie {arch}")), &["_lua_pushstring"]);
        assert_says(&dir.sh(&format!("ingrain verify {arch} > /dev/null; ingrain list {arch}")), &["socket.lua"]);
    }
    assert_says(&crate::apple::judge(dir, "arm64"), &["identifier"]);
    crate::apple::judge(dir, "x86_64");
}

fn zig_is_found_wherever_pip_put_it(dir: &Scratch) {
    dir.write("src/main.lua", "print 'hello'");
    build(dir, LINUX[0].0, "-o expected");
    dir.sh(
        r#"scripts=$(python3 -c 'import sysconfig; print(sysconfig.get_path("scripts"))'); mkdir direct python beside
              ln -s "$("$scripts/python3" -c 'import ziglang; print(ziglang.__path__[0])')/zig" direct
              printf '#!/bin/sh\nexec "%s" "$@"\n' "$scripts/python3" > python/python3; chmod +x python/python3
              cp "$(command -v ingrain)" beside; ln -s "$scripts/python-zig" beside"#,
    );
    for start in ["PATH=$PWD/direct $ingrain", "PATH=$PWD/python $ingrain", "PATH=/nowhere beside/ingrain"] {
        dir.sh(&format!(
            "export INGRAIN_CACHE='{}/lua'; ingrain=$(command -v ingrain)
             {start} lua src/main.lua --target x86_64-linux-musl -o app 2> /dev/null; cmp app expected; rm app",
            env!("CARGO_TARGET_TMPDIR")
        ));
    }
}

/// It is big-endian, so it cannot load our bytecode.
fn another_machine_needs_only_a_compiler(dir: &Scratch) {
    dir.write("src/main.lua", "print(string.pack('=i2', 1):byte(1, 2))");
    let build = format!(
        "INGRAIN_CACHE='{}/lua' ingrain lua src/main.lua --target s390x-linux-gnu -o app \
           --cc 'clang-19 --target=s390x-linux-gnu'",
        env!("CARGO_TARGET_TMPDIR")
    );
    assert_eq!(dir.sh(&format!("{build} 2> /dev/null; qemu-s390x -L /usr/s390x-linux-gnu app")), "0\t1\n");
    dir.refuses(&format!("{build} --bytecode"), 1, &["bytecode", "byte order"]);
}
