//! A damaged or foreign file gets a message, and `verify` misses no flipped byte.

use ingrain::Container;

use crate::pack::{build, prose};
use crate::support::{Scratch, Suite, cases, noise, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix":
        verify_catches_every_flipped_byte,
        a_foreign_or_short_file_gets_a_message,
        a_newer_format_says_so,
        damaged_contents_are_not_extracted,
        a_path_that_climbs_out_is_damage_whatever_the_hash,
        no_damage_to_an_object_or_an_archive_panics,
    );
    cases!(suite, "host:unix cc": verify_catches_a_flipped_byte_in_a_program);
    cases!(suite, "host:unix clang-19 lld-link-19 ld64.lld-19 wasm-ld-19": a_damaged_anchor_does_not_hide_behind_a_sound_one);
}

fn small_bundle(dir: &Scratch) -> Vec<u8> {
    for (seed, name) in (0..).zip(["t/a.gz", "t/b.zst", "t/xx/plain"]) {
        dir.write(name, prose(seed, 200));
    }
    dir.sh_bytes("ingrain pack t --compress '*.gz=gzip' --compress '*.zst=zstd' --emit bundle -o -")
}

fn verify_catches_every_flipped_byte(dir: &Scratch) {
    let bundle = small_bundle(dir);
    let verify = |bytes: &[u8]| {
        dir.write("b", bytes);
        Container::open(dir.path("b")).and_then(|container| container.verify())
    };
    verify(&bundle).unwrap();
    for at in 0..bundle.len() {
        let mut bytes = bundle.clone();
        bytes[at] ^= 1 << (at % 8);
        assert!(verify(&bytes).is_err(), "byte {at}");
        assert!(verify(&bundle[..at]).is_err(), "cut at {at}");
    }
}

fn verify_catches_a_flipped_byte_in_a_program(dir: &Scratch) {
    dir.write("t/a", "in the bundle");
    dir.write("logo", "in the resource");
    dir.sh("ingrain embed logo --updatable");
    build(dir, "t");
    let program = dir.sh_bytes("cc main.c assets.o logo.o && ingrain verify a.out && cat a.out");
    for (text, named) in [("in the bundle", "'a'"), ("in the resource", "'logo'")] {
        let mut bytes = program.clone();
        bytes[program.windows(text.len()).position(|window| window == text.as_bytes()).unwrap()] ^= 1;
        dir.write("damaged", bytes);
        dir.refuses("ingrain verify damaged", 1, &["damaged", named]);
    }
}

fn a_damaged_anchor_does_not_hide_behind_a_sound_one(dir: &Scratch) {
    dir.write("one", "1");
    dir.write("two", "2");
    dir.write("main.c", programs::NO_LIBC);
    // Only a scan finds an anchor in Wasm, and it needs the first ten bytes to know one.
    for (target, link, first) in [
        ("x86_64-pc-windows-msvc", "lld-link-19 /entry:start /subsystem:console /nodefaultlib /out:app", 0),
        ("arm64-apple-macos11", "ld64.lld-19 -arch arm64 -platform_version macos 11.0 11.0 -e _start -o app", 0),
        ("wasm32", "wasm-ld-19 --entry start -o app", 10),
    ] {
        let program = dir.sh_bytes(&format!(
            "ingrain embed one two --updatable --target {target} -o one.o && clang-19 --target={target} -c main.c -o main.o
             {link} main.o one.o && ingrain verify app && cat app"
        ));
        let anchor = program.windows(8).position(|bytes| bytes == b"\x89ingrain").unwrap();
        // A 32-bit program does not read the upper half of `far`.
        for at in (first..100).filter(|at| target != "wasm32" || !(20..24).contains(at)) {
            let mut bytes = program.clone();
            bytes[anchor + at] ^= 0x40;
            dir.write("damaged", bytes);
            assert!(Container::open(dir.path("damaged")).and_then(|app| app.verify()).is_err(), "{target}: byte {at}");
        }
    }
}

fn a_foreign_or_short_file_gets_a_message(dir: &Scratch) {
    let starts: [&[u8]; 8] =
        [b"", b"text", b"\x7fELF\x02\x01", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm", b"!<arch>\n"];
    dir.write("f", "f");
    for (start, len) in starts.iter().flat_map(|start| [(start, 0), (start, 300)]) {
        dir.write("odd", [start, &noise(1, len)[..]].concat());
        for command in ["list odd", "cat odd", "extract odd -o out", "verify odd", "update odd f", "inject odd N f"] {
            dir.refuses(&format!("ingrain {command}"), 1, &["odd"]);
        }
    }
    dir.refuses("ingrain list .", 1, &["not a regular file"]);
}

fn a_newer_format_says_so(dir: &Scratch) {
    let mut bundle = small_bundle(dir);
    bundle[8] = 3;
    dir.write("b", bundle);
    dir.refuses("ingrain update b t", 1, &["version 3", "newer"]);
}

fn damaged_contents_are_not_extracted(dir: &Scratch) {
    let mut bundle = small_bundle(dir);
    bundle[100] ^= 1;
    dir.write("b", bundle);
    dir.sh("mkdir out");
    dir.refuses("ingrain extract b -o out", 1, &["'a.gz'"]);
    assert_eq!(dir.sh("ls -A out"), "");
}

fn a_path_that_climbs_out_is_damage_whatever_the_hash(dir: &Scratch) {
    let original = small_bundle(dir);
    for path in [b"../plain", b"/x/plain", b"x//plain"] {
        let mut bundle = original.clone();
        let at = bundle.windows(8).position(|window| window == b"xx/plain").unwrap();
        bundle[at..at + 8].copy_from_slice(path);
        let index = u64::from_le_bytes(bundle[32..40].try_into().unwrap()) as usize;
        let hash = blake3::hash(&[&bundle[..48], &bundle[index..]].concat());
        bundle[48..80].copy_from_slice(hash.as_bytes());
        dir.write("b", bundle);
        dir.sh("mkdir -p out");
        dir.refuses("ingrain extract b -o out", 1, &["entry 2"]);
    }
}

/// Damage that is not refused must have missed the data, so the file comes out whole.
fn no_damage_to_an_object_or_an_archive_panics(dir: &Scratch) {
    dir.write("f", "contents");
    for target in ["x86_64-linux-gnu", "i686-pc-windows-msvc", "arm64-apple-macos11", "wasm32-wasi"] {
        for kind in ["object", "static"] {
            let original = dir.sh_bytes(&format!("ingrain pack f --emit {kind} --target {target} -o -"));
            let extract = |bytes: &[u8]| {
                dir.write("x", bytes);
                let out = Scratch::new();
                let container = Container::open(dir.path("x")).ok()?;
                container.verify().ok()?;
                container.extract(None, out.path("")).ok()?;
                std::fs::read(out.path("f")).ok()
            };
            assert_eq!(extract(&original).unwrap(), b"contents");
            let damaged = |seed| {
                let mut bytes = original.clone();
                for [low, high, value] in noise(seed, 12).as_chunks().0 {
                    bytes[usize::from(u16::from_le_bytes([*low, *high])) % original.len()] = *value;
                }
                bytes
            };
            let accepted: Vec<_> = (0..200).filter_map(|seed| extract(&damaged(seed))).collect();
            assert!(accepted.len() < 100 && accepted.iter().all(|file| file == b"contents"), "{target} {kind}");
        }
    }
}
