//! Objects are right by default, with each linker and each kind of link.

use super::write_printer;
use crate::support::{Scratch, Suite, noise};

pub const LINKERS: [(&str, &str); 4] = [("bfd", "ld.bfd"), ("gold", "ld.gold"), ("lld", "ld.lld-19"), ("mold", "mold")];

type Case = fn(&Scratch, &str);

pub fn register(suite: &mut Suite) {
    let cases: [(&str, Case); 7] = [
        ("every_kind_of_link_gives_the_bytes_and_no_warning", every_kind_of_link),
        ("the_stack_is_not_executable", the_stack_is_not_executable),
        ("cet_survives", cet_survives),
        ("unused_resources_are_dropped", unused_resources_are_dropped),
        ("only_exported_symbols_leave_a_shared_library", only_exported_symbols_leave),
        ("a_named_section_is_kept_and_as_long_as_its_file", a_named_section_is_kept),
        ("lto_works_from_another_folder", lto_works_from_another_folder),
    ];
    for (name, case) in cases {
        for (linker, program) in LINKERS {
            let needs = format!("host:linux-x86_64 clang-19 links:cc,-static {program}");
            let cc = format!("clang-19 -Wall -Werror -Wl,--fatal-warnings -fuse-ld={linker}");
            suite.add(&format!("embed::linking::{name}::{linker}"), &needs, move |dir| case(dir, &cc));
        }
    }
}

/// Embeds files whose sizes lie about the alignment, and returns what `main.c` should print.
fn embed_samples(dir: &Scratch, flags: &str) -> Vec<u8> {
    let sizes = [0, 1, 3, 5, 13, 16, 16, 70_000, 1_300_001];
    let names: Vec<_> = (0..sizes.len()).map(|n| format!("f{n}")).collect();
    let contents: Vec<_> = (0..).zip(sizes).map(|(seed, size)| noise(seed, size)).collect();
    names.iter().zip(&contents).for_each(|(name, bytes)| dir.write(name, bytes));
    write_printer(dir, &names.iter().map(String::as_str).collect::<Vec<_>>());
    dir.sh(&format!("ingrain embed {} -o data.o {flags}", names.join(" ")));
    contents.concat()
}

fn every_kind_of_link(dir: &Scratch, cc: &str) {
    let mut kinds = vec!["-fPIE -pie", "-fno-pic -no-pie", "-static"];
    if !cc.ends_with("gold") {
        kinds.push("-static-pie");
    }
    for flags in ["", "--updatable"] {
        let expected = embed_samples(dir, flags);
        for kind in &kinds {
            assert!(dir.sh_bytes(&format!("{cc} -O2 {kind} main.c data.o && ./a.out")) == expected, "{kind} {flags}");
        }
        let shared =
            format!("{cc} -shared -fPIC -Wl,-z,text main.c data.o -o libmain.so && {cc} ./libmain.so && ./a.out");
        assert!(dir.sh_bytes(&shared) == expected, "shared {flags}");
    }
}

fn the_stack_is_not_executable(dir: &Scratch, cc: &str) {
    embed_samples(dir, "");
    let stack = dir.sh(&format!("{cc} main.c data.o && readelf -lW a.out | grep GNU_STACK"));
    assert!(stack.contains(" RW "), "{stack}");
}

fn cet_survives(dir: &Scratch, cc: &str) {
    embed_samples(dir, "");
    dir.write("start.c", include_str!("programs/no_libc.c"));
    let notes = dir.sh(&format!("{cc} -fcf-protection=full -nostdlib start.c data.o && readelf -n a.out"));
    assert!(notes.contains("IBT, SHSTK"), "{notes}");
}

fn unused_resources_are_dropped(dir: &Scratch, cc: &str) {
    embed_samples(dir, "");
    write_printer(dir, &["f4"]);
    assert_eq!(dir.sh_bytes(&format!("{cc} -Wl,--gc-sections main.c data.o && ./a.out")), dir.read("f4"));
    assert!(dir.size("a.out") < dir.size("f7"));
}

fn only_exported_symbols_leave(dir: &Scratch, cc: &str) {
    embed_samples(dir, "");
    let library = format!("{cc} -shared data.o -o libdata.so");
    assert!(!dir.sh(&format!("{library} && readelf -W --dyn-syms libdata.so")).contains("f1_size"));
    for flags in ["--export", "--export --updatable"] {
        let expected = embed_samples(dir, flags);
        // Without PIC the program gets its own copy, which must include the NUL.
        for kind in ["-fPIE -pie", "-fno-pic -no-pie"] {
            assert!(dir.sh_bytes(&format!("{library} && {cc} {kind} main.c ./libdata.so && ./a.out")) == expected);
        }
    }
}

fn a_named_section_is_kept(dir: &Scratch, cc: &str) {
    dir.write("blob", noise(1, 1001));
    dir.write("main.c", include_str!("programs/print_section.c"));
    let script = format!("ingrain embed blob --section mine && {cc} -Wl,--gc-sections main.c blob.o && ./a.out");
    assert_eq!(dir.sh_bytes(&script), dir.read("blob"));
}

fn lto_works_from_another_folder(dir: &Scratch, cc: &str) {
    let expected = embed_samples(dir, "--sized");
    let script = format!("{cc} -O2 -flto=thin -Wno-unused-command-line-argument -c main.c && rm f?");
    dir.sh(&script);
    assert!(
        dir.sh_bytes(&format!("mkdir other && cd other && {cc} -flto=thin ../main.o ../data.o && ./a.out")) == expected
    );
}
