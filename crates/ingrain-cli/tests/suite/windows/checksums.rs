//! The checksums and the time stamp by which link.exe tells that an object has changed.

use object::read::archive::ArchiveFile;
use object::read::coff::{CoffFile, Symbol};
use object::{LittleEndian as LE, Object, ObjectSection};

use crate::support::{Scratch, Suite, cases, noise};

const TARGET: &str = "--target x86_64-pc-windows-msvc";

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": checksums_and_the_stamp_follow_the_contents, a_piped_object_has_the_same_checksums);
    cases!(suite, "host:linux clang-19": the_checksum_is_the_one_that_clang_writes);
}

/// CRC-32 with no inversion at either end.
fn jam_crc(bytes: &[u8]) -> u32 {
    let step = |crc: u32, _| (crc >> 1) ^ if crc & 1 == 1 { 0xedb8_8320 } else { 0 };
    let table: Vec<u32> = (0..256).map(|byte| (0..8).fold(byte, step)).collect();
    bytes.iter().fold(0, |crc, byte| (crc >> 8) ^ table[usize::from(crc as u8 ^ byte)])
}

/// Checks the checksum of each section of an object, or of a library's object, and returns its time stamp.
#[track_caller]
fn checked_stamp(file: &[u8]) -> u32 {
    let member = ArchiveFile::parse(file).ok().map(|archive| archive.members().next().unwrap().unwrap());
    let object: CoffFile = CoffFile::parse(member.map_or(file, |member| member.data(file).unwrap())).unwrap();
    let symbols = object.coff_symbol_table();
    let mut checked = 0;
    for (index, symbol) in symbols.iter().filter(|(_, symbol)| symbol.has_aux_section()) {
        let contents = object.section_by_index(symbol.section().unwrap()).unwrap().data().unwrap();
        assert_eq!(symbols.aux_section(index).unwrap().check_sum.get(LE), jam_crc(contents));
        checked += contents.len();
    }
    assert!(checked > 0);
    object.coff_header().time_date_stamp.get(LE)
}

fn checksums_and_the_stamp_follow_the_contents(dir: &Scratch) {
    dir.write("in/small", "small");
    dir.write("in/medium", noise(1, 40_000));
    let commands = [
        "embed in/small in/large in/medium -o out.obj",
        "embed in/small in/large --updatable -o out.lib",
        "embed piped=- in/medium -o out.obj < <(cat in/large)",
        "pack in -o out.lib",
        // Noise does not compress, so it is written over the attempt.
        "pack in --compress zstd:1 -o out.obj",
    ];
    for command in commands {
        let stamp = |last: u8| {
            dir.write("in/large", [noise(2, 1_100_000), vec![last]].concat());
            dir.sh(&format!("ingrain {command} {TARGET}"));
            checked_stamp(&dir.read(if command.contains("out.lib") { "out.lib" } else { "out.obj" }))
        };
        let [first, changed, again] = [1, 2, 1].map(stamp);
        assert!(first != 0 && first != changed && first == again, "{command}");
    }
}

fn a_piped_object_has_the_same_checksums(dir: &Scratch) {
    dir.write("data", noise(1, 100_000));
    for flags in ["", "--updatable"] {
        dir.sh(&format!("ingrain embed data {flags} {TARGET} -o out.obj"));
        assert!(dir.sh_bytes(&format!("ingrain embed data {flags} {TARGET} -o -")) == dir.read("out.obj"));
    }
}

/// Shows that [`jam_crc`], which judges the other cases, is the compilers' own.
fn the_checksum_is_the_one_that_clang_writes(dir: &Scratch) {
    dir.write("data", noise(1, 100_000));
    dir.write("data.s", ".section mine, \"dr\"\n.incbin \"data\"\n");
    dir.sh("clang-19 --target=x86_64-pc-windows-msvc -c data.s -o clang.obj");
    checked_stamp(&dir.read("clang.obj"));
}
