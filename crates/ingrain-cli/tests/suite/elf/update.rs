//! Payloads grow and shrink, in every kind of link.

use super::toolchain::{self, HOST, Toolchain, each};
use super::{assert_no_new_complaints, assert_prints_samples, complaints, replace, write_samples};
use crate::support::{Scratch, Suite, cases, noise, programs};

pub fn register(suite: &mut Suite) {
    each(suite, "update::payloads_grow_and_shrink", "", toolchain::all(), payloads_grow_and_shrink);
    let pie = || toolchain::glibc(&["pie"]);
    each(suite, "update::a_shared_library_grows", "", pie(), a_shared_library_grows);
    each(suite, "update::hardening_and_the_build_id_stay", "", pie(), hardening_and_the_build_id_stay);
    each(suite, "update::a_large_bss_costs_nothing", "", pie(), a_large_bss_costs_nothing);
    each(suite, "update::payloads_leave_a_shared_section", "objcopy", pie(), payloads_leave_a_shared_section);
    cases!(suite, HOST:
        a_hundred_updates_are_no_larger_than_one,
        more_payloads_move_than_there_can_be_segments,
        a_large_alignment_is_kept,
        an_embedded_program_keeps_its_anchors_to_itself,
        a_moved_payload_is_read_only,
        far_payloads_move,
    );
    cases!(suite, "host:linux clang-19 ld.lld-19 llvm-objcopy-19": firmware_changes_within_its_reserve);
    cases!(suite, "host:linux-x86_64 cc ld.gold": with_code_after_the_headers_the_advice_works);
    cases!(suite, "host:linux clang-19 aarch64-linux-gnu-ld readelf": bti_stays);
}

pub fn link(dir: &Scratch, tools: &Toolchain, flags: &str) {
    let Toolchain { target, cc, .. } = tools;
    dir.sh(&format!("ingrain embed a b --updatable --target {target} -o data.o && {cc} {flags} main.c data.o -o app"));
}

fn link_natively(dir: &Scratch, embed: &str) {
    dir.sh(&format!("ingrain embed {embed} --updatable -o data.o && clang-19 main.c data.o -o app"));
}

/// The most that two payloads may add to the size of a fresh link.
fn slack(dir: &Scratch) -> u64 {
    let aligns = dir.sh("readelf -lW app | awk '$1 == \"LOAD\" { print $NF }'");
    let align = aligns.lines().map(|align| u64::from_str_radix(&align[2..], 16).unwrap()).max().unwrap();
    2 * (65536 + 2 * align)
}

fn payloads_grow_and_shrink(dir: &Scratch, tools: &Toolchain) {
    let Toolchain { run, strip, .. } = tools;
    write_samples(dir, 700_000, 100);
    link(dir, tools, "");
    let (overhead, before) = (dir.size("app") - 700_100, complaints(dir, "app"));

    for (name, size) in [("b", 90_001), ("a", 17), ("b", 0), ("a", 30_000)] {
        replace(dir, "app", name, size);
        assert_prints_samples(dir, &format!("{run} ./app"));
        assert!(dir.size("app") <= overhead + dir.size("a") + dir.size("b") + slack(dir));
    }
    assert_no_new_complaints(dir, "app", &before);
    assert_prints_samples(dir, &format!("{} app -o stripped && {run} ./stripped", tools.other_strip()));
    assert_prints_samples(dir, &format!("{strip} app && {run} ./app"));
    replace(dir, "app", "b", 5000);
    assert_prints_samples(dir, &format!("ingrain verify app && {run} ./app"));
}

fn a_shared_library_grows(dir: &Scratch, tools: &Toolchain) {
    write_samples(dir, 100_000, 100);
    let cc = tools.cc.replace("-fPIE -pie", "");
    dir.sh(&format!("ingrain embed a b --updatable --export -o data.o && {cc} -shared data.o -o libdata.so"));
    dir.sh(&format!("{cc} -fno-pic -no-pie main.c ./libdata.so -o app"));
    let before = complaints(dir, "libdata.so");
    replace(dir, "libdata.so", "a", 10);
    replace(dir, "libdata.so", "b", 200_000);
    assert_no_new_complaints(dir, "libdata.so", &before);
    assert_prints_samples(dir, "./app");
    assert_prints_samples(dir, "strip libdata.so && ./app");
}

fn hardening_and_the_build_id_stay(dir: &Scratch, tools: &Toolchain) {
    write_samples(dir, 100_000, 100);
    // The system's start files may lack the mark, and would take it from the whole program.
    dir.write("main.c", programs::NO_LIBC);
    link(dir, tools, "-fcf-protection=full -nostartfiles -e start -Wl,-z,relro,-z,now");
    let marks = "readelf -nW app | grep -E 'Build ID|IBT, SHSTK'; \
                 readelf -lW app | awk '/GNU_RELRO|GNU_STACK/ { $2 = \"\"; print } /GNU_PROPERTY/ { print $1, $5 }'";
    let before = dir.sh(marks);
    assert!(["Build ID", "IBT, SHSTK", "GNU_RELRO"].iter().all(|mark| before.contains(mark)), "{before}");
    replace(dir, "app", "a", 200_000);
    assert_eq!(dir.sh(marks), before);
    // The loader reads the mark through the program headers, and not through a section.
    dir.sh("llvm-objcopy-19 --strip-sections app && readelf -n app 2> log | grep 'IBT, SHSTK'");
}

fn bti_stays(dir: &Scratch) {
    write_samples(dir, 100_000, 100);
    dir.write("main.c", programs::NO_LIBC);
    dir.sh("ingrain embed a b --updatable --target aarch64-linux-gnu -o data.o && \
            clang-19 --target=aarch64-linux-gnu -mbranch-protection=standard -nostdlib -e start main.c data.o -o app");
    replace(dir, "app", "a", 200_000);
    let headers = dir.sh("readelf -lnW app");
    assert!(headers.contains("AArch64 feature: BTI"), "{headers}");
    assert!(headers.lines().filter(|line| line.ends_with("  .note.gnu.property ")).count() == 2, "{headers}");
}

fn a_large_bss_costs_nothing(dir: &Scratch, tools: &Toolchain) {
    write_samples(dir, 10, 100);
    dir.write("big.c", include_str!("programs/large_bss.c"));
    link(dir, tools, "big.c");
    replace(dir, "app", "a", 100_000);
    assert_prints_samples(dir, "./app");
    assert!(dir.size("app") < 200_000);
}

/// As a linker script would have it: payloads with other data before, between and after them.
fn payloads_leave_a_shared_section(dir: &Scratch, tools: &Toolchain) {
    write_samples(dir, 300_000, 200_000);
    dir.write("after.c", "const char after[] = \"kept\";\n");
    dir.sh("ingrain embed a b --updatable -o data.o");
    dir.sh("objcopy --rename-section .ingrain.a=.rodata.a1 --rename-section .ingrain.b=.rodata.b1 data.o");
    dir.sh(&format!("{} main.c data.o after.c -o app", tools.cc));
    let before = complaints(dir, "app");
    for name in ["a", "b"] {
        replace(dir, "app", name, 1000);
        assert_prints_samples(dir, "./app");
    }
    assert_no_new_complaints(dir, "app", &before);
    assert!(dir.size("app") < 50_000);
    assert!(dir.sh("objdump -t app | grep 'a.payload'").contains(".ingrain.a\t00000000000003e9"));
    assert_prints_samples(dir, "strip app && grep -q kept app && ./app");
}

fn a_hundred_updates_are_no_larger_than_one(dir: &Scratch) {
    write_samples(dir, 50_000, 70_000);
    link_natively(dir, "a b");
    let both = "ingrain update app --name a a && ingrain update app --name b b";
    write_samples(dir, 123_456, 654);
    dir.sh(&format!("{both} && cp app once"));
    dir.write("noise", noise(3, 300_000));
    dir.sh("for n in {1..50}; do for name in a b; do \
            head -c $((n * 37813 % 300000)) noise > next; ingrain update app --name $name next; done; done");
    dir.sh(both);
    assert!(dir.size("app") <= dir.size("once"));
    assert_prints_samples(dir, "./app");
}

/// Linux takes no more than 73 program headers, and to give back each payload's space takes one.
fn more_payloads_move_than_there_can_be_segments(dir: &Scratch) {
    let names: Vec<_> = (0..70).map(|n| format!("f{n}")).collect();
    crate::embed::write_printer(dir, &names.iter().map(String::as_str).collect::<Vec<_>>());
    dir.write("small", "x");
    let all = names.iter().map(|name| format!("{name}=old spacer_{name}=small ")).collect::<String>();
    dir.write("old", noise(1, 9000));
    link_natively(dir, &all);
    dir.sh("for n in {0..69}; do seq $n 9999 > new$n; ingrain update app --name f$n new$n; done");
    assert!(dir.sh_bytes("./app") == dir.sh_bytes("cat new{0..69}"));
    assert!(dir.sh("readelf -h app | grep 'Number of program'").ends_with(" 73\n"));
}

fn a_large_alignment_is_kept(dir: &Scratch) {
    write_samples(dir, 10, 100);
    dir.write("main.c", dir.text("main.c").replace("% 16", "% 262144"));
    link_natively(dir, "a b --align 262144");
    replace(dir, "app", "b", 300_000);
    replace(dir, "app", "a", 20_000);
    assert_prints_samples(dir, "./app");
}

fn an_embedded_program_keeps_its_anchors_to_itself(dir: &Scratch) {
    write_samples(dir, 10, 100);
    link_natively(dir, "a b");
    dir.sh("mv app a");
    dir.write("b", noise(3, 100));
    link_natively(dir, "a b");
    replace(dir, "app", "b", 20_000);
    assert_prints_samples(dir, "./app");
}

fn a_moved_payload_is_read_only(dir: &Scratch) {
    write_samples(dir, 10, 100);
    dir.write("main.c", include_str!("programs/write_if_asked.c"));
    link_natively(dir, "a b");
    replace(dir, "app", "a", 100_000);
    dir.sh("./app");
    assert_eq!(dir.try_sh("ulimit -c 0; ./app write || exit $?").status.code(), Some(139));
}

/// They lie in `.lrodata`, in one section, and with GNU ld above `.bss`.
fn far_payloads_move(dir: &Scratch) {
    write_samples(dir, 100_000, 100);
    // A small stand-in for what `embed` writes near 2 GiB: the same names and the same flag.
    dir.sh("ingrain embed a b --updatable -o data.o");
    let far = |name| format!("--rename-section .ingrain.{name}=.lrodata.{name},alloc,readonly,large");
    dir.sh(&format!("llvm-objcopy-19 {} {} data.o", far("a"), far("b")));
    for linker in ["bfd", "lld"] {
        write_samples(dir, 100_000, 100);
        dir.sh(&format!("clang-19 -fuse-ld={linker} main.c data.o -o app && readelf -SW app | grep ' .lrodata '"));
        replace(dir, "app", "a", 10);
        replace(dir, "app", "b", 7000);
        assert!(dir.size("app") < 40_000);
        assert_prints_samples(dir, "./app");
        assert_prints_samples(dir, "strip app && ./app");
    }
}

fn with_code_after_the_headers_the_advice_works(dir: &Scratch) {
    write_samples(dir, 10, 100);
    let link = "--updatable -o data.o && cc -fuse-ld=gold -Wl,--rosegment main.c data.o -o app";
    dir.sh(&format!("ingrain embed a b {link}"));
    dir.write("new", noise(3, 50_000));
    dir.refuses("ingrain update app --name a new", 1, &["app", "'.init'", "--reserve 49K"]);
    dir.sh(&format!("ingrain embed a b --reserve 49K {link}"));
    for size in [50_000, 3] {
        replace(dir, "app", "a", size);
        assert_prints_samples(dir, "./app");
    }
}

fn firmware_changes_within_its_reserve(dir: &Scratch) {
    write_samples(dir, 100, 0);
    dir.write("main.c", include_str!("programs/last_byte.c"));
    let build = "ingrain embed a --updatable --reserve 4K --target thumbv7em-none-eabihf -o data.o && \
                 clang-19 --target=thumbv7em-none-eabihf -ffreestanding -c main.c && ld.lld-19 -s main.o data.o -o";
    dir.sh(&format!("{build} app"));
    replace(dir, "app", "a", 4096);
    assert!(dir.read("app") == dir.sh_bytes(&format!("{build} fresh && cat fresh")));
    dir.write("a", noise(9, 5000));
    dir.refuses("ingrain update app --name a a", 1, &["app", "--reserve"]);
}
