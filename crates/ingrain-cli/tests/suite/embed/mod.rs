//! `ingrain embed`, on the machine that runs the tests.

mod argfile;
mod bad_input;
mod depfile;
mod files;
mod header;
mod interruptions;
mod linking;
mod namesakes;
mod options;
mod scale;
mod streams;

use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    argfile::register(suite);
    bad_input::register(suite);
    depfile::register(suite);
    files::register(suite);
    header::register(suite);
    interruptions::register(suite);
    linking::register(suite);
    namesakes::register(suite);
    options::register(suite);
    scale::register(suite);
    streams::register(suite);
}

/// Writes `main.c`: a program that includes `data.h` and prints the named resources one after another.
pub fn write_printer(dir: &Scratch, names: &[&str]) {
    let prints: String = names.iter().map(|name| format!("    print({name}, {name}_size, {name}_end);\n")).collect();
    dir.write("main.c", include_str!("print.c").replace("    /* resources */\n", &prints));
}

/// The named resources of `data.o`, as a program sees them.
#[track_caller]
fn printed(dir: &Scratch, names: &[&str]) -> Vec<u8> {
    write_printer(dir, names);
    dir.sh_bytes("cc -Wall -Werror main.c data.o && ./a.out")
}
