//! Which files go in, and under what paths.

use super::{build, paths};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix cc":
        inputs_go_where_their_mounts_say,
        equal_names_under_two_prefixes_keep_their_own_contents,
        exclude_beats_include_and_a_star_stops_at_a_slash,
        an_empty_bundle_must_be_asked_for,
    );
    cases!(suite, "cc host:linux":
        odd_names_are_all_stored,
        links_are_stored_under_their_own_names,
        pipes_and_files_with_a_false_size_are_read_whole,
    );
    cases!(suite, "host:unix":
        a_dry_run_says_why_and_writes_nothing,
        its_own_outputs_are_never_packed,
        the_name_comes_from_the_output_or_the_input,
    );
}

fn write_all(dir: &Scratch, names: &[&str]) {
    names.iter().for_each(|name| dir.write(name, name));
}

fn inputs_go_where_their_mounts_say(dir: &Scratch) {
    write_all(dir, &["site/index", "site/img/logo", "docs/a", "loose/note", "x=y"]);
    build(dir, "site help/en=docs loose/note renamed=loose/note texts/=loose/note ./x=y odd//./way=docs/a");
    assert_eq!(paths(dir), ["index", "note", "renamed", "x=y", "help/en/a", "img/logo", "odd/way", "texts/note"]);
    assert_eq!(dir.sh("./reader help/en/a /texts/note"), "docs/aloose/note");
}

fn equal_names_under_two_prefixes_keep_their_own_contents(dir: &Scratch) {
    write_all(dir, &["A/t/f.txt", "B/t/f.txt"]);
    build(dir, "a=A b=B");
    assert_eq!(dir.sh("./reader a/t/f.txt b/t/f.txt"), "A/t/f.txtB/t/f.txt");
}

fn exclude_beats_include_and_a_star_stops_at_a_slash(dir: &Scratch) {
    write_all(dir, &["t/a.png", "t/b.txt", "t/img/c.png", "t/img/old/d.png", "t/img/e.txt", "t/node_modules/f.png"]);
    for (flags, expected) in [
        ("--include '*.png'", &["a.png", "img/c.png", "img/old/d.png", "node_modules/f.png"][..]),
        ("--include 'img/*.png'", &["img/c.png"]),
        ("--include '/*.png'", &["a.png"]),
        ("--include img --exclude old", &["img/c.png", "img/e.txt"]),
        ("--exclude node_modules/ --include '*.png' --exclude 'img/**'", &["a.png"]),
    ] {
        build(dir, &format!("t {flags}"));
        assert_eq!(paths(dir), expected, "{flags}");
    }
}

fn an_empty_bundle_must_be_asked_for(dir: &Scratch) {
    dir.sh("mkdir -p nothing/at/all");
    dir.refuses("ingrain pack nothing -o assets.o", 1, &["nothing", "--empty"]);
    for arguments in ["nothing --empty", "--empty"] {
        build(dir, arguments);
        assert_eq!(dir.sh("./reader"), "");
    }
}

fn odd_names_are_all_stored(dir: &Scratch) {
    let names = ["-1.txt", "_helpers.tpl", "a b", "a:b", r"a\b", "aux.json", "größe.txt", ".well-known/x"];
    names.iter().for_each(|name| dir.write(format!("t/{name}"), name));
    build(dir, "t");
    assert_eq!(paths(dir), names);
    assert_eq!(dir.command("./reader").args(names).output().unwrap().stdout, names.concat().as_bytes());
}

fn links_are_stored_under_their_own_names(dir: &Scratch) {
    write_all(dir, &["store/1", "store/deep/2"]);
    dir.sh("mkdir t && ln -s ../store/1 t/file && ln -s ../store/deep t/folder && ln -s store/1 alone && ln -s t top");
    build(dir, "top alone");
    assert_eq!(paths(dir), ["alone", "file", "folder/2"]);
    assert_eq!(dir.sh("./reader alone file folder/2"), "store/1store/1store/deep/2");
}

fn pipes_and_files_with_a_false_size_are_read_whole(dir: &Scratch) {
    build(dir, "--empty");
    for flags in ["", "--compress zstd"] {
        dir.sh(&format!("seq 500000 | ingrain pack in=- none=<(true) v=/proc/version -o b.ingrain {flags}"));
        dir.sh("ingrain verify b.ingrain && ingrain cat b.ingrain in | cmp - <(seq 500000)");
        dir.sh("ingrain cat b.ingrain v | cmp - /proc/version && ingrain cat b.ingrain none | cmp - /dev/null");
    }
    assert_eq!(dir.sh("echo hi | ingrain pack in=- -o assets.o && cc main.c assets.o && ./a.out in"), "hi\n");
}

fn a_dry_run_says_why_and_writes_nothing(dir: &Scratch) {
    write_all(dir, &["t/a.txt", "t/b.png", "t/c.txt~", "t/tmp/d.txt"]);
    dir.sh("mkdir t/hollow");
    let before = dir.snapshot();
    let said = dir.sh("ingrain pack t --dry-run --include '*.txt*' --exclude '*~' --exclude tmp --compress gzip:9");
    let expected = [
        ("in  a.txt", "gzip:9"),
        ("out b.png", "no --include"),
        ("out c.txt~", "'*~'"),
        ("out hollow/", "empty folder"),
        ("out tmp/", "'tmp'"),
    ];
    assert_eq!(said.lines().count(), expected.len(), "{said}");
    for (line, (start, why)) in said.lines().zip(expected) {
        assert!(line.starts_with(start) && line.contains(why), "{line}");
    }
    assert_eq!(dir.snapshot(), before);
}

fn its_own_outputs_are_never_packed(dir: &Scratch) {
    dir.write("t/a", "a");
    let pack = "ingrain pack t -o t/out.o --depfile t/out.d";
    let first = dir.sh_bytes(&format!("{pack} && cat t/out.o"));
    assert!(dir.sh_bytes(&format!("{pack} && cat t/out.o")) == first);
    dir.refuses("ingrain pack t/a t/out.o -o t/out.o", 1, &["is an input"]);
    dir.sh("ingrain pack t/a -o t/made.c && ingrain pack t -o t/made.c && echo 'int mine;' > t/mine.c");
    dir.refuses("ingrain pack t -o t/mine.c", 1, &["t/mine.c", "is an input"]);
}

fn the_name_comes_from_the_output_or_the_input(dir: &Scratch) {
    dir.write("my-files/a", "a");
    for (script, header, name) in [
        ("ingrain pack my-files/", "my_files.h", "my_files"),
        ("cd my-files && ingrain pack .", "my-files/my_files.h", "my_files"),
        ("ingrain pack my-files -o 3d.o", "3d.h", "_3d"),
        ("ingrain pack my-files -o x.o --name art --prefix game_", "x.h", "art, game_art_anchor"),
    ] {
        dir.sh(script);
        assert!(dir.text(header).contains(&format!("INGRAIN_DEFINE_BUNDLE({name}")), "{script}");
    }
}
