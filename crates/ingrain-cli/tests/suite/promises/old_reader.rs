//! The C headers that each release wrote, kept in `tests/fixtures`, read today's data.

use std::collections::BTreeSet;

use crate::pack::{CODECS, prose};
use crate::support::{Scratch, Suite, noise};

/// A name, the flags of `pack`, and the encodings that the reader must then meet.
const COMPRESSIONS: [(&str, &str, &str); 6] = [
    ("plain", "", "0"),
    ("zstd", "--compress zstd", "01"),
    ("gzip", "--compress gzip", "02"),
    ("mixed", "--compress zstd:15 --compress 'many/**=gzip:9' --align '*.bin=4096'", "012"),
    ("compact", "--compress gzip --window 4K --index compact", "02"),
    ("dictionary", "--compress zstd --dictionary", "014"),
];

/// Each format version, its release's headers, and how many of `COMPRESSIONS` that release had.
const READERS: [(&str, &str, usize); 2] = [("v1", "v1-include", 4), ("v2", "v2/include", 6)];

pub fn register(suite: &mut Suite) {
    for (version, headers, known) in READERS {
        for &(name, flags, encodings) in &COMPRESSIONS[..known] {
            let name = format!("promises::old_reader::reads_what_pack_writes_and_update_leaves::{version}_{name}");
            suite.add(&name, &format!("host:linux {CODECS}"), move |dir| reads(dir, headers, flags, encodings));
        }
    }
}

fn reads(dir: &Scratch, headers: &str, flags: &str, encodings: &str) {
    dir.write("main.c", include_str!("old_reader.c"));
    dir.write("logo", noise(1, 5000));
    dir.write("tree/empty", "");
    dir.write("tree/größe/noise.bin", noise(2, 70_000));
    // Large files are compressed in pieces.
    dir.write("tree/large.txt", prose(3, 2_500_000));
    for n in 0..300 {
        dir.write(format!("tree/many/{}/{n}.txt", n % 7), prose(n % 250, 600));
    }
    let headers = Scratch::repository().join("crates/ingrain-cli/tests/fixtures").join(headers);
    dir.sh(&format!(
        "cp -r '{}' released
         ingrain pack tree {flags} --decoders zstd,gzip --no-header -o assets.o
         ingrain pack tree {flags} -o bare.ingrain
         ingrain embed logo --updatable --no-header
         cc -Wall main.c assets.o logo.o -lzstd -lz -o app",
        headers.display()
    ));
    assert_reads_tree(dir, encodings);

    dir.write("tree/new/added.txt", prose(4, 1_200_000));
    dir.write("tree/many/0/0.txt", prose(5, 900));
    dir.write("logo", noise(6, 90_000));
    dir.sh("ingrain update app --name logo logo");
    update_both(dir, "--add new=tree/new many/0/0.txt=tree/many/0/0.txt");
    assert_reads_tree(dir, encodings);

    dir.sh("rm -r tree/large.txt tree/many/3");
    update_both(dir, "--remove large.txt --remove many/3");
    assert_reads_tree(dir, encodings);

    dir.sh("rm -r tree/*");
    update_both(dir, "--clear");
    assert_reads_tree(dir, "");
}

fn update_both(dir: &Scratch, arguments: &str) {
    dir.sh(&format!("ingrain update app --name assets {arguments} && ingrain update bare.ingrain {arguments}"));
}

#[track_caller]
fn assert_reads_tree(dir: &Scratch, encodings: &str) {
    let on_disk = dir.sh("find tree -type f");
    for run in ["./app", "./app bare.ingrain"] {
        let listing = dir.sh(run);
        let (paths, met): (BTreeSet<_>, BTreeSet<_>) =
            listing.lines().map(|line| line.split_once(' ').unwrap()).unzip();
        assert_eq!(paths, on_disk.lines().collect(), "{run}");
        assert_eq!(String::from_iter(met), encodings, "{run}");
    }
}
