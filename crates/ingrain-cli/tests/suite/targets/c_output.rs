//! `-o x.c`

use crate::embed::write_printer;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux gcc g++ clang-19 readelf":
        every_dialect_compiles_with_no_warning_and_gives_the_bytes,
        the_header_is_the_objects,
        alignment_sections_and_visibility_are_kept,
        an_unknown_compiler_is_stopped_only_by_what_it_was_asked_for,
        a_bundle_is_found_in_it,
    );
    cases!(suite, "host:linux clang-19 lld-link-19 llvm-readobj-19": it_keeps_to_the_syntax_and_limits_of_msvc);
    cases!(suite, "host:linux": what_c_cannot_say_is_refused, memory_does_not_grow_with_the_data);
}

fn every_dialect_compiles_with_no_warning_and_gives_the_bytes(dir: &Scratch) {
    let files = [vec![], (0..=255).collect(), noise(1, 70_000)];
    ["a", "b", "c"].iter().zip(&files).for_each(|(name, bytes)| dir.write(name, bytes));
    write_printer(dir, &["a", "b", "c"]);
    dir.sh("cat b | ingrain embed a b=- c -o data.c && gcc -c main.c");
    for cc in ["gcc -std=c89", "gcc -std=c17", "g++ -std=c++98", "clang-19 -std=c23 -Wmissing-variable-declarations"] {
        let script = format!("{cc} -Wall -Wextra -pedantic -Werror -c data.c && gcc main.o data.o && ./a.out");
        assert!(dir.sh_bytes(&script) == files.concat(), "{cc}");
    }
}

fn the_header_is_the_objects(dir: &Scratch) {
    dir.write("file", "data");
    for flags in ["", "--sized --writable --export --prefix lib_"] {
        dir.sh(&format!("ingrain embed file {flags} -o a.c && ingrain embed file {flags} -o b.o && cmp a.h b.h"));
    }
    dir.sh("ingrain embed file -o a.c && ingrain embed file --emit c -o - | cmp - a.c");
}

fn alignment_sections_and_visibility_are_kept(dir: &Scratch) {
    dir.write("blob", noise(1, 1001));
    dir.write("main.c", include_str!("programs/aligned_section.c"));
    dir.sh("ingrain embed blob --section mine --align 4096 -o data.c");
    for cc in ["gcc", "clang-19"] {
        let script = format!("{cc} -Wall -Werror -Wl,--gc-sections,-z,start-stop-gc main.c data.c && ./a.out");
        assert_eq!(dir.sh_bytes(&script), dir.read("blob"));
    }
    for (flags, is_seen) in [("-o data.c", false), ("-o data.c --export", true)] {
        let script = format!("ingrain embed blob {flags} && gcc -shared data.c && readelf -W --dyn-syms a.out");
        assert_eq!(dir.sh(&script).contains("blob_size"), is_seen);
    }
}

fn an_unknown_compiler_is_stopped_only_by_what_it_was_asked_for(dir: &Scratch) {
    let cc = "gcc -std=c89 -U__GNUC__ -c data.c";
    dir.write("file", "data");
    dir.sh(&format!("ingrain embed file -o data.c && {cc} && ingrain embed file -o data.c --align 64"));
    let stopped = dir.try_sh(cc);
    assert!(!stopped.status.success() && String::from_utf8_lossy(&stopped.stderr).contains("define INGRAIN_ALIGNED"));
    dir.sh(&format!("{cc} '-DINGRAIN_ALIGNED(n)='"));
}

fn a_bundle_is_found_in_it(dir: &Scratch) {
    dir.write("tree/sub/file", noise(1, 5000));
    dir.write("main.c", include_str!("programs/print_found.c"));
    let script = "ingrain pack tree -o assets.c && gcc -Wall -Werror main.c assets.c && ./a.out";
    assert_eq!(dir.sh_bytes(script), dir.read("tree/sub/file"));
}

/// clang stands in for MSVC, and is kept from its own branch of each `#if`.
fn it_keeps_to_the_syntax_and_limits_of_msvc(dir: &Scratch) {
    dir.write("file", noise(1, 70_000));
    let listing = dir.sh(
        "ingrain embed file -o data.c --section .mine --align 512 --export
         clang-19 --target=x86_64-pc-windows-msvc -U__clang__ -ffreestanding -Wall -Woverlength-strings -Werror -c data.c
         lld-link-19 /WX /dll /noentry data.o && llvm-readobj-19 --sections --coff-exports data.o data.dll",
    );
    assert!([".mine", "ALIGN_512BYTES", "Name: file_size"].iter().all(|word| listing.contains(word)), "{listing}");
    assert!(dir.text("data.c").lines().all(|line| line.len() <= 509));
}

fn what_c_cannot_say_is_refused(dir: &Scratch) {
    dir.write("file", "data");
    dir.write("file.c", "int the_users_own;");
    dir.sparse("huge", 1536 << 20);
    dir.refuses("ingrain embed file -o x.c --updatable", 2, &["--updatable", "object"]);
    dir.refuses("ingrain embed file -o x.c --symbols gnu", 2, &["--symbols", "object"]);
    dir.refuses("ingrain embed file -o x.c --section 'a\"b'", 2, &["a\"b", "only letters"]);
    dir.refuses("ingrain embed huge -o x.c", 1, &["x.c", "1.5 GiB"]);
    dir.refuses("ingrain embed file --emit c", 1, &["file.c", "did not generate"]);
}

fn memory_does_not_grow_with_the_data(dir: &Scratch) {
    dir.sparse("zeros", 24 << 20);
    let size: u64 = dir.sh("(ulimit -d 20000; ingrain embed zeros --emit c -o -) | wc -c").trim().parse().unwrap();
    assert!(size > 48 << 20);
}
