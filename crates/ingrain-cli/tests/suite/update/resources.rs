//! Updatable resources, and sections of any program.

use crate::embed::write_printer;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix cc": a_resource_follows_an_update_of_any_size, a_resource_takes_one_file);
    cases!(suite, "host:unix cc": a_resource_beside_a_bundle_is_found_by_its_symbol);
    cases!(suite, "cc host:linux": a_section_is_replaced_at_the_same_size_only);
}

fn start(dir: &Scratch) {
    dir.write("one", "1");
    dir.write("two", "22");
    write_printer(dir, &["one", "two"]);
    dir.sh("ingrain embed one two --updatable -o data.o && cc -O2 main.c data.o -o app");
}

fn a_resource_follows_an_update_of_any_size(dir: &Scratch) {
    start(dir);
    let ways = ["--name one new", "--name one - < new", "one=new", "--name one <(cat new)", "--name one new"];
    for (size, arguments) in [2_000_000, 5, 0, 70_000, 70_000].into_iter().zip(ways) {
        dir.write("new", noise(size as u64, size));
        dir.sh(&format!("ingrain update app {arguments} && ingrain verify app && ./app | cmp - <(cat new two)"));
    }
}

fn a_resource_takes_one_file(dir: &Scratch) {
    start(dir);
    for arguments in ["one two", "--add one", "--remove one", "x=one", "one --compress zstd"] {
        dir.refuses(&format!("ingrain update app --name one {arguments}"), 2, &["resource"]);
    }
    dir.refuses("ingrain update app two", 2, &["'one', 'two'", "--name"]);
    dir.refuses("ingrain update app --name one .", 1, &["folder"]);
}

fn a_resource_beside_a_bundle_is_found_by_its_symbol(dir: &Scratch) {
    start(dir);
    dir.write("new", "new");
    dir.sh("ingrain pack two -o assets.o && cc main.c data.o assets.o -o app");
    assert_eq!(dir.sh("ingrain update app one=new && ./app"), "new22");
    assert_eq!(dir.sh("ingrain update app two=new && ./app && ingrain cat app two"), "new22new");
}

fn a_section_is_replaced_at_the_same_size_only(dir: &Scratch) {
    dir.write("main.c", include_str!("section.c"));
    dir.write("same", "new\n");
    dir.write("longer", "newer\n");
    assert_eq!(dir.sh("cc -Wall main.c -o app && ingrain update app --section key=same && ./app"), "new\n");
    dir.refuses("ingrain update app --section key=longer", 1, &["4 bytes", "has 6", "--updatable"]);
    dir.refuses("ingrain update app --section .bss=same", 1, &["'.bss'"]);
    dir.refuses("ingrain update app --section same", 2, &["NAME=INPUT"]);
}
