//! Programs for other machines, C libraries and systems, and Go's.

use super::{GLIBC, SOURCES, run, script};
use crate::support::{Scratch, Suite, cases};

/// zig compiles a launcher, once for all runs.
const SLOW: &str = "host:linux-x86_64 env:INGRAIN_SLOW_TESTS python-zig";
const SHARED_CACHE: &str =
    concat!("export INGRAIN_CACHE='", env!("CARGO_TARGET_TMPDIR"), "/lua'; unset XDG_CACHE_HOME");

pub fn register(suite: &mut Suite) {
    let arm64 = "clang-19 aarch64-linux-gnu-ld qemu-aarch64 /usr/aarch64-linux-gnu/lib/libc.so.6";
    let needs = &format!("{SLOW} {arm64}");
    cases!(suite, needs: an_arm64_program_runs_under_qemu_with_no_system);
    let needs = &format!("{SLOW} cc musl-gcc");
    cases!(suite, needs: a_musl_program_runs_with_its_libraries);
    let needs = &format!("{SLOW} x86_64-w64-mingw32-gcc wine");
    cases!(suite, needs: a_windows_program_keeps_its_looks_and_its_dlls);
    let needs = &format!("{GLIBC} env:INGRAIN_SLOW_TESTS go-current");
    cases!(suite, needs: a_go_program_finds_its_data_static_or_not);
}

fn an_arm64_program_runs_under_qemu_with_no_system(dir: &Scratch) {
    dir.write("data/a", "packed");
    let said = run(
        dir,
        &format!(
            r"{SHARED_CACHE}; CC='clang-19 --target=aarch64-linux-gnu'
              library libone.so -DTEXT=one -Wl,-soname,libone.so; library data/plugin.so -DTEXT=loaded
              probe game -DWITH_LIBRARY -L. -lone '-Wl,-rpath,$ORIGIN'; words='read ^/data/a call - load ^/data/plugin.so'
              qemu-aarch64 -L /usr/aarch64-linux-gnu game $words
              wrap game data --sysroot /usr/aarch64-linux-gnu 2> log; rm -r data libone.so
              XDG_CACHE_HOME=$PWD/cache qemu-aarch64 root/app $words"
        ),
    );
    assert_eq!(said, "packed one loaded packed one loaded");
}

fn a_musl_program_runs_with_its_libraries(dir: &Scratch) {
    dir.write("data/a", "packed");
    let said = run(
        dir,
        &format!(
            r"{SHARED_CACHE}; CC=musl-gcc; here='-L. -Wl,-rpath,$ORIGIN'
              library libinner.so -DFUNCTION=inner -DTEXT=inner; library libone.so -DINNER=inner -linner $here
              library plugin.so -DINNER=inner -linner $here; probe game -DWITH_LIBRARY -lone $here
              wrap game data plugin.so 2> log; rm -r data *.so
              bare read ^/data/a call - descriptors - load ^/plugin.so exec ^/game call -
              XDG_CACHE_HOME=$PWD/cache root/app call -"
        ),
    );
    assert_eq!(said, "packed inner 0,1,2, inner inner inner");
}

fn a_windows_program_keeps_its_looks_and_its_dlls(dir: &Scratch) {
    dir.write("data/a", "packed");
    dir.write("app.manifest", r#"<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0"/>"#);
    dir.write("app.png", include_bytes!("icon.png"));
    let build = format!(
        "{SHARED_CACHE}; CC=x86_64-w64-mingw32-gcc; library dlls/Inner.dll -DFUNCTION=inner -DTEXT=inner
         library one.dll -DINNER=inner dlls/Inner.dll; $CC -Wall -municode '{SOURCES}/windows.c' one.dll -o game.exe
         ingrain winres game.exe --icon app.png --manifest app.manifest --info FileVersion=1.2.3 --subsystem windows"
    );
    run(dir, &build);
    let wrap = r#"ingrain wrap game.exe data --library-path dlls --arg '{app}/data/a' --arg 'a "b" c\' --env MODE=set -o out/app"#;
    run(dir, &format!("{SHARED_CACHE}; mkdir out; {wrap} 2> log; rm -r data dlls"));
    dir.refuses(&script(&format!("{SHARED_CACHE}; ingrain wrap game.exe -o app")), 1, &["one.dll", "Inner.dll"]);
    let (status, said, _) = dir.try_wine("out/app.exe 'two words' ü");
    let said = String::from_utf8_lossy(&said).replace("\r\n", "|");
    assert_eq!((status, &*said), (Some(7), r#"packed|a "b" c\|two words|ü|inner|set|"#));

    let looks = |file: &str| {
        dir.sh(&format!(
            "x86_64-w64-mingw32-objdump -p {file} | grep ^Subsystem; x86_64-w64-mingw32-windres {file} -O rc"
        ))
    };
    assert!(looks("game.exe").contains("1.2.3") && looks("game.exe").contains("ICON"));
    assert_eq!(looks("out/app.exe"), looks("game.exe"));
}

fn a_go_program_finds_its_data_static_or_not(dir: &Scratch) {
    dir.write("data", "packed\n");
    dir.write("main.go", include_str!("beside.go"));
    let said = run(
        dir,
        &format!(
            "export GOCACHE='{}/go' GOPATH=$PWD/go; mkdir root/tmp
             for mode in exe pie; do go-current build -buildmode=$mode -o game main.go; wrap game data; bare; done",
            env!("CARGO_TARGET_TMPDIR")
        ),
    );
    assert_eq!(said, "packed packed");
    dir.refuses("ingrain wrap game $PWD/data -o app", 1, &["a Go program is unpacked"]);
}
