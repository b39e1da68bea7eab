//! A damaged stream gives a status, and the rest of the file can still be read.

use super::{Decoders, NEEDS, SOURCES, for_both_decoders, prose};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    for_both_decoders!(suite: a_broken_frame_fails_alone, a_wrong_checksum_or_size_fails_the_last_read);
    let with_gzip = &format!("{NEEDS} gzip");
    cases!(suite, with_gzip: the_inflater_agrees_with_zlib_on_damaged_members);
    cases!(suite, NEEDS: no_flipped_bit_crashes_a_stream);
}

/// Packs `data`. Returns the bundle, and the offset of the file's entry.
fn pack(dir: &Scratch, codec: &str, len: usize) -> (Vec<u8>, usize) {
    dir.write("data", prose(1, len));
    dir.sh(&format!("ingrain pack data -o sound.ingrain --compress {codec}"));
    let bundle = dir.read("sound.ingrain");
    let entry = number(&bundle, 32) + 4 * number(&bundle, 16);
    (bundle, entry)
}

fn number(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize
}

fn probe(dir: &Scratch, bundle: &[u8], offsets: &str) -> String {
    dir.write("damaged.ingrain", bundle);
    dir.sh(&format!("./a.out damaged.ingrain {offsets}"))
}

fn a_broken_frame_fails_alone(dir: &Scratch, decoders: Decoders) {
    decoders.build(dir, "probe.c");
    let (sound, _) = pack(dir, "zstd", 3 << 20);
    let second = (0..sound.len()).filter(|&at| sound[at..].starts_with(b"\x28\xb5\x2f\xfd")).nth(1).unwrap();
    let offsets = "0 1048576 1048576 2097152 5";

    // After the frame's header and that of its first block come the literals' tables.
    let mut bundle = sound.clone();
    bundle[second + 12..][..40].fill(0xff);
    assert_eq!(probe(dir, &bundle, offsets), "0 0 6 6 0 0");

    // With no header, there is no way to the frames after it.
    let mut bundle = sound;
    bundle[second] = 0;
    assert_eq!(probe(dir, &bundle, offsets), "0 0 6 6 6 0");
}

fn a_wrong_checksum_or_size_fails_the_last_read(dir: &Scratch, decoders: Decoders) {
    decoders.build(dir, "probe.c");
    let (sound, entry) = pack(dir, "gzip", 5000);
    let checksum = number(&sound, entry) + number(&sound, entry + 8) - 8;
    assert_eq!(probe(dir, &sound, "0 4500 4500 0"), "0 0 0 0 0");
    // The checksum, the size in the trailer, and the entry's size and stored size.
    for (at, change) in [(checksum, 1), (checksum + 4, 1), (entry + 16, 1), (entry + 16, -1), (entry + 8, -1)] {
        let mut bundle = sound.clone();
        bundle[at] = bundle[at].wrapping_add_signed(change);
        assert_eq!(probe(dir, &bundle, "0 4500 4500 0"), "0 0 6 6 0", "{at}");
    }

    let (mut bundle, entry) = pack(dir, "zstd", 5000);
    bundle[entry + 16] += 1;
    assert_eq!(probe(dir, &bundle, "0 4500 0"), "0 0 6 0");
    bundle[entry + 16] -= 2;
    assert_eq!(probe(dir, &bundle, "0"), "6 1");
}

/// Builds a fuzz target with mutate.c in place of libFuzzer.
fn build_fuzz_target(dir: &Scratch, name: &str) {
    let target = Scratch::repository().join(format!("fuzz/fuzz_targets/{name}.c"));
    dir.sh(&format!("cp {target:?} target.c; cp '{SOURCES}/common.h' .; cat '{SOURCES}/mutate.c' >>target.c"));
    Decoders::Standalone.build_with(dir, "target.c -lz");
}

fn the_inflater_agrees_with_zlib_on_damaged_members(dir: &Scratch) {
    build_fuzz_target(dir, "c_inflater");
    dir.write("fixed", "abcabcabcabc and so on");
    dir.write("dynamic", prose(1, 600));
    dir.write("stored", noise(1, 60));
    dir.write("long_codes", [prose(2, 3000), noise(2, 100), vec![0; 33_000], prose(2, 300)].concat());
    dir.sh("for file in fixed dynamic stored long_codes; do gzip -9c $file | head -c -8 >$file.gz; done; ./a.out *.gz");
}

fn no_flipped_bit_crashes_a_stream(dir: &Scratch) {
    build_fuzz_target(dir, "c_streams");
    dir.write("tree/a/one", prose(1, 500));
    dir.write("tree/two", prose(2, 50).repeat(9));
    dir.sh("for codec in zstd gzip; do ingrain pack tree --compress $codec -o $codec.ingrain; done; ./a.out *.ingrain");
}
