//! What a stream gives is what was packed, however it is read.

use super::{Decoders, NEEDS, prose};
use crate::support::{Scratch, Suite, noise, version_1_files};

type Case = fn(&Scratch, Decoders);

pub fn register(suite: &mut Suite) {
    let cases: [(&str, Case); 2] = [
        ("reads_and_seeks_match_the_files", reads_and_seeks_match_the_files),
        ("a_released_bundle_streams", a_released_bundle_streams),
    ];
    for (name, case) in cases {
        for (whose, decoders) in [("libraries", Decoders::Libraries), ("standalone", Decoders::Standalone)] {
            suite.add(&format!("streams::reading::{name}::{whose}"), NEEDS, move |dir| case(dir, decoders));
        }
    }
}

/// Files of no, one and several frames, and with each kind of block.
fn write_tree(dir: &Scratch) {
    dir.write("tree/empty", "");
    dir.write("tree/run", [7; 300]);
    dir.write("tree/short", prose(1, 5000));
    dir.write("tree/mixed", [noise(2, 140_000), vec![0; 140_000], prose(3, 9000)].concat());
    dir.write("tree/one_frame", prose(4, 1 << 20));
    dir.write("tree/three_frames", prose(5, (2 << 20) + 1));
}

/// Runs compare.c on a bundle of `tree`, and returns the encoding and the workspace of one file.
fn compare(dir: &Scratch, flags: &str, path: &str) -> (u8, usize) {
    let table = dir.sh(&format!("ingrain pack tree -o tree.ingrain {flags}; ./a.out tree.ingrain tree"));
    let row = table.lines().find_map(|row| row.strip_prefix(path)?.strip_prefix(' ')?.split_once(' ')).unwrap();
    (row.0.parse().unwrap(), row.1.parse().unwrap())
}

fn reads_and_seeks_match_the_files(dir: &Scratch, decoders: Decoders) {
    write_tree(dir);
    decoders.build(dir, "compare.c");
    for (codec, number, most) in [("none", 0, 0), ("zstd", 1, 2 << 20), ("gzip", 2, 65 << 10)] {
        let (encoding, workspace) = compare(dir, &format!("--compress {codec}"), "three_frames");
        assert!(encoding == number && workspace <= most, "{codec}: {encoding}, {workspace}");
    }
}

fn a_released_bundle_streams(dir: &Scratch, decoders: Decoders) {
    dir.write("v1.ingrain", include_bytes!("../../fixtures/v1.ingrain"));
    version_1_files().into_iter().for_each(|(path, contents)| dir.write(format!("tree/{path}"), contents));
    decoders.build(dir, "compare.c");
    assert_eq!(dir.sh("./a.out v1.ingrain tree").lines().count(), version_1_files().len());
}
