//! ELF and Wasm targets, static libraries, C output and `--like`.

mod c_output;
mod firmware;
mod libraries;
mod like;
mod machines;
mod matrix;
mod refusals;
mod wasm;

use crate::support::{Scratch, Suite, noise};

pub fn register(suite: &mut Suite) {
    c_output::register(suite);
    firmware::register(suite);
    libraries::register(suite);
    like::register(suite);
    matrix::register(suite);
    refusals::register(suite);
    wasm::register(suite);
}

/// The files that `program.c` prints, in its order.
const SAMPLES: [(&str, usize); 8] = [
    ("empty", 0),
    ("odd", 13),
    ("large", 70_001),
    ("first", 5),
    ("second", 3001),
    ("named", 7),
    ("tree/a.txt", 100),
    ("tree/sub/b.bin", 4097),
];

/// What `program.c` links with: each kind of data, in objects and in a library.
const DATA: &str = "plain.o libupdatable.a section.o assets.o";

/// Writes `program.c` and its files.
fn write_samples(dir: &Scratch) {
    (0..).zip(SAMPLES).for_each(|(seed, (name, size))| dir.write(name, noise(seed, size)));
    dir.write("program.c", include_str!("program.c"));
}

/// Makes [`DATA`] and the headers.
fn embed_samples(dir: &Scratch, flags: &str) {
    dir.sh(&format!(
        "ingrain embed empty odd large --align large=256 -o plain.o {flags}
         ingrain embed first second --updatable --reserve 4K -o libupdatable.a --header updatable.h {flags}
         ingrain embed named --section .rodata.named -o section.o {flags}
         ingrain pack tree -o assets.o --reserve 8K {flags}"
    ));
}

/// Runs `script`, which must print the samples as they now are.
#[track_caller]
fn assert_prints_samples(dir: &Scratch, script: &str) {
    let expected: Vec<u8> = SAMPLES.iter().flat_map(|(name, _)| dir.read(name)).collect();
    assert!(dir.sh_bytes(script) == expected, "wrong bytes from {script}");
}
