//! Writing files on each host, and ingrain.exe under Wine. `.ci/windows-host` builds that.

mod cmake;
mod names;
mod replacing;
mod same_bytes;
mod shared_cases;
mod typing;
mod writing;

use crate::support::{Scratch, Suite};

const MINGW: &str = "x86_64-w64-mingw32-gcc";

pub fn register(suite: &mut Suite) {
    writing::register(suite);
    suite.with_ingrain_exe(|suite| {
        cmake::register(suite);
        names::register(suite);
        replacing::register(suite);
        same_bytes::register(suite);
        typing::register(suite);
    });
    shared_cases::register(suite);
}

/// Writes each file with its own path as its contents.
fn write_files(dir: &Scratch, paths: &[&str]) {
    for path in paths {
        dir.write(path, path);
    }
}

/// The paths in a bundle, in its order, as the Linux host reads them.
fn paths_in(dir: &Scratch, bundle: &str) -> Vec<String> {
    let listing: serde_json::Value = serde_json::from_str(&dir.sh(&format!("ingrain list --json {bundle}"))).unwrap();
    let files = listing["items"][0]["files"].as_array().unwrap();
    files.iter().map(|file| file["path"].as_str().unwrap().to_owned()).collect()
}

/// Makes `app.exe` from `app.c`. Its bundle holds `a` and `b`, each as "old".
fn link_app(dir: &Scratch) {
    dir.write("app.c", include_str!("app.c"));
    dir.write("in/a", "old");
    dir.write("in/b", "old");
    dir.write("new", "new");
    dir.sh(&format!(
        "ingrain pack in -o assets.o --target x86_64-pc-windows-gnu; {MINGW} -s app.c assets.o -o app.exe"
    ));
}
