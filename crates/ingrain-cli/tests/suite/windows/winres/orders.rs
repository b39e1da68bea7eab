//! `winres`, `update`, `inject`, strip and signing, in every order.

use super::toolchain::{BFD, LLD_LINK, Toolchain};
use super::{matrix, paths, sign, write_inputs};
use crate::support::{Scratch, Suite, noise};

pub fn register(suite: &mut Suite) {
    matrix!(suite, [BFD, LLD_LINK]; each_order_gives_a_working_program);
}

/// Exits with 0 if it holds the new data, the injected data and a version.
const PROGRAM: &str = include_str!("has_all.c");

/// Each takes one file, and writes another. A program is named by the letters of the steps that it has had.
const STEPS: &str = r#"
w() { ingrain winres $1 --icon app.ico --manifest app.manifest --info FileVersion=2 --remove-signature -o $2; }
u() { ingrain update $1 --name file new --remove-signature -o $2; }
i() { ingrain inject $1 blob blob --remove-signature -o $2; }
t() { $strip $1 -o $2; }
s() { osslsigncode sign -certs cert.pem -key key.pem -in $1 -out $2 2>&1; }
continue_from() {
    for step in w u i t s; do
        if [[ $1 != *$step* ]]; then $step $1.exe $1$step.exe; continue_from $1$step; fi
    done
}
continue_from _"#;

fn each_order_gives_a_working_program(dir: &Scratch, toolchain: Toolchain) {
    write_inputs(dir);
    dir.write("main.c", PROGRAM);
    dir.write("file", "old");
    dir.write("new", "n".repeat(50_000));
    dir.write("blob", noise(1, 9000));
    dir.write("fuse", "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2:0");
    toolchain.embed(dir, "fuse --section .fuse -o fuse.o");
    toolchain.embed(dir, "file --updatable -o data.o");
    toolchain.compile(dir, "-gdwarf");
    dir.sh(&toolchain.link("main.o data.o fuse.o kernel32.lib", "_.exe"));
    dir.sh("cp _.exe for-the-key.exe");
    sign(dir, "for-the-key.exe");
    let strip = toolchain.pick(["x86_64-w64-mingw32-strip", "llvm-strip-19", "llvm-strip-19"]);
    dir.sh(&format!("strip={strip}{STEPS}"));

    let programs = dir.sh("ls _?????.exe");
    assert_eq!(programs.lines().count(), 120);
    // Many orders give the same bytes.
    let distinct = dir.sh("sha256sum _?????.exe | sort | uniq -w64 | cut -c67-");
    let expected = "/3/1/1033 /3/2/1033 /3/3/1033 /3/4/1033 /3/5/1033 /10/BLOB/0 /14/1/1033 /16/1/1033 /24/1/1033";
    for program in distinct.lines() {
        assert_eq!(paths(dir, program), expected, "{program}");
        dir.wine(program);
    }
    assert_eq!(dir.try_wine("_wus.exe").0, Some(1));
    dir.sh("for signed in _????s.exe; do osslsigncode verify -CAfile cert.pem -in $signed 2>&1; done");
}
