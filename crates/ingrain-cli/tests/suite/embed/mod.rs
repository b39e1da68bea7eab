//! `ingrain embed`, on the machine that runs the tests.

mod linking;

use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    linking::register(suite);
}

/// Writes `main.c`: a program that includes `data.h` and prints the named resources one after another.
pub fn write_printer(dir: &Scratch, names: &[&str]) {
    let prints: String = names.iter().map(|name| format!("    print({name}, {name}_size, {name}_end);\n")).collect();
    dir.write("main.c", include_str!("print.c").replace("    /* resources */\n", &prints));
}
