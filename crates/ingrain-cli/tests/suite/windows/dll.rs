//! `-o x.dll`: a DLL and its import library, with no linker.

use super::toolchain::{BFD, LINKED, RUN, Toolchain};
use super::{SAMPLES, TOOLS, embed_samples, judge, matrix};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    matrix!(suite, RUN; a_linked_program_follows_a_swap_and_an_update);
    matrix!(suite, LINKED; programs_import_the_exported_names);
    cases!(suite, TOOLS:
        a_bundle_is_linked_against_or_loaded,
        two_dlls_with_many_pointers_are_relocated,
        the_import_library_replaces_no_input,
    );
}

fn a_linked_program_follows_a_swap_and_an_update(dir: &Scratch, toolchain: Toolchain) {
    let expected = embed_samples(dir, toolchain, "-o data.dll --align 4096");
    toolchain.link_printer(dir, &SAMPLES, "-DALIGN=4096", "data.lib");
    assert!(judge(dir, "data.dll anchors") == expected && dir.wine("app.exe") == expected);

    // The added name comes first, so that every export has another position.
    dir.write("f1", noise(9, 300_000));
    toolchain.embed(dir, &format!("added=f2 {} -o data.dll --align 4096", SAMPLES.join(" ")));
    dir.write("f2", noise(10, 400_000));
    dir.sh("ingrain update data.dll --name f2 f2 && ingrain verify data.dll");
    judge(dir, "data.dll");
    assert!(dir.wine("app.exe") == SAMPLES.map(|name| dir.read(name)).concat());
}

fn programs_import_the_exported_names(dir: &Scratch, toolchain: Toolchain) {
    let expected = embed_samples(dir, toolchain, "-o data.dll");
    toolchain.link_printer(dir, &SAMPLES, "", "data.lib");
    assert!(judge(dir, "data.dll anchors") == expected);
    let names: String = SAMPLES.map(|name| format!("{name}_anchor\n")).concat();
    assert_eq!(dir.sh("llvm-readobj-19 --coff-exports data.dll | sed -n 's/ *Name: //p'"), names);
    let imports = "llvm-readobj-19 --coff-imports app.exe | sed -n '/data.dll/,/}/s/ *Symbol: \\(.*\\) (.*/\\1/p'";
    assert_eq!(dir.sh(imports), names);
    assert_eq!(dir.sh("llvm-readobj-19 --coff-basereloc data.dll | grep -cE 'HIGHLOW|DIR64'"), "6\n");
}

fn a_bundle_is_linked_against_or_loaded(dir: &Scratch) {
    dir.write("assets/a.txt", "old");
    dir.write("new", noise(1, 100_000));
    dir.write("main.c", include_str!("bundle.c"));
    dir.sh("ingrain pack assets -o assets.dll --target x86_64-pc-windows-gnu
            x86_64-w64-mingw32-gcc -Wall -Werror main.c -L. -lassets -o linked.exe
            x86_64-w64-mingw32-gcc -Wall -Werror main.c -DLOAD -o loads.exe
            ingrain update assets.dll a.txt=new -o other.dll
            x86_64-w64-mingw32-strip other.dll");
    assert_eq!(dir.wine("linked.exe a.txt"), b"old");
    assert_eq!(dir.wine("loads.exe a.txt assets.dll"), b"old");
    assert!(dir.wine("loads.exe a.txt other.dll") == dir.read("new"));
}

/// Both ask for the same base address, and each has more pointers than one page holds.
fn two_dlls_with_many_pointers_are_relocated(dir: &Scratch) {
    dir.write("x", "x");
    dir.write("y", "y");
    dir.write("data.h", "#include \"first.h\"\n#include \"second.h\"\n");
    BFD.embed(dir, "$(seq -f a%g=x 601) -o first.dll");
    BFD.embed(dir, "$(seq -f b%g=y 601) -o second.dll --section .mine");
    BFD.link_printer(dir, &["a1", "b1", "a601", "b601"], "", "first.lib second.lib");
    assert_eq!(dir.wine("app.exe"), b"xyxy");
}

fn the_import_library_replaces_no_input(dir: &Scratch) {
    for (contents, cause) in [("precious", "is not the DLL's import library"), ("", "is an input")] {
        dir.write("data.lib", contents);
        dir.refuses("ingrain embed data.lib -o data.dll --target x86_64-pc-windows-msvc", 1, &["data.lib", cause]);
        assert_eq!(dir.sh("cat data.lib"), contents);
    }
}
