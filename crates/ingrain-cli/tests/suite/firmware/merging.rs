//! `pack --merge`: a program and its partition in one file.

use super::uf2::{RP2040, RP2350, file, preamble};
use super::{TOOLS, convert, link};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, TOOLS: the_result_is_what_srecord_merges, what_would_not_flash_is_refused);
    cases!(suite, "host:unix": a_uf2_file_is_one_sequence);
}

const PACK: &str = "ingrain pack keys --name keys --reserve 4K";
const FLASH: u32 = 0x1000_0000;

fn the_result_is_what_srecord_merges(dir: &Scratch) {
    dir.write("keys/a", "one");
    for (origin, address) in [(0x0800_0000, "0x803f000"), (0x2_0000, "0x1000")] {
        link(dir, origin);
        convert(dir);
        dir.sh(&format!(
            "{PACK} --address {address} -o keys.hex; srec_cat golden.hex -intel keys.hex -intel -o both.srec
             for kind in elf hex srec; do
                 {PACK} --address {address} --merge golden.$kind -o all.hex --depfile all.d; grep -q golden.$kind all.d
                 {PACK} --address {address} --merge golden.$kind -o all.srec
                 srec_cmp all.hex -intel both.srec; srec_cmp all.srec both.srec
                 test $(grep -c ^:04000005 all.hex) = 1
             done
             ingrain verify all.hex; ingrain update all.hex --name keys a=logo; ingrain cat all.hex --name keys a | cmp - logo"
        ));
    }
}

fn a_uf2_file_is_one_sequence(dir: &Scratch) {
    dir.write("keys/a", "one");
    let code = noise(1, 5000);
    dir.sh(&format!("{PACK} -o keys.bin"));
    // The RP2040 tells a sector by a block's number, so the program's last sector is filled.
    for (family, start, len) in [(RP2040, Vec::new(), 8192), (RP2350, preamble(), 5120)] {
        dir.write("app.uf2", [start.clone(), file(family, FLASH, &code)].concat());
        dir.sh(&format!("{PACK} --address 0x10100000 --merge app.uf2 -o all.uf2; ingrain verify all.uf2"));
        let mut data = code.clone();
        data.resize(len, 0xff);
        let mut expected = file(family, FLASH, &[data, dir.read("keys.bin")].concat());
        for (block, address) in expected.chunks_mut(512).skip(len / 256).zip((0x1010_0000u32..).step_by(256)) {
            block[12..16].copy_from_slice(&address.to_le_bytes());
        }
        assert!(dir.read("all.uf2") == [start, expected].concat(), "{family:#x}");
    }
}

fn what_would_not_flash_is_refused(dir: &Scratch) {
    dir.write("keys/a", "one");
    link(dir, 0x0800_0000);
    convert(dir);
    dir.write("app.uf2", file(RP2040, FLASH, &noise(1, 256)));
    dir.write("late.uf2", file(RP2040, FLASH + 0xf00, &noise(1, 256)));
    dir.write("two.uf2", [dir.read("app.uf2"), file(RP2350, FLASH, &noise(1, 256))].concat());
    dir.sh("srec_cat golden.hex -intel -unfill 0xff 16 -o trimmed.hex -intel");
    for (flags, status, words) in [
        ("golden.hex --address 0x8000000 -o all.hex", 1, "golden.hex: has data from 0x8000000"),
        ("trimmed.hex --address 0x8010000 -o all.hex", 1, "overlaps"),
        ("late.uf2 --address 0x10000000 -o all.uf2", 1, "shares a sector"),
        ("app.uf2 --address 0x10100000 --family absolute -o all.uf2", 1, "leave out --family"),
        ("app.uf2 --address 0x10100000 -o app.uf2", 1, "is an input too"),
        ("two.uf2 --address 0x10100000 -o all.uf2", 1, "2 families"),
        ("golden.bin --address 0x803f000 -o all.hex", 1, "does not say where"),
        ("golden.hex --address 0x10100000 --family rp2040 -o all.uf2", 2, "program at 0x8000000 lies outside"),
        ("golden.hex --address 0x803f000 -o all.uf2", 2, "--family"),
        ("keys --address 0x803f000 -o all.hex", 1, "keys: is a folder, and not a firmware program"),
        ("golden.hex -o all.bin", 2, "--merge needs"),
    ] {
        dir.refuses(&format!("ingrain pack keys --merge {flags}"), status, &[words]);
    }
}
