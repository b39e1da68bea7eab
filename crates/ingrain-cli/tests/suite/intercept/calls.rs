//! Every call, in every kind of build.

use std::collections::BTreeSet;

use super::{FOLDER, PROGRAMS, STRICT, write_tree};
use crate::support::{Scratch, Suite, cases};

/// Each way to build a program: its name, what it needs, and the compiler's command.
const BUILDS: [(&str, &str, &str); 12] = [
    ("glibc", "cc", "cc"),
    ("fortified_64", "cc", "cc -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64"),
    ("gcc_lto", "cc make", "cc -O1 -flto=auto -fvisibility=hidden -Wl,--gc-sections"),
    ("clang_lto", "clang-19 ld.lld-19", "clang-19 -O1 -flto -fuse-ld=lld -Wl,--gc-sections -Qunused-arguments"),
    ("gcc_asan", "cc sanitizers:cc", "cc -fsanitize=address,undefined -fno-sanitize-recover=all"),
    ("clang_asan", "clang-19 sanitizers:clang-19", "clang-19 -fsanitize=address,undefined -fno-sanitize-recover=all"),
    ("clang_msan", "clang-19 links:clang-19,-fsanitize=memory", "clang-19 -fsanitize=memory"),
    ("clang_tsan", "clang-19 links:clang-19,-fsanitize=thread", "clang-19 -fsanitize=thread"),
    ("glibc_static", "cc links:cc,-static", "cc -O1 -D_FORTIFY_SOURCE=2 -static"),
    ("glibc_static_lto", "cc make links:cc,-static", "cc -O1 -flto=auto -static"),
    ("musl", "musl-gcc", "musl-gcc"),
    ("musl_static", "musl-gcc", "musl-gcc -static"),
];

pub fn register(suite: &mut Suite) {
    for (name, needs, compiler) in BUILDS {
        let name = format!("intercept::calls::each_call_answers_as_on_a_real_folder::{name}");
        let slow = if compiler.contains("-O") { " env:INGRAIN_SLOW_TESTS" } else { "" };
        let needs = format!("host:linux {needs}{slow}");
        suite.add(&name, &needs, move |dir| each_call_answers_as_on_a_real_folder(dir, compiler));
    }
    cases!(suite, "host:linux cc musl-gcc python3": every_function_with_a_path_is_wrapped_or_has_a_reason);
}

/// The program starts deep in the scratch folder, so that no ".." reaches a folder that changes.
fn each_call_answers_as_on_a_real_folder(dir: &Scratch, compiler: &str) {
    write_tree(dir);
    let wrap = if compiler.contains("-static") { "@ingrain_intercept.flags" } else { "" };
    let pack = "ingrain pack tree -o assets.o --executable tool --compress a=gzip --standalone --intercept";
    let start = dir.sh("pwd -P").trim().to_owned() + "/1/2/3/4/5/6/7/8";
    dir.sh(&format!(
        "chmod +x tree/tool; {pack} data; {compiler} {STRICT} -c '{PROGRAMS}/calls.c'; {compiler} calls.o -o ordinary
         {compiler} {STRICT} {wrap} -c ingrain_*.c"
    ));
    let loose = "mkdir -p data/own data/sub; echo loose >data/loose; echo own >data/own/a; ln -s own data/link";
    let layouts = [
        ("data".into(), ""),
        ("data".into(), loose),
        (format!("{start}/opt/data"), ""),
        (format!("{start}/data"), loose),
    ];
    // Link-time optimisation compiles everything again for each.
    let skipped = if compiler.contains("-flto") { 3 } else { 0 };
    for (seed, (path, on_disk)) in layouts.iter().enumerate().skip(skipped) {
        // After a failure, freopen loses its FILE.
        let run = |program: &str, prepare: &str| {
            dir.sh(&format!(
                "top=$PWD; rm -rf 1; mkdir -p {start}; cd {start}; {prepare}\n{on_disk}
                 ASAN_OPTIONS=detect_leaks=0 $top/{program} {seed} {path}"
            ))
        };
        dir.sh(&format!(
            "{pack} {path}; {compiler} {STRICT} {wrap} calls.o ingrain_*.o assets_intercept.c assets.o -o packed"
        ));
        let expected = run("ordinary", &format!("mkdir -p {path}; cp -a $top/tree/. {path}"));
        let got = run("packed", "");
        assert!(expected.matches(" file ").count() > 100);
        expected.lines().zip(got.lines()).for_each(|(expected, got)| assert_eq!(got, expected, "at {path}; {on_disk}"));
        assert_eq!(got.len(), expected.len());
    }
}

fn every_function_with_a_path_is_wrapped_or_has_a_reason(dir: &Scratch) {
    write_tree(dir);
    dir.sh("ingrain pack tree -o assets.o --intercept data");
    let defined = |compiler: &str, flags: &str| -> BTreeSet<String> {
        let script = format!(
            "{compiler} {flags} -c ingrain_intercept.c; nm ingrain_intercept.o | sed -n '/ ingrain_own_/d; s/.* [TW] //p'"
        );
        dir.sh(&script).lines().map(|name| name.trim_start_matches("__wrap_").to_owned()).collect()
    };
    let reasons = include_str!("unwrapped.txt").lines().filter(|line| !line.starts_with('#'));
    let excused: BTreeSet<_> = reasons.flat_map(str::split_whitespace).collect();
    let exports = dir
        .sh(&format!("python3 '{FOLDER}/exports.py' $(cc -print-file-name=libc.so.6) /lib/ld-musl-$(uname -m).so.1"));
    for (library, compiler) in [("glibc ", "cc"), ("musl ", "musl-gcc")] {
        let wrapped = defined(compiler, "");
        let takers: Vec<_> = exports.lines().filter_map(|line| line.strip_prefix(library)).collect();
        assert!(takers.len() > 100 && takers.contains(&"mkfifoat") && takers.contains(&"posix_spawnp"));
        let missed: Vec<_> =
            takers.iter().filter(|name| !wrapped.contains(**name) && !excused.contains(*name)).collect();
        assert!(missed.is_empty(), "{library}{missed:?}");
        // These take no path, and are wrapped for the functions that they find.
        assert!(wrapped.iter().all(|name| ["dlsym", "dlvsym"].contains(&&**name) || !excused.contains(name.as_str())));
    }

    let table = dir.text("ingrain_intercept.flags");
    let listed: BTreeSet<_> =
        table.lines().filter_map(|line| Some(line.strip_prefix("-Wl,--wrap=")?.to_owned())).collect();
    assert_eq!(listed, &defined("cc", "-DINGRAIN_WRAP") | &defined("musl-gcc", "-DINGRAIN_WRAP"));
}
