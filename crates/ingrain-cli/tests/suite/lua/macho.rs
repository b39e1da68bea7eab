//! `require` from the `Lua` segment of a Mach-O program that a real linker made.

use super::versions::{SANITIZERS, WARNINGS};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc sanitizers:cc pkg-config lua5.4 clang-19 ld64.lld-19 arm64-apple-darwin20.0.0-ld":
        modules_load_from_32_and_64_bit_images_and_damage_is_survived);
}

const SECTIONS: &str = "-sectcreate Lua foo foo.lua -sectcreate Lua foo.bar bar.lua \
                        -sectcreate Lua sixteen.letters_ bar.lua -sectcreate Lua broken broken.lua \
                        -sectcreate Other elsewhere foo.lua";

const SCRIPT: &str = include_str!("scripts/sections.lua");

fn modules_load_from_32_and_64_bit_images_and_damage_is_survived(dir: &Scratch) {
    dir.write("macho.c", include_str!("macho.c"));
    dir.write("program.c", include_str!("macho_image.c"));
    dir.write("test.lua", SCRIPT);
    dir.write("sources/foo.lua", "return 'linked'");
    dir.write("sources/bar.lua", "#!/bin/lua\nreturn debug.getinfo(1, 'l').currentline .. ...");
    dir.write("sources/broken.lua", "\n\nreturn (");
    dir.write("live/foo/bar.lua", "return 'edited'");
    dir.sh(&format!(
        "ingrain runtime .
         cc -std=c99 {WARNINGS} {SANITIZERS} macho.c $(pkg-config --cflags --libs lua5.4) -o macho"
    ));

    for (target, linker) in [
        ("arm64-apple-macos11", "ld64.lld-19 -arch arm64 -platform_version macos 11.0 11.0"),
        ("arm64-apple-macos11", "arm64-apple-darwin20.0.0-ld -Z -static -arch arm64 -platform_version macos 11.0 11.0"),
        ("arm64_32-apple-watchos5", "ld64.lld-19 -arch arm64_32 -platform_version watchos 5.0 5.0"),
    ] {
        dir.sh(&format!(
            "clang-19 --target={target} -c program.c && cd sources && {linker} -e _start {SECTIONS} ../program.o -o ../image"
        ));
        assert_eq!(dir.read("image")[0], if target.starts_with("arm64_32") { 0xce } else { 0xcf });
        let expected = "linked\tfoo.lua\n2foo.bar\tfoo/bar.lua\n2sixteen.letters_\tsixteen/letters_.lua\n\
                        error loading module 'broken' from file 'broken.lua':\n\
                        \tbroken.lua:3: unexpected symbol near <eof>\n";
        assert_eq!(dir.sh("./macho image run \"$(cat test.lua)\""), expected, "{linker}");
        assert_eq!(dir.sh("./macho image run \"$(cat test.lua)\" live"), expected.replace("2foo.bar", "edited"));

        let counts = dir.sh("./macho image mutate");
        let (found, missed) = counts.trim_end().split_once(' ').unwrap();
        assert!([found, missed].iter().all(|count| count.parse::<u32>().unwrap() > 1000), "{counts}");
    }
}
