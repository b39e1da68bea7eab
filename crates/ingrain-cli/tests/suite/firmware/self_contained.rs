//! `--self-contained`: the anchor and the payload in one section.

use super::{TOOLS, link_and_convert};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, TOOLS: an_update_changes_only_the_section_which_has_the_reserved_size);
    cases!(suite, "host:linux cc strip": a_hosted_program_and_a_library_read_it);
    cases!(suite, "host:linux wasm-ld-19": a_wasm_module_can_be_updated);
    cases!(suite, "host:linux": the_advised_reserve_is_enough, what_cannot_be_self_contained_is_refused);
}

fn an_update_changes_only_the_section_which_has_the_reserved_size(dir: &Scratch) {
    link_and_convert(dir);
    let golden = dir.read("golden.bin");
    let wanted = dir.read("wanted.bin");
    assert_eq!(golden.len(), 0xf000 + 8192);
    assert!(golden[..0xf000] == wanted[..0xf000]);
    dir.sh("ingrain cat wanted.elf --section .certs >sector.bin; ingrain cat sector.bin device.pem | cmp - new.pem");
}

fn a_hosted_program_and_a_library_read_it(dir: &Scratch) {
    dir.write("old", "old");
    dir.write("new", "a longer one");
    dir.write("main.c", include_str!("hosted.c"));
    let flags = "--updatable --section keys --self-contained --reserve 1K --align 256";
    for output in ["key.o", "./key.so"] {
        dir.sh(&format!("ingrain embed key=old {flags} -o {output}; ingrain embed other=old --updatable"));
        let file = if output == "key.o" { "a.out" } else { output };
        assert_eq!(
            dir.sh(&format!("cc -Wall main.c other.o {output} -Wl,--gc-sections,-rpath,.; strip a.out; ./a.out")),
            "old old 0"
        );
        assert_eq!(dir.sh(&format!("ingrain update {file} --name key new; ./a.out")), "a longer one old 0");
        assert_eq!(dir.sh_bytes(&format!("ingrain cat {file} --section keys")).len(), 1024);
    }
}

fn a_wasm_module_can_be_updated(dir: &Scratch) {
    dir.write("old", "old");
    dir.write("new", "a longer one");
    dir.sh("ingrain pack key=old --name keys --section keys --self-contained --reserve 1K --target wasm32 --export
            wasm-ld-19 --no-entry keys.o -o a.wasm
            ingrain update a.wasm key=new; ingrain cat a.wasm key | cmp - new");
}

fn the_advised_reserve_is_enough(dir: &Scratch) {
    // The anchor and the NUL take it one byte past 1 KiB.
    dir.write("key", noise(1, 1024 - 112));
    dir.write("small", noise(1, 1024 - 113));
    let embed = "ingrain embed --updatable --section keys --self-contained --target x86_64-linux-gnu -o key.so";
    dir.refuses(&format!("{embed} key --reserve 1K"), 1, &["1025 bytes", "--reserve 2K"]);
    dir.refuses(&format!("{embed} key --reserve 100"), 1, &["anchor takes 112"]);
    dir.sh(&format!("{embed} key=small --reserve 1K"));
    dir.refuses("ingrain update key.so key", 1, &["--reserve 2K"]);
    dir.sh(&format!("{embed} key=small --reserve 2K; ingrain update key.so key"));
}

fn what_cannot_be_self_contained_is_refused(dir: &Scratch) {
    dir.write("a", "a");
    dir.write("b", "b");
    for (arguments, word) in [
        ("pack a", "--section"),
        ("pack a --section s -o a.c", "an object"),
        ("pack a --section s --target x86_64-pc-windows-msvc", "ELF and Wasm"),
        ("pack a --section __DATA,s --target arm64-apple-macos", "ELF and Wasm"),
        ("embed a --section s", "--updatable"),
        ("embed a b --section s --updatable --reserve 1K", "several files"),
    ] {
        dir.refuses(&format!("ingrain {arguments} --self-contained"), 2, &[word]);
    }
}
