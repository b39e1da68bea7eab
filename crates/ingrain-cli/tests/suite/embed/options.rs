//! Flags that change the symbols and where the bytes lie.

use super::{printed, write_printer};
use crate::support::{Scratch, Suite, cases, noise, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux-x86_64 cc ld nm": gnu_symbols_are_those_of_ld);
    cases!(suite, "host:linux cc": only_writable_data_can_be_written, alignment_follows_the_last_matching_rule);
    cases!(suite, "host:unix cc":
        patterns_give_real_start_and_end_symbols,
        a_prefix_lets_two_libraries_share_a_name,
        the_first_symbol_names_the_output,
    );
    cases!(suite, "host:linux cc objcopy": a_named_section_reaches_a_raw_image);
    cases!(suite, "host:linux cc make": the_example_prints_its_file);
}

fn gnu_symbols_are_those_of_ld(dir: &Scratch) {
    let files = "./a-b.txt 'sub dir/größe.1' 12345";
    dir.write("a-b.txt", "hello");
    dir.write("sub dir/größe.1", noise(1, 1001));
    dir.write("12345", "x");
    dir.sh(&format!("ingrain embed --symbols gnu {files} -o ours.o"));
    dir.sh(&format!("ld -r -z noexecstack -b binary {files} -o theirs.o"));
    for listing in ["nm -gj", "nm -g --defined-only | grep ' A '"] {
        let of = |object| dir.sh(&listing.replacen("nm", &format!("nm {object}"), 1));
        assert_eq!(of("ours.o"), of("theirs.o"));
    }

    dir.write("main.c", include_str!("programs/gnu_symbols.c"));
    for object in ["ours.o", "theirs.o"] {
        let output = dir.sh_bytes(&format!("cc -Wall -fno-pic -no-pie main.c {object} && ./a.out"));
        assert_eq!(output, [noise(1, 1001), b"0x3e9".to_vec()].concat());
    }
}

fn patterns_give_real_start_and_end_symbols(dir: &Scratch) {
    dir.write("a.txt", "hello");
    dir.write("main.c", include_str!("programs/symbol_patterns.c"));
    dir.sh("ingrain embed a.txt --symbols 'start_of_{},end_of_{},{}_len' -o data.o");
    assert_eq!(dir.sh("cc -Wall main.c data.o && ./a.out"), "hello 5 5");
}

fn a_prefix_lets_two_libraries_share_a_name(dir: &Scratch) {
    write_printer(dir, &["logo"]);
    dir.sh("mkdir a b && cp main.c a && cp main.c b && printf first > a/logo && printf second > b/logo");
    dir.write("main.c", include_str!("programs/two_libraries.c"));
    for flags in ["", "--updatable"] {
        for library in ["a", "b"] {
            dir.sh(&format!("cd {library} && ingrain embed logo -o data.o --prefix {library}_ {flags}"));
            dir.sh(&format!("cd {library} && cc -c -Dmain={library} main.c"));
        }
        assert_eq!(dir.sh("cc -Wall main.c a/*.o b/*.o && ./a.out"), "firstsecond");
    }
}

fn the_first_symbol_names_the_output(dir: &Scratch) {
    dir.write("art/logo.png", "1");
    dir.sh("ingrain embed art/logo.png && test -s logo_png.o* && test -s logo_png.h");
    dir.sh("ingrain embed data=art/logo.png art/logo.png");
    assert_eq!(printed(dir, &["data", "logo_png"]), b"11");
}

fn alignment_follows_the_last_matching_rule(dir: &Scratch) {
    for name in ["a", "b.bin", "sub/c.bin", "d"] {
        dir.write(name, "1");
    }
    dir.sh("ingrain embed a b.bin sub/c.bin d -o data.o --align 2 --align '*.bin=4096' --align 'sub/*=64'");
    let alignments = dir.sh("readelf -SW data.o | grep -E 'rodata.(a|b_bin|c_bin|d) ' | awk '{ print $NF }'");
    assert_eq!(alignments, "2\n4096\n64\n2\n");
    dir.write("main.c", include_str!("programs/aligned.c"));
    dir.sh("cc -Wall main.c data.o && ./a.out");
}

fn only_writable_data_can_be_written(dir: &Scratch) {
    dir.write("x", "a");
    dir.write("main.c", include_str!("programs/write.c"));
    dir.sh("ingrain embed x --writable && cc -Wall main.c x.o && ./a.out");
    let status =
        dir.sh("ingrain embed x && cc -Wall main.c x.o && ulimit -c 0 && { ./a.out || kill -l $?; } 2> /dev/null");
    assert_eq!(status, "SEGV\n");
}

fn a_named_section_reaches_a_raw_image(dir: &Scratch) {
    dir.write("blob", noise(1, 1001));
    dir.write("start.c", programs::NO_LIBC);
    dir.sh("ingrain embed blob --section .firmware && cc -nostdlib -static -e start -Wl,--gc-sections start.c blob.o");
    dir.sh("objcopy -O binary a.out image");
    assert!(dir.read("image").windows(1001).any(|window| window == dir.read("blob")));
}

fn the_example_prints_its_file(dir: &Scratch) {
    let example = Scratch::repository().join("examples/embed");
    dir.sh(&format!("cp '{}'/{{Makefile,main.c,greeting.txt}} .", example.display()));
    assert!(dir.sh("make -s run").starts_with(&dir.text("greeting.txt")));
}
