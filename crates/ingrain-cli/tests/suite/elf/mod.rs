//! Linked ELF files: updating them, injecting into them, and writing shared libraries. Each result is run.

mod bsd;
mod damage;
mod folding;
mod go;
mod inject;
mod merged;
mod named;
mod shared;
mod toolchain;
mod tools;
mod update;

use std::collections::BTreeSet;

use crate::embed::write_printer;
use crate::support::{Scratch, Suite, noise};

pub fn register(suite: &mut Suite) {
    update::register(suite);
    tools::register(suite);
    inject::register(suite);
    shared::register(suite);
    damage::register(suite);
    named::register(suite);
    folding::register(suite);
    merged::register(suite);
    bsd::register(suite);
    go::register(suite);
}

/// Writes the files `a` and `b`, and a `main.c` that prints them.
fn write_samples(dir: &Scratch, a: usize, b: usize) {
    dir.write("a", noise(1, a));
    dir.write("b", noise(2, b));
    write_printer(dir, &["a", "b"]);
}

/// Gives the resource `name` of `image` other contents, and checks that the old ones are gone.
#[track_caller]
fn replace(dir: &Scratch, image: &str, name: &str, size: usize) {
    let old = dir.read(name);
    dir.write(name, noise(size as u64 ^ u64::from(name.as_bytes()[0]) << 32, size));
    dir.sh(&format!("ingrain update {image} --name {name} {name}"));
    assert_is_gone(dir, image, &old);
}

#[track_caller]
fn assert_is_gone(dir: &Scratch, image: &str, old: &[u8]) {
    let Some(last) = old.len().checked_sub(16) else { return };
    let image = dir.read(image);
    for at in [0, last / 2, last] {
        assert!(
            !image.windows(16).any(|window| window[0] == old[at] && window == &old[at..at + 16]),
            "byte {at} stays"
        );
    }
}

#[track_caller]
fn assert_prints_samples(dir: &Scratch, script: &str) {
    assert!(dir.sh_bytes(script) == [dir.read("a"), dir.read("b")].concat(), "{script} prints other bytes");
}

/// What eu-elflint says of a file, without the numbers that a new section or segment shifts.
fn complaints(dir: &Scratch, image: &str) -> BTreeSet<String> {
    let output = dir.try_sh(&format!("eu-elflint -q --gnu-ld {image}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_about_our_notes = |line: &&str| line.contains("unknown object file note type");
    // mold 2 ties this symbol to a section that is not thread-local, which is a complaint wherever that lies.
    let lines = text.lines().filter(|line| !is_about_our_notes(line) && !line.contains("_TLS_MODULE_BASE_"));
    lines.map(|line| line.replace(|c: char| c.is_ascii_digit() || c == ' ', "")).collect()
}

#[track_caller]
fn assert_no_new_complaints(dir: &Scratch, image: &str, before: &BTreeSet<String>) {
    let new: Vec<_> = complaints(dir, image).difference(before).cloned().collect();
    assert!(new.is_empty(), "{new:#?}");
}
