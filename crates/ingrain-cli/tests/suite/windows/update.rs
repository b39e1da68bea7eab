//! `update`, and the commands that read, on PE images.

use super::toolchain::{BFD, LINKED, LLD_LINK, RUN, Toolchain};
use super::{SAMPLES, TOOLS, embed_samples, judge, link_with_resources, matrix, sign};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    matrix!(suite, RUN; the_program_runs_with_larger_and_smaller_data, a_dll_is_updated_under_its_program);
    matrix!(suite, LINKED; anchors_lead_to_the_new_bytes);
    matrix!(suite, [BFD, LLD_LINK]; old_space_is_given_back);
    cases!(suite, TOOLS:
        a_bundle_is_read_and_changed,
        strip_works_before_and_after,
        symbols_and_source_lines_stay,
        the_name_of_the_pdb_stays,
        resources_and_appended_data_stay,
        a_signature_goes_only_when_asked_and_signing_works_again,
        a_hundred_updates_grow_it_no_more_than_one,
        the_headers_grow_when_they_are_full,
        a_payload_merged_with_other_data_is_moved_and_erased,
        a_named_section_is_read_and_replaced,
        what_is_too_large_or_not_understood_is_refused,
        damaged_headers_get_a_message,
    );
}

const APPENDED: &[u8] = b"an installer's archive";

fn link_samples(dir: &Scratch, toolchain: Toolchain, flags: &str) {
    embed_samples(dir, toolchain, "-o data.o --updatable");
    toolchain.link_printer(dir, &SAMPLES, "", &format!("data.o {flags}"));
}

/// Gives a sample new contents, and returns all that the program should now print.
fn update(dir: &Scratch, image: &str, name: &str, len: usize) -> Vec<u8> {
    dir.write(name, noise(len as u64 + 100, len));
    dir.sh(&format!("ingrain update {image} --name {name} {name} && ingrain verify {image}"));
    SAMPLES.map(|name| dir.read(name)).concat()
}

#[track_caller]
fn check(dir: &Scratch, program: &str, expected: &[u8]) {
    judge(dir, program);
    assert!(dir.wine(program) == expected, "{program}");
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

fn the_program_runs_with_larger_and_smaller_data(dir: &Scratch, toolchain: Toolchain) {
    link_samples(dir, toolchain, "");
    for (name, len) in [("f2", 13), ("f5", 100), ("f1", 2_000_001), ("f4", 900_000), ("f1", 0)] {
        let expected = update(dir, "app.exe", name, len);
        check(dir, "app.exe", &expected);
    }
    assert_eq!(dir.sh_bytes("ingrain cat app.exe --name f5"), dir.read("f5"));
}

fn a_dll_is_updated_under_its_program(dir: &Scratch, toolchain: Toolchain) {
    embed_samples(dir, toolchain, "-o data.o --updatable --export");
    dir.sh(&toolchain.link("data.o", "data.dll"));
    let library = toolchain.pick(["data.dll.a", "data.dll.a", "data.lib"]);
    toolchain.link_printer(dir, &SAMPLES, "-DINGRAIN_DLLIMPORT", library);
    let expected = update(dir, "data.dll", "f2", 500_000);
    judge(dir, "data.dll");
    assert!(dir.wine("app.exe") == expected);
}

fn anchors_lead_to_the_new_bytes(dir: &Scratch, toolchain: Toolchain) {
    link_samples(dir, toolchain, "");
    let relocations = dir.sh("llvm-readobj-19 --coff-basereloc app.exe");
    let expected = update(dir, "app.exe", "f2", 500_000);
    assert!(judge(dir, "app.exe anchors") == expected);
    assert_eq!(dir.sh("llvm-readobj-19 --coff-basereloc app.exe"), relocations);
}

fn old_space_is_given_back(dir: &Scratch, toolchain: Toolchain) {
    link_samples(dir, toolchain, "");
    for len in [2_000_000, 10] {
        let old = dir.read("f5");
        update(dir, "app.exe", "f5", len);
        assert!(!contains(&dir.read("app.exe"), &old[old.len() - 16..]));
        toolchain.embed(dir, &format!("{} -o data.o --updatable", SAMPLES.join(" ")));
        dir.sh(&toolchain.link("main.o data.o kernel32.lib", "fresh.exe"));
        assert!(dir.size("app.exe") <= dir.size("fresh.exe") + 1024);
    }
}

fn a_bundle_is_read_and_changed(dir: &Scratch) {
    dir.write("assets/a.txt", "old");
    dir.write("new", noise(1, 100_000));
    dir.write("main.c", include_str!("bundle.c"));
    dir.sh("ingrain pack assets -o assets.o --target x86_64-pc-windows-gnu
            x86_64-w64-mingw32-gcc -Wall -Werror main.c assets.o -o app.exe");
    assert_eq!(dir.wine("app.exe a.txt"), b"old");
    dir.sh("ingrain update app.exe --add deep/b.bin=new && ingrain verify app.exe && ingrain extract app.exe -o out");
    assert!(dir.sh("ingrain list app.exe").contains("deep/b.bin"));
    assert!(dir.wine("app.exe deep/b.bin") == dir.read("new") && dir.read("out/deep/b.bin") == dir.read("new"));
}

fn link_with_debug_sections(dir: &Scratch) {
    embed_samples(dir, BFD, "-o data.o --updatable");
    crate::embed::write_printer(dir, &SAMPLES);
    dir.sh("x86_64-w64-mingw32-gcc -g main.c data.o -o app.exe");
}

fn strip_works_before_and_after(dir: &Scratch) {
    link_with_debug_sections(dir);
    dir.sh("x86_64-w64-mingw32-strip app.exe -o before.exe");
    let expected = update(dir, "app.exe", "f2", 500_000);
    dir.sh("ingrain update before.exe --name f2 f2
            x86_64-w64-mingw32-strip app.exe -o gnu.exe
            llvm-strip-19 app.exe -o llvm.exe
            x86_64-w64-mingw32-objcopy --only-keep-debug app.exe app.debug
            x86_64-w64-mingw32-objcopy --strip-debug --add-gnu-debuglink app.debug app.exe linked.exe");
    for program in ["app.exe", "before.exe", "gnu.exe", "llvm.exe", "linked.exe"] {
        check(dir, program, &expected);
    }
    let expected = update(dir, "linked.exe", "f2", 900_000);
    check(dir, "linked.exe", &expected);
}

fn symbols_and_source_lines_stay(dir: &Scratch) {
    link_with_debug_sections(dir);
    let describe =
        "llvm-readobj-19 --symbols app.exe | grep -aE 'Name:|Value:|Section:' | sed 's/ (.*//; s/.vacant/.ingrain/'
                    x86_64-w64-mingw32-addr2line -e app.exe $(llvm-nm-19 app.exe | sed -n 's/ T main$//p')";
    let before = dir.sh(describe);
    assert!(before.contains("Section: .debug_info") && before.contains("main.c:"));
    update(dir, "app.exe", "f2", 500_000);
    assert!(dir.sh(describe) == before);
}

/// The debug directory is in `.rdata`, which GNU ld puts after the payloads and lld before them.
fn the_name_of_the_pdb_stays(dir: &Scratch) {
    for (toolchain, flags) in [(BFD, "--pdb=app.pdb"), (LLD_LINK, "/debug")] {
        link_samples(dir, toolchain, flags);
        let describe = "llvm-readobj-19 --coff-debug-directory app.exe | grep PDB";
        let before = dir.sh(describe);
        update(dir, "app.exe", "f2", 500_000);
        judge(dir, "app.exe");
        assert!(before.contains("app.pdb") && dir.sh(describe) == before);
    }
}

fn resources_and_appended_data_stay(dir: &Scratch) {
    for toolchain in [BFD, LLD_LINK] {
        link_with_resources(dir, toolchain);
        let before = judge(dir, "app.exe resources");
        dir.write("app.exe", [&dir.read("app.exe"), APPENDED].concat());
        let expected = update(dir, "app.exe", "f2", 500_000);
        assert_eq!(judge(dir, "app.exe resources"), before);
        assert!(dir.read("app.exe").ends_with(APPENDED));
        assert!(dir.wine("app.exe") == expected);
    }
}

fn a_signature_goes_only_when_asked_and_signing_works_again(dir: &Scratch) {
    link_samples(dir, BFD, "");
    for len in [13, 500_000] {
        sign(dir, "app.exe");
        dir.write("f2", noise(len as u64, len));
        dir.refuses("ingrain update app.exe --name f2 f2", 1, &["--remove-signature"]);
        dir.sh("ingrain update app.exe --name f2 f2 --remove-signature");
        assert!(dir.sh("llvm-readobj-19 --file-headers app.exe").contains("CertificateTableSize: 0x0"));
        assert!(!contains(&dir.read("app.exe"), b"Test Signer"));
        judge(dir, "app.exe");
    }
    sign(dir, "app.exe");
    check(dir, "app.exe", &SAMPLES.map(|name| dir.read(name)).concat());
}

fn a_hundred_updates_grow_it_no_more_than_one(dir: &Scratch) {
    dir.write("a", "a");
    dir.write("b", "b");
    BFD.embed(dir, "a b -o data.o --updatable");
    BFD.link_printer(dir, &["a", "b"], "", "data.o");
    dir.write("last", noise(1, 9000));
    dir.sh("cp app.exe once.exe
            for n in $(seq 98); do
                head -c $((n * 7919 % 200000)) /dev/zero > data
                ingrain update app.exe --name $( ((n % 2)) && echo a || echo b ) data
            done
            for image in app.exe once.exe; do
                ingrain update $image --name a a && ingrain update $image --name b last
            done");
    assert!(dir.size("app.exe") <= dir.size("once.exe"));
    check(dir, "app.exe", &dir.sh_bytes("cat a last"));
}

fn the_headers_grow_when_they_are_full(dir: &Scratch) {
    let headers_size = || dir.sh("llvm-readobj-19 --file-headers app.exe | grep SizeOfHeaders");
    // With nine sections of its own, the program has fifteen, and 1024 bytes hold no more.
    embed_samples(dir, BFD, "-o data.o --updatable");
    (0..9).for_each(|n| BFD.embed(dir, &format!("s{n}=f1 --section s{n}")));
    BFD.link_printer(dir, &SAMPLES, "", "data.o s?.o");
    assert!(headers_size().contains("1024"));
    let expected = update(dir, "app.exe", "f2", 500_000);
    assert!(headers_size().contains("1536"));
    check(dir, "app.exe", &expected);
}

fn a_payload_merged_with_other_data_is_moved_and_erased(dir: &Scratch) {
    link_samples(dir, LLD_LINK, "/merge:.ingrain=.rdata");
    let old = dir.read("f3");
    update(dir, "app.exe", "f3", 5000);
    let expected = update(dir, "app.exe", "f2", 5000);
    assert!(!contains(&dir.read("app.exe"), &old));
    check(dir, "app.exe", &expected);
}

fn a_named_section_is_read_and_replaced(dir: &Scratch) {
    dir.write("old", "12345");
    dir.write("new", "abcde");
    BFD.embed(dir, "old --section .mine -o data.o");
    BFD.link_printer(dir, &["old"], "", "data.o");
    assert_eq!(dir.sh("ingrain cat app.exe --section .mine"), "12345");
    dir.sh("ingrain update app.exe --section .mine=new");
    check(dir, "app.exe", b"abcde");
}

fn what_is_too_large_or_not_understood_is_refused(dir: &Scratch) {
    link_samples(dir, BFD, "");
    dir.sparse("large", 2_100_000_000);
    dir.refuses("ingrain update app.exe --name f1 large", 1, &["limit"]);
    link_samples(dir, BFD, "--section-alignment 512");
    dir.refuses("ingrain update app.exe --name f1 f4", 1, &["less than a page"]);
}

fn damaged_headers_get_a_message(dir: &Scratch) {
    dir.write("a", "a");
    dir.write("larger", noise(1, 5000));
    LLD_LINK.embed(dir, "a -o data.o --updatable");
    LLD_LINK.embed(dir, "r=a -o a.res");
    LLD_LINK.link_printer(dir, &["a"], "", "data.o a.res /debug");
    let sound = dir.read("app.exe");
    let tree = dir.sh("llvm-readobj-19 -S app.exe | grep -A4 .rsrc | sed -n 's/.*PointerToRawData: 0x//p'");
    let tree = usize::from_str_radix(tree.trim(), 16).unwrap();
    for (at, byte) in (120..640).chain(tree..tree + 100).step_by(5).zip(noise(2, 200)) {
        let mut damaged = sound.clone();
        damaged[at] ^= byte | 1;
        dir.write("bad.exe", damaged);
        for command in ["update bad.exe --name a larger -o out.exe", "list bad.exe"] {
            let output = dir.command("ingrain").args(command.split(' ')).output().unwrap();
            assert!(matches!(output.status.code(), Some(0 | 1)), "byte {at}: {output:?}");
        }
    }
    dir.write("bad.exe", &sound[..sound.len() - 600]);
    dir.refuses("ingrain list bad.exe", 1, &["bad.exe", "cut short"]);
}
