//! Raw images, Intel HEX, S-records and UF2. objcopy, SRecord, esptool and imgtool write the inputs and judge the results.

mod boot;
mod checksums;
mod merging;
mod partitions;
mod records;
mod self_contained;
mod uf2;

use crate::support::{Scratch, Suite, cases, noise, programs};

/// What [`link`] and the judges of addresses need.
const TOOLS: &str = "host:linux clang-19 ld.lld-19 arm-none-eabi-objcopy srec_cat srec_cmp";

pub fn register(suite: &mut Suite) {
    boot::register(suite);
    checksums::register(suite);
    merging::register(suite);
    partitions::register(suite);
    records::register(suite);
    self_contained::register(suite);
    uf2::register(suite);
    cases!(suite, TOOLS: a_factorys_slips_are_caught);
}

fn a_factorys_slips_are_caught(dir: &Scratch) {
    link_and_convert(dir);
    for (from, to) in [("hex", "bin"), ("bin", "HEX"), ("srec", "uf2")] {
        let update = format!("ingrain update golden.{from} device.pem=new.pem -o device.{to}");
        dir.refuses(&update, 2, &[&format!("device.{to}: would be in the format of golden.{from}")]);
    }
    dir.sh("ingrain update golden.srec device.pem=new.pem -o device.s19; ingrain update golden.hex device.pem=new.pem -o device");
    assert!(
        dir.sh("ingrain update golden.elf device.pem=new.pem -o device.hex 2>&1")
            .contains("warning: device.hex: is in")
    );

    dir.sh("ingrain update golden.hex --remove ca.pem");
    dir.refuses("ingrain update golden.hex new.pem", 1, &["device.pem=new.pem"]);
    dir.refuses("ingrain pack certs -o certs.hex --address 08000000", 2, &["put 0x before it"]);
}

/// Links `golden.elf` at `origin`. It has the resource `logo` in `.rodata`, and after a gap the bundle `certs` in a
/// section of 8 KiB, which straddles a multiple of 64 KiB. `new.pem` is larger than the `device.pem` in that.
fn link(dir: &Scratch, origin: u32) {
    dir.write("logo", noise(1, 300));
    dir.write("certs/device.pem", noise(2, 200));
    dir.write("certs/ca.pem", noise(3, 100));
    dir.write("new.pem", noise(4, 6000));
    dir.write("start.c", programs::NO_LIBC);
    let sector = origin + 0xf000;
    dir.write(
        "flash.ld",
        format!(
            "ENTRY(start) SECTIONS {{ .text {origin:#x} : {{ LONG(0x20001000) *(.text*) }} .rodata : {{ *(.rodata*) }}
             .certs {sector:#x} : {{ *(.certs) }} /DISCARD/ : {{ *(.ARM.exidx*) }} }}"
        ),
    );
    dir.sh("target=thumbv7em-none-eabi
            ingrain embed logo --updatable --reserve 1K --target $target
            ingrain pack certs --section .certs --self-contained --reserve 8K --target $target
            clang-19 --target=$target -c start.c
            ld.lld-19 -n -T flash.ld start.o logo.o certs.o -o golden.elf");
}

/// Links at the usual address, and writes `golden.bin`, `golden.hex` and `golden.srec`. `wanted.*` are made in the
/// same way from the ELF file after an update with `new.pem`.
fn link_and_convert(dir: &Scratch) {
    link(dir, 0x0800_0000);
    convert(dir);
}

fn convert(dir: &Scratch) {
    dir.sh("ingrain update golden.elf device.pem=new.pem -o wanted.elf
            for name in golden wanted; do
                # An S-record file holds its own name.
                for kind in binary:bin ihex:hex srec:srec; do
                    arm-none-eabi-objcopy -O ${kind%:*} $name.elf converted
                    mv converted $name.${kind#*:}
                done
            done");
}

fn position(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes.windows(wanted.len()).position(|window| window == wanted).unwrap()
}

fn without_erased_end(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.iter().rposition(|byte| *byte != 0xff).unwrap() + 1);
    bytes
}
