//! Inputs that need not exist.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": only_absence_is_forgiven, globs_for_an_absent_input_are_no_mistake);
    cases!(suite, "make host:linux": make_notices_an_input_come_and_go);
    cases!(suite, "ninja host:linux": ninja_notices_an_input_come_and_go);
}

fn paths(dir: &Scratch, file: &str) -> String {
    dir.sh(&format!("ingrain list {file} | awk 'NR > 2 {{ printf \"%s \", $5 }}'"))
}

fn only_absence_is_forgiven(dir: &Scratch) {
    dir.write("a", "a");
    dir.write("dlc/b", "b");
    dir.sh("ingrain pack a --optional more=dlc --optional absent --optional a/below -o a.ingrain");
    assert_eq!(paths(dir, "a.ingrain"), "a more/b ");
    assert!(dir.sh("ingrain pack a --optional absent --dry-run").contains("out absent  (an optional input"));
    dir.sh("ingrain pack --optional absent -o none.ingrain");
    assert_eq!(paths(dir, "none.ingrain"), "");

    dir.sh("ln -s loop loop");
    dir.refuses("ingrain pack a --optional loop -o a.ingrain", 1, &["loop"]);
    dir.refuses("ingrain pack absent --optional a -o a.ingrain", 1, &["absent"]);
}

fn globs_for_an_absent_input_are_no_mistake(dir: &Scratch) {
    dir.write("a", "a");
    dir.sh("ingrain pack a --optional dlc=dlc --include a --include dlc --exclude '*.psd' --compress dlc=zstd --align dlc=64");
}

const PACK: &str = "ingrain pack in/a --optional in/deep/dlc --optional in/link -o a.o --depfile a.d && echo packed";

fn notices_an_input_come_and_go(dir: &Scratch, build: &str) {
    dir.write("in/a", "a");
    for (change, expected) in [
        ("mkdir elsewhere; ln -s ../elsewhere/target in/link", "a "),
        ("mkdir in/deep", "a "),
        ("echo 1 > in/deep/dlc", "a dlc "),
        ("echo 2 > elsewhere/target", "a dlc link "),
        ("rm -r in/deep", "a link "),
    ] {
        // Times on a file system move in ticks.
        assert!(dir.sh(&format!("sleep 0.02; {change}; sleep 0.02; {build}")).contains("packed"), "{change}");
        assert_eq!(paths(dir, "a.o"), expected);
        assert!(!dir.sh(build).contains("packed"), "after {change}");
    }
}

fn make_notices_an_input_come_and_go(dir: &Scratch) {
    dir.write("Makefile", format!("a.o:\n\t@{PACK}\n-include a.d\n"));
    notices_an_input_come_and_go(dir, "make");
}

fn ninja_notices_an_input_come_and_go(dir: &Scratch) {
    dir.write("build.ninja", format!("rule r\n  command = {PACK}\n  depfile = a.d\n  description = r\nbuild a.o: r\n"));
    notices_an_input_come_and_go(dir, "ninja");
}
