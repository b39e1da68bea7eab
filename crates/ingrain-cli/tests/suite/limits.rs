//! Each limit in docs/limits.md, from just above, with little memory, processor time and disk.

use crate::support::{Scratch, Suite, cases, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": sizes, names_and_alignments, argument_files);
    cases!(suite, "host:linux env:INGRAIN_SLOW_TESTS": counts_of_resources);
    cases!(suite, "host:linux cc": injected_data);
    cases!(suite, "env:INGRAIN_HUGE_TESTS host:linux": counts_of_files_and_folders);
}

const MIB: u64 = 1 << 20;
const WINDOWS: &str = "--target x86_64-pc-windows-msvc";
const APPLE: &str = "--target arm64-apple-macos11";

#[track_caller]
fn refused(dir: &Scratch, memory_in_mib: u64, arguments: &str, limit: &str) {
    let caps = format!("ulimit -d {} -t 120 -f 1024", memory_in_mib << 10);
    dir.refuses(&format!("{caps}; ingrain {arguments}"), 1, &[limit]);
}

fn sizes(dir: &Scratch) {
    for (size, arguments, limit) in [
        (128 << 30, "embed f --target x86_64-linux-gnu".into(), "128 GiB"),
        (128 << 30, "pack f -o a.ingrain".into(), "128 GiB"),
        (1900 * MIB, "embed f --target i686-linux-gnu".into(), "1900 MiB"),
        (1900 * MIB, format!("embed f {WINDOWS}"), "1900 MiB"),
        (1900 * MIB, format!("embed f {WINDOWS} -o a.res"), "1900 MiB"),
        (1900 * MIB, format!("embed f {WINDOWS} -o a.dll"), "1900 MiB"),
        (1900 * MIB, format!("pack f {APPLE}"), "1900 MiB"),
        (1900 * MIB, "embed f --target thumbv7em-none-eabi -o a.a".into(), "1900 MiB"),
        (1900 * MIB, "embed f --target wasm32".into(), "1900 MiB"),
        (1536 * MIB, "embed f -o a.c".into(), "1.5 GiB"),
        (9_999_999_999, "embed f --target x86_64-linux-gnu -o a.a".into(), "9999999999"),
        (
            (4 << 30) / 3,
            format!("embed f {APPLE} --target x86_64-apple-macos11 --target arm64e-apple-macos11"),
            "4 GiB",
        ),
    ] {
        dir.sparse("f", size + 1);
        refused(dir, 64, &arguments, limit);
    }
}

fn names_and_alignments(dir: &Scratch) {
    dir.write("f", "data");
    let [symbol, path] = [1025, 4097].map(|len| "a".repeat(len));
    refused(dir, 64, &format!("embed {symbol}=f -o a.o"), "1024");
    refused(dir, 64, &format!("pack {path}=f -o a.o"), "4096");
    refused(dir, 64, &format!("pack {}f=f -o a.o", "a/".repeat(256)), "256");
    for (target, most) in [(WINDOWS, 4096), (APPLE, 16384), ("--target wasm32", 65536)] {
        dir.sh(&format!("ingrain embed f {target} --align {most} -o a.o"));
        refused(dir, 64, &format!("embed f {target} --align {} -o a.o", 2 * most), &format!("limit is {most}"));
    }
    refused(dir, 64, "embed f --target x86_64-linux-gnu --align 512M", "limit is 268435456");
}

fn counts_of_resources(dir: &Scratch) {
    dir.write("f", "data");
    for (most, flags) in
        [(1_000_000, "a.o".into()), (65_535, format!("a.res {WINDOWS}")), (65_535, format!("a.dll {WINDOWS}"))]
    {
        dir.write("list", (0..=most).map(|n| format!("f{n}=f\n")).collect::<String>());
        refused(dir, 1024, &format!("embed @list -o {flags}"), &most.to_string());
    }
}

fn argument_files(dir: &Scratch) {
    dir.sparse("list", 256 * MIB + 1);
    refused(dir, 1024, "embed @list", "256 MiB");
}

fn injected_data(dir: &Scratch) {
    dir.write("main.c", programs::FUSED);
    dir.sh("cc main.c -o app");
    dir.sparse("f", 4 << 30);
    refused(dir, 64, "inject app BLOB f --sentinel-fuse FUSE_OF_THE_TEST", "4 GiB");
}

/// Links make a few thousand names into millions.
fn counts_of_files_and_folders(dir: &Scratch) {
    for (kind, make) in [("files", "touch"), ("folders", "mkdir")] {
        dir.sh(&format!(
            "mkdir {kind} all-{kind} && {make} {kind}/{{1..2000}} && {make} all-{kind}/last
             for n in {{1..1000}}; do ln -s ../{kind} all-{kind}/$n; done"
        ));
        refused(dir, 1024, &format!("pack all-{kind} -o a.o"), &format!("2000000 {kind}"));
    }
}
