//! Bad input gets one message and changes nothing, which `Scratch::refuses` checks each time.

use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix":
        a_missing_file_is_named,
        a_folder_points_to_pack,
        colliding_symbols_name_both_files,
        a_given_symbol_must_be_an_identifier,
        an_output_is_never_an_input,
        an_output_must_be_a_file_of_a_known_kind,
        options_that_contradict_are_refused,
        a_file_past_the_limit_is_refused_unread,
    );
    cases!(suite, "host:linux": an_output_is_never_an_input_under_another_name, a_name_cannot_act_on_the_terminal);
    cases!(suite, "host:linux strace": an_unreadable_file_is_named, a_full_disk_leaves_the_old_output);
}

/// An input, and the outputs of an earlier run, which must survive.
fn earlier_run(dir: &Scratch) {
    dir.write("good", "abc");
    dir.sh("ingrain embed old=good -o out.o --depfile out.d");
}

fn a_missing_file_is_named(dir: &Scratch) {
    earlier_run(dir);
    dir.refuses("ingrain embed good absent.png -o out.o --depfile out.d", 1, &["absent.png", "cannot read"]);
    dir.refuses("ingrain embed good x= -o out.o", 2, &["x=", "no file"]);
}

fn an_unreadable_file_is_named(dir: &Scratch) {
    earlier_run(dir);
    dir.write("locked", "abc");
    // Permissions do not stop root, so the kernel's answer is supplied.
    for (call, error, words) in [("openat", "EACCES", "Permission denied"), ("pread64", "EIO", "Input/output")] {
        let strace = format!("strace -f -o /dev/null -P \"$PWD/locked\" -e inject={call}:error={error}");
        dir.refuses(&format!("{strace} ingrain embed good \"$PWD/locked\" -o out.o"), 1, &["locked", words]);
    }
}

fn a_folder_points_to_pack(dir: &Scratch) {
    earlier_run(dir);
    dir.write("assets/a", "a");
    dir.refuses("ingrain embed assets -o out.o", 1, &["assets", "ingrain pack"]);
    dir.refuses("ingrain embed . -o out.o", 1, &["ingrain pack"]);
}

fn colliding_symbols_name_both_files(dir: &Scratch) {
    earlier_run(dir);
    for (first, second) in [("app-v1.js", "app_v1.js"), ("a", "a.size"), ("b_end", "b"), ("x/f", "y/f")] {
        dir.write(first, "1");
        dir.write(second, "2");
        dir.refuses(&format!("ingrain embed {first} {second} -o out.o"), 1, &[first, second, "SYMBOL="]);
    }
    dir.refuses("ingrain embed good --symbols 'x{},x{}' -o out.o", 1, &["xgood", "--symbols"]);
}

fn a_given_symbol_must_be_an_identifier(dir: &Scratch) {
    earlier_run(dir);
    for (symbol, why) in [("1x", "identifier"), ("a-b", "identifier"), ("int", "keyword"), ("class", "keyword")] {
        dir.refuses(&format!("ingrain embed {symbol}=good -o out.o"), 2, &[symbol, why]);
    }
    dir.refuses("ingrain embed =good -o out.o", 2, &["no symbol"]);
    dir.refuses("ingrain embed - -o out.o", 2, &["SYMBOL=-"]);
    dir.refuses("ingrain embed good --prefix 1 -o out.o", 2, &["prefix"]);
    dir.refuses("ingrain embed t=good --prefix in -o out.o", 2, &["'int'", "keyword"]);
}

fn an_output_is_never_an_input(dir: &Scratch) {
    earlier_run(dir);
    for arguments in ["out.o -o ./out.o", "out.h -o out.o", "good --header good", "good --depfile good"] {
        dir.refuses(&format!("ingrain embed {arguments}"), 1, &["is an input"]);
    }
    dir.refuses("ingrain embed good -o out.o --header ./out.o", 2, &["two outputs"]);
}

fn an_output_is_never_an_input_under_another_name(dir: &Scratch) {
    earlier_run(dir);
    dir.sh("ln -s out.o soft && ln out.o hard && ln -s good link.o");
    for arguments in ["soft -o out.o", "hard -o out.o", "x=- -o out.o < out.o", "good -o link.o"] {
        dir.refuses(&format!("ingrain embed {arguments}"), 1, &["is an input"]);
    }
}

fn an_output_must_be_a_file_of_a_known_kind(dir: &Scratch) {
    earlier_run(dir);
    dir.write("folder.o/a", "a");
    dir.refuses("ingrain embed good -o out.txt", 2, &["out.txt", "--emit"]);
    dir.refuses("ingrain embed good -o folder.o", 1, &["folder.o", "is a folder"]);
    dir.refuses("ingrain embed good -o absent/out.o", 1, &["absent/out.o", "cannot write"]);
    dir.refuses("ingrain embed good -o absent.o/", 1, &["absent.o/"]);
    dir.refuses("ingrain embed good -o out.o --header absent/out.h", 1, &["absent/out.h"]);
    dir.refuses("ingrain embed good -o out.o --depfile absent/out.d", 1, &["absent/out.d"]);
}

fn options_that_contradict_are_refused(dir: &Scratch) {
    earlier_run(dir);
    for (flags, word) in [
        ("--updatable --sized", "--sized"),
        ("--updatable --writable", "--writable"),
        ("--reserve 1K", "--updatable"),
        ("--align 3", "power of two"),
        ("--align 0", "power of two"),
        ("--symbols start", "patterns"),
        ("--section ''", "section"),
        ("a=- b=-", "only once"),
    ] {
        dir.refuses(&format!("ingrain embed good -o out.o {flags}"), 2, &[word]);
    }
}

fn a_file_past_the_limit_is_refused_unread(dir: &Scratch) {
    earlier_run(dir);
    dir.sparse("huge", (128 << 30) + 1);
    for flags in ["", "--updatable"] {
        let embed = format!("ulimit -f 1024; ingrain embed huge -o out.o --target x86_64-linux-gnu {flags}");
        dir.refuses(&embed, 1, &["limit", "128 GiB"]);
    }
}

fn a_full_disk_leaves_the_old_output(dir: &Scratch) {
    earlier_run(dir);
    dir.write("big", noise(1, 5_000_000));
    let faults = [
        "-e inject=fallocate:error=ENOSPC",
        "-e inject=fallocate:error=EOPNOTSUPP -e inject=copy_file_range,pwrite64:error=ENOSPC",
        // The header and the depfile fit, and the object does not.
        "-e inject=fallocate:error=ENOSPC:when=3+",
    ];
    for input in ["big", "big --updatable", "x=- < big"] {
        let embed = format!("ingrain embed -o out.o --depfile out.d {input}");
        for fault in faults {
            dir.refuses(&format!("strace -f -o /dev/null {fault} {embed}"), 1, &["out.", "No space left"]);
        }
        dir.refuses(&format!("ulimit -f 1024; {embed}"), 1, &["out.o", "too large"]);
    }
    dir.refuses("ingrain embed good -o - --header out.h > /dev/full", 1, &["standard output", "No space left"]);
}

fn a_name_cannot_act_on_the_terminal(dir: &Scratch) {
    dir.refuses(r"ingrain embed $'a\e[2J\nb'", 1, &[r"a\u{1b}[2J\nb"]);
}
