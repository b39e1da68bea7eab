//! Which sections of a PE image move, and what other tools can do with the result.

use super::toolchain::{BFD, LLD_LINK, Toolchain};
use super::{SAMPLES, TOOLS, embed_samples, judge, link_with_resources, matrix};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    matrix!(suite, [BFD, LLD_LINK]; a_resource_editor_works_before_and_after_a_change);
    cases!(suite, TOOLS:
        a_resource_editor_works_on_a_program_with_debug_sections_and_no_resources,
        a_users_section_that_is_named_like_debug_data_stays,
        resources_that_code_points_into_stay,
    );
}

fn section_names(dir: &Scratch) -> String {
    dir.sh("llvm-readobj-19 -S app.exe | awk '/Name:/ { printf \"%s \", $2 }'")
}

fn grow(dir: &Scratch, len: usize) {
    dir.write("f1", noise(len as u64, len));
    dir.sh("ingrain update app.exe --name f1 f1");
    judge(dir, "app.exe");
}

fn compile_editor(dir: &Scratch) {
    dir.write("edit.c", include_str!("edit.c"));
    dir.sh("x86_64-w64-mingw32-gcc edit.c -o edit.exe");
}

/// Makes the resources larger, then smaller, with a change of ours before and after each edit.
fn take_turns_with_an_editor(dir: &Scratch) {
    let prints_samples = || dir.wine("app.exe") == SAMPLES.map(|name| dir.read(name)).concat();
    grow(dir, 100_000);
    for (edited, len) in [(20_000, 300_000), (10, 500_000)] {
        dir.wine(&format!("edit.exe app.exe {edited}"));
        assert!(prints_samples(), "after an edit of {edited} bytes");
        grow(dir, len);
        assert!(prints_samples(), "after an update of {len} bytes");
        assert_eq!(dir.sh_bytes("ingrain cat app.exe --name EDITED"), vec![0; edited]);
    }
}

fn a_resource_editor_works_before_and_after_a_change(dir: &Scratch, toolchain: Toolchain) {
    link_with_resources(dir, toolchain);
    compile_editor(dir);
    let relocations = dir.sh("llvm-readobj-19 --coff-basereloc app.exe");
    take_turns_with_an_editor(dir);
    dir.wine("edit.exe app.exe 50000");
    dir.sh("ingrain inject app.exe blob f4");
    judge(dir, "app.exe resources");
    assert_eq!(dir.sh("llvm-readobj-19 --coff-basereloc app.exe"), relocations);
    // resedit refuses any other order.
    assert!(section_names(dir).ends_with(".ingrain .rsrc .reloc "), "{}", section_names(dir));
}

fn a_resource_editor_works_on_a_program_with_debug_sections_and_no_resources(dir: &Scratch) {
    embed_samples(dir, BFD, "-o data.o --updatable");
    BFD.link_printer(dir, &SAMPLES, "-gdwarf", "data.o");
    let symbols = dir.sh("llvm-nm-19 --extern-only app.exe | grep ' T '");
    // The editor adds its section after the symbols.
    compile_editor(dir);
    dir.wine("edit.exe app.exe 20000");
    grow(dir, 50_000);
    assert_eq!(dir.sh("llvm-nm-19 --extern-only app.exe | grep ' T '"), symbols);
    assert!(section_names(dir).contains(".ingrain .rsrc .reloc .debug_"), "{}", section_names(dir));
    take_turns_with_an_editor(dir);
}

/// `lld-link` puts these sections after the payloads, in the order in which it meets them.
fn a_users_section_that_is_named_like_debug_data_stays(dir: &Scratch) {
    embed_samples(dir, LLD_LINK, "-o data.o --updatable --no-header");
    LLD_LINK.embed(dir, "mine=f3 --section .stable -o mine.o");
    dir.write("data.h", "#include \"mine.h\"\n");
    LLD_LINK.link_printer(dir, &["mine"], "", "data.o mine.o");
    grow(dir, 100_000);
    assert_eq!(dir.wine("app.exe"), dir.read("f3"));
}

fn resources_that_code_points_into_stay(dir: &Scratch) {
    // An empty tree, then text. One program reaches it through a pointer, and one by a symbol alone.
    let tree = ".section .rsrc, \"dr\"\n.zero 16\n";
    let by_pointer = format!("{tree}here: .asciz \"text\"\n.data\n.globl pointer\npointer: .quad here\n");
    let by_symbol = format!("{tree}.globl text\ntext: .asciz \"text\"\n");
    let programs =
        [(by_pointer, include_str!("text_by_pointer.h"), "-s"), (by_symbol, include_str!("text_by_symbol.h"), "")];
    dir.write("fuse", "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2:0");
    BFD.embed(dir, "fuse --section .fuse -o fuse.o");
    for (assembly, header, strip) in programs {
        embed_samples(dir, BFD, "-o data.o --updatable --no-header");
        dir.write("data.h", header);
        dir.write("tree.s", assembly);
        dir.sh("x86_64-w64-mingw32-as tree.s -o tree.o");
        BFD.link_printer(dir, &["text"], "-DALIGN=1 -mcmodel=small", &format!("{strip} data.o fuse.o tree.o"));
        grow(dir, 100_000);
        assert_eq!(dir.wine("app.exe"), b"text");
        dir.sh("ingrain inject app.exe blob f4");
        judge(dir, "app.exe resources");
        assert_eq!(dir.wine("app.exe"), b"text");
        assert!(dir.sh_bytes("ingrain cat app.exe --name BLOB") == dir.read("f4"));
    }
}
