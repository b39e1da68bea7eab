//! Every machine of the table, linked by each of its linkers with warnings as errors, and run.

use std::collections::BTreeSet;

use super::machines::{MACHINES, Machine, Run, SystemCalls};
use super::{DATA, assert_prints_samples, embed_samples, firmware, wasm, write_samples};
use crate::support::{Scratch, Suite, cases};

const STRICT: &str = "-O1 -Wall -Wextra -Werror";

pub fn register(suite: &mut Suite) {
    for machine in MACHINES {
        let mut add = |name: &str, case: fn(&Scratch, &Machine)| {
            let name = format!("targets::matrix::{name}::{}", machine.target);
            suite.add(&name, &machine.needs(), move |dir| case(dir, machine));
        };
        match machine.run {
            Run::OnlyLinked => add("links_with_no_warning", links_and_runs),
            _ => add("links_with_no_warning_and_prints_the_bytes", links_and_runs),
        }
        add("header_and_relocations_are_the_assemblers", agrees_with_the_assembler);
        if matches!(machine.run, Run::Libc(..)) {
            add("exported_data_is_reached_in_a_shared_library", exports);
        }
    }
    cases!(suite, "host:linux clang-19 aarch64-linux-gnu-ld ld.lld-19 llvm-readelf-19": bti_survives);
    cases!(suite, "host:linux clang-19 llvm-readobj-19": every_listed_target_is_one_that_llvm_reads_as_such);
}

/// Our objects come first, so that a linker takes its idea of the ABI from them.
fn inputs() -> String {
    format!("plain.o program.o {}", DATA.trim_start_matches("plain.o"))
}

fn driver(machine: &Machine, linker: &str) -> String {
    let Run::Libc(_, root) = machine.run else { unreachable!() };
    format!("{} -L{root}/lib -Qunused-arguments --ld-path=$(command -v {linker}) -Wl,--fatal-warnings", machine.cc)
}

fn links_and_runs(dir: &Scratch, machine: &Machine) {
    write_samples(dir);
    embed_samples(dir, &format!("--target {}", machine.target));
    let (cc, inputs) = (machine.cc, inputs());
    let compile = |flags: &str| dir.sh(&format!("{cc} {STRICT} {flags} -c program.c"));
    match &machine.run {
        Run::Libc(qemu, root) => {
            compile("-fPIE");
            for linker in machine.linkers {
                let link = format!("{} -pie -Wl,--gc-sections,-z,text {inputs}", driver(machine, linker));
                assert_prints_samples(dir, &format!("{link} && qemu-{qemu} -L {root} a.out"));
            }
        }
        Run::Raw(qemu, SystemCalls { write, exit, code }) => {
            compile(&format!("-ffreestanding -DWRITE={write} -DEXIT={exit}"));
            dir.write("calls.s", format!(".globl system_call, entry\n{code}\n"));
            let marks = if machine.target.contains("linux") { "-Wa,--noexecstack" } else { "" };
            dir.sh(&format!("{cc} -w {marks} -c calls.s"));
            for linker in machine.linkers {
                let link = format!("{linker} --fatal-warnings --gc-sections -e entry {inputs} calls.o");
                assert_prints_samples(dir, &format!("{link} && {qemu} a.out"));
            }
        }
        Run::Firmware(processor) => {
            compile("-ffreestanding");
            firmware::make_like_gccs(dir, "program.o");
            for linker in machine.linkers {
                let link = firmware::link(dir, linker, &inputs);
                assert_prints_samples(dir, &format!("{link} && {}", firmware::run(dir, processor)));
            }
        }
        Run::Node => assert_prints_samples(dir, &format!("{} && {}", wasm::LINK, wasm::run(dir))),
        Run::OnlyLinked => {
            compile("-ffreestanding");
            for linker in machine.linkers {
                dir.sh(&format!("{linker} --fatal-warnings -e start {inputs}"));
                let (image, large) = (dir.read("a.out"), dir.read("large"));
                assert!(image.windows(large.len()).any(|window| window == large), "{linker}");
            }
        }
    }
}

/// Without PIC, the program gets its own copy of each symbol through a copy relocation.
fn exports(dir: &Scratch, machine: &Machine) {
    let Run::Libc(qemu, root) = machine.run else { unreachable!() };
    write_samples(dir);
    embed_samples(dir, &format!("--export --target {}", machine.target));
    let cc = driver(machine, machine.linkers[0]);
    dir.sh(&format!("{cc} -shared -Wl,-z,text,--whole-archive {DATA} -Wl,--no-whole-archive -o libdata.so"));
    assert_prints_samples(dir, &format!("{cc} -fno-pic -no-pie program.c ./libdata.so && qemu-{qemu} -L {root} a.out"));
}

fn agrees_with_the_assembler(dir: &Scratch, machine: &Machine) {
    let is_wasm = matches!(machine.run, Run::Node);
    let section = |name: &str| format!(".section .data.{name}, \"{}\n", if is_wasm { "\", @" } else { "aw\"" });
    let (word, sizes) = if is_wasm { (".int32", ".size here, 8; .size there, 1") } else { (".dc.a", "") };
    let offset =
        if machine.target.starts_with("xtensa") { ".long there@pcrel".into() } else { format!("{word} there - here") };
    let (here, there) = (section("here"), section("there"));
    dir.write("theirs.s", format!("{there}there: .byte 0\n{here}here: {word} there\n{offset}\n{sizes}\n"));
    dir.write("file", "data");
    dir.sh(&format!("{} -w -c theirs.s", machine.cc));
    dir.sh(&format!("ingrain embed file --updatable -o ours.o --target {}", machine.target));

    let facts = |object: &str| -> BTreeSet<String> {
        let text = dir.sh(&format!("llvm-readobj-19 --file-headers --relocations {object}"));
        let is_about_the_machine = |line: &&str| {
            [
                "Format:",
                "Arch:",
                "AddressSize:",
                "DataEncoding:",
                "Machine:",
                "EF_RISCV_FLOAT",
                "EF_RISCV_RVE",
                "EF_LOONG",
            ]
            .iter()
            .chain(&["EF_MIPS_ABI", "EF_MIPS_NAN", "EF_MIPS_CPIC", "EF_XTENSA"])
            .any(|start| line.starts_with(start))
        };
        let tables = [") .rela.", ") .rel."].into_iter().filter(|table| text.contains(table));
        let does_nothing = |kind: &str| kind.split('/').all(|part| part.ends_with("_NONE"));
        let kinds = text.split_whitespace().filter(|word| word.starts_with("R_") && !does_nothing(word));
        text.lines().map(str::trim).filter(is_about_the_machine).chain(kinds).chain(tables).map(str::to_owned).collect()
    };
    let theirs = facts("theirs.o");
    assert!(theirs.iter().filter(|fact| fact.starts_with("R_")).count() >= 2, "{theirs:?}");
    assert_eq!(facts("ours.o"), theirs);
}

fn bti_survives(dir: &Scratch) {
    dir.write("file", "data");
    dir.write("start.c", include_str!("programs/no_libc.c"));
    dir.sh("ingrain embed file --target aarch64-linux-gnu
            clang-19 --target=aarch64-linux-gnu -mbranch-protection=standard -ffreestanding -c start.c");
    for linker in ["aarch64-linux-gnu-ld", "ld.lld-19"] {
        let notes = dir.sh(&format!("{linker} --fatal-warnings start.o file.o && llvm-readelf-19 -n a.out"));
        assert!(notes.contains("BTI, PAC"), "{notes}");
    }
}

fn every_listed_target_is_one_that_llvm_reads_as_such(dir: &Scratch) {
    dir.write("file", "data");
    let listing = dir.sh("ingrain targets");
    assert!(listing.lines().count() > 40);
    let script = "for target in $(ingrain targets | cut -d ' ' -f 1); do
                      ingrain embed file --target $target -o $target.o --no-header; echo $target.o
                  done | xargs llvm-readobj-19 | grep '^Format'";
    let formats = dir.sh(script).to_lowercase();
    assert_eq!(formats.lines().count(), listing.lines().count());
    for (listed, format) in listing.to_lowercase().lines().zip(formats.lines()) {
        let name = listed.split_whitespace().nth(1).unwrap().trim_end_matches(',');
        assert!(format.contains(name), "{listed} is {format}");
    }
}
