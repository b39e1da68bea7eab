//! Other tools work on the file, before an update or after it.

use super::toolchain::{self, Toolchain, each};
use super::update::link;
use super::{assert_prints_samples, replace, write_samples};
use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    let dynamic = [toolchain::glibc(&["pie", "no_pie"]), toolchain::current(&["pie", "no_pie"])].concat();
    each(suite, "tools::run_before_or_after_an_update", TOOL_NEEDS, dynamic, run_before_or_after);
    let pie = || toolchain::glibc(&["pie"]);
    each(suite, "tools::gdb_shows_source_lines", "gdb objcopy", pie(), gdb_shows_source_lines);
    each(suite, "tools::appended_data_stays_last", "", pie(), appended_data_stays_last);
    each(suite, "tools::eu_strip_keeps_data_near_an_empty_section", "eu-strip", pie(), eu_strip_keeps_data);
}

/// Long enough that patchelf must move tables to hold it.
pub const PATCHELF: &str = "patchelf --set-rpath /some/folder/that/has/a/rather/long/name";
pub const TOOL_NEEDS: &str = "eu-strip patchelf patchelf-0.17 patchelf-current strip-current";
pub const TOOLS: [&str; 9] = [
    "strip",
    "strip-current",
    "llvm-strip-19",
    "eu-strip",
    "llvm-objcopy-19 --strip-sections",
    PATCHELF,
    "patchelf-0.17 --set-rpath /some/folder/that/has/a/rather/long/name",
    "patchelf-current --set-rpath /some/folder/that/has/a/rather/long/name",
    "patchelf --set-interpreter /lib64/../lib64/../lib64/ld-linux-x86-64.so.2",
];

fn run_before_or_after(dir: &Scratch, tools: &Toolchain) {
    write_samples(dir, 50_000, 100);
    link(dir, tools, "");
    dir.sh("mv app linked");
    for tool in TOOLS {
        write_samples(dir, 50_000, 100);
        dir.sh(&format!("cp linked app && {tool} app"));
        replace(dir, "app", "a", 70_000);
        replace(dir, "app", "b", 9000);
        assert_prints_samples(dir, &format!("./app # after {tool}"));

        write_samples(dir, 50_000, 100);
        dir.sh("cp linked app");
        replace(dir, "app", "a", 70_000);
        assert_prints_samples(dir, &format!("{tool} app && ./app"));
        replace(dir, "app", "a", 30);
        assert_prints_samples(dir, &format!("ingrain verify app && ./app # again after {tool}"));
    }
}

fn gdb_shows_source_lines(dir: &Scratch, tools: &Toolchain) {
    write_samples(dir, 50_000, 100);
    link(dir, tools, "-g");
    replace(dir, "app", "a", 70_000);
    let gdb = "gdb -nx -batch -ex 'info line main' -ex 'list main' app";
    let lines = dir.sh(gdb);
    assert!(lines.contains("of \"main.c\" starts at") && lines.contains("int main(void)"), "{lines}");
    dir.sh("objcopy --only-keep-debug app app.debug && objcopy --strip-all --add-gnu-debuglink=app.debug app");
    dir.refuses("ingrain list app.debug", 1, &["app.debug", "only debug information"]);
    assert_prints_samples(dir, "./app");
    replace(dir, "app", "b", 70_000);
    assert_eq!(dir.sh(gdb), lines);
    assert_prints_samples(dir, "./app");
}

fn appended_data_stays_last(dir: &Scratch, tools: &Toolchain) {
    for strip in ["true", "llvm-objcopy-19 --strip-sections"] {
        write_samples(dir, 50_000, 100);
        link(dir, tools, "");
        dir.sh(&format!("{strip} app && printf trailer >> app"));
        for size in [70_000, 20] {
            replace(dir, "app", "a", size);
            assert!(dir.read("app").ends_with(b"trailer"));
        }
        assert_prints_samples(dir, "./app");
    }
}

/// llvm-strip gives gold's empty `.tm_clone_table` an offset just past the first payload that moved.
fn eu_strip_keeps_data(dir: &Scratch, tools: &Toolchain) {
    write_samples(dir, 6, 100);
    dir.sh(&format!("ingrain embed a b --updatable --align 1024 -o data.o && {} -g main.c data.o -o app", tools.cc));
    replace(dir, "app", "a", 50_000);
    dir.sh("llvm-strip-19 -g app");
    replace(dir, "app", "a", 90_000);
    assert_prints_samples(dir, "eu-strip app && ingrain verify app && ./app");
}
