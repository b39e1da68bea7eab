//! COFF objects are right with each linker.

use super::toolchain::{BFD, LINKED, RUN, Toolchain};
use super::{SAMPLES, embed_samples, judge, matrix};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    matrix!(suite, RUN;
        a_program_prints_the_bytes,
        only_unused_plain_resources_are_dropped,
        two_resources_of_one_name_do_not_link,
        exports_reach_another_image,
        very_many_resources_share_sections,
    );
    matrix!(suite, LINKED; anchors_lead_to_the_bytes);
    matrix!(suite, RUN.into_iter().chain(LINKED); only_exported_symbols_leave_a_dll);
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc wine": writable_data_can_be_written_beside_the_c_library);
    cases!(suite, "host:any": what_windows_cannot_hold_is_refused);
}

fn a_program_prints_the_bytes(dir: &Scratch, toolchain: Toolchain) {
    for flags in ["", "--updatable"] {
        let expected = embed_samples(dir, toolchain, &format!("-o data.o --align 4096 {flags}"));
        toolchain.link_printer(dir, &SAMPLES, "-DALIGN=4096", "data.o");
        assert!(dir.wine("app.exe") == expected, "{flags}");
    }
}

/// On i386 this links with `/SAFESEH`.
fn anchors_lead_to_the_bytes(dir: &Scratch, toolchain: Toolchain) {
    let expected = embed_samples(dir, toolchain, "-o data.o --updatable");
    toolchain.link_printer(dir, &SAMPLES, "", "data.o");
    assert!(judge(dir, "app.exe anchors") == expected);
}

fn only_unused_plain_resources_are_dropped(dir: &Scratch, toolchain: Toolchain) {
    embed_samples(dir, toolchain, "-o data.o");
    toolchain.embed(dir, "kept=f3 --updatable -o kept.o");
    toolchain.embed(dir, "named=f2 --section 'mine$sorted' -o named.o");
    toolchain.link_printer(dir, &["f4"], "", "data.o kept.o named.o");
    assert!(dir.size("app.exe") < dir.size("f5"));
    assert_eq!(judge(dir, "app.exe anchors"), dir.read("f3"));
    assert_eq!(judge(dir, "app.exe section mine"), dir.read("f2"));
    assert!(!dir.sh("llvm-readobj-19 --sections app.exe").contains(".vectors"));
}

fn two_resources_of_one_name_do_not_link(dir: &Scratch, toolchain: Toolchain) {
    embed_samples(dir, toolchain, "-o data.o");
    toolchain.embed(dir, "f1=f2 -o other.o");
    let output = dir.try_sh(&toolchain.link("data.o other.o", "both.dll"));
    let message = String::from_utf8_lossy(&output.stderr);
    let words = toolchain.pick(["multiple definition of `f1'", "duplicate symbol: f1", "duplicate symbol: f1"]);
    assert!(!output.status.success() && message.contains(words), "{message}");
}

fn only_exported_symbols_leave_a_dll(dir: &Scratch, toolchain: Toolchain) {
    dir.write("file", "text");
    // Keywords of the language in which linkers read directives.
    for (flags, expected) in [("", ""), ("--export", "DATA DATA_size data data_size ")] {
        toolchain.embed(dir, &format!("DATA=file data=file -o data.o {flags}"));
        dir.sh(&toolchain.link("data.o", "data.dll"));
        assert_eq!(dir.sh("llvm-readobj-19 --coff-exports data.dll | sed -n 's/ *Name: //p' | tr '\\n' ' '"), expected);
    }
}

fn exports_reach_another_image(dir: &Scratch, toolchain: Toolchain) {
    let expected = embed_samples(dir, toolchain, "-o data.o --export");
    dir.sh(&toolchain.link("data.o", "data.dll"));
    toolchain.link_printer(
        dir,
        &SAMPLES,
        "-DINGRAIN_DLLIMPORT",
        toolchain.pick(["data.dll.a", "data.dll.a", "data.lib"]),
    );
    assert!(dir.wine("app.exe") == expected);
}

fn very_many_resources_share_sections(dir: &Scratch, toolchain: Toolchain) {
    (0..7).for_each(|n| dir.write(format!("f{n}"), noise(n, 3 + n as usize)));
    dir.write("list", (0..3000).map(|n| format!("r{n}=f{}\n", n % 7)).collect::<String>());
    for flags in ["", "--updatable"] {
        toolchain.embed(dir, &format!("@list -o data.o {flags}"));
        let count = dir.sh("llvm-readobj-19 --file-headers data.o | sed -n 's/ *SectionCount: //p'");
        assert!(count.trim().parse::<u32>().unwrap() < 2100, "{count}");
        toolchain.link_printer(dir, &["r0", "r1", "r1501", "r2999"], "", "data.o");
        assert_eq!(dir.wine("app.exe"), dir.sh_bytes("cat f0 f1 f3 f3"), "{flags}");
    }
}

fn writable_data_can_be_written_beside_the_c_library(dir: &Scratch) {
    dir.write("word", "hello");
    BFD.embed(dir, "word --writable");
    dir.write("main.c", include_str!("writable.c"));
    dir.sh("x86_64-w64-mingw32-gcc -Wall -Werror -Wl,--fatal-warnings main.c word.o");
    assert_eq!(dir.wine("a.exe"), b"jello");
}

fn what_windows_cannot_hold_is_refused(dir: &Scratch) {
    dir.write("small", "text");
    dir.sparse("large", 2_100_000_000);
    let embed = "ingrain embed --target x86_64-pc-windows-msvc";
    dir.refuses(&format!("{embed} large"), 1, &["limit is 1900 MiB"]);
    dir.refuses(&format!("{embed} small --align 8192"), 1, &["limit is 4096"]);
    dir.refuses(&format!("{embed} small --section .ninechar"), 1, &["limit is 8"]);
    dir.refuses(&format!("{embed} small --section .drectve"), 2, &["meaning to the linker"]);
}
