//! `update --dry-run` plans the whole change, and so ends as the real run would.

use crate::embed::write_printer;
use crate::support::{Scratch, Suite, cases, noise, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "cc host:linux": a_dry_run_says_whether_a_bundle_fits, a_dry_run_says_whether_a_resource_fits);
}

/// The dry run changes nothing, and has the exit status and the messages of the real one.
fn ends_as_the_real_run(dir: &Scratch, arguments: &str, status: i32) {
    let before = dir.snapshot();
    let dry = dir.try_sh(&format!("ingrain update app {arguments} --dry-run"));
    assert_eq!(dir.snapshot(), before, "{arguments}");
    let real = dir.try_sh(&format!("ingrain update app {arguments}"));
    assert_eq!(dry.status.code(), Some(status), "{arguments}: {dry:?}");
    assert_eq!((dry.status, dry.stderr), (real.status, real.stderr), "{arguments}");
}

fn a_dry_run_says_whether_a_bundle_fits(dir: &Scratch) {
    dir.write("a", "small");
    dir.write("noise", noise(1, 20_000));
    dir.write("text", "text ".repeat(400_000));
    dir.write("main.c", programs::EMPTY);
    dir.sh("ingrain pack a -o assets.o --section assets --reserve 8K --decoders zstd; cc main.c assets.o -o app");
    ends_as_the_real_run(dir, "a=noise", 1);
    ends_as_the_real_run(dir, "a=text", 1);
    ends_as_the_real_run(dir, "a=noise --compress zstd", 1);
    ends_as_the_real_run(dir, "a=text --compress zstd", 0);
    ends_as_the_real_run(dir, "a=- < text", 0);
    ends_as_the_real_run(dir, "a=- < noise", 1);
}

fn a_dry_run_says_whether_a_resource_fits(dir: &Scratch) {
    dir.write("a", "small");
    dir.write("b", "small too");
    dir.write("noise", noise(1, 20_000));
    write_printer(dir, &["a", "b"]);
    dir.sh("ingrain embed a b --updatable -o data.o --section assets --reserve 1K; cc main.c data.o -o app");
    ends_as_the_real_run(dir, "a=noise", 1);
    ends_as_the_real_run(dir, "a=b", 0);
    ends_as_the_real_run(dir, "--section .comment=noise", 1);
    dir.sh("ingrain embed a b --updatable -o data.o; cc main.c data.o -o app");
    ends_as_the_real_run(dir, "a=noise", 0);
}
