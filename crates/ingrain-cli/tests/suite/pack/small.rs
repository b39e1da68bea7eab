//! The options that make a bundle small, and what an update does with each.

use ingrain_runtime::{Bundle, Encoding};

use super::{CODECS, build, prose};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        the_version_is_the_lowest_that_serves,
        a_compact_index_takes_17_bytes_a_file_beyond_its_path,
        any_change_to_a_compact_bundle_is_noticed,
        a_compact_index_refuses_4_gib_at_once,
        a_small_saving_is_passed_up,
        an_update_never_raises_the_version,
        a_dictionary_needs_zstd_and_enough_files,
    );
    cases!(suite, "host:linux bash taskset": a_dictionary_pays_and_is_the_same_for_the_same_files);
    cases!(suite, CODECS: an_updated_program_keeps_its_dictionary_and_index);
    cases!(suite, "host:linux brotli gzip zstd": each_codecs_own_tool_reads_the_stored_bytes);
}

/// Each is too short to compress well alone.
fn write_alike_files(dir: &Scratch) {
    let shared: Vec<_> = noise(1, 600).into_iter().map(|byte| b'a' + byte % 26).collect();
    (0..200).for_each(|seed| dir.write(format!("t/{seed:03}"), [&shared[..], &prose(seed * 50, 200)].concat()));
}

fn encoding(dir: &Scratch, bundle: &str, path: &str) -> Encoding {
    Bundle::from_bytes(&dir.read(bundle)).unwrap().find(path).unwrap().encoding()
}

fn the_version_is_the_lowest_that_serves(dir: &Scratch) {
    write_alike_files(dir);
    for (flags, version) in [
        ("", 1),
        ("--compress zstd --compress '1*=gzip' --window 4K --min-saving 10 --index full", 1),
        ("--index compact", 2),
        ("--compress zstd --dictionary", 2),
        ("--compress '001=br'", 2),
    ] {
        dir.sh(&format!("ingrain pack t -o a.ingrain {flags}; ingrain verify a.ingrain"));
        assert_eq!(dir.read("a.ingrain")[8], version, "{flags}");
    }
}

fn a_compact_index_takes_17_bytes_a_file_beyond_its_path(dir: &Scratch) {
    let size_with = |files: u64| {
        (0..files).for_each(|n| dir.write(format!("t/{n:04}"), format!("{n:07}")));
        dir.sh("ingrain pack t -o a.ingrain --index compact");
        dir.size("a.ingrain")
    };
    let small = size_with(100);
    // The contents end in a NUL too.
    assert_eq!(size_with(300) - small, 200 * (17 + 4 + 7 + 1));
    assert!(dir.sh("ingrain list a.ingrain --json").contains(r#""hash":null"#));
}

fn any_change_to_a_compact_bundle_is_noticed(dir: &Scratch) {
    dir.write("t/a", prose(1, 300));
    dir.write("t/b", "plain");
    dir.sh("ingrain pack t -o a.ingrain --index compact --compress a=gzip");
    let sound = dir.read("a.ingrain");
    for at in (0..sound.len()).step_by(3) {
        dir.write("bad.ingrain", [&sound[..at], &[sound[at] ^ 1], &sound[at + 1..]].concat());
        for command in ["verify bad.ingrain", "cat bad.ingrain b", "update bad.ingrain t/b"] {
            dir.refuses(&format!("ingrain {command}"), 1, &["bad.ingrain"]);
        }
    }
}

fn a_compact_index_refuses_4_gib_at_once(dir: &Scratch) {
    dir.sparse("huge", 1 << 32);
    for flags in ["", "--compress zstd:19"] {
        dir.refuses(
            &format!("ingrain pack huge -o a.ingrain --index compact {flags}"),
            1,
            &["huge", "compact", "4 GiB"],
        );
    }
}

fn a_small_saving_is_passed_up(dir: &Scratch) {
    for (name, len) in [("small", 100_000), ("large", 2_000_000)] {
        dir.write(format!("t/{name}"), [noise(1, len), vec![0; len / 50]].concat());
    }
    for (flags, expected) in [("", Encoding::None), ("--min-saving 1.5", Encoding::Zstd)] {
        dir.sh(&format!("ingrain pack t -o a.ingrain --compress zstd {flags}"));
        dir.sh("tail -c +2 t/small > new; ingrain update a.ingrain --add new");
        assert_eq!(["small", "large", "new"].map(|path| encoding(dir, "a.ingrain", path)), [expected; 3], "{flags}");
    }
    dir.refuses("ingrain pack t --compress zstd --min-saving 100", 2, &["percentage"]);
    dir.refuses("ingrain pack t --compress zstd --window 1000", 2, &["window", "1 KiB"]);
}

fn an_update_never_raises_the_version(dir: &Scratch) {
    dir.write("a", prose(1, 5000));
    dir.sh("ingrain pack a -o a.ingrain");
    dir.refuses("ingrain update a.ingrain a --compress br", 1, &["version 1", "pack it again with --compress br"]);
    dir.sh("ingrain pack a -o a.ingrain --compress br; ingrain update a.ingrain a --compress br:2");
    assert_eq!(encoding(dir, "a.ingrain", "a"), Encoding::Brotli);
}

fn a_dictionary_needs_zstd_and_enough_files(dir: &Scratch) {
    dir.write("a", prose(1, 5000));
    dir.refuses("ingrain pack a --dictionary --compress gzip", 2, &["--dictionary", "zstd"]);
    let warning = dir.sh("ingrain pack a -o a.ingrain --dictionary --compress zstd 2>&1");
    assert!(warning.contains("--dictionary has no effect"), "{warning}");
    assert_eq!(encoding(dir, "a.ingrain", "a"), Encoding::Zstd);
}

fn a_dictionary_pays_and_is_the_same_for_the_same_files(dir: &Scratch) {
    write_alike_files(dir);
    dir.sh("ingrain pack t -o plain.ingrain --compress zstd --index compact
        ingrain pack t -o a.ingrain --compress zstd --index compact --dictionary
        cp -r t elsewhere
        taskset -c 0 ingrain pack elsewhere -o b.ingrain --compress zstd --index compact --dictionary
        cmp a.ingrain b.ingrain
        ingrain extract a.ingrain -o out
        diff -r t out");
    assert!(dir.size("a.ingrain") * 2 < dir.size("plain.ingrain"));
}

fn an_updated_program_keeps_its_dictionary_and_index(dir: &Scratch) {
    write_alike_files(dir);
    for index in ["full", "compact"] {
        build(dir, &format!("t --compress zstd --dictionary --index {index}"));
        dir.sh("cat t/007 t/008 > new
            ingrain update reader --add new --remove 001
            ingrain verify reader
            ./reader new 199 | cmp - <(cat new t/199)");
        let line = dir.sh("ingrain list reader | grep ' new$'");
        assert!(line.contains("zstd+dict") && line.contains(" - ") == (index == "compact"), "{line}");
    }
}

fn each_codecs_own_tool_reads_the_stored_bytes(dir: &Scratch) {
    dir.write("t/small", prose(1, 50_000));
    dir.write("t/large", prose(2, 2_200_000));
    for (codec, tool) in [("br:4", "brotli"), ("br:0", "brotli"), ("gzip:1", "gzip"), ("zstd", "zstd")] {
        for window in ["", "--window 1K"] {
            dir.sh(&format!("ingrain pack t -o a.ingrain --compress {codec} {window}; ingrain verify a.ingrain"));
            let bytes = dir.read("a.ingrain");
            for path in ["small", "large"] {
                dir.write("stored", Bundle::from_bytes(&bytes).unwrap().find(path).unwrap().stored());
                dir.sh(&format!("{tool} -dc < stored | cmp - t/{path}"));
            }
        }
    }
}
