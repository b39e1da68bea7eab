//! What users stored with release 1406e4e opens whole, can be updated, and still runs.
//! `make.sh` in `tests/fixtures/v2` says what each file there holds.

use crate::pack::prose;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        a_compact_bundle_with_a_dictionary_and_brotli_opens_whole,
        an_updated_bundle_keeps_its_files_and_its_rules,
        a_program_opens_whole,
        firmware_opens_whole,
    );
    cases!(suite, "host:linux-x86_64 glibc:2.34":
        an_updated_program_reads_old_and_new_files,
        a_program_is_never_given_a_codec_that_it_lacks,
        an_updated_lua_program_runs,
    );
    cases!(suite, "host:linux python:intelhex python:unicorn": updated_firmware_runs);
}

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v2");

fn copy(dir: &Scratch, fixture: &str, name: &str) {
    dir.sh(&format!("cp '{FIXTURES}/{fixture}' {name}; ingrain verify {name}"));
}

/// Checks that `folder` holds the files that `list` names and no others, with their hashes.
#[track_caller]
fn assert_holds(dir: &Scratch, folder: &str, list: &str) {
    let found = dir.sh(&format!("cd {folder}; find * -type f | sort | xargs sha256sum"));
    let expected = dir.sh(&format!("sed 's| \\./| |' '{FIXTURES}/{list}' | sort -k2"));
    assert_eq!(found, expected);
}

/// Adds one file for each codec rule, and returns their paths.
fn add_files(dir: &Scratch, file: &str) -> &'static str {
    dir.write("new/levels/new.json", r#"{"level": 121, "name": "The cave of echoes", "exits": ["north", "west"]}"#);
    dir.write("new/new.js", prose(1, 5000));
    dir.write("new/new.html", prose(2, 5000));
    dir.write("new/new.txt", prose(3, 1_200_000));
    dir.sh(&format!("ingrain update {file} --add new"));
    "levels/new.json new.js new.html new.txt"
}

fn a_compact_bundle_with_a_dictionary_and_brotli_opens_whole(dir: &Scratch) {
    copy(dir, "compact.ingrain", "old.ingrain");
    dir.sh("ingrain extract old.ingrain -o out; test -x out/tool; test ! -x out/app.js");
    assert_holds(dir, "out", "tree.sha256");
}

fn an_updated_bundle_keeps_its_files_and_its_rules(dir: &Scratch) {
    copy(dir, "compact.ingrain", "old.ingrain");
    let added = add_files(dir, "old.ingrain");
    let codecs = dir.sh("ingrain verify old.ingrain > /dev/null; ingrain list old.ingrain | awk '/new/ { print $3 }'");
    assert_eq!(codecs, "br\ngzip\nzstd\nzstd+dict\n");
    dir.sh(&format!(
        "ingrain extract old.ingrain -o out; for path in {added}; do cmp {{new,out}}/$path; rm out/$path; done"
    ));
    assert_holds(dir, "out", "tree.sha256");
}

fn a_program_opens_whole(dir: &Scratch) {
    copy(dir, "x86_64-linux", "app");
    assert_eq!(dir.sh("ingrain extract app -o out; cat out/logo"), "the first logo\n");
    assert_holds(dir, "out/assets", "tree.sha256");
}

fn an_updated_program_reads_old_and_new_files(dir: &Scratch) {
    copy(dir, "x86_64-linux", "app");
    dir.write("logo", noise(1, 70_000));
    let added = add_files(dir, "app --name assets");
    dir.sh(&format!(
        "ingrain update app --name logo logo; ingrain verify app; ./app | cmp - logo
         for path in {added}; do ./app $path | cmp - new/$path; done
         mkdir -p out/{{data/deep,levels}}
         for path in $(cut -d/ -f2- '{FIXTURES}/tree.sha256'); do ./app $path > out/$path; done"
    ));
    assert_holds(dir, "out", "tree.sha256");
}

fn a_program_is_never_given_a_codec_that_it_lacks(dir: &Scratch) {
    copy(dir, "x86_64-linux", "app");
    dir.write("page", prose(1, 5000));
    dir.refuses("ingrain update app --name assets --add page --compress br", 1, &["app"]);
}

fn firmware_opens_whole(dir: &Scratch) {
    copy(dir, "firmware.hex", "firmware.hex");
    dir.sh("ingrain extract firmware.hex -o out");
    assert_holds(dir, "out", "firmware.sha256");
}

fn updated_firmware_runs(dir: &Scratch) {
    copy(dir, "firmware.hex", "firmware.hex");
    dir.write("index.html", prose(1, 6000));
    dir.write("device.pem", "this device's own certificate\n");
    let emulator = Scratch::repository().join("examples/firmware/emulate.py");
    dir.sh(&format!(
        "ingrain update firmware.hex --name site index.html; ingrain update firmware.hex --name identity device.pem
         ingrain verify firmware.hex; python3 '{}' firmware.hex | cmp - <(cat index.html device.pem)",
        emulator.display()
    ));
}

fn an_updated_lua_program_runs(dir: &Scratch) {
    copy(dir, "lua-x86_64-linux", "app");
    assert_eq!(dir.sh("./app; ingrain extract app -o out; cat out/name.txt"), "Hello\tworld\nworld");
    dir.write("greeter.lua", format!("return 'Goodbye' --{}", "-".repeat(50_000)));
    assert_eq!(dir.sh("ingrain update app greeter.lua; ingrain verify app > /dev/null; ./app"), "Goodbye\tworld\n");
}
