//! Very small, very many and very large.

use super::linking::LINKERS;
use super::{printed, write_printer};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc":
        a_small_file_gives_a_small_object,
        twenty_thousand_files_need_few_descriptors,
        memory_does_not_grow_with_the_file,
    );
    cases!(suite, "host:linux clang-19 ld.bfd ld.lld-19 readelf": seventy_thousand_sections_link);
    for (linker, program) in [LINKERS[0], LINKERS[2]] {
        let needs = format!("env:INGRAIN_HUGE_TESTS host:linux-x86_64 clang++-19 {program}");
        let name = format!("embed::scale::gigabytes_link_into_a_pie_that_can_throw::{linker}");
        suite.add(&name, &needs, move |dir| gigabytes_link_into_a_pie_that_can_throw(dir, linker));
    }
}

fn a_small_file_gives_a_small_object(dir: &Scratch) {
    dir.write("f", noise(1, 1024));
    dir.sh("ingrain embed f");
    assert!(dir.size("f.o") < 3 << 10, "{}", dir.size("f.o"));
}

fn twenty_thousand_files_need_few_descriptors(dir: &Scratch) {
    (0..20_000).for_each(|n| dir.write(format!("in/f{n}"), format!("<{n}>")));
    dir.sh("ulimit -n 256; ingrain embed in/* -o data.o");
    assert_eq!(printed(dir, &["f0", "f9999", "f19999"]), b"<0><9999><19999>");
}

/// Past 65,279, ELF keeps section numbers in a table of their own.
fn seventy_thousand_sections_link(dir: &Scratch) {
    dir.write("a", "first");
    dir.write("z", "last");
    dir.write("list", (0..70_000).map(|n| format!("f{n}=a\n")).collect::<String>());
    dir.sh("ingrain embed @list z -o data.o");
    let sections = dir.sh("readelf -h data.o | sed -n 's/.*Number of section headers: *0 (\\(.*\\))/\\1/p'");
    assert!(sections.trim().parse::<u32>().unwrap() > 70_000);
    write_printer(dir, &["f0", "f69999", "z"]);
    dir.sh("clang-19 -c main.c");
    for linker in ["bfd", "lld"] {
        assert_eq!(dir.sh(&format!("clang-19 -fuse-ld={linker} main.o data.o && ./a.out")), "firstfirstlast");
    }
}

fn memory_does_not_grow_with_the_file(dir: &Scratch) {
    dir.sparse("big", 96 << 20);
    for input in ["big", "big --updatable", "big=<(cat big)"] {
        dir.sh(&format!("ulimit -d {}; ingrain embed {input} -o big.o", 32 << 10));
        assert!(dir.size("big.o") > dir.size("big"));
    }
}

fn gigabytes_link_into_a_pie_that_can_throw(dir: &Scratch, linker: &str) {
    dir.sparse("huge", (5 << 29) - 4);
    dir.write("small", "after");
    dir.write("main.cpp", include_str!("programs/throw.cpp"));
    dir.sh("printf last >> huge && ingrain embed huge small");
    let output = dir.sh(&format!("clang++-19 -Wall -O2 -fPIE -pie -fuse-ld={linker} main.cpp huge.o && ./a.out"));
    assert_eq!(output, "2684354560 last after");
}
