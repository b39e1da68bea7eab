//! Images that a bootloader checks. A changed one must be what the vendor's tool makes of the changed program.

use super::{link, link_and_convert, position};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux clang-19 ld.lld-19 esptool espsecure openssl":
        an_esp_image_is_what_esptool_makes,
        an_esp_image_is_mended_inside_merged_flash,
        a_signed_or_damaged_esp_image_is_refused,
    );
    cases!(suite, "host:linux clang-19 ld.lld-19 arm-none-eabi-objcopy srec_cat srec_cmp imgtool":
        an_mcuboot_image_is_what_imgtool_makes,
        a_signed_encrypted_or_damaged_mcuboot_image_is_refused,
    );
    cases!(suite, "host:linux clang-19 ld.lld-19 arm-none-eabi-objcopy": a_sealed_rp2350_image_is_refused);
}

const UPDATE: &str = "device.pem=new.pem --name certs";

/// Links `golden.elf` for an ESP32-C3, with the payload in a segment of its own, and updates it to `wanted.elf`.
fn link_for_esp(dir: &Scratch) {
    dir.write("certs/device.pem", noise(1, 200));
    dir.write("new.pem", noise(2, 1500));
    dir.write("start.c", include_str!("boot.c"));
    dir.write(
        "esp.ld",
        "ENTRY(start) SECTIONS { .flash.rodata 0x3c000020 : { *(.rodata* .srodata*) } .certs 0x3c020020 : { *(.certs) }
         .iram0.text 0x40380000 : { *(.text*) } }",
    );
    dir.sh(&format!(
        "ingrain pack certs --section .certs --reserve 4K --target riscv32-unknown-elf
         clang-19 --target=riscv32-unknown-elf -c start.c
         ld.lld-19 -n -T esp.ld start.o certs.o -o golden.elf
         ingrain update golden.elf {UPDATE} -o wanted.elf"
    ));
}

fn make_esp_images(dir: &Scratch, flags: &str) {
    dir.sh(&format!(
        "for name in golden wanted; do esptool --chip esp32c3 elf2image {flags} $name.elf -o $name.bin; done"
    ));
}

fn an_esp_image_is_what_esptool_makes(dir: &Scratch) {
    link_for_esp(dir);
    for flags in ["--dont-append-digest", "--ram-only-header", "--secure-pad-v2", ""] {
        make_esp_images(dir, flags);
        dir.sh(&format!("ingrain update golden.bin {UPDATE}; cmp golden.bin wanted.bin; ingrain verify golden.bin"));
    }
    assert_eq!(dir.sh("esptool image-info golden.bin | grep -c '(valid)'"), "2\n");
    assert!(dir.sh("ingrain inspect golden.bin").contains("ESP-IDF image"));

    // As in a wrapper for updates over the air.
    make_esp_images(dir, "");
    dir.sh(&format!(
        "for name in golden wanted; do head -c 260 /dev/zero | cat - $name.bin > $name.ota; done
         ingrain update golden.ota {UPDATE}; cmp golden.ota wanted.ota"
    ));
}

fn an_esp_image_is_mended_inside_merged_flash(dir: &Scratch) {
    link_for_esp(dir);
    make_esp_images(dir, "");
    dir.write("table.bin", noise(3, 3072));
    // esptool gives each UF2 block an MD5.
    for format in ["raw", "hex", "uf2"] {
        dir.sh(&format!(
            "for name in golden wanted; do
                 esptool --chip esp32c3 merge-bin --format {format} -o $name.all 0x8000 table.bin 0x10000 $name.bin
             done
             ingrain update golden.all {UPDATE}; cmp golden.all wanted.all"
        ));
    }
}

fn a_signed_or_damaged_esp_image_is_refused(dir: &Scratch) {
    link_for_esp(dir);
    make_esp_images(dir, "");
    dir.sh("openssl ecparam -name prime256v1 -genkey -noout -out key.pem; ingrain pack certs -o keys.bin --reserve 4K");
    for version in [1, 2] {
        dir.sh(&format!(
            "espsecure sign-data --version {version} --keyfile key.pem --output signed.bin golden.bin 2>&1
             esptool --chip esp32c3 merge-bin -o merged.bin 0x9000 keys.bin 0x10000 signed.bin"
        ));
        dir.refuses(&format!("ingrain update signed.bin {UPDATE} --remove-signature"), 1, &["is signed", "then sign"]);
        dir.refuses(&format!("ingrain update merged.bin {UPDATE}"), 1, &["ESP-IDF image at 0x10000 is signed"]);
        // A partition lies outside what is signed.
        dir.sh(
            "ingrain update merged.bin --name keys device.pem=new.pem; tail -c +65537 merged.bin | cmp - signed.bin",
        );
    }
    dir.sh("esptool --chip esp32c3 elf2image --pad-to-size 256KB golden.elf -o padded.bin
            espsecure sign-data --version 2 --keyfile key.pem --output signed.bin padded.bin 2>&1");
    dir.refuses(&format!("ingrain update signed.bin {UPDATE}"), 1, &["is signed"]);

    let mut damaged = dir.read("golden.bin");
    damaged[1000] ^= 1;
    dir.write("damaged.bin", damaged);
    dir.refuses(&format!("ingrain update damaged.bin {UPDATE}"), 1, &["fails its checksum"]);
    dir.refuses("ingrain verify damaged.bin", 1, &["fails its checksum"]);
}

const IMGTOOL: &str = "imgtool sign --header-size 0x200 --pad-header --slot-size 0x20000 --version 1.2.3 --align 4";

fn an_mcuboot_image_is_what_imgtool_makes(dir: &Scratch) {
    link_and_convert(dir);
    // The bootloader's code holds the magic number too.
    dir.write("loader.bin", [noise(1, 500), 0x96f3_b83du32.to_le_bytes().to_vec(), noise(2, 500)].concat());
    for flags in ["--sha 384", "--sha 512 --endian big", "--security-counter 7 --pad", ""] {
        dir.sh(&format!(
            "for name in golden wanted; do {IMGTOOL} {flags} $name.bin $name.img; done
             cat loader.bin golden.img >merged.bin
             ingrain update merged.bin {UPDATE}; cat loader.bin wanted.img | cmp - merged.bin"
        ));
    }
    dir.sh(&format!(
        "{IMGTOOL} golden.hex signed.hex; ingrain update signed.hex {UPDATE}
         imgtool verify signed.hex | grep 'correctly validated'
         ingrain cat signed.hex device.pem | cmp - new.pem"
    ));
}

fn a_signed_encrypted_or_damaged_mcuboot_image_is_refused(dir: &Scratch) {
    link_and_convert(dir);
    dir.sh("imgtool keygen -k key.pem -t ecdsa-p256; imgtool keygen -k ed.pem -t ed25519");
    for (flags, word) in [
        ("--key ed.pem --pure", "is signed"),
        ("--key key.pem --encrypt key.pem", "is encrypted"),
        ("--key key.pem --encrypt key.pem --clear", "is encrypted"),
        ("--compression lzma2", "is compressed"),
        ("--key key.pem", "then sign"),
    ] {
        dir.sh(&format!("{IMGTOOL} {flags} golden.bin image.bin"));
        dir.refuses(&format!("ingrain update image.bin {UPDATE}"), 1, &["MCUboot image at 0x0", word]);
    }
    // As a file in a bundle, a signed image is only data.
    dir.sh("ingrain pack image.bin -o store.bin --reserve 128K; ingrain update store.bin image.bin=wanted.bin");

    dir.sh(&format!("{IMGTOOL} golden.bin image.bin"));
    dir.sh("head -c -40 image.bin > cut.bin");
    dir.refuses(&format!("ingrain update cut.bin {UPDATE}"), 1, &["fails its hash"]);
    let mut damaged = dir.read("image.bin");
    damaged[0x200] ^= 1;
    dir.write("image.bin", damaged);
    dir.refuses(&format!("ingrain update image.bin {UPDATE}"), 1, &["fails its hash"]);
}

/// A block as picotool appends it: an image type, a load map for the `len` bytes before it, and `items`.
fn rp2350_block(len: usize, items: &[u32]) -> Vec<u8> {
    let load_map = [0x0100_0406, (len as u32 + 8).wrapping_neg(), 0x1000_0000, len as u32];
    let last = [0xff | (5 + items.len() as u32) << 8, 0, 0xab12_3579];
    [&[0xffff_ded3, 0x1021_0142][..], &load_map, items, &last].concat().into_iter().flat_map(u32::to_le_bytes).collect()
}

fn a_sealed_rp2350_image_is_refused(dir: &Scratch) {
    link(dir, 0x1000_0000);
    dir.sh("arm-none-eabi-objcopy -O binary golden.elf golden.bin; ingrain pack certs -o keys.bin --reserve 8K");
    let golden = dir.read("golden.bin");
    let write = |items: &[u32]| {
        dir.write("block", rp2350_block(golden.len(), items));
        dir.sh("cat golden.bin block keys.bin >image.bin
                arm-none-eabi-objcopy --add-section .block=block golden.elf image.elf");
    };
    let hash = [&[0x0100_0247, 8, 0x094b][..], &[7; 8]].concat();
    let signature = [&[0x0100_0247, 8, 0x0100_2109][..], &[7; 32]].concat();
    for items in [hash, signature] {
        write(&items);
        for file in ["image.bin", "image.elf"] {
            dir.refuses(&format!("ingrain update {file} {UPDATE}"), 1, &["RP2350", "sealed", "then seal"]);
        }
        dir.sh("ingrain update image.bin --name keys device.pem=new.pem");
        assert_eq!(position(&dir.read("image.bin"), &golden), 0);
    }
    // A partition table has a hash too, of itself alone.
    let table = [0xffff_ded3, 0x020a, 0, 0x0100_0247, 5, 0x024b, 7, 0x06ff, 0, 0xab12_3579u32];
    dir.write("table.bin", [table.map(u32::to_le_bytes).as_flattened(), &golden].concat());
    dir.sh(&format!("ingrain update table.bin {UPDATE}"));
    write(&[]);
    dir.sh(&format!("ingrain update image.bin {UPDATE}; ingrain update image.elf {UPDATE}"));
}
