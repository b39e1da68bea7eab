//! What `update` does to a bundle's files.

use crate::pack::{CODECS, build, entries, paths, prose};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix cc":
        files_are_replaced_added_removed_and_cleared,
        a_new_path_must_be_asked_for,
        a_dry_run_changes_nothing,
        no_byte_of_a_removed_file_stays,
        a_codec_that_the_program_lacks_is_refused,
        an_object_or_a_library_is_refused,
    );
    cases!(suite, CODECS: the_bundles_rules_apply_to_new_files);
    cases!(suite, "cc host:linux": a_bundle_in_a_section_changes_within_its_reserve);
    cases!(suite, "host:unix": files_that_stay_are_not_hashed_again);
}

fn start(dir: &Scratch, flags: &str) {
    for name in ["t/a", "t/img/logo", "t/img/old/b", "t/img2/c", "logo"] {
        dir.write(name, name);
    }
    build(dir, &format!("t {flags}"));
}

fn files_are_replaced_added_removed_and_cleared(dir: &Scratch) {
    start(dir, "");
    dir.write("large", noise(1, 3_000_000));
    dir.sh("ingrain update reader a=large img/=logo && ./reader a img/logo | cmp - <(cat large logo)");
    dir.sh("echo piped | ingrain update reader --add new=- --remove /img --remove a");
    assert_eq!(paths(dir), ["new", "img2/c"]);
    assert_eq!(dir.sh("./reader new img2/c"), "piped\nt/img2/c");
    dir.sh("ingrain update reader --clear t/img --exclude old");
    assert_eq!(paths(dir), ["logo"]);
    dir.sh("ingrain update reader --clear && ingrain verify reader");
    assert_eq!(dir.sh("./reader"), "");
}

fn a_new_path_must_be_asked_for(dir: &Scratch) {
    start(dir, "");
    dir.refuses("ingrain update reader logo", 1, &["reader", "'logo'", "--add", "img/logo=logo"]);
    dir.refuses("ingrain update reader --remove im", 1, &["'im'"]);
    dir.refuses("ingrain update reader --add img=logo", 1, &["'img'", "folder"]);
    dir.refuses("ingrain update reader --add a/b=logo", 1, &["'a'", "'a/b'"]);
    dir.refuses("ingrain update reader --add reader", 1, &["is an input"]);
    dir.refuses("ingrain update reader t --exclude '*'", 1, &["no file"]);
    dir.refuses("ingrain update reader", 2, &["nothing to change"]);
}

fn a_dry_run_changes_nothing(dir: &Scratch) {
    start(dir, "");
    let before = dir.snapshot();
    let said = dir.sh("ingrain update reader a=logo --remove img2 --dry-run");
    assert!(said.starts_with("in  a  (from logo") && said.ends_with("out img2/c  (removed)\n"), "{said}");
    assert_eq!(dir.snapshot(), before);
    dir.refuses("ingrain update reader --add a/b=logo --dry-run", 1, &["'a'", "'a/b'"]);
}

fn no_byte_of_a_removed_file_stays(dir: &Scratch) {
    // One that fits in its neighbours' padding, one that leaves the bundle in place, one that moves it.
    for (size, flags) in [(12, "--align 64 --align secret=1"), (3000, ""), (3000, "--reserve 1M"), (200_000, "")] {
        let secret = noise(7, size);
        dir.write("t/secret", &secret);
        start(dir, flags);
        let has_secret = || dir.read("reader").windows(12).any(|window| window == &secret[size - 12..]);
        assert!(has_secret());
        dir.sh("ingrain update reader --remove secret && ingrain verify reader");
        assert!(!has_secret(), "{size} {flags}");
    }
}

fn a_codec_that_the_program_lacks_is_refused(dir: &Scratch) {
    start(dir, "");
    dir.refuses("ingrain update reader a=logo --compress zstd", 1, &["zstd", "--decoders"]);
}

fn an_object_or_a_library_is_refused(dir: &Scratch) {
    start(dir, "");
    dir.sh("ingrain pack t -o lib.a");
    dir.refuses("ingrain update assets.o a=logo", 1, &["assets.o", "object"]);
    dir.refuses("ingrain update lib.a a=logo", 1, &["lib.a", "static library"]);
}

fn the_bundles_rules_apply_to_new_files(dir: &Scratch) {
    dir.write("t/old.js", "");
    dir.write("t/old.gpu", "");
    start(dir, "--compress '*.js=gzip' --align '*.gpu=4096' --decoders zstd,gzip");
    for (seed, name) in (0..).zip(["new/a.js", "new/b.gpu", "new/c.txt"]) {
        dir.write(name, prose(seed, 5000));
    }
    dir.sh("ingrain update reader --clear --compress '*.txt=zstd' && ingrain update reader --add new");
    let entries = entries(dir);
    assert_eq!(([entries[0].1, entries[1].1, entries[2].1], entries[1].2 % 4096), ([2, 0, 1], 0));
    dir.sh("cd new && ../reader * | cmp - <(cat *)");
}

fn a_bundle_in_a_section_changes_within_its_reserve(dir: &Scratch) {
    start(dir, "--section files --reserve 8K");
    dir.write("fits", noise(1, 7000));
    dir.write("large", noise(1, 9000));
    dir.sh("ingrain update reader a=fits && ./reader a | cmp - fits");
    dir.refuses("ingrain update reader a=large", 1, &["--reserve 10K"]);
    dir.refuses("ingrain update reader --section files=<(head -c 8192 large)", 2, &["--name assets"]);
    start(dir, "--section files --reserve 10K");
    dir.sh("ingrain update reader a=large && ./reader a | cmp - large");
}

/// If they were, damage would get a fresh hash and pass for ever after.
fn files_that_stay_are_not_hashed_again(dir: &Scratch) {
    dir.write("t/a", "first");
    dir.write("t/b", "second");
    dir.sh("ingrain pack t -o b.ingrain");
    let mut bytes = dir.read("b.ingrain");
    bytes[80] ^= 1;
    dir.write("b.ingrain", bytes);
    dir.sh("ingrain update b.ingrain t/b");
    dir.refuses("ingrain verify b.ingrain", 1, &["'a'", "hash"]);
}
