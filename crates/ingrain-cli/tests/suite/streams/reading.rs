//! What a stream gives is what was packed, however it is read.

use super::{Decoders, NEEDS, for_both_decoders, prose};
use crate::support::{Scratch, Suite, cases, noise, version_1_files};

pub fn register(suite: &mut Suite) {
    for_both_decoders!(suite: reads_and_seeks_match_the_files, so_do_those_in_a_window_or_with_a_dictionary, a_released_bundle_streams);
    cases!(suite, NEEDS: an_istream_on_a_stream_acts_as_one_on_a_string, a_seek_reads_only_the_frame_that_it_goes_to);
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

fn so_do_those_in_a_window_or_with_a_dictionary(dir: &Scratch, decoders: Decoders) {
    dir.write("tree/two_frames", prose(1, 70_000).repeat(15));
    (1..=30).for_each(|seed| dir.write(format!("tree/alike/{seed}"), [prose(0, 500), prose(seed, 50)].concat()));
    decoders.build(dir, "compare.c");
    let gzip_most = if matches!(decoders, Decoders::Standalone) { 7 << 10 } else { 65 << 10 };
    for (flags, path, number, most) in [
        ("gzip --window 4K --index compact", "two_frames", 2, gzip_most),
        ("zstd --window 4K", "two_frames", 1, 200 << 10),
        ("zstd --dictionary", "alike/1", 4, 200 << 10),
        ("zstd --dictionary --window 4K --index compact", "alike/1", 4, 200 << 10),
    ] {
        let (encoding, workspace) = compare(dir, &format!("--compress {flags}"), path);
        assert!(encoding == number && workspace <= most, "{flags}: {encoding}, {workspace}");
    }
}

fn a_released_bundle_streams(dir: &Scratch, decoders: Decoders) {
    dir.write("v1.ingrain", include_bytes!("../../fixtures/v1.ingrain"));
    version_1_files().into_iter().for_each(|(path, contents)| dir.write(format!("tree/{path}"), contents));
    decoders.build(dir, "compare.c");
    assert_eq!(dir.sh("./a.out v1.ingrain tree").lines().count(), version_1_files().len());
}

fn an_istream_on_a_stream_acts_as_one_on_a_string(dir: &Scratch) {
    dir.write("tree/data", prose(1, 50_000));
    Decoders::Libraries.build(dir, "istream.cpp");
    for codec in ["none", "zstd", "gzip"] {
        dir.sh(&format!("ingrain pack tree -o tree.ingrain --compress {codec}; ./a.out tree.ingrain tree data"));
    }
}

fn a_seek_reads_only_the_frame_that_it_goes_to(dir: &Scratch) {
    dir.write("data", prose(1, 1 << 20).repeat(6));
    Decoders::Libraries.build(dir, "seek.c");
    dir.sh("ingrain pack data -o data.ingrain --compress zstd; ./a.out data.ingrain");
}
