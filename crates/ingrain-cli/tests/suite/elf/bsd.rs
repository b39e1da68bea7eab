//! Objects for the BSDs, whose kernels pass over a large `PT_NOTE`. They are linked and run on Linux.

use super::toolchain::{self, Toolchain, each};
use crate::support::{Scratch, Suite, noise};

/// OpenBSD's and NetBSD's limit. FreeBSD's is a page.
const MAX_NOTES_SIZE: u64 = 1024;

pub fn register(suite: &mut Suite) {
    each(suite, "bsd::notes_stay_small", "", toolchain::glibc(&["pie"]), notes_stay_small);
}

fn notes_stay_small(dir: &Scratch, tools: &Toolchain) {
    let names: Vec<_> = (0..40).map(|n| format!("f{n}")).collect();
    crate::embed::write_printer(dir, &names.iter().map(String::as_str).collect::<Vec<_>>());
    for system in ["openbsd", "freebsd13"] {
        names.iter().for_each(|name| dir.write(name, name));
        let embed = format!("ingrain embed --updatable --target x86_64-unknown-{system}");
        dir.sh(&format!("for n in {{0..9}}; do {embed} f$n -o $n.o; done; {embed} f?? -o rest.o"));
        dir.sh("for name in {0..9} rest; do echo \"#include \\\"$name.h\\\"\"; done > data.h");
        dir.sh(&format!("{} -Wl,--gc-sections -s main.c ?.o rest.o -o app", tools.cc));
        for name in ["f3", "f25", "f39"] {
            dir.write(name, noise(1, 20_000));
            dir.sh(&format!("ingrain update app --name {name} {name}"));
            let sizes = dir.sh("readelf -lW app | awk '$1 == \"NOTE\" { print $5 }'");
            let largest = sizes.lines().map(|size| u64::from_str_radix(&size[2..], 16).unwrap()).max().unwrap();
            assert!(largest <= MAX_NOTES_SIZE, "{sizes}");
        }
        assert!(dir.sh_bytes("ingrain verify app && ./app") == dir.sh_bytes("cat f{0..39}"));
    }
}
