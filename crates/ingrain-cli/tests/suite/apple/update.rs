//! Reading and changing linked programs.

use super::{
    ALL, BOTH_TARGETS, CCTOOLS, CROSSED, LD64_ARM, LLD_ARM, LLD_X86, NEEDS, Toolchain, assert_prints,
    assert_survives_strip, find_command, holds_any_of, judge, matrix, write_noise,
};
use crate::support::{Scratch, Suite, cases, noise};

const LC_SYMTAB: u32 = 0x2;
const LC_UUID: u32 = 0x1b;

pub fn register(suite: &mut Suite) {
    matrix!(suite, ALL => payloads_grow_and_shrink_as_if_linked_again);
    matrix!(suite, CROSSED =>
        a_payload_grows_past_a_custom_segment,
        a_bundle_is_read_and_changed_in_a_stripped_program,
    );
    cases!(suite, NEEDS:
        dylibs_and_plug_ins_are_updated,
        each_slice_of_a_fat_program_is_updated,
        with_no_header_padding_growth_is_refused_and_a_reserve_serves,
        a_linkers_section_is_read_and_replaced,
        objects_and_archives_are_read,
        layouts_that_are_not_understood_are_refused,
        damaged_load_commands_get_a_message,
    );
}

/// Links `main.o` to print the updatable resources `one` and `two`, which start as the files so named.
pub(super) fn link_pair(dir: &Scratch, tools: Toolchain, flags: &str) {
    write_noise(dir, &[("one", 70_000), ("two", 5000), ("small", 33), ("large", 200_000)]);
    tools.ingrain(dir, "embed one --updatable --align 4096");
    tools.ingrain(dir, "embed two --updatable");
    tools.compile(dir, "PRINT(one); PRINT(two); ALIGNED(one, 4096); ALIGNED(two, 16)");
    tools.link(dir, &format!("main.o one.o two.o {flags}"));
}

fn payloads_grow_and_shrink_as_if_linked_again(dir: &Scratch, tools: Toolchain) {
    let fixups = if (tools.arch == "arm64") == (tools.linker == "lld") { "-fixup_chains" } else { "-no_fixup_chains" };
    link_pair(dir, tools, &format!("{fixups} -dead_strip"));
    let fresh_size = dir.size("a.out");

    dir.sh("ingrain update a.out --name one large && ingrain verify a.out >/dev/null");
    assert_prints(dir, "a.out", "large two");
    assert!(judge(dir, "a.out").contains("segment __INGRAIN r--"));
    assert!(!holds_any_of(dir, "a.out", "one"));
    assert_eq!(dir.sh_bytes("ingrain cat a.out --name two"), dir.read("two"));
    // The second payload is first now, and a debugger must see it there.
    assert!(dir.sh("llvm-nm-19 -n a.out | grep -m1 '[.]payload'").contains("_two.payload"));

    dir.sh("ingrain update a.out --name one small && ingrain update a.out --name two large");
    assert!(!holds_any_of(dir, "a.out", "two"));
    judge(dir, "a.out");
    assert_survives_strip(dir, "a.out", "small large");

    dir.sh("ingrain update a.out --name one one && ingrain update a.out --name two two");
    assert_prints(dir, "a.out", "one two");
    assert!(dir.size("a.out").abs_diff(fresh_size) < 64);
}

fn a_payload_grows_past_a_custom_segment(dir: &Scratch, tools: Toolchain) {
    // Its pointer makes the loader's tables name the segment, and the code knows its address.
    dir.write("late.c", "__attribute__((section(\"LATE,__late\"))) const char *late = \"late\";\n");
    dir.write("late.h", "extern const char *late;\n");
    dir.write("late", "late");
    dir.sh(&format!("clang-19 --target={} -c late.c", tools.target()));
    link_pair(dir, tools, "");
    tools.compile(dir, "PRINT(one); PRINT(two); write(1, late, 4)");
    for fixups in ["-fixup_chains", "-no_fixup_chains"] {
        tools.link(dir, &format!("main.o one.o two.o late.o -headerpad 0x400 {fixups}"));
        let fresh_size = dir.size("a.out");
        dir.sh("ingrain update a.out --name one small");
        assert_prints(dir, "a.out", "small two late");
        assert!(dir.size("a.out") < fresh_size - 60_000);

        dir.sh("ingrain update a.out --name two large");
        let segments = judge(dir, "a.out");
        assert!(segments.find("LATE").unwrap() < segments.find("__INGRAIN r--").unwrap(), "{segments}");
        assert!(!holds_any_of(dir, "a.out", "two"));
        assert_survives_strip(dir, "a.out", "small large late");

        dir.sh("ingrain update a.out --name one one && ingrain update a.out --name two two");
        assert_prints(dir, "a.out", "one two late");
        assert!(dir.size("a.out") <= fresh_size + 16384 + 64);
    }
}

fn a_bundle_is_read_and_changed_in_a_stripped_program(dir: &Scratch, tools: Toolchain) {
    write_noise(dir, &[("site/index", 3000), ("site/img/logo", 40_000), ("new", 1_200_000)]);
    tools.ingrain(dir, "pack site -o assets.o");
    dir.write("print_all.h", include_str!("print_all.h"));
    tools.compile(dir, "return print_all()");
    tools.link(dir, "main.o assets.o -dead_strip");
    assert_prints(dir, "a.out", "site/index site/img/logo");

    dir.sh("llvm-strip-19 a.out");
    assert!(dir.sh("ingrain list a.out").contains("img/logo"));
    dir.sh("ingrain update a.out --add new --remove img/logo && ingrain verify a.out >/dev/null");
    assert_prints(dir, "a.out", "site/index new");
    assert!(!holds_any_of(dir, "a.out", "site/img/logo"));
    judge(dir, "a.out");
}

fn dylibs_and_plug_ins_are_updated(dir: &Scratch) {
    write_noise(dir, &[("data", 100), ("large", 100_000)]);
    LD64_ARM.ingrain(dir, "embed data --updatable --export");
    LD64_ARM.compile(dir, "PRINT(data)");
    LD64_ARM.link(dir, "-dylib data.o -o libdata.dylib");
    LD64_ARM.link(dir, "main.o libdata.dylib");
    LLD_ARM.link(dir, "-bundle data.o -o data.bundle");
    for library in ["libdata.dylib", "data.bundle"] {
        dir.sh(&format!("ingrain update {library} --name data large"));
        assert_prints(dir, &format!("a.out {library}"), "large");
        judge(dir, library);
    }
}

fn each_slice_of_a_fat_program_is_updated(dir: &Scratch) {
    link_pair(dir, LLD_X86, "-adhoc_codesign -o x86_64");
    link_pair(dir, LD64_ARM, "-o arm64");
    dir.sh(&format!("{CCTOOLS}-lipo -create x86_64 arm64 -output fat && ingrain update fat --name one large"));
    assert_eq!(dir.sh_bytes("ingrain verify fat >/dev/null && ingrain cat fat --name one"), dir.read("large"));
    for arch in ["x86_64", "arm64"] {
        dir.sh(&format!("{CCTOOLS}-lipo fat -thin {arch} -output thin"));
        assert_prints(dir, "thin", "large two");
        assert!(judge(dir, "thin").contains(&format!("identifier {arch}")));
    }
}

fn with_no_header_padding_growth_is_refused_and_a_reserve_serves(dir: &Scratch) {
    let custom = "-sectcreate LATE __late small";
    link_pair(dir, LLD_ARM, custom);
    dir.refuses("ingrain update a.out --name one large", 1, &["a.out", "-headerpad", "--reserve"]);
    LLD_ARM.ingrain(dir, "embed one --updatable --align 4096 --reserve 200K");
    LLD_ARM.link(dir, &format!("main.o one.o two.o {custom}"));
    dir.sh("ingrain update a.out --name one large");
    assert_prints(dir, "a.out", "large two");
    assert!(judge(dir, "a.out").contains("segment __INGRAIN r--"));
}

fn a_linkers_section_is_read_and_replaced(dir: &Scratch) {
    write_noise(dir, &[("old", 500), ("new", 500), ("longer", 501)]);
    LD64_ARM.compile(dir, r#"PRINT_SECTION("__TEXT", "__blob")"#);
    LD64_ARM.link(dir, "main.o -sectcreate __TEXT __blob old");
    assert_eq!(dir.sh_bytes("ingrain cat a.out --section __TEXT,__blob"), dir.read("old"));
    dir.refuses("ingrain update a.out --section __TEXT,__blob=longer", 1, &["500"]);
    dir.sh("ingrain update a.out --section __TEXT,__blob=new");
    assert_prints(dir, "a.out", "new");
    judge(dir, "a.out");
}

fn objects_and_archives_are_read(dir: &Scratch) {
    write_noise(dir, &[("first", 100), ("last", 1000)]);
    for output in
        ["thin.o --target arm64-apple-ios", &format!("fat.o {BOTH_TARGETS}"), &format!("fat.a {BOTH_TARGETS}")]
    {
        dir.sh(&format!("ingrain embed first last --updatable -o {output}"));
        let file = output.split(' ').next().unwrap();
        assert_eq!(dir.sh_bytes(&format!("ingrain cat {file} --name last")), dir.read("last"), "{file}");
    }
}

fn layouts_that_are_not_understood_are_refused(dir: &Scratch) {
    link_pair(dir, LLD_ARM, "");
    let program = dir.read("a.out");
    let refuses_with = |at: usize, byte: u8, words: &[&str]| {
        let mut changed = program.clone();
        changed[at] = byte;
        dir.write("changed", changed);
        dir.refuses("ingrain update changed --name one large", 1, words);
    };
    refuses_with(find_command(&program, LC_UUID), 0x7f, &["load command 0x7f"]);
    refuses_with(0, 0xce, &["64-bit"]);
    // With its anchor damaged, nothing tells where the second payload ends.
    refuses_with(program.windows(8).rposition(|bytes| bytes == b"\x89ingrain").unwrap(), 0, &["anchors"]);

    LLD_ARM.link(dir, "main.o one.o two.o -rename_section __INGRAIN __payload __DATA __mine");
    assert_eq!(dir.sh_bytes("ingrain cat a.out --name one"), dir.read("one"));
    dir.refuses("ingrain update a.out --name one large", 1, &["--reserve"]);

    link_pair(dir, LLD_ARM, "");
    dir.sparse("huge", 1901 << 20);
    dir.refuses("ingrain update a.out --name one huge", 1, &["limit"]);
}

fn damaged_load_commands_get_a_message(dir: &Scratch) {
    link_pair(dir, LLD_ARM, "-fixup_chains -headerpad 0x400 -sectcreate LATE __late small");
    let program = dir.read("a.out");
    let words = (find_command(&program, LC_SYMTAB) + 104) / 4;
    for choice in noise(1, 3 * 150).chunks(3) {
        let at = 4 * (usize::from(u16::from_le_bytes([choice[0], choice[1]])) % words);
        let value: u32 = [0, 1, 0x4000, 0x7fff_ffff, u32::MAX][usize::from(choice[2]) % 5];
        let mut damaged = program.clone();
        damaged[at..at + 4].copy_from_slice(&value.to_le_bytes());
        dir.write("damaged", damaged);
        let output =
            dir.command("ingrain").args(["update", "damaged", "--name", "one", "large", "-o", "out"]).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{value:#x} at {at:#x}: {message}");
    }
}
