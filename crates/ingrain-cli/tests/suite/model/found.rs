//! Sequences that a long run of the model has found, which the short run does not reach.

use crate::embed::write_printer;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux-x86_64 clang-19 mold llvm-strip-19 strip-current":
        an_empty_section_stays_inside_a_file_that_shrinks,
    );
}

/// llvm-strip puts mold's empty `.tm_clone_table` after the large payload.
fn an_empty_section_stays_inside_a_file_that_shrinks(dir: &Scratch) {
    dir.write("icon", "small");
    dir.write("large", noise(1, 200_000));
    write_printer(dir, &["icon"]);
    let printed = dir.sh("ingrain embed icon --updatable --align 1024 -o data.o
        clang-19 -fuse-ld=mold main.c data.o -o app
        ingrain update app large && llvm-strip-19 app
        ingrain update app icon && strip-current app && ./app");
    assert_eq!(printed, "small");
}
