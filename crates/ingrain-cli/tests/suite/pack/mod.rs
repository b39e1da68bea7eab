//! `ingrain pack`. A linked C program reads what it wrote.

mod advice;
mod bad_input;
mod builds;
mod choosing;
mod flags;
mod index;
mod links;
mod optional;
mod path_names;
mod repacking;
mod round_trip;
mod secrets;
mod small;
mod sparing;
mod storing;

use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    advice::register(suite);
    bad_input::register(suite);
    builds::register(suite);
    choosing::register(suite);
    flags::register(suite);
    index::register(suite);
    links::register(suite);
    optional::register(suite);
    path_names::register(suite);
    repacking::register(suite);
    round_trip::register(suite);
    secrets::register(suite);
    small::register(suite);
    sparing::register(suite);
    storing::register(suite);
}

/// Writes `main.c`, for a bundle named `assets`. The program prints the files that its arguments
/// name, or with none, a line for each file: its path, its encoding and its address modulo 65536.
pub fn write_reader(dir: &Scratch) {
    dir.write("main.c", include_str!("reader.c"));
}

/// Packs with these arguments, and links `reader`.
pub fn build(dir: &Scratch, arguments: &str) {
    write_reader(dir);
    let libraries = if arguments.contains("--compress") { "-lzstd -lz" } else { "" };
    dir.sh(&format!("ingrain pack {arguments} -o assets.o && cc -Wall -Werror main.c assets.o {libraries} -o reader"));
}

pub const CODECS: &str = "host:unix cc /usr/include/zstd.h /usr/include/zlib.h";

/// Each file that `reader` holds: its path, encoding and address.
pub fn entries(dir: &Scratch) -> Vec<(String, u8, u64)> {
    let parse = |line: &str| {
        let [address, encoding, path] = line.rsplitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        (path.to_owned(), encoding.parse().unwrap(), address.parse().unwrap())
    };
    dir.sh("./reader").lines().map(parse).collect()
}

pub fn paths(dir: &Scratch) -> Vec<String> {
    entries(dir).into_iter().map(|entry| entry.0).collect()
}

/// Text that compresses well, and differs for each seed.
pub fn prose(seed: u64, len: usize) -> Vec<u8> {
    (seed..).flat_map(|n| format!("line {n} of many\n").into_bytes()).take(len).collect()
}
