//! A bundle inside a build: it is made again when it must be, and only then.

use super::write_reader;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux make": make_notices_added_and_removed_files, make_settles_with_the_output_among_the_inputs);
    cases!(suite, "host:linux ninja": ninja_notices_added_and_removed_files);
    cases!(suite, "host:linux cc ccache": new_contents_of_the_same_size_get_past_ccache);
    cases!(suite, "host:linux cc": a_bundle_in_a_static_library_needs_no_call, new_contents_leave_the_headers_alone);
}

const PACK: &str = "ingrain pack assets -o assets.o --depfile assets.d && echo packed";

fn notices_changes(dir: &Scratch, build: &str) {
    dir.write("assets/a", "a");
    // Make has a rule that would turn this into `a`, which the depfile has to hold off.
    dir.write("assets/a.sh", "");
    dir.write("assets/sub dir/b", "b");
    let changes = [
        ("true", "b"),
        ("echo new > 'assets/sub dir/c'", "sub dir/c"),
        ("rm 'assets/sub dir/c'", "3 files"),
        ("echo longer > assets/a", " 7 "),
        ("rm -r 'assets/sub dir'", "2 files"),
    ];
    for (change, sign) in changes {
        // Times on a file system move in ticks.
        assert!(dir.sh(&format!("sleep 0.02; {change}; sleep 0.02; {build}")).contains("packed"), "{change}");
        assert!(dir.sh("ingrain list assets.o").contains(sign), "{change}");
        assert!(!dir.sh(build).contains("packed"), "after {change}");
    }
}

fn make_notices_added_and_removed_files(dir: &Scratch) {
    dir.write("Makefile", format!("assets.o:\n\t@{PACK}\n-include assets.d\n"));
    notices_changes(dir, "make");
}

fn ninja_notices_added_and_removed_files(dir: &Scratch) {
    let rule = format!("rule pack\n  command = {PACK}\n  depfile = assets.d\n  description = pack\n");
    dir.write("build.ninja", rule + "build assets.o: pack\n");
    notices_changes(dir, "ninja");
}

fn make_settles_with_the_output_among_the_inputs(dir: &Scratch) {
    dir.write("Makefile", "all.o:\n\t@ingrain pack . -o all.o --depfile all.d && echo packed\n-include all.d\n");
    assert!(dir.sh("make").contains("packed"));
    assert!(!dir.sh("make").contains("packed"));
}

fn new_contents_of_the_same_size_get_past_ccache(dir: &Scratch) {
    write_reader(dir);
    for contents in ["one", "two"] {
        dir.write("assets/f", contents);
        let script = "ingrain pack assets && CCACHE_DIR=cache ccache cc -c main.c && cc main.o assets.o && ./a.out f";
        assert_eq!(dir.sh(script), contents);
    }
}

fn a_bundle_in_a_static_library_needs_no_call(dir: &Scratch) {
    write_reader(dir);
    dir.write("assets/f", "found");
    let script = "ingrain pack assets -o libassets.a --name assets --header assets.h && cc main.c -L. -lassets";
    assert_eq!(dir.sh(&format!("{script} && ./a.out f")), "found");
}

fn new_contents_leave_the_headers_alone(dir: &Scratch) {
    dir.write("assets/f", "one");
    dir.sh("ingrain pack assets && touch -t 200101010000 assets.h ingrain.h && touch -t 200201010000 mark");
    dir.write("assets/g", "two");
    assert_eq!(dir.sh("ingrain pack assets && find . -newer mark -name '*.h'"), "");
}
