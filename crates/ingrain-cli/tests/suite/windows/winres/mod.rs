//! `winres`. Windows' own calls judge it, under Wine, and so do windres, LLVM's tools and LIEF.

mod builds;
mod inputs;
mod linking;
mod orders;
mod programs;

use super::{TOOLS, judge, matrix, sign, toolchain};
use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    builds::register(suite);
    inputs::register(suite);
    linking::register(suite);
    orders::register(suite);
    programs::register(suite);
}

const MANIFEST: &str = "<assembly xmlns=\"urn:schemas-microsoft-com:asm.v1\" manifestVersion=\"1.0\">\r\n\
    <assemblyIdentity type=\"win32\" name=\"Test.App\" version=\"1.0.0.0\"/>\r\n</assembly>\r\n";

const ALL_FLAGS: &str = "--icon app.ico --manifest app.manifest --info 'ProductName=Grüße 猫 🐈' \
    --info FileVersion=1.2.3-rc.1 --info ProductVersion=65535.5.6.7";

/// Writes `app.manifest`, and the images of `images.py`.
fn write_inputs(dir: &Scratch) {
    dir.write("app.manifest", MANIFEST);
    dir.write("images.py", include_str!("images.py"));
    dir.sh("python3 images.py");
}

/// Asks Windows about a file. `show.c` lists the questions.
fn show(dir: &Scratch, file_and_questions: &str) -> String {
    if !dir.path("show.exe").exists() {
        dir.write("show.c", include_str!("show.c"));
        dir.sh("x86_64-w64-mingw32-gcc -Wall -Werror show.c -lgdi32 -lversion -o show.exe");
    }
    String::from_utf8(dir.wine(&format!("show.exe {file_and_questions}"))).unwrap()
}

/// Windows finds in `file` what [`ALL_FLAGS`] set.
#[track_caller]
fn assert_has_all(dir: &Scratch, file: &str) {
    let (kind, manifest) = if file.ends_with(".dll") { ("dll", 2) } else { ("app", 1) };
    let expected = format!(
        "icon: 1 ff0000 00ff00\nnumbers: 1.2.3.0 65535.5.6.7 {kind}\nProductName: Grüße 猫 🐈\n\
         FileVersion: 1.2.3-rc.1\nmanifest: {manifest}\n"
    );
    assert_eq!(show(dir, &format!("{file} icon numbers ProductName FileVersion manifest")), expected);
}

/// A line for each resource, with its path and its hash.
fn resources(dir: &Scratch, file: &str) -> String {
    String::from_utf8(judge(dir, &format!("{file} resources"))).unwrap()
}

/// The same for a linker's output, which may break the judge's rules.
fn merged_resources(dir: &Scratch, file: &str) -> String {
    String::from_utf8(judge(dir, &format!("{file} merged-resources"))).unwrap()
}

/// The `/TYPE/NAME/LANGUAGE` of each resource.
fn paths(dir: &Scratch, file: &str) -> String {
    without_hashes(&resources(dir, file))
}

fn without_hashes(resources: &str) -> String {
    resources.lines().filter_map(|line| line.split(' ').next()).collect::<Vec<_>>().join(" ")
}

/// Links `app.exe`, which exits with 7, with these resources.
fn link_with_rc(dir: &Scratch, script: &str) {
    dir.write("main.c", include_str!("entry_points.c"));
    dir.write("app.rc", script);
    dir.sh("x86_64-w64-mingw32-windres app.rc -o rc.o && x86_64-w64-mingw32-gcc main.c rc.o -o app.exe");
}
