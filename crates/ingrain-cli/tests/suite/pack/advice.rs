//! A request that cannot have been meant gets advice, and following the advice works.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        a_glob_that_matches_nothing_gets_a_correction_that_works,
        a_glob_in_the_wrong_case_is_shown_the_file,
        a_rule_that_a_later_one_overrides_is_named,
        a_likely_mistake_is_not_lost_among_unused_excludes,
        an_exclude_whose_accents_are_in_another_form_is_refused,
        globs_that_have_their_way_get_no_warning,
        a_misspelled_pair_gets_a_spelling_that_works,
        compressing_for_bare_metal_names_the_library_and_the_way_round_it,
        lua_names_a_codec_that_its_launcher_has,
    );
}

fn write_tree(dir: &Scratch) {
    for name in ["in/f", "in/private/key", "in/art/ui/icons/a.png", "in/tile[1].bmp"] {
        dir.write(name, name);
    }
}

/// Runs a command that succeeds with one warning, and returns that.
#[track_caller]
fn warning(dir: &Scratch, command: &str) -> String {
    let said = dir.sh(&format!("{command} 2>&1"));
    assert!(said.starts_with("ingrain: warning: ") && said.lines().count() == 1, "{command}: {said}");
    said
}

#[track_caller]
fn suggested_glob(message: &str) -> &str {
    message.split("try '").nth(1).and_then(|rest| rest.split('\'').next()).unwrap_or_else(|| panic!("{message}"))
}

fn a_glob_that_matches_nothing_gets_a_correction_that_works(dir: &Scratch) {
    write_tree(dir);
    for (input, typed, meant) in [
        ("in", "in/private", "private/key"),
        ("./in/", "./in/private/", "private/key"),
        ("in", "$PWD/in/private", "private/key"),
        ("top=in", "in/private", "top/private/key"),
        ("in", r"private\\key", "private/key"),
        ("in", r"in\\private", "private/key"),
        ("in", "'private'", "private/key"),
        ("in", " private", "private/key"),
        ("in", "ui/icons", "art/ui/icons/a.png"),
        ("in", "art/*.png", "art/ui/icons/a.png"),
        ("in", ".png", "art/ui/icons/a.png"),
        ("in", "*.jpg,*.png", "art/ui/icons/a.png"),
        ("in", r".*\\.png$", "art/ui/icons/a.png"),
        ("in", "tile[1].bmp", "tile[1].bmp"),
    ] {
        let pack = format!("ingrain pack {input} -o b.ingrain");
        let output = dir.try_sh(&format!("{pack} --exclude \"{typed}\""));
        let may_be_meant = ["ui/icons", "art/*.png", ".png", r".*\\.png$"].contains(&typed);
        assert_eq!(output.status.success(), may_be_meant, "{typed}");
        let said = String::from_utf8_lossy(&output.stderr);
        let glob = suggested_glob(&said);
        dir.sh(&format!("{pack} --exclude '{glob}'"));
        dir.refuses(&format!("ingrain cat b.ingrain '{meant}'"), 1, &["no file"]);

        for (flag, value) in [("--compress", "zstd"), ("--align", "64")] {
            assert_eq!(suggested_glob(&warning(dir, &format!("{pack} {flag} \"{typed}={value}\""))), glob);
        }
        dir.refuses(&format!("{pack} --include \"{typed}\""), 1, &[&format!("try '{glob}'")]);
    }
    dir.write("in/main.lua", "");
    dir.write("in/spec/a.lua", "");
    dir.refuses("ingrain lua in/main.lua -o app --exclude in/spec", 1, &["try '/spec'"]);
    assert_eq!(suggested_glob(&warning(dir, "ingrain embed in/art/ui/icons/a.png --align png=64")), "*.png");
}

fn a_glob_in_the_wrong_case_is_shown_the_file(dir: &Scratch) {
    write_tree(dir);
    let said = warning(dir, "ingrain pack in --exclude '*.PNG'");
    assert!(said.contains("case") && said.contains("icons/a.png"), "{said}");
}

fn a_rule_that_a_later_one_overrides_is_named(dir: &Scratch) {
    write_tree(dir);
    let said = warning(dir, "ingrain pack in --compress '*.png=none' --compress zstd");
    assert!(said.contains("'*.png=none' has no effect") && said.contains("after 'zstd'"), "{said}");
    dir.sh("ingrain pack in --compress zstd --compress '*.png=none'");
}

fn an_exclude_whose_accents_are_in_another_form_is_refused(dir: &Scratch) {
    let forms = [
        ("priv\u{e9}", "prive\u{301}"),
        ("\u{304c}x", "\u{304b}\u{3099}x"),
        ("\u{d55c}x", "\u{1112}\u{1161}\u{11ab}x"),
    ];
    for (at, (typed, stored)) in forms.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).enumerate() {
        dir.write(format!("{at}/{stored}/a"), "a");
        dir.refuses(&format!("ingrain pack {at} --exclude {typed} -o a.ingrain"), 1, &["accent", "write * for"]);
    }
    dir.write("0/public", "b");
    assert_eq!(
        dir.sh("ingrain pack 0 --exclude 'priv*' -o a.ingrain; ingrain extract a.ingrain -o x; ls x"),
        "public\n"
    );
    dir.write("mixed/e\u{301}te/priv\u{e9}", "c");
    dir.refuses("ingrain pack mixed --exclude prive\u{301} -o a.ingrain", 1, &["accent"]);
    // Another letter in the same form is no mistake, whatever form its folder has.
    dir.sh("ingrain pack mixed --exclude priv\u{e8} -o a.ingrain 2>&1");
    dir.sh("ingrain pack 1 --exclude priv\u{e8} -o a.ingrain 2>&1");
}

fn a_likely_mistake_is_not_lost_among_unused_excludes(dir: &Scratch) {
    write_tree(dir);
    let said = dir.sh("ingrain pack in $(seq -f --exclude=unused%g 100) --exclude .png 2>&1");
    assert!(said.lines().count() < 10 && said.contains("try '*.png'") && said.contains("93 more"), "{said}");
}

fn globs_that_have_their_way_get_no_warning(dir: &Scratch) {
    write_tree(dir);
    dir.sh("ingrain pack in --exclude art --exclude art/ui --exclude '*.bmp' --exclude 'tile*'");
    dir.sh("ingrain pack in --align f=64 --align 64");
    dir.sh("ingrain pack --empty -o later.o --compress '*.js=gzip' --align '*.gpu=256'");
}

fn a_misspelled_pair_gets_a_spelling_that_works(dir: &Scratch) {
    dir.write("fonts/a", "a");
    for (typed, meant, path) in [
        ("/usr/share/x=fonts", "usr/share/x=fonts", "usr/share/x/a"),
        ("./x=fonts", "x=fonts", "x/a"),
        ("./fonts=x", "x=./fonts", "x/a"),
        ("fonts=/x/y", "x/y=fonts", "x/y/a"),
    ] {
        dir.refuses(&format!("ingrain pack {typed} -o b.ingrain"), 1, &[&format!("try {meant}\n")]);
        assert_eq!(dir.sh(&format!("ingrain pack {meant} -o b.ingrain; ingrain cat b.ingrain {path}")), "a");
    }
}

fn compressing_for_bare_metal_names_the_library_and_the_way_round_it(dir: &Scratch) {
    write_tree(dir);
    let pack = "ingrain pack in -o web.o --compress gzip --target thumbv7em-none-eabi";
    let said = warning(dir, pack);
    assert!(["zlib", "--decoders gzip", "--decoders none"].iter().all(|word| said.contains(word)), "{said}");
    dir.sh(&format!("{pack} --decoders gzip"));
    assert!(dir.text("web.h").contains("INGRAIN_WITH_GZIP"));
    dir.sh(&format!("{pack} --decoders none"));
    assert!(!dir.text("web.h").contains("INGRAIN_WITH_GZIP"));
}

fn lua_names_a_codec_that_its_launcher_has(dir: &Scratch) {
    dir.write("main.lua", format!("print(42) --{}", "-".repeat(1000)));
    dir.refuses("ingrain lua main.lua -o app --compress gzip", 1, &["give --compress zstd", "--launcher"]);
    assert_eq!(dir.sh("ingrain lua main.lua -o app --compress zstd; ./app"), "42\n");
}
