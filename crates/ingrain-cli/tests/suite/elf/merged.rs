//! Programs whose linker script leaves no note or section of ours.

use super::toolchain::HOST;
use super::{assert_prints_samples, replace, write_samples};
use crate::support::{Scratch, Suite, cases, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, HOST: data_in_rodata_is_found_and_updated, a_program_held_as_plain_data_keeps_its_anchors);
}

fn link(dir: &Scratch, flags: &str, objects: &str) {
    let script = dir.sh(&format!("ld {flags} --verbose | sed '1,/^=====/d; /^=====/,$d'"));
    let merged = script.replace("*(.rodata .rodata.*", "*(.rodata .note.ingrain .ingrain.* .rodata.*");
    dir.write("merge.ld", merged);
    dir.sh(&format!("ingrain embed a b --updatable -o data.o && clang-19 {flags} -T merge.ld main.c {objects} -o app"));
    assert!(!dir.sh("readelf -SW app").contains("ingrain"));
}

fn data_in_rodata_is_found_and_updated(dir: &Scratch) {
    for (flags, strip) in [("-no-pie", "true"), ("-pie", "strip"), ("-pie", "llvm-objcopy-19 --strip-sections")] {
        write_samples(dir, 1000, 100);
        link(dir, flags, "data.o");
        dir.sh(&format!("{strip} app"));
        for (name, size) in [("a", 900), ("b", 50_000), ("a", 70_000)] {
            replace(dir, "app", name, size);
            assert_prints_samples(dir, "ingrain verify app && ./app");
        }
    }
}

fn a_program_held_as_plain_data_keeps_its_anchors(dir: &Scratch) {
    write_samples(dir, 1000, 100);
    dir.write("empty.c", programs::EMPTY);
    dir.sh("ingrain embed inner=empty.c --updatable -o inner.o && clang-19 empty.c inner.o -o inner");
    dir.sh("ingrain embed program=inner object=inner.o -o held.o && clang-19 empty.c held.o -o installer");
    dir.refuses("ingrain list installer", 1, &["holds no bundle"]);

    link(dir, "-pie", "data.o held.o");
    replace(dir, "app", "a", 50_000);
    assert_prints_samples(dir, "./app");
    dir.refuses("ingrain cat app --name inner", 1, &["only 'a', 'b'"]);
}
