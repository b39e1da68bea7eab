//! Which triples are taken, and what a target cannot hold.

use crate::support::{Scratch, Suite, cases};

/// Machines and ABIs of rustc's that the table leaves to `--like` or to C.
const NOT_IN_THE_TABLE: &str = "amdgcn arm64_32 arm64ec armv7k armv7s avr bpf csky hexagon i386-apple i686-apple \
    loongarch32 m68k msp430 nvptx powerpc64-ibm-aix sparc- thumbv7a-pc thumbv7a-uwp wasm64";

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        a_near_miss_gets_a_suggestion,
        only_apple_targets_share_a_file,
        a_name_from_the_c_library_gets_a_warning,
        an_alignment_or_section_that_the_linker_would_spoil_is_refused,
    );
    cases!(suite, "host:linux rustc": rustcs_triples_give_the_class_and_byte_order_that_rustc_has_for_them);
}

fn a_near_miss_gets_a_suggestion(dir: &Scratch) {
    dir.write("file", "data");
    dir.refuses("ingrain embed file --target aarch64-linx-gnu", 2, &["'aarch64-linux-gnu'?", "ingrain targets"]);
    dir.refuses("ingrain embed file --target avr-none", 2, &["avr-none", "--like"]);
}

fn only_apple_targets_share_a_file(dir: &Scratch) {
    dir.write("file", "data");
    for output in ["x.o", "x.a"] {
        let script = format!("ingrain embed file -o {output} --target arm64-apple-macos --target x86_64-linux");
        dir.refuses(&script, 2, &["only Apple", "x86_64-linux"]);
    }
}

fn a_name_from_the_c_library_gets_a_warning(dir: &Scratch) {
    dir.write("random", "data");
    assert!(dir.sh("ingrain embed random 2>&1").contains("warning: 'random' is also a name in the C library"));
    assert!(dir.sh("ingrain pack random -o index.o 2>&1").contains("--name"));
    dir.sh("ingrain embed noise=random");
}

fn an_alignment_or_section_that_the_linker_would_spoil_is_refused(dir: &Scratch) {
    dir.write("file", "data");
    dir.refuses("ingrain embed file --target wasm32 --align 131072", 1, &["the limit is 65536"]);
    dir.refuses("ingrain embed file --target wasm32 --section .bss.mine", 2, &[".bss.mine", "another name"]);
    dir.refuses("ingrain embed file --target x86_64-linux --section .init_array", 2, &[".init_array"]);
    dir.refuses("ingrain embed file --target mips-linux --section .symtab", 2, &[".symtab", "another name"]);
}

/// Asking rustc about each triple is slow, so it is asked once for each machine.
fn rustcs_triples_give_the_class_and_byte_order_that_rustc_has_for_them(dir: &Scratch) {
    let mut asked = std::collections::HashSet::new();
    let triples = dir.sh("rustc --print target-list");
    let is_left_out =
        |triple: &str| triple.ends_with("ilp32") || NOT_IN_THE_TABLE.split(' ').any(|start| triple.starts_with(start));
    dir.write("file", "data");
    for triple in triples.lines() {
        if let Err(error) = triple.parse::<ingrain::Target>() {
            assert!(is_left_out(triple), "{error}");
        } else if triple.contains("-linux") && asked.insert(triple.split('-').next()) {
            let object = dir.sh_bytes(&format!("ingrain embed file -o - --target {triple}"));
            let facts = dir.sh(&format!("rustc --print cfg --target {triple} 2> /dev/null"));
            if !triple.starts_with("wasm") {
                assert!(object.starts_with(b"\x7fELF"), "{triple}");
                assert_eq!(object[4] == 2, facts.contains("target_pointer_width=\"64\""), "{triple}");
                assert_eq!(object[5] == 2, facts.contains("target_endian=\"big\""), "{triple}");
            }
        }
    }
    assert!(asked.len() > 20);
}
