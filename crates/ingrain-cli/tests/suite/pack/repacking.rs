//! A repack takes stored bytes from the output that it replaces, and the result is that of a clean build.

use super::index::replace_setting;
use super::prose;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        every_change_gives_the_bytes_of_a_clean_build,
        a_damaged_or_foreign_output_is_ignored,
        unchanged_files_are_not_compressed_again,
        another_compressors_bytes_are_not_used,
        an_update_takes_unchanged_files_from_the_program,
        files_that_an_update_kept_under_an_older_rule_are_not_used,
    );
    cases!(suite, "cc host:linux": every_linkable_kind_lends_its_files);
}

fn write_tree(dir: &Scratch) {
    (1..=6).for_each(|seed| dir.write(format!("t/{seed}.txt"), prose(seed * 1000, 30_000)));
    dir.write("t/large.txt", prose(7, 1_200_000));
    dir.write("t/noise", noise(1, 3000));
    dir.write("t/large noise", noise(2, 1_100_000));
}

fn assert_repack_is_clean(dir: &Scratch, output: &str, flags: &str) {
    dir.sh(&format!(
        "rm -rf clean; mkdir clean
        ingrain pack t -o {output} {flags}
        ingrain pack t -o clean/{output} {flags}
        cmp {output} clean/{output}"
    ));
}

fn every_change_gives_the_bytes_of_a_clean_build(dir: &Scratch) {
    write_tree(dir);
    for (change, flags) in [
        ("true", "zstd"),
        ("echo more >> t/2.txt", "zstd"),
        ("mv t/3.txt t/0.txt; cp t/4.txt t/copy", "zstd"),
        ("printf X | dd of=t/large.txt bs=1 seek=9 conv=notrunc status=none", "zstd"),
        ("true", "zstd --align '1.*=4096'"),
        ("true", "zstd:5 --compress '1.*=gzip' --compress '2.*=br:4'"),
        ("rm t/5.txt", "zstd:5 --compress '2.*=gzip' --compress '1.*=br:4'"),
        ("true", "gzip:1"),
        ("true", "gzip:1 --window 1K"),
        ("true", "gzip:1 --window 1K --min-saving 95"),
        ("true", "gzip:1 --window 1K"),
        ("true", "zstd --index compact"),
        ("true", "zstd"),
    ] {
        dir.sh(change);
        assert_repack_is_clean(dir, "a.o", &format!("--compress {flags}"));
    }
}

fn a_damaged_or_foreign_output_is_ignored(dir: &Scratch) {
    write_tree(dir);
    dir.sh("ingrain pack t -o a.ingrain --compress zstd");
    let sound = dir.read("a.ingrain");
    let frames = (0..sound.len()).filter(|&at| sound[at..].starts_with(b"\x28\xb5\x2f\xfd"));
    let flipped = |at: usize| [&sound[..at], &[!sound[at]], &sound[at + 1..]].concat();
    let damaged = frames.map(|at| at + 50).chain([9, 34, sound.len() - 3]).map(flipped);
    for old in damaged.chain([sound[..5000].to_vec(), noise(3, 100), Vec::new()]) {
        dir.write("a.ingrain", old);
        dir.sh("ingrain pack t -o a.ingrain --compress zstd");
        assert!(dir.read("a.ingrain") == sound);
    }
}

/// Each file's path and stored size.
fn sizes(dir: &Scratch, file: &str) -> Vec<String> {
    dir.sh(&format!("ingrain list {file} | awk 'NR > 2 {{ print $5, $2 }}'")).lines().map(str::to_owned).collect()
}

/// Writes a bundle at level 1 that claims level 9, so that whatever is taken from it shows. Returns the files as
/// they are stored at each level.
fn write_impostor(dir: &Scratch, file: &str) -> [Vec<String>; 2] {
    write_tree(dir);
    dir.sh(&format!("ingrain pack t -o nine.ingrain --compress zstd:9; ingrain pack t -o {file} --compress zstd:1"));
    replace_setting(dir, file, "zstd:1", "zstd:9");
    let [one, nine] = [file, "nine.ingrain"].map(|file| sizes(dir, file));
    assert!(one[0] != nine[0] && one[7] != nine[7], "{one:?} {nine:?}");
    [one, nine]
}

fn unchanged_files_are_not_compressed_again(dir: &Scratch) {
    let [one, _] = write_impostor(dir, "a.ingrain");
    dir.write("t/1.txt", prose(5, 30_000));
    dir.sh("ingrain pack t -o a.ingrain --compress zstd:9; ingrain pack t -o clean.ingrain --compress zstd:9");
    assert_eq!(sizes(dir, "a.ingrain"), [&sizes(dir, "clean.ingrain")[..1], &one[1..]].concat());
}

fn every_linkable_kind_lends_its_files(dir: &Scratch) {
    for (file, target) in [
        ("a.o", "x86_64-linux-gnu"),
        ("liba.a", "aarch64-linux-gnu"),
        ("liba.so", "x86_64-linux-gnu"),
        ("a.obj", "x86_64-pc-windows-msvc"),
        ("a.dll", "x86_64-pc-windows-msvc"),
        ("mac.o", "arm64-apple-macos --target x86_64-apple-macos"),
        ("wasm.o", "wasm32-wasip1"),
    ] {
        write_tree(dir);
        let pack = |level| format!("ingrain pack t -o {file} --target {target} --compress zstd:{level}");
        dir.sh(&pack(1));
        let one = sizes(dir, file);
        replace_setting(dir, file, "zstd:1", "zstd:9");
        dir.sh(&pack(9));
        assert_eq!(sizes(dir, file), one, "{file}");
        dir.sh(&format!("rm {file}; {}", pack(9)));
        assert_ne!(sizes(dir, file), one, "{file}");
    }
}

fn another_compressors_bytes_are_not_used(dir: &Scratch) {
    let [_, nine] = write_impostor(dir, "a.ingrain");
    replace_setting(dir, "a.ingrain", "zstd:9 1.", "zstd:9 0.");
    dir.sh("ingrain pack t -o a.ingrain --compress zstd:9");
    assert_eq!(sizes(dir, "a.ingrain"), nine);
}

fn an_update_takes_unchanged_files_from_the_program(dir: &Scratch) {
    let [one, _] = write_impostor(dir, "a.ingrain");
    dir.sh("ingrain update a.ingrain t --clear; ingrain verify a.ingrain");
    assert_eq!(sizes(dir, "a.ingrain"), one);
}

fn files_that_an_update_kept_under_an_older_rule_are_not_used(dir: &Scratch) {
    write_tree(dir);
    dir.sh("ingrain pack t -o a.ingrain --compress zstd:1; ingrain update a.ingrain t/1.txt --compress zstd:9");
    assert_repack_is_clean(dir, "a.ingrain", "--compress zstd:9");
}
