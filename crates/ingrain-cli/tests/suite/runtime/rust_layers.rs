//! What only Rust's `Fs` promises: it reads a `.ingrain` file without mapping it.

use std::io::{Read, Seek, SeekFrom};

use ingrain_runtime::Error;
use ingrain_runtime::fs::Fs;

use crate::streams::prose;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix": a_bundle_file_may_be_replaced_and_is_damaged_once_written_to);
}

fn a_bundle_file_may_be_replaced_and_is_damaged_once_written_to(dir: &Scratch) {
    let story = prose(1, 100_000);
    dir.write("story", &story);
    dir.write("other", "other");
    for codec in ["none", "zstd", "gzip"] {
        let open = || {
            dir.sh(&format!("rm -f a.ingrain; ingrain pack story -o a.ingrain --compress {codec}"));
            let mut fs = Fs::new();
            fs.add_path("", dir.path("a.ingrain")).map(|()| fs).unwrap()
        };
        let fs = open();
        dir.sh("ingrain update a.ingrain story=other");
        let (mut reader, mut end) = (fs.stream("story").unwrap(), Vec::new());
        reader.seek(SeekFrom::End(-500)).and_then(|_| reader.read_to_end(&mut end)).unwrap();
        assert!(end == story[story.len() - 500..] && *fs.open("story").unwrap() == *story, "{codec}");

        for harm in [": > a.ingrain", "sleep .03; dd if=other of=a.ingrain bs=1 seek=200 conv=notrunc status=none"] {
            let fs = open();
            let held = fs.open("story").unwrap();
            dir.sh(harm);
            assert!(*held == *story, "{codec}");
            assert_eq!(fs.open("story").err(), Some(Error::Damaged), "{codec}: {harm}");
        }
    }
}
