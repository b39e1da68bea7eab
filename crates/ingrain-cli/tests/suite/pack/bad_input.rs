//! Bad input gets one message that names it, and no output.

use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix":
        a_missing_folder_is_named,
        an_include_must_match_something,
        two_inputs_cannot_share_a_path,
        a_file_cannot_stand_where_a_folder_is_needed,
        wrong_options_are_refused,
        paths_past_the_limits_are_refused,
        a_bundle_too_large_for_its_target_is_refused_unread,
        somebody_elses_ingrain_h_is_left_alone,
    );
    cases!(suite, "host:linux": what_is_no_readable_file_is_named_unless_excluded);
    cases!(suite, "host:linux strace": a_failure_to_read_or_write_leaves_nothing);
}

fn a_missing_folder_is_named(dir: &Scratch) {
    dir.refuses("ingrain pack absent -o a.o", 1, &["absent", "cannot read"]);
}

fn an_include_must_match_something(dir: &Scratch) {
    dir.write("t/a.png", "a");
    dir.refuses("ingrain pack t --include '*.png' --include 't/*'", 1, &["'t/*'", "matches no file"]);
}

fn two_inputs_cannot_share_a_path(dir: &Scratch) {
    dir.write("one/x/f", "1");
    dir.write("two/x/f", "2");
    dir.refuses("ingrain pack one two", 1, &["one/x/f", "two/x/f", "'x/f'"]);
}

fn a_file_cannot_stand_where_a_folder_is_needed(dir: &Scratch) {
    dir.write("one/a/x", "1");
    dir.write("one/a/x-", "between the two, in any order of bytes");
    dir.write("two/a/x/deep/f", "2");
    dir.refuses("ingrain pack one two", 1, &["one/a/x", "two/a/x/deep/f", "folder"]);
}

fn wrong_options_are_refused(dir: &Scratch) {
    dir.write("t/a", "a");
    for (flags, word) in [
        ("--compress brotli", "zstd, gzip, br, none"),
        ("--compress gzip:10", "1 to 9"),
        ("--decoders lz4", "zstd, gzip, br, none"),
        ("--name class", "keyword"),
        ("--include 'a['", "not a glob"),
        ("up/../../x=t", "'..'"),
        ("-", "PATH=-"),
        ("-o b.ingrain --reserve 1M", "--reserve"),
        ("-o b.ingrain --header b.h", "no header"),
        ("-o ingrain.o", "two outputs"),
    ] {
        dir.refuses(&format!("ingrain pack t {flags}"), 2, &[word]);
    }
    dir.refuses("ingrain embed t/a -o b.ingrain", 2, &["ingrain pack"]);
}

fn paths_past_the_limits_are_refused(dir: &Scratch) {
    dir.write("f", "a");
    for (fits, limit) in [("n".repeat(4096), "4096"), ("d/".repeat(255) + "f", "256")] {
        assert_eq!(dir.sh(&format!("ingrain pack {fits}=f -o b.ingrain && ingrain cat b.ingrain {fits}")), "a");
        dir.refuses(&format!("ingrain pack d/{fits}=f -o b.ingrain"), 1, &["limit", limit]);
    }
}

fn a_bundle_too_large_for_its_target_is_refused_unread(dir: &Scratch) {
    dir.sparse("one", 1 << 30);
    dir.sparse("two", (1 << 30) + 1);
    let pack = "ulimit -f 1024; ingrain pack one two -o a.obj --target x86_64-pc-windows-msvc";
    dir.refuses(pack, 1, &["a.obj", "limit", "1900 MiB"]);
}

fn somebody_elses_ingrain_h_is_left_alone(dir: &Scratch) {
    dir.write("t/a", "a");
    dir.write("ingrain.h", "mine");
    dir.refuses("ingrain pack t", 1, &["ingrain.h", "--no-runtime"]);
    dir.refuses("ingrain runtime .", 1, &["ingrain.h"]);
    dir.sh("ingrain pack t --no-runtime");
    assert_eq!(dir.text("ingrain.h"), "mine");
}

fn what_is_no_readable_file_is_named_unless_excluded(dir: &Scratch) {
    dir.write("t/sub/fine", "a");
    for (make, why) in [
        ("ln -s .. bad", "loops"),
        ("ln -s bad bad", "link to bad"),
        ("ln -s absent bad", "link to absent"),
        ("mkfifo bad", "FIFO"),
        ("ln -s /dev/zero bad", "device"),
        (r"touch $'bad\xff'", "not UTF-8"),
        (r"mkdir $'bad\xff' && touch $'bad\xff/f'", "not UTF-8"),
    ] {
        dir.sh(&format!("cd t/sub && rm -rf bad* && {make}"));
        dir.refuses("ingrain pack t -o a.o", 1, &["t/sub/bad", why]);
        dir.sh("ingrain pack t -o a.o --exclude 'bad*'");
    }
}

fn a_failure_to_read_or_write_leaves_nothing(dir: &Scratch) {
    (0..600).for_each(|n| dir.write(format!("t/{n}"), noise(n, 3000)));
    dir.write("t/large", noise(0, 5_000_000));
    for flags in ["", "--compress zstd"] {
        let pack = format!("ingrain pack \"$PWD/t\" -o a.o {flags}");
        for name in ["300", "large"] {
            let strace = format!("strace -f -o /dev/null -P \"$PWD/t/{name}\"");
            dir.refuses(&format!("{strace} -e inject=pread64:error=EIO {pack}"), 1, &[name, "Input/output"]);
            dir.refuses(&format!("{strace} -e inject=pread64:retval=0 {pack}"), 1, &[name, "changed"]);
        }
        for blocks in [100, 4000] {
            dir.refuses(&format!("ulimit -f {blocks}; {pack}"), 1, &["a.o", "too large"]);
        }
    }
}
