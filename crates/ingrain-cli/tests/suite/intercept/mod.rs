//! `--intercept`: programs that know nothing of ingrain find the bundle at a path.

mod building;
mod calls;
mod code;
mod paths;
mod real;
mod sequences;
mod trees;

use crate::support::{Scratch, Suite};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/intercept");
const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/intercept/programs");
const STRICT: &str = "-Wall -Wextra -Werror";

/// Starts a script whose programs keep their cache in the scratch folder.
const OWN_CACHE: &str = "export XDG_CACHE_HOME=$PWD/cache";

pub fn register(suite: &mut Suite) {
    building::register(suite);
    calls::register(suite);
    code::register(suite);
    paths::register(suite);
    real::register(suite);
    sequences::register(suite);
    trees::register(suite);
}

/// Adds a case for each C library, which is given the compiler.
fn for_each_c_library(suite: &mut Suite, name: &str, needs: &str, case: fn(&Scratch, &str)) {
    for (library, compiler) in [("glibc", "cc"), ("musl", "musl-gcc")] {
        let needs = format!("host:linux {compiler} {needs}");
        suite.add(&format!("intercept::{name}::{library}"), needs.trim_end(), move |dir| case(dir, compiler));
    }
}

/// Each file starts with its own path.
fn write_tree(dir: &Scratch) {
    for name in ["a", "b", ".dot", "tool", "sub/a", "sub/b", "sub/deep/a", "sub/sub/data/a"] {
        dir.write(format!("tree/{name}"), name.repeat(300));
    }
    dir.write("tree/empty", "");
}

/// The command that makes `app` of one of `PROGRAMS` and the bundles that were packed here. The runtime is compiled once.
fn link(compiler: &str, program: &str, flags: &str) -> String {
    format!(
        "test -e ingrain_fs.o || {compiler} {STRICT} -c ingrain_*.c
         {compiler} {STRICT} '{PROGRAMS}/{program}' $(ls *_intercept.c | grep -v ^ingrain_) *.o {flags} -o app"
    )
}

/// Packs `tree`, at a path as the shell spells it, into `app`.
fn build(dir: &Scratch, program: &str, path: &str, flags: &str) {
    write_tree(dir);
    dir.sh(&format!("ingrain pack tree -o assets.o --intercept {path}; {}", link("cc", program, flags)));
}

/// A program whose files are `tree`, which it looks for at the absolute path `AT`.
#[derive(Default)]
struct Comparison<'a> {
    compiler: &'a str,
    program: &'a str,
    pack_flags: &'a str,
    link_flags: &'a str,
    /// It runs the program as `$app`.
    script: &'a str,
}

impl Comparison<'_> {
    /// Checks that the script prints the same with the files packed as with them on the disk, and returns that.
    #[track_caller]
    fn check(&self, dir: &Scratch) -> String {
        let Self { compiler, program, pack_flags, link_flags, script } = self;
        let start = format!("{OWN_CACHE}; AT=$(pwd -P)/share/app; rm -rf share; mkdir share");
        let define = r#""-DAT=\"$AT\"""#;
        let expected = dir.sh(&format!(
            "{start}; {compiler} {STRICT} {define} '{PROGRAMS}/{program}' -o plain; cp -a tree $AT; app=./plain; {script}"
        ));
        let got = dir.sh(&format!(
            "{start}; ingrain pack tree -o assets.o --intercept $AT {pack_flags}
             {}; app=./app; {script}",
            link(compiler, program, &format!("{define} {link_flags}"))
        ));
        expected.lines().zip(got.lines()).for_each(|(expected, got)| assert_eq!(got, expected));
        assert_eq!(got, expected);
        got
    }
}

/// The flags that give a program no cache.
fn without_cache() -> String {
    format!("-I. '{PROGRAMS}/no_cache.c' -Wl,--wrap=ingrain_unpack_part_")
}
