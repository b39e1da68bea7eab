//! Objects, archives and fat files, as linkers see them.

use super::{
    ALL, BOTH_TARGETS, CCTOOLS, CROSSED, LD64_ARM, LLD_X86, NEEDS, Toolchain, assert_prints, compile, holds_any_of,
    matrix, write_noise,
};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    matrix!(suite, ALL =>
        every_kind_of_resource_gives_its_bytes,
        dead_stripping_drops_what_is_unused_and_cuts_nothing,
        a_named_section_equals_sectcreate,
    );
    matrix!(suite, CROSSED =>
        only_exported_symbols_leave_a_dylib,
        a_partial_link_keeps_resources_whole,
        there_can_be_more_resources_than_sections,
    );
    cases!(suite, NEEDS:
        each_object_names_its_platform,
        relocations_are_those_of_the_assembler,
        a_fat_object_links_for_each_machine,
        static_libraries_link_thin_and_fat,
    );
    cases!(suite, "host:any": what_mach_o_cannot_hold_is_refused);
}

fn every_kind_of_resource_gives_its_bytes(dir: &Scratch, tools: Toolchain) {
    write_noise(dir, &[("a", 0), ("b", 1), ("c", 13), ("d", 16), ("e", 1_300_001), ("page", 5), ("w", 3)]);
    let page = if tools.arch == "arm64" { 16384 } else { 4096 };
    tools.ingrain(dir, &format!("embed a b c d e page --align page={page} -o fixed.o"));
    tools.ingrain(dir, "embed w --writable");
    // A name that starts with `L` or `l` means a label to Apple's linker.
    tools.ingrain(dir, &format!("embed Later=c last=a big=e --updatable --align c={page} -o updatable.o"));
    dir.write("every_kind.h", include_str!("every_kind.h"));
    tools.compile(dir, &format!("return print_every_kind({page})"));
    for flags in ["-no_fixup_chains", "-fixup_chains -dead_strip"] {
        tools.link(dir, &format!("main.o fixed.o w.o updatable.o {flags}"));
        assert_prints(dir, "a.out", "a b c d e page w c a e");
    }
}

fn dead_stripping_drops_what_is_unused_and_cuts_nothing(dir: &Scratch, tools: Toolchain) {
    write_noise(dir, &[("unused", 300), ("front", 301), ("back", 302), ("spare", 303), ("kept", 304)]);
    tools.ingrain(dir, "embed unused front back spare --symbols '{}_start,{}_stop' -o data.o");
    tools.ingrain(dir, "embed kept --updatable");
    // Each is reached from one end only. The NUL lies past the end symbol.
    tools.compile(dir, "write(1, front_start, 301); write(1, back_stop - 302, 302); if (front_start[301]) return 2");
    tools.link(dir, "main.o data.o kept.o -dead_strip");
    assert_prints(dir, "a.out", "front back");
    assert_eq!(["unused", "spare", "kept"].map(|name| holds_any_of(dir, "a.out", name)), [false, false, true]);
}

fn a_named_section_equals_sectcreate(dir: &Scratch, tools: Toolchain) {
    write_noise(dir, &[("plist", 1001), ("one", 32), ("two", 7), ("empty", 0)]);
    tools.compile(dir, r#"PRINT_SECTION("__TEXT", "__info_plist"); PRINT_SECTION("SIXTEEN_BYTES_16", "__both")"#);
    dir.sh("cat one two > both");
    tools.link(dir, "main.o -sectcreate __TEXT __info_plist plist -sectcreate SIXTEEN_BYTES_16 __both both -o theirs");
    tools.ingrain(dir, "embed plist --section __TEXT,__info_plist --align 1");
    tools.ingrain(dir, "embed one empty two --section SIXTEEN_BYTES_16,__both --align 1 --symbols gnu -o both.o");
    tools.link(dir, "main.o plist.o both.o -dead_strip -o ours");
    assert_prints(dir, "ours", "plist one two");
    let headers = |program: &str| {
        let sections = "grep -A10 -E 'sectname __(info_plist|both)' | grep -vE 'addr|offset'";
        dir.sh(&format!("llvm-objdump-19 --macho -p {program} | {sections}"))
    };
    assert_eq!(headers("ours"), headers("theirs"));
}

fn only_exported_symbols_leave_a_dylib(dir: &Scratch, tools: Toolchain) {
    write_noise(dir, &[("secret", 10), ("fixed", 100), ("later", 1000)]);
    tools.ingrain(dir, "embed secret");
    tools.ingrain(dir, "embed fixed --export");
    tools.ingrain(dir, "embed later --export --updatable");
    tools.link(dir, "-dylib secret.o fixed.o later.o -dead_strip -o libdata.dylib");
    let exports = dir.sh("llvm-objdump-19 --macho --exports-trie libdata.dylib | grep -o ' _.*' | sort");
    assert_eq!(exports, " _fixed\n _fixed_size\n _later_anchor\n");
    tools.compile(dir, "PRINT(fixed); PRINT(later)");
    tools.link(dir, "main.o libdata.dylib");
    assert_prints(dir, "a.out libdata.dylib", "fixed later");
}

fn a_partial_link_keeps_resources_whole(dir: &Scratch, tools: Toolchain) {
    write_noise(dir, &[("fixed", 100), ("later", 1000)]);
    tools.ingrain(dir, "embed fixed");
    tools.ingrain(dir, "embed later --updatable");
    tools.compile(dir, "PRINT(fixed); PRINT(later)");
    dir.sh(&format!("{CCTOOLS}-ld -Z -r -arch {} -keep_private_externs fixed.o later.o -o both.o", tools.arch));
    tools.link(dir, "main.o both.o -dead_strip");
    assert_prints(dir, "a.out", "fixed later");
}

fn there_can_be_more_resources_than_sections(dir: &Scratch, tools: Toolchain) {
    let names: Vec<_> = (0..300).map(|n| format!("f{n}")).collect();
    names.iter().for_each(|name| write_noise(dir, &[(name, 20)]));
    tools.ingrain(dir, &format!("embed {} -o data.o", names.join(" ")));
    tools.compile(dir, "PRINT(f0); PRINT(f256); PRINT(f299)");
    tools.link(dir, "main.o data.o -dead_strip");
    assert_prints(dir, "a.out", "f0 f256 f299");
}

fn each_object_names_its_platform(dir: &Scratch) {
    write_noise(dir, &[("data", 100)]);
    let platforms = [
        ("aarch64-apple-darwin", "arm64-apple-macos11", "macos 11.0 11.0"),
        ("x86_64-apple-darwin", "x86_64-apple-macos10.13", "macos 10.13 11.0"),
        ("aarch64-apple-ios", "arm64-apple-ios12", "ios 12.0 14.0"),
        ("aarch64-apple-ios-sim", "arm64-apple-ios14-simulator", "ios-simulator 14.0 14.0"),
        ("x86_64-apple-ios", "x86_64-apple-ios13-simulator", "ios-simulator 13.0 14.0"),
    ];
    let platform_of = |object: &str| dir.sh(&format!("llvm-objdump-19 --macho -p {object} | grep -w platform"));
    for (ours, clangs, platform) in platforms {
        dir.sh(&format!("ingrain embed data --updatable --target {ours}"));
        compile(dir, clangs, "PRINT(data)");
        // Before macOS 10.14, clang writes an older command.
        if !clangs.ends_with("10.13") {
            assert_eq!(platform_of("data.o"), platform_of("main.o"), "{ours}");
        }
        for linker in ["lld", "ld64"] {
            let tools = Toolchain { arch: clangs.split('-').next().unwrap(), linker };
            tools.link_for(dir, platform, "main.o data.o");
        }
        assert_prints(dir, "a.out", "data");
    }
}

fn relocations_are_those_of_the_assembler(dir: &Scratch) {
    dir.write("x", "");
    let source = ".section __INGRAIN,__payload\n_x.payload: .byte 0\n\
                  .section __TEXT,__ingrain\n_x.anchor: .space 12\n.long _x.payload - _x.anchor\n\
                  .section __DATA,__const\n.p2align 3\n_x_anchor: .quad _x.anchor\n.subsections_via_symbols\n";
    dir.write("theirs.s", source);
    let relocations = |object: &str| dir.sh(&format!("llvm-objdump-19 --macho -r {object} | tail -n +2"));
    for tools in CROSSED {
        tools.ingrain(dir, "embed x --updatable");
        dir.sh(&format!("clang-19 --target={} -c theirs.s", tools.target()));
        assert_eq!(relocations("x.o"), relocations("theirs.o"));
    }
}

fn a_fat_object_links_for_each_machine(dir: &Scratch) {
    write_noise(dir, &[("file", 1_100_000), ("piped", 70_000)]);
    dir.sh(&format!("cat piped | ingrain embed piped=- file --updatable -o data.o {BOTH_TARGETS}"));
    assert_eq!(dir.sh(&format!("{CCTOOLS}-lipo -archs data.o")).trim(), "x86_64 arm64");
    for tools in [LLD_X86, LD64_ARM] {
        tools.compile(dir, "PRINT(file); PRINT(piped)");
        tools.link(dir, "main.o data.o");
        assert_prints(dir, "a.out", "file piped");
    }
}

fn static_libraries_link_thin_and_fat(dir: &Scratch) {
    write_noise(dir, &[("odd", 1001), ("later", 77)]);
    dir.sh(&format!("ingrain embed later --updatable -o libfat.a {BOTH_TARGETS}"));
    for tools in ALL {
        tools.ingrain(dir, "embed odd -o libthin.a");
        tools.compile(dir, "PRINT(odd); PRINT(later)");
        tools.link(dir, "main.o -L. -lthin -lfat -dead_strip");
        assert_prints(dir, "a.out", "odd later");
    }
}

fn what_mach_o_cannot_hold_is_refused(dir: &Scratch) {
    dir.write("f", "contents");
    dir.sparse("huge", (1900 << 20) + 1);
    let refusals: [(&str, i32, &[&str]); 10] = [
        ("huge", 1, &["limit", "1900 MiB"]),
        ("f --align 32768", 1, &["limit is 16384"]),
        ("f --align 8192 --target x86_64-apple-darwin", 1, &["limit is 4096"]),
        ("f --section __TEXT,seventeen_bytes_17", 1, &["seventeen_bytes_17", "16"]),
        ("f --section mine", 2, &["SEGMENT,SECTION"]),
        ("f --section __TEXT,a,regular", 2, &["a,regular"]),
        ("f --section __INGRAIN,__mine", 2, &["reserved"]),
        ("f --section __TEXT,__mine --writable", 2, &["read-only", "__DATA"]),
        ("f --target aarch64-apple-ios", 2, &["one arm64 slice"]),
        ("f --target aarch64-linux-gnu", 2, &["only Apple targets"]),
    ];
    for (arguments, status, words) in refusals {
        dir.refuses(&format!("ingrain embed {arguments} --target arm64-apple-macos11"), status, words);
    }
}
