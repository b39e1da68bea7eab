//! Programs that nobody here wrote run with their libraries gone from the disk. `scripts/real-programs` has more.

use crate::support::{Scratch, Suite, cases};

const PYTHON: &str = "host:linux-x86_64 env:INGRAIN_SLOW_TESTS cc localedef gzip msgfmt links:cc,-lexpat,-lz \
    /usr/lib/python3.11/config-3.11-x86_64-linux-gnu/libpython3.11.a /usr/share/i18n/locales/de_DE \
    /usr/share/zoneinfo/Asia/Tokyo";
const PERL: &str = "host:linux env:INGRAIN_SLOW_TESTS cc links:cc,-l:libperl.a /usr/share/perl/5.36";

pub fn register(suite: &mut Suite) {
    cases!(suite, PYTHON: cpython_loads_its_c_modules_and_speaks_german);
    cases!(suite, PERL: perl_loads_its_xs_modules);
}

fn run(dir: &Scratch, program: &str) -> String {
    let script = Scratch::repository().join("scripts/real-programs");
    dir.sh(&format!("TMPDIR=$PWD '{}' \"$(command -v ingrain)\" {program}", script.display()))
}

fn cpython_loads_its_c_modules_and_speaks_german(dir: &Scratch) {
    let report = run(dir, "python");
    assert!(report.ends_with("the same as its ordinary build. The last: Grüße\n"), "{report}");
}

fn perl_loads_its_xs_modules(dir: &Scratch) {
    let report = run(dir, "perl");
    assert!(report.contains("/root/lib/perl/auto/") && report.ends_with(".so\n"), "{report}");
}
