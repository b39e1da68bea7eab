//! Linkers that fold sections of equal contents into one.

use super::{assert_prints_samples, write_samples};
use crate::support::{Scratch, Suite, cases, noise};

const ICF: &str = "-Wl,--icf=all,--ignore-data-address-equality";
/// Leaves an object as the first release wrote it.
const ALLOW_FOLDING: &str = "llvm-objcopy-19 -w -R '.rela.ingrain.*' -R .rela.rodata.a -R .rela.rodata.b data.o";

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux-x86_64 clang-19 llvm-objcopy-19 mold mold-current ld.lld-19":
        equal_payloads_are_not_folded,
        a_folded_payload_moves_and_leaves_the_other,
        a_payload_that_is_also_a_constant_moves_and_leaves_it,
        folded_firmware_is_refused_with_advice_that_works,
    );
}

/// Where the payloads of `app` start, each place once.
fn places(dir: &Scratch) -> usize {
    dir.sh("grep -obaF placeholder app").lines().count()
}

fn write_twins(dir: &Scratch) {
    write_samples(dir, 0, 0);
    dir.sh("echo placeholder | tee a > b");
}

fn equal_payloads_are_not_folded(dir: &Scratch) {
    write_twins(dir);
    for linker in ["mold", "mold-current", "ld.lld-19"] {
        for place in ["", "--section .data_of_mine"] {
            dir.sh(&format!("ingrain embed a b --updatable {place} -o data.o"));
            dir.sh(&format!("clang-19 --ld-path={linker} {ICF} main.c data.o -o app"));
            assert_eq!(places(dir), 2, "{linker} {place}");
        }
    }
}

fn a_folded_payload_moves_and_leaves_the_other(dir: &Scratch) {
    for (order, size) in [(["a", "b"], 4), (["b", "a"], 50_000)] {
        write_twins(dir);
        dir.sh(&format!("ingrain embed a b --updatable -o data.o && {ALLOW_FOLDING}"));
        dir.sh(&format!("clang-19 -fuse-ld=mold {ICF} main.c data.o -o app"));
        assert_eq!(places(dir), 1);
        for (seed, name) in (1..).zip(order) {
            dir.write(name, noise(seed, size));
            assert_prints_samples(dir, &format!("ingrain update app --name {name} {name}\ningrain verify app\n./app"));
        }
    }
}

fn a_payload_that_is_also_a_constant_moves_and_leaves_it(dir: &Scratch) {
    dir.write("a", "placeholder\n");
    dir.write("main.c", include_str!("programs/constant_twin.c"));
    dir.sh(&format!("ingrain embed a --updatable -o data.o && {ALLOW_FOLDING}"));
    dir.sh(&format!("clang-19 -Wall -fdata-sections -fuse-ld=mold {ICF} main.c data.o -o app"));
    assert_eq!(places(dir), 1);
    assert_eq!(dir.sh("echo new > a && ingrain update app --name a a && ./app"), "placeholder\nnew\n");
}

fn folded_firmware_is_refused_with_advice_that_works(dir: &Scratch) {
    write_twins(dir);
    dir.write("main.c", include_str!("programs/firmware_twins.c"));
    dir.write("new", "new");
    dir.sh("ingrain embed a b --updatable --target aarch64-none-elf -o data.o");
    dir.sh(&format!("{ALLOW_FOLDING} && clang-19 --target=aarch64-none-elf -ffreestanding -c main.c"));
    dir.sh("ld.lld-19 -s --icf=all --ignore-data-address-equality main.o data.o -o app");
    dir.refuses("ingrain update app --name a new", 1, &["app", "'b'", "without --icf"]);
    dir.sh("ld.lld-19 -s main.o data.o -o app && ingrain update app --name a new");
    assert_eq!(dir.sh("ingrain cat app --name a && ingrain cat app --name b"), "newplaceholder\n");
}
