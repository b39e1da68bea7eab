//! Make and Ninja judge the depfile.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux make": make_rebuilds_exactly_when_a_file_changes, a_deleted_input_does_not_stop_make);
    cases!(suite, "host:linux make": make_s_own_rules_leave_inputs_alone, brackets_are_not_taken_for_a_pattern);
    cases!(suite, "host:linux ninja": ninja_rebuilds_when_a_file_changes);
    cases!(suite, "host:linux": streams_are_left_out_and_argument_files_are_listed);
}

/// Names that both tools can be told exactly.
const ORDINARY: &[&str] =
    &["plain", "a b", "a#b", "a$b", "$(error x).txt", "50%", "größe", "a(1).png", "a[1].png", "a,b", "a@b", "a+b"];
/// Names that Ninja has no way to read, so that it rebuilds every time.
const AWKWARD: &[&str] = &[
    "a;touch broke",
    "a=b",
    "a:b",
    "a[0-9]",
    "a|b",
    "a\\b",
    "a\\",
    "a\tb",
    "a\n\ttouch broke",
    "~",
    "a&",
    "a ",
    "a:",
    "a*b",
    "a'b",
    "a\"b",
    "a<b",
    "lib(m)",
    ".IGNORE",
    "include",
    "define",
    "export",
];

const EMBED: &str = "ingrain embed \"x=$$NAME\" -o 'out $$1.o' --depfile out.d && echo ran >> log";

/// Runs the build tool, and says whether it ran ingrain.
fn builds(dir: &Scratch, tool: &str, name: &str) -> bool {
    dir.write("log", "");
    let output = dir.command(tool).env("NAME", name).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{name:?}: {output:?}");
    assert!(!dir.path("broke").exists(), "{name:?}");
    dir.size("log") > 0
}

fn set_age(dir: &Scratch, name: &str, seconds: u64) {
    let file = File::options().write(true).open(dir.path(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

fn check_rebuilds(tool: &str, build_file: &str, rules: &str, is_exact: impl Fn(&str) -> bool) {
    for name in ORDINARY.iter().chain(AWKWARD) {
        let dir = Scratch::new();
        dir.write(build_file, rules);
        dir.write(name, "1");
        set_age(&dir, name, 100);
        assert!(builds(&dir, tool, name));
        assert!(!builds(&dir, tool, name) || !is_exact(name), "{name:?} is rebuilt for nothing");
        dir.write(name, "2");
        set_age(&dir, name, 0);
        assert!(builds(&dir, tool, name), "a change to {name:?} is missed");
    }
}

fn makefile() -> String {
    format!("out\\ $$1.o:\n\t@{EMBED}\n-include out.d\n")
}

fn make_rebuilds_exactly_when_a_file_changes(_: &Scratch) {
    // Make takes that one for an archive's member, however it is spelled.
    check_rebuilds("make", "Makefile", &makefile(), |name| name != "lib(m)");
}

fn ninja_rebuilds_when_a_file_changes(_: &Scratch) {
    let rules = format!("rule embed\n  command = {EMBED}\n  depfile = out.d\n  deps = gcc\nbuild out$ $$1.o: embed\n");
    check_rebuilds("ninja", "build.ninja", &rules, |name| ORDINARY.contains(&name));
}

fn a_deleted_input_does_not_stop_make(dir: &Scratch) {
    dir.write("Makefile", makefile());
    dir.write("kept", "1");
    // To Make, a rule for a name with `%` is a pattern, and Ninja cannot read the escape.
    for name in ORDINARY.iter().chain(AWKWARD).filter(|name| !["50%", ".IGNORE"].contains(name)) {
        dir.write(name, "1");
        dir.sh("rm -f out*");
        assert!(builds(dir, "make", name));
        std::fs::remove_file(dir.path(name)).unwrap();
        assert!(builds(dir, "make", "kept"), "{name:?}");
    }
}

const PACK: &str = "a.o:\n\t@ingrain pack t -o a.o --depfile a.d && echo ran >> log\n-include a.d\n";

fn make_s_own_rules_leave_inputs_alone(dir: &Scratch) {
    dir.write("Makefile", format!("{PACK}t/made.txt: source\n\t@cp $< $@\n"));
    for (name, age) in [("t/install", 100), ("t/install.sh", 50), ("source", 100), ("t/made.txt", 50)] {
        dir.write(name, name);
        set_age(dir, name, age);
    }
    assert!(builds(dir, "make", "") && !builds(dir, "make", ""));
    assert_eq!(dir.text("t/install"), "t/install");
    set_age(dir, "source", 0);
    dir.sh("make");
    assert_eq!(dir.text("t/made.txt"), "source");

    dir.write("Makefile", PACK.replace("pack t", "pack t --exclude install.sh"));
    dir.sh("rm a.o; make; make");
    assert_eq!(dir.text("t/install"), "t/install");
}

fn brackets_are_not_taken_for_a_pattern(dir: &Scratch) {
    dir.write("Makefile", PACK);
    dir.write("t/tile1", "1");
    dir.write("t/tile[1]", "2");
    assert!(builds(dir, "make", "") && !builds(dir, "make", ""));
    dir.sh("touch -d tomorrow 't/tile[1]' && make 2> /dev/null");
    assert_eq!(dir.text("log"), "ran\n");
}

fn streams_are_left_out_and_argument_files_are_listed(dir: &Scratch) {
    dir.write("file", "1");
    dir.write("list", "a=file\nb=file\n");
    dir.sh("echo 2 | ingrain embed @list c=- -o out.o --depfile out.d");
    assert_eq!(dir.text("out.d"), "out.o: \\\n  list \\\n  file\nlist:\nfile:\n");
}
