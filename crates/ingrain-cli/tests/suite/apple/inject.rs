//! `inject`, into programs that were linked with nothing of ours.

use super::{
    ALL, CCTOOLS, LD64_ARM, LD64_X86, LLD_ARM, LLD_X86, NEEDS, Toolchain, assert_prints, assert_survives_strip,
    holds_any_of, judge, matrix, write_noise,
};
use crate::support::{Scratch, Suite, cases};

const NODE_FLAGS: &str = "--macho-segment-name NODE_SEA --sentinel-fuse NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";
const NODE_FUSE: &str = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";
const FUSE: &str = "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2";

pub fn register(suite: &mut Suite) {
    matrix!(suite, ALL => a_second_injection_is_as_good_as_the_first);
    cases!(suite, NEEDS:
        several_resources_share_a_segment,
        a_long_name_is_cut_as_the_program_cuts_it,
        each_slice_of_a_fat_program_gets_the_data,
        injection_and_update_take_turns,
        with_too_little_header_padding_only_a_placeholder_serves,
        segments_that_are_not_plain_data_are_refused,
        an_unsigned_program_keeps_room_for_a_signature,
        a_linkers_segment_keeps_its_addresses_when_its_data_shrinks,
        a_read_only_segment_that_code_refers_to_does_not_move,
    );
    let with_postject = &format!("{NEEDS} postject-1.0");
    cases!(suite, with_postject: what_postject_put_in_can_grow_and_move);
}

/// Compiles a program that runs `body` only if its fuse has been flipped.
fn compile_fused(dir: &Scratch, tools: Toolchain, fuse: &str, body: &str) {
    write_noise(dir, &[("small", 33), ("medium", 20_000), ("large", 200_000), ("empty", 0)]);
    tools.compile(dir, &format!("FLIPPED({fuse:?}); USE_ZEROS(); {body}"));
}

fn a_second_injection_is_as_good_as_the_first(dir: &Scratch, tools: Toolchain) {
    let fixups = if (tools.arch == "arm64") == (tools.linker == "lld") { "-no_fixup_chains" } else { "-fixup_chains" };
    compile_fused(dir, tools, NODE_FUSE, r#"PRINT_SECTION("NODE_SEA", "__NODE_SEA_BLOB")"#);
    tools.link(dir, &format!("main.o -headerpad 0x100 {fixups}"));
    for name in ["medium", "large"] {
        dir.write(name, [&b"\x20\xda\x43\x01"[..], &dir.read(name)].concat());
    }
    dir.sh(&format!("ingrain inject a.out NODE_SEA_BLOB medium {NODE_FLAGS} -o once"));
    assert!(judge(dir, "once").contains("segment NODE_SEA r--"));
    assert_survives_strip(dir, "once", "medium");
    assert!(dir.sh("ingrain list once").contains("NODE_SEA_BLOB"));
    assert_eq!(dir.sh_bytes("ingrain cat once --name NODE_SEA_BLOB"), dir.read("medium"));

    dir.sh(&format!("ingrain inject a.out NODE_SEA_BLOB large {NODE_FLAGS}"));
    dir.refuses(&format!("ingrain inject a.out NODE_SEA_BLOB medium {NODE_FLAGS}"), 1, &["--overwrite"]);
    dir.sh(&format!("ingrain inject a.out NODE_SEA_BLOB medium {NODE_FLAGS} --overwrite && cmp a.out once"));
}

fn several_resources_share_a_segment(dir: &Scratch) {
    compile_fused(dir, LLD_ARM, FUSE, r#"PRINT_SECTION("__POSTJECT", "__a"); PRINT_SECTION("__POSTJECT", "__b")"#);
    LLD_ARM.link(dir, "main.o -headerpad 0x400 -fixup_chains");
    // The second segment comes between, so that the first has to grow in the middle, and then to move.
    dir.sh("ingrain inject a.out a empty; ingrain inject a.out c small --macho-segment-name OTHER; ingrain inject a.out __b small");
    assert_prints(dir, "a.out", "empty small");
    for data in ["large", "medium"] {
        dir.sh(&format!("ingrain inject a.out a {data} --overwrite"));
        assert_prints(dir, "a.out", &format!("{data} small"));
        judge(dir, "a.out");
    }
    assert!(!holds_any_of(dir, "a.out", "large"));
    assert_eq!(dir.sh_bytes("ingrain cat a.out --name c"), dir.read("small"));
}

fn what_postject_put_in_can_grow_and_move(dir: &Scratch) {
    compile_fused(dir, LLD_X86, FUSE, r#"PRINT_SECTION("__POSTJECT", "__a"); PRINT_SECTION("__POSTJECT", "__b")"#);
    LLD_X86.link(dir, "main.o -headerpad 0x400");
    dir.sh("postject-1.0 a.out a medium > log 2>&1
        ingrain inject a.out b small
        ingrain inject a.out c small --macho-segment-name OTHER
        ingrain inject a.out a large --overwrite");
    assert_prints(dir, "a.out", "large small");
    judge(dir, "a.out");
    assert!(!holds_any_of(dir, "a.out", "medium"));
}

fn each_slice_of_a_fat_program_gets_the_data(dir: &Scratch) {
    for tools in [LLD_X86, LD64_ARM] {
        compile_fused(dir, tools, FUSE, r#"PRINT_SECTION("__POSTJECT", "__data")"#);
        tools.link(dir, &format!("main.o -headerpad 0x100 -o {}", tools.arch));
    }
    dir.sh(&format!("{CCTOOLS}-lipo -create x86_64 arm64 -output fat && ingrain inject fat data large"));
    for arch in ["x86_64", "arm64"] {
        dir.sh(&format!("{CCTOOLS}-lipo fat -thin {arch} -output thin"));
        assert_prints(dir, "thin", "large");
        judge(dir, "thin");
    }
}

fn injection_and_update_take_turns(dir: &Scratch) {
    dir.write("ours", "at first");
    LD64_ARM.ingrain(dir, "embed ours --updatable");
    compile_fused(dir, LD64_ARM, FUSE, r#"PRINT(ours); PRINT_SECTION("__POSTJECT", "__theirs")"#);
    LD64_ARM.link(dir, "main.o ours.o -fixup_chains");
    dir.sh("ingrain inject a.out theirs small && ingrain update a.out --name ours medium");
    dir.sh("ingrain inject a.out theirs large --overwrite");
    judge(dir, "a.out");
    assert_survives_strip(dir, "a.out", "medium large");
}

fn with_too_little_header_padding_only_a_placeholder_serves(dir: &Scratch) {
    compile_fused(dir, LLD_ARM, FUSE, r#"PRINT_SECTION("__POSTJECT", "__data")"#);
    LLD_ARM.link(dir, "main.o");
    dir.refuses("ingrain inject a.out data large", 1, &["a.out", "152", "-headerpad"]);
    for placeholder in ["empty", "small"] {
        LLD_ARM.link(dir, &format!("main.o -sectcreate __POSTJECT __data {placeholder}"));
        dir.sh("ingrain inject a.out data large --overwrite");
        assert_prints(dir, "a.out", "large");
        judge(dir, "a.out");
    }
}

fn segments_that_are_not_plain_data_are_refused(dir: &Scratch) {
    let pointer = r#"__attribute__((used, section("POINTS,__data"))) static const char *pointer = "text""#;
    compile_fused(dir, LLD_ARM, FUSE, pointer);
    for fixups in ["-fixup_chains", "-no_fixup_chains"] {
        LLD_ARM.link(dir, &format!("main.o {fixups} -sectcreate TWO __data small -sectcreate TWO __next small"));
        dir.refuses("ingrain inject a.out data large --overwrite --macho-segment-name POINTS", 1, &["plain data"]);
    }
    dir.refuses("ingrain inject a.out data large --overwrite --macho-segment-name TWO", 1, &["__next"]);
    dir.refuses("ingrain inject a.out data large --macho-segment-name __TEXT", 1, &["--macho-segment-name"]);
    dir.refuses("ingrain inject a.out data large --macho-segment-name seventeen_bytes17", 1, &["limit", "16"]);
}

fn a_long_name_is_cut_as_the_program_cuts_it(dir: &Scratch) {
    compile_fused(dir, LLD_X86, FUSE, r#"PRINT_SECTION("__POSTJECT", "__a_rather_long_name")"#);
    LLD_X86.link(dir, "main.o -headerpad 0x100");
    dir.sh("ingrain inject a.out a_rather_long_name small");
    assert_prints(dir, "a.out", "small");
    dir.refuses("ingrain inject a.out a_rather_long_title large", 1, &["__POSTJECT,__a_rather_long_;"]);
}

fn an_unsigned_program_keeps_room_for_a_signature(dir: &Scratch) {
    compile_fused(dir, LLD_X86, FUSE, r#"PRINT_SECTION("__POSTJECT", "__data")"#);
    LLD_X86.link(dir, "main.o -headerpad 0x98");
    dir.refuses("ingrain inject a.out data small", 1, &["a.out", "signing", "-headerpad"]);
    LLD_X86.link(dir, "main.o -headerpad 0xa8");
    dir.sh("ingrain inject a.out data small");
    assert_prints(dir, "a.out", "small");
}

/// Assembles `own.o`, in which the segment OWN holds the file `first` and then `rest`.
fn assemble_own_segment(dir: &Scratch, tools: Toolchain, first: &str, rest: &str) {
    dir.write("own.s", format!(".section OWN,__data\n.p2align 4\n.incbin \"{first}\"\n{rest}\n"));
    dir.sh(&format!("clang-19 --target={} -c own.s", tools.target()));
}

fn a_linkers_segment_keeps_its_addresses_when_its_data_shrinks(dir: &Scratch) {
    for (tools, flags) in [(LLD_ARM, ""), (LD64_X86, "-segprot OWN r r")] {
        compile_fused(dir, tools, FUSE, "");
        assemble_own_segment(dir, tools, "large", ".globl _own_end\n_own_end:");
        tools.link(dir, &format!("main.o own.o -dylib -headerpad 0x100 {flags}"));
        dir.sh("ingrain inject a.out data small --overwrite --macho-segment-name OWN");
        judge(dir, "a.out");
        assert_eq!(dir.sh_bytes("ingrain cat a.out --name data"), dir.read("small"));
        assert!(!holds_any_of(dir, "a.out", "large"));
    }
}

fn a_read_only_segment_that_code_refers_to_does_not_move(dir: &Scratch) {
    compile_fused(dir, LD64_ARM, FUSE, "extern const char next[]; write(1, next, 33)");
    // The first is known by its symbol. The second has none left, and is not aligned as `inject` aligns.
    for (align, flags) in [(4, ""), (3, "-x -no_exported_symbols")] {
        let next = format!(".section OWN,__next\n.p2align {align}\n.globl _next\n_next: .incbin \"small\"");
        assemble_own_segment(dir, LD64_ARM, "medium", &next);
        LD64_ARM.link(dir, &format!("main.o own.o -segprot OWN r r {flags}"));
        dir.refuses("ingrain inject a.out data large --overwrite --macho-segment-name OWN", 1, &["__next"]);
        dir.sh("ingrain inject a.out data empty --overwrite --macho-segment-name OWN");
        assert_prints(dir, "a.out", "small");
    }
}
