//! Bare metal: an ordinary linker script, a flash image, and Unicorn to boot it.

use super::{DATA, assert_prints_samples, embed_samples, write_samples};
use crate::support::{Scratch, Suite, cases, noise, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux clang-19 arm-none-eabi-ld ld.lld-19 llvm-objcopy-19": a_named_section_reaches_the_flash_image);
    cases!(suite, "host:linux clang-19 arm-none-eabi-ld llvm-objcopy-19 python:unicorn":
        like_suits_clang_with_gnu_ld,
        firmware_is_updated_within_its_reserve,
    );
}

/// GCC for bare metal leaves the stack note out. clang does not, and then needs `--like`.
pub fn make_like_gccs(dir: &Scratch, object: &str) {
    dir.sh(&format!("llvm-objcopy-19 --remove-section .note.GNU-stack {object}"));
}

/// The command that links `inputs` as `a.out`.
pub fn link(dir: &Scratch, linker: &str, inputs: &str) -> String {
    dir.write("firmware.ld", include_str!("firmware.ld"));
    format!("{linker} --fatal-warnings --gc-sections -T firmware.ld {inputs}")
}

/// The command that makes the flash image of `a.out` and boots it.
pub fn run(dir: &Scratch, processor: &str) -> String {
    dir.write("firmware.py", include_str!("firmware.py"));
    format!("llvm-objcopy-19 -O binary a.out flash.bin && python3 firmware.py {processor} flash.bin")
}

/// No code refers to it, and the script does not name it.
fn a_named_section_reaches_the_flash_image(dir: &Scratch) {
    let blob = noise(1, 1001);
    dir.write("blob", &blob);
    dir.write("start.c", programs::NO_LIBC);
    dir.sh("ingrain embed blob --section .calibration --target thumbv6m-none-eabi
            clang-19 --target=thumbv6m-none-eabi -c start.c");
    make_like_gccs(dir, "start.o");
    for linker in ["arm-none-eabi-ld", "ld.lld-19"] {
        dir.sh(&format!("{} && llvm-objcopy-19 -O binary a.out flash.bin", link(dir, linker, "start.o blob.o")));
        let flash = dir.read("flash.bin");
        assert!(flash.len() < 2000 && flash[..4] == 0x2000_4000u32.to_le_bytes(), "{linker}");
        assert!(flash.windows(blob.len()).any(|window| window == blob), "{linker}");
    }
}

fn build_with_clang(dir: &Scratch) {
    let cc = "clang-19 --target=thumbv7em-none-eabihf -ffreestanding -O1 -c";
    write_samples(dir);
    dir.sh(&format!("{cc} -x c /dev/null -o model.o"));
    embed_samples(dir, "--like model.o");
    dir.sh(&format!("{cc} program.c && {}", link(dir, "arm-none-eabi-ld", &format!("program.o {DATA}"))));
}

fn like_suits_clang_with_gnu_ld(dir: &Scratch) {
    build_with_clang(dir);
    assert_prints_samples(dir, &run(dir, "thumb"));
}

fn firmware_is_updated_within_its_reserve(dir: &Scratch) {
    build_with_clang(dir);
    dir.write("first", noise(10, 4096));
    dir.write("tree/a.txt", noise(11, 2000));
    dir.sh("ingrain update a.out --name first first && ingrain update a.out --name assets a.txt=tree/a.txt");
    assert_prints_samples(dir, &run(dir, "thumb"));
    dir.refuses("ingrain update a.out --name first large", 1, &["a.out", "--reserve"]);
}
