//! Checksums around an image. Each is what its tool makes of the changed image, or the update is refused.

use super::{TOOLS, link};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix python3": a_trailing_crc_or_hash_is_computed_again, any_other_checksum_is_refused);
    cases!(suite, "host:unix srec_cat": a_crc_from_srecord_is_computed_again);
    cases!(suite, "host:unix mkimage dfu-suffix": a_u_boot_image_and_a_dfu_file_are_what_their_tools_make);
    cases!(suite, TOOLS: a_crc_in_an_elf_file_is_refused);
    cases!(suite, "host:unix": an_esp8266_image_is_refused);
}

/// Writes `golden.bin`, with a partition between code, and `wanted.bin`, in which that holds the file `a`.
fn write_images(dir: &Scratch) {
    dir.write("in/a", "one");
    dir.write("a", "the second");
    dir.write("code", noise(1, 2000));
    dir.write("checksums.py", include_str!("checksums.py"));
    dir.sh("ingrain pack in -o old.bin --name in --reserve 4K; ingrain pack a -o new.bin --name in --reserve 4K
            cat code old.bin code > golden.bin; cat code new.bin code > wanted.bin");
}

fn a_trailing_crc_or_hash_is_computed_again(dir: &Scratch) {
    write_images(dir);
    dir.sh("for kind in crc32 crc32-big crc32-erased crc32-zeros crc32-merged adler32 \
                md5 sha1 sha224 sha256 sha384 sha512; do
                for name in golden wanted; do python3 checksums.py $kind $name.bin $name.$kind; done
                ingrain update golden.$kind a; cmp golden.$kind wanted.$kind
            done");
}

fn any_other_checksum_is_refused(dir: &Scratch) {
    write_images(dir);
    for kind in ["crc16", "sum", "word-sum", "signed", "trailer", "marked", "text", "header", "header-sha256", "field"]
    {
        dir.sh(&format!("python3 checksums.py {kind} golden.bin {kind}"));
        dir.refuses(&format!("ingrain update {kind} a"), 1, &["has a checksum at", "add the checksum"]);
    }
    dir.sh("python3 checksums.py trailer old.bin member; cat code member code > container");
    dir.refuses("ingrain update container a --dry-run", 1, &["has a checksum at 0x17d8"]);
    // One that does not cover the partition is no obstacle.
    dir.sh("python3 checksums.py header code app; cat app old.bin > flash; ingrain update flash a
            cat app new.bin | cmp - flash");
}

fn a_crc_from_srecord_is_computed_again(dir: &Scratch) {
    write_images(dir);
    dir.sh("for crc in -crc32-l-e -crc32-b-e -stm32-l-e; do
                for name in golden wanted; do
                    srec_cat $name.bin -binary -fill 0xff 0 0x7ffc -offset 0x8000000 $crc 0x8007ffc -o $name.hex -intel
                done
                ingrain update golden.hex a; cmp golden.hex wanted.hex
            done
            srec_cat golden.bin -binary -fill 0xff 0 0x7ffe -crc16-b-e 0x7ffe -o narrow.hex -intel");
    dir.refuses("ingrain update narrow.hex a", 1, &["has a checksum at 0x7ffe"]);
}

fn a_u_boot_image_and_a_dfu_file_are_what_their_tools_make(dir: &Scratch) {
    write_images(dir);
    dir.sh("export SOURCE_DATE_EPOCH=1
            for name in golden wanted; do
                mkimage -A arm -T firmware -C none -d $name.bin $name.img; cat code $name.img code > $name.flash
                cp $name.bin $name.dfu; dfu-suffix -v 0483 -p df11 -a $name.dfu
            done
            for kind in img flash dfu; do ingrain update golden.$kind a; cmp golden.$kind wanted.$kind; done
            mkimage -A arm -T firmware -C gzip -d golden.bin compressed.img
            printf x | dd of=golden.img bs=1 seek=100 conv=notrunc status=none");
    dir.refuses("ingrain update compressed.img a", 1, &["U-Boot image at 0x0 is compressed"]);
    dir.refuses("ingrain verify golden.img", 1, &["U-Boot", "fails its checksum"]);
}

fn a_crc_in_an_elf_file_is_refused(dir: &Scratch) {
    link(dir, 0);
    dir.sh("sed -i 's|/DISCARD/|.crc : { LONG(1) } &|' flash.ld; ld.lld-19 -n -T flash.ld start.o logo.o certs.o -o app.elf
            ingrain update app.elf device.pem=logo
            arm-none-eabi-objcopy -O binary --gap-fill 0xff -R .crc app.elf app.bin
            srec_cat app.bin -binary -crc32-l-e 0x11000 -o - -binary | tail -c 4 > crc
            arm-none-eabi-objcopy --update-section .crc=crc app.elf");
    dir.refuses("ingrain update app.elf device.pem=new.pem", 1, &["has a checksum at 0x11000"]);
}

fn an_esp8266_image_is_refused(dir: &Scratch) {
    write_images(dir);
    let body = dir.read("golden.bin");
    for magic in [0x2000_01e9, 0x2000_04ea] {
        let header = [magic, 0x4010_0004, 0x4010_0000, body.len() as u32].map(u32::to_le_bytes);
        dir.write("esp.bin", [header.as_flattened(), &body, &[0; 16]].concat());
        dir.refuses("ingrain update esp.bin a", 1, &["ESP8266 image at 0x0", "convert"]);
    }
}
