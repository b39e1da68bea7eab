//! UF2. Its blocks are written and read here straight from the specification; esptool judges them in `boot`.

use super::{TOOLS, link_and_convert, without_erased_end};
use crate::support::{Scratch, Suite, cases, noise};

pub const RP2040: u32 = 0xe48b_ff56;
pub const RP2350: u32 = 0xe48b_ff59;
const NRF52840: u32 = 0xada5_2840;
const ORIGIN: u32 = 0x0800_0000;

pub fn register(suite: &mut Suite) {
    cases!(suite, TOOLS:
        other_families_comments_and_the_order_stay,
        new_blocks_are_numbered_in,
        damage_is_reported_with_its_block,
    );
    cases!(suite, "host:linux": pack_writes_whole_pages, joined_files_become_one, picotools_first_block_is_no_family, a_shared_sector_is_refused);
}

fn blocks(flags: u32, family: u32, address: u32, data: &[u8]) -> Vec<Vec<u8>> {
    let total = data.len().div_ceil(256) as u32;
    let block = |(number, page): (u32, &[u8])| {
        let header = [0x0a32_4655, 0x9e5d_5157, flags, address + 256 * number, 256, number, total, family];
        let mut block = [header.map(u32::to_le_bytes).as_flattened(), page].concat();
        block.resize(32 + 256, 0xff);
        block.resize(508, 0);
        block.extend(0x0ab1_6f30u32.to_le_bytes());
        block
    };
    (0..).zip(data.chunks(256)).map(block).collect()
}

/// The block that picotool puts before a program for the RP2350.
pub fn preamble() -> Vec<u8> {
    let mut block = blocks(0xa000, 0xe48b_ff57, 0x10ff_ff00, &[0xef; 256]).remove(0);
    block[24] = 2;
    block[288..292].copy_from_slice(&0x9957_e304u32.to_le_bytes());
    block
}

pub fn file(family: u32, address: u32, data: &[u8]) -> Vec<u8> {
    blocks(0x2000, family, address, data).concat()
}

fn other_families_comments_and_the_order_stay(dir: &Scratch) {
    link_and_convert(dir);
    let mixed = |image: &str| {
        let mut ours = blocks(0x2000, RP2040, ORIGIN, &dir.read(image));
        ours.reverse();
        let comment = blocks(0x2001, RP2040, ORIGIN + 0xf000, b"not for flash");
        [file(NRF52840, ORIGIN + 0xf000, &noise(7, 1000)), ours.concat(), comment.concat()].concat()
    };
    dir.write("mixed.uf2", mixed("golden.bin"));
    assert!(dir.sh("ingrain list mixed.uf2").contains("in family 0xe48bff56"));
    assert!(dir.sh("ingrain inspect mixed.uf2").contains("(family 0xada52840): UF2 firmware"));
    dir.sh("ingrain update mixed.uf2 device.pem=new.pem; ingrain verify mixed.uf2");
    assert!(dir.read("mixed.uf2") == mixed("wanted.bin"));
}

fn new_blocks_are_numbered_in(dir: &Scratch) {
    link_and_convert(dir);
    for (family, granule) in [(NRF52840, 256), (RP2040, 4096)] {
        // Another family's file follows, with numbers of its own.
        let second = file(RP2350, 0x0900_0000, &noise(7, 600));
        let with_last_page = |mut image: Vec<u8>| {
            image.extend([7; 256]);
            let mut blocks = blocks(0x2000, family, ORIGIN, &image);
            blocks.last_mut().unwrap()[12..16].copy_from_slice(&(ORIGIN + 0x2_0000).to_le_bytes());
            [blocks.concat(), second.clone()].concat()
        };
        let trimmed = |name: &str| {
            let mut image = without_erased_end(dir.read(name));
            image.resize(image.len().next_multiple_of(granule), 0xff);
            with_last_page(image)
        };
        dir.write("trimmed.uf2", trimmed("golden.bin"));
        dir.sh("ingrain update trimmed.uf2 device.pem=new.pem");
        assert!(dir.read("trimmed.uf2") == trimmed("wanted.bin"), "{family:#x}");
    }
}

fn damage_is_reported_with_its_block(dir: &Scratch) {
    link_and_convert(dir);
    let good = file(RP2040, ORIGIN, &dir.read("golden.bin"));
    let with = |offset: usize, bytes: &[u8]| [&good[..offset], bytes, &good[offset + bytes.len()..]].concat();
    let mut tagged = with(9, &[0xa0]);
    tagged[288..292].copy_from_slice(&[36, 0xb0, 0x6d, 0xb4]);
    dir.sh("ingrain pack certs -o other.uf2 --address 0 --family 1 --reserve 8K");
    let other_family = dir.read("other.uf2");
    for (bytes, words) in [
        (good[..2000].to_vec(), ["cut short", "block 3"]),
        (good[..good.len() - 512].to_vec(), ["cut short", "271 of 272"]),
        ([&other_family[..], &good[..good.len() - 512]].concat(), ["cut short", "271 of 272"]),
        (with(1532, b"x"), ["block 2", "magic"]),
        (with(1024 + 16, &477u32.to_le_bytes()), ["block 2", "477"]),
        (with(1024 + 12, &ORIGIN.to_le_bytes()), ["block 2 (at offset 0x400) overlaps block 0", "0x8000000"]),
        (tagged, ["a hash of the firmware", "convert"]),
    ] {
        dir.write("bad.uf2", bytes);
        dir.refuses("ingrain update bad.uf2 device.pem=new.pem", 1, &words);
    }
}

/// Writes `old.bin` and `new.bin`, a partition before and after an update with `a`.
fn write_partitions(dir: &Scratch) {
    dir.write("keys/a", "one");
    dir.write("a", "two");
    dir.sh("ingrain pack keys -o old.bin --name keys --reserve 4K; ingrain update old.bin a -o new.bin");
}

fn joined_files_become_one(dir: &Scratch) {
    write_partitions(dir);
    let code = noise(1, 4000);
    for (family, start) in [(RP2040, Vec::new()), (RP2350, preamble())] {
        let parts = [file(family, 0x1000_1000, &dir.read("old.bin")), file(family, 0x1000_0000, &code)];
        dir.write("joined.uf2", [&start[..], &parts[0], &start, &parts[1]].concat());
        dir.refuses("ingrain verify joined.uf2", 1, &["restarts after the first", "ingrain update"]);
        dir.sh("ingrain update joined.uf2 a; ingrain verify joined.uf2");
        let whole = file(family, 0x1000_0000, &[&code[..], &[0xff; 96], &dir.read("new.bin")].concat());
        assert!(dir.read("joined.uf2") == [start, whole].concat(), "{family:#x}");
    }
}

fn picotools_first_block_is_no_family(dir: &Scratch) {
    write_partitions(dir);
    // One file may serve both kinds of processor.
    let both =
        |name: &str| [RP2350, RP2350 + 1].map(|it| [preamble(), file(it, 0x1000_0000, &dir.read(name))].concat());
    dir.write("one.uf2", &both("old.bin")[0]);
    assert!(!dir.sh("ingrain list one.uf2; ingrain inspect one.uf2").contains("family"));
    dir.write("both.uf2", both("old.bin").concat());
    dir.sh("ingrain update both.uf2 a; ingrain verify both.uf2");
    assert!(dir.read("both.uf2") == both("new.bin").concat());
}

fn a_shared_sector_is_refused(dir: &Scratch) {
    write_partitions(dir);
    for family in ["rp2040", "rp2350-arm-s", "absolute"] {
        for (flags, words) in [
            ("--address 0x10100100", "--address must be a multiple of 4096"),
            ("--address 0x10100000 --reserve 1K", "--reserve must be a multiple of 4096"),
            ("--address 0x100000", "outside the RP"),
            ("--address 0x11fff000 --reserve 8K", "outside the RP"),
        ] {
            dir.refuses(&format!("ingrain pack keys -o keys.uf2 --family {family} {flags}"), 2, &[words]);
        }
    }
    dir.sh("ingrain pack keys --section .keys --self-contained --reserve 4K --target thumbv6m-none-eabi
            ingrain cat keys.o --section .keys > section.bin");
    for name in ["old.bin", "section.bin"] {
        dir.write("alone.uf2", file(RP2040, 0x1010_0800, &dir.read(name)));
        dir.refuses("ingrain update alone.uf2 a", 1, &["shares a sector", "multiple of 4096"]);
        // With its neighbours in the file, nothing is lost.
        dir.write("whole.uf2", file(RP2040, 0x1000_0000, &[noise(1, 2048), dir.read(name)].concat()));
        dir.write("aligned.uf2", file(RP2040, 0x1010_0000, &dir.read(name)));
        dir.sh("ingrain update whole.uf2 a; ingrain update aligned.uf2 a");
    }
}

fn pack_writes_whole_pages(dir: &Scratch) {
    dir.write("keys/a", noise(1, 1000));
    dir.sh("ingrain pack keys -o keys.bin; ingrain pack keys -o keys.uf2 --address 0x101F0000 --family RP2040");
    assert!(dir.read("keys.uf2") == file(RP2040, 0x101f_0000, &dir.read("keys.bin")));
}
