//! How files are stored: compression, alignment, sharing, and always the same bytes.

use super::{CODECS, build, entries, prose, write_reader};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, CODECS:
        the_system_libraries_decompress_files_of_every_size,
        the_last_matching_rule_wins,
        a_rule_for_a_folder_applies_to_its_files,
        tiny_and_random_files_are_never_stored_larger,
    );
    cases!(suite, "host:unix cc": equal_contents_are_stored_once, decoders_none_needs_no_library);
    cases!(suite, "cc readelf objcopy host:linux": a_section_holds_the_bare_bundle);
    cases!(suite, "host:unix taskset": the_same_tree_gives_the_same_bytes);
    cases!(suite, "cc host:linux": many_files_need_few_descriptors);
    cases!(suite, "clang-19 ld.lld-19 host:linux-x86_64 env:INGRAIN_HUGE_TESTS": a_bundle_past_4_gib_links_as_a_pie);
}

/// About the size at which a file is no longer held whole, and is compressed in chunks.
const SIZES: [usize; 7] = [0, 1, 5000, 1 << 20, (1 << 20) + 1, 2 << 20, 3_500_000];

fn the_system_libraries_decompress_files_of_every_size(dir: &Scratch) {
    SIZES.iter().for_each(|&size| dir.write(format!("t/{size}"), prose(size as u64, size)));
    for (codec, encoding) in [("none", 0), ("zstd", 1), ("zstd:9", 1), ("gzip:1", 2), ("gzip", 2)] {
        build(dir, &format!("t --compress {codec}"));
        for (path, found, _) in entries(dir) {
            assert_eq!(found, if path.len() == 1 { 0 } else { encoding }, "{codec} {path}");
            dir.sh(&format!("./reader {path} | cmp - t/{path}"));
        }
    }
}

fn a_rule_for_a_folder_applies_to_its_files(dir: &Scratch) {
    for (seed, name) in (0..).zip(["t/plain", "t/shaders/a", "t/text/deep/b"]) {
        dir.write(name, prose(seed, 1000));
    }
    build(dir, "t --compress text=zstd --align shaders/=4096");
    let [plain, shader, text] = &entries(dir)[..] else { panic!() };
    assert_eq!((plain.1, shader.2 % 4096, text.1), (0, 0, 1));
}

fn the_last_matching_rule_wins(dir: &Scratch) {
    for (seed, name) in (0..).zip(["a.js", "b.png", "c.txt", "gpu/d.png"]) {
        dir.write(format!("t/{name}"), prose(seed, 1001));
    }
    let compress = "--compress zstd --compress '*.js=gzip' --compress '*.png=none'";
    build(dir, &format!("t {compress} --align '*.png=256' --align 'gpu/*=4096'"));
    let entries = entries(dir);
    assert_eq!(entries.len(), 4);
    for ((path, encoding, address), expected) in entries.into_iter().zip([(2, 16), (0, 256), (1, 16), (0, 4096)]) {
        assert_eq!((encoding, address % expected.1), (expected.0, 0), "{path}");
    }
}

fn tiny_and_random_files_are_never_stored_larger(dir: &Scratch) {
    SIZES.iter().for_each(|&size| dir.write(format!("t/{size}"), noise(size as u64, size)));
    for codec in ["zstd", "gzip:1"] {
        build(dir, &format!("t --compress {codec}"));
        assert_eq!(entries(dir).iter().filter(|(_, encoding, _)| *encoding == 0).count(), SIZES.len());
        dir.sh("cd t && ../reader * | cmp - <(cat *) && ingrain verify ../reader");
    }
}

fn equal_contents_are_stored_once(dir: &Scratch) {
    for (name, seed, size) in
        [("a", 1, 50_000), ("b", 2, 2_000_000), ("c", 1, 50_000), ("d", 2, 2_000_000), ("e", 3, 9)]
    {
        dir.write(format!("t/{name}"), noise(seed, size));
    }
    build(dir, "t");
    assert!(dir.size("assets.o") < 2_060_000);
    dir.sh("cd t && ../reader * | cmp - <(cat *) && ingrain verify ../reader");

    // A copy that is not aligned well enough will not do.
    build(dir, "t --align c=4096");
    assert_eq!(entries(dir)[2].2 % 4096, 0);
}

fn decoders_none_needs_no_library(dir: &Scratch) {
    dir.write("t/page", prose(0, 5000));
    write_reader(dir);
    dir.sh("ingrain pack t -o assets.o --compress gzip --decoders none && cc main.c assets.o -o reader");
    assert_eq!(entries(dir)[0].1, 2);
    dir.refuses("./reader page", 3, &["no decoder"]);
}

fn a_section_holds_the_bare_bundle(dir: &Scratch) {
    dir.write("t/a", "abc");
    build(dir, "t --section .files");
    assert_eq!(dir.sh("./reader a"), "abc");
    dir.sh("ingrain pack t -o b.ingrain && objcopy -O binary -j .files reader section && cmp section b.ingrain");
    assert!(!dir.path("b.h").exists());
}

fn the_same_tree_gives_the_same_bytes(dir: &Scratch) {
    let files: Vec<_> = (0..700).map(|n| (format!("{}/{n}", n % 7), prose(n % 500, 3000))).collect();
    files.iter().for_each(|(name, bytes)| dir.write(format!("one/{name}"), bytes));
    files.iter().rev().for_each(|(name, bytes)| dir.write(format!("deep/two/{name}"), bytes));
    ["one/big", "deep/two/big"].iter().for_each(|name| dir.write(name, prose(0, 5_000_000)));
    for codec in ["none", "zstd", "gzip:1"] {
        let pack = |input: &str| format!("ingrain pack {input} --name x --compress {codec} -o -");
        let first = dir.sh_bytes(&pack("one"));
        let others = [
            pack("one/"),
            format!("cd deep/two && {}", pack(".")),
            format!("touch -d 2001-01-01 one/*/* && taskset -c 0 {}", pack("one")),
        ];
        others.iter().for_each(|script| assert!(dir.sh_bytes(script) == first, "{script}"));
    }
}

fn many_files_need_few_descriptors(dir: &Scratch) {
    (0..5000).for_each(|n| dir.write(format!("t/{}/{n}", n % 50), n.to_string()));
    write_reader(dir);
    dir.sh("(ulimit -n 32 && ingrain pack t -o assets.o) && cc main.c assets.o -o reader");
    dir.sh("cd t && ../reader */* | cmp - <(cat */*)");
}

fn a_bundle_past_4_gib_links_as_a_pie(dir: &Scratch) {
    dir.write("t/a", "first");
    dir.write("t/z", noise(1, 2_000_000));
    dir.sparse("t/huge", 4200 << 20);
    write_reader(dir);
    dir.sh("echo end >> t/huge && ingrain pack t -o assets.o");
    for linker in ["bfd", "lld"] {
        dir.sh(&format!("clang-19 -fPIE -pie -fuse-ld={linker} -Wl,--fatal-warnings main.c assets.o"));
        dir.sh("./a.out a huge z | cmp - <(cat t/a t/huge t/z)");
    }
    dir.sh("rm assets.o && echo other > a && ingrain update a.out a && ./a.out z a | cmp - <(cat t/z a)");
}
