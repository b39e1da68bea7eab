//! Wasm objects, and reading and changing linked modules.

use super::{assert_prints_samples, embed_samples, write_samples};
use crate::support::{Scratch, Suite, cases, noise};

const CC: &str = "clang-19 --target=wasm32-wasi -Wall -Werror -Wl,--fatal-warnings";
/// Links the samples as `a.wasm`.
pub const LINK: &str = "clang-19 --target=wasm32-wasi -Wall -Werror -Wl,--fatal-warnings \
    program.c plain.o libupdatable.a section.o assets.o -o a.wasm";

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux clang-19 wasm-ld-19 node:20 wasm-strip wasm-validate links:clang-19,--target=wasm32-wasi":
        large_files_and_streams_arrive_whole,
        unused_resources_are_dropped_and_named_sections_kept,
        exported_symbols_reach_javascript,
        gnu_symbols_give_the_start_and_the_end,
        a_module_is_read_and_updated_within_its_reserve_stripped_or_not,
        objects_and_libraries_are_read,
        modules_whose_data_has_no_fixed_address_are_read,
        a_signature_goes_only_when_asked,
        a_damaged_module_or_a_component_gets_a_message,
    );
    cases!(suite, "host:linux clang-19 wasm-ld-19 node:20 wasm-opt wasm-validate links:clang-19,--target=wasm32-wasi":
        a_module_is_read_and_updated_after_wasm_opt,
    );
}

/// The command that runs `a.wasm`.
pub fn run(dir: &Scratch) -> &'static str {
    dir.write("wasi.mjs", include_str!("wasi.mjs"));
    "node --no-warnings wasi.mjs a.wasm"
}

fn write_main(dir: &Scratch, body: &str) {
    dir.write("main.c", include_str!("programs/write_each.c").replace("/* resources */", body));
}

fn large_files_and_streams_arrive_whole(dir: &Scratch) {
    let files = [noise(1, 200_000), noise(2, 1_300_001), noise(3, 1_100_000)];
    ["a", "b", "c"].iter().zip(&files).for_each(|(name, bytes)| dir.write(name, bytes));
    write_main(dir, "WRITE(a, a_size); WRITE(b, b_size); WRITE(c, c_size);");
    dir.sh("cat a | ingrain embed a=- b c --target wasm32-wasi -o data.o && wasm-validate data.o");
    dir.sh("ingrain embed a b c --target wasm32-wasi -o - | cmp - data.o");
    for flags in ["", "-Wl,--no-gc-sections"] {
        assert!(dir.sh_bytes(&format!("{CC} {flags} main.c data.o -o a.wasm && {}", run(dir))) == files.concat());
    }
}

fn unused_resources_are_dropped_and_named_sections_kept(dir: &Scratch) {
    dir.write("used", "text");
    dir.write("unused", noise(1, 500_000));
    dir.write("blob", noise(2, 1001));
    dir.write("main.c", include_str!("programs/used_and_section.c"));
    dir.sh("ingrain embed used unused --writable --target wasm32-wasi -o data.o
            ingrain embed blob --section mine --target wasm32-wasi");
    let output = dir.sh_bytes(&format!("{CC} main.c data.o blob.o -o a.wasm && {}", run(dir)));
    assert_eq!(output, [b"next".to_vec(), dir.read("blob")].concat());
    assert!(dir.size("a.wasm") < dir.size("unused"));
}

fn exported_symbols_reach_javascript(dir: &Scratch) {
    dir.write("shown", "some text");
    dir.write("hidden", "other text");
    dir.write("read.cjs", include_str!("programs/read_exports.cjs"));
    let script = "ingrain embed shown --export --target wasm32-unknown-unknown
                  ingrain embed hidden --target wasm32-unknown-unknown
                  wasm-ld-19 --fatal-warnings --no-entry --export-dynamic shown.o hidden.o -o a.wasm && node read.cjs";
    assert_eq!(dir.sh(script), "some text false\n");
}

fn gnu_symbols_give_the_start_and_the_end(dir: &Scratch) {
    dir.write("f", noise(1, 13));
    write_main(dir, "WRITE(_binary_f_start, _binary_f_end - _binary_f_start);");
    dir.sh("ingrain embed f --symbols gnu --target wasm32-wasi -o data.o");
    assert_eq!(dir.sh_bytes(&format!("{CC} main.c data.o -o a.wasm && {}", run(dir))), dir.read("f"));
}

/// Links the samples, with runs of zeros in two, and with a module that has anchors in another.
fn link_samples(dir: &Scratch) {
    write_samples(dir);
    dir.sh("ingrain embed inner=odd --updatable --target wasm32 && wasm-ld-19 --no-entry inner.o -o second");
    dir.write("first", [0; 300]);
    dir.write("tree/a.txt", [&[7][..], &[0; 300], &[7]].concat());
    embed_samples(dir, "--target wasm32-wasi");
    dir.sh(LINK);
}

fn assert_reads_and_updates(dir: &Scratch) {
    let listing = dir.sh("ingrain verify a.wasm && ingrain list a.wasm");
    assert!(["first", "second", "sub/b.bin"].iter().all(|name| listing.contains(name)), "{listing}");
    assert!(!listing.contains("inner"), "{listing}");
    dir.sh("ingrain cat a.wasm a.txt | cmp - tree/a.txt && ingrain cat a.wasm --name first | cmp - first");
    for (seed, size) in [(10, 4096), (11, 0), (12, 700)] {
        dir.write("first", noise(seed, size));
        dir.write("tree/a.txt", noise(seed, size / 2));
        dir.sh("ingrain update a.wasm --name first first && ingrain update a.wasm a.txt=tree/a.txt --name assets
                ingrain verify a.wasm && wasm-validate a.wasm");
        assert_prints_samples(dir, run(dir));
    }
}

fn a_module_is_read_and_updated_within_its_reserve_stripped_or_not(dir: &Scratch) {
    link_samples(dir);
    assert_reads_and_updates(dir);
    dir.sh("wasm-strip a.wasm");
    assert_reads_and_updates(dir);
    dir.write("first", noise(1, 4097));
    dir.refuses("ingrain update a.wasm --name first first", 1, &["a.wasm", "--reserve"]);
    dir.refuses("ingrain update a.wasm --name assets a.txt=large", 1, &["a.wasm", "--reserve"]);
    dir.refuses("ingrain inject a.wasm NAME odd", 1, &["a.wasm"]);
    dir.sh("head -c 9000 a.wasm > cut.wasm");
    dir.refuses("ingrain list cut.wasm", 1, &["cut.wasm", "cut short"]);
}

fn a_module_is_read_and_updated_after_wasm_opt(dir: &Scratch) {
    for features in ["", "--enable-bulk-memory"] {
        link_samples(dir);
        dir.sh(&format!("wasm-opt --strip --memory-packing --enable-sign-ext {features} a.wasm -o a.wasm"));
        assert!(!dir.read("a.wasm").windows(300).any(|window| window == [0; 300]), "the zeros were not cut out");
        assert_reads_and_updates(dir);
    }
}

fn objects_and_libraries_are_read(dir: &Scratch) {
    link_samples(dir);
    dir.sh("ingrain cat plain.o --name odd | cmp - odd && ingrain cat libupdatable.a --name second | cmp - second
            ingrain cat assets.o a.txt | cmp - tree/a.txt && ingrain verify assets.o
            ingrain cat section.o --section .rodata.named | cmp - named");
}

/// With threads the segments are passive, and in a shared library they follow an imported address.
fn modules_whose_data_has_no_fixed_address_are_read(dir: &Scratch) {
    dir.write("file", noise(1, 500));
    dir.write("new", noise(2, 400));
    dir.sh("ingrain embed file --updatable --target wasm32");
    let threads = "--no-entry --shared-memory --import-memory --max-memory=1048576 --features=atomics,bulk-memory";
    dir.sh(&format!("wasm-ld-19 --fatal-warnings {threads} file.o -o threads.wasm"));
    dir.sh("wasm-ld-19 --fatal-warnings --experimental-pic -shared file.o -o shared.wasm");
    for module in ["threads.wasm", "shared.wasm"] {
        dir.sh(&format!(
            "ingrain cat {module} --name file | cmp - file && ingrain update {module} --name file new
             ingrain cat {module} --name file | cmp - new && wasm-validate --enable-threads {module}"
        ));
    }
}

fn a_signature_goes_only_when_asked(dir: &Scratch) {
    link_samples(dir);
    let plain = dir.read("a.wasm");
    dir.write("a.wasm", [&plain[..8], b"\0\x0d\x09signature\x01\x01\x01", &plain[8..]].concat());
    dir.refuses("ingrain update a.wasm --name first odd", 1, &["--remove-signature"]);
    dir.sh("cp odd first && ingrain update a.wasm --name first odd --remove-signature");
    assert_eq!(dir.size("a.wasm"), plain.len() as u64);
    assert_prints_samples(dir, run(dir));
}

fn a_damaged_module_or_a_component_gets_a_message(dir: &Scratch) {
    dir.write("file", noise(1, 20));
    dir.sh("ingrain embed file --updatable --target wasm32 && wasm-ld-19 --no-entry file.o -o a.wasm");
    let sound = dir.read("a.wasm");
    let mut refused = 0;
    for (at, byte) in (0..sound.len()).flat_map(|at| [(at, 0), (at, 0x7f), (at, 0xff)]) {
        dir.write("damaged.wasm", [&sound[..at], &[byte], &sound[at + 1..]].concat());
        let mut bytes = Vec::new();
        match ingrain::Container::open(dir.path("damaged.wasm")).and_then(|module| module.cat(None, None, &mut bytes)) {
            Ok(()) => assert_eq!(bytes, dir.read("file"), "{byte} at {at}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100);
    // Found by fuzzing: an update would write the anchor over the data.
    let far = sound.windows(8).position(|bytes| bytes == b"\x89ingrain").unwrap() + 16;
    dir.write("damaged.wasm", [&sound[..far], &40u32.to_le_bytes(), &sound[far + 4..]].concat());
    dir.refuses("ingrain update damaged.wasm file", 1, &["damaged.wasm", "its own anchor"]);

    dir.write("component.wasm", b"\0asm\x0d\0\x01\0");
    dir.refuses("ingrain list component.wasm", 1, &["component.wasm", "core module"]);
}
