//! Every command, run by both hosts on the same files. What they print and write must be equal.

use super::{MINGW, link_app};
use crate::pack::prose;
use crate::support::{Scratch, Suite, noise};

const BUILDS: &str = "
    $ingrain embed in/big in/sub/größe.txt --target $target -o data.o --depfile data.d
    $ingrain embed in/big --updatable --reserve 4M --target $target -o libdata.a
    $ingrain pack in --compress zstd --compress '*.txt=gzip' --target $target -o packed.o --depfile packed.d
    $ingrain inspect packed.o";

const SCRIPTS: [(&str, &str); 7] = [
    (
        "other_kinds",
        "$ingrain embed in/sub/größe.txt -o data.c
         $ingrain embed in/big --target x86_64-pc-windows-msvc -o data.res
         $ingrain embed in/big --target x86_64-pc-windows-msvc -o data.dll
         $ingrain pack in --target aarch64-linux-gnu -o libpacked.so
         $ingrain embed in/big --target arm64-apple-macos11 --target x86_64-apple-macos11 -o fat.o
         $ingrain embed in/sub/größe.txt --symbols gnu --like assets.o -o like.o
         $ingrain objres -m 64 in/big",
    ),
    (
        "streams",
        "printf 'in/a  \r\nin/b\r\n' > arguments
         $ingrain embed @arguments --like assets.o -o listed.o
         cat in/big | $ingrain embed piped=- --like assets.o -o - | cat > piped.o
         $ingrain pack in/a redirected=- -o b.ingrain < in/big",
    ),
    (
        "reading",
        "$ingrain pack in --compress zstd -o b.ingrain
         for file in b.ingrain app.exe; do
             $ingrain list $file; $ingrain list --json $file; $ingrain verify $file; $ingrain extract $file -o $file.out
         done
         $ingrain cat b.ingrain big",
    ),
    (
        "changing",
        "$ingrain update app.exe in --add --remove b -o copy.exe
         $ingrain update app.exe a=in/big
         $ingrain inject app.exe BLOB in/big
         $ingrain update linux-program hello.txt=in/big",
    ),
    ("lua", "$ingrain lua lua/main.lua data=in --compress zstd --launcher launcher.exe -o script.exe"),
    ("runtime", "$ingrain runtime sources; rm -f sources/cmake/ingrain-folder.txt"),
    ("manuals", "$ingrain man pages; $ingrain completions powershell; $ingrain --version; $ingrain targets"),
];

pub fn register(suite: &mut Suite) {
    let mut add = |name: &str, script: String| {
        suite.add(&format!("hosts::same_bytes::{name}"), MINGW, move |dir| compare(dir, &script));
    };
    for target in ["x86_64-pc-windows-msvc", "x86_64-linux-gnu", "powerpc-linux-gnu", "arm64-apple-macos11", "wasm32"] {
        add(target, format!("target={target}{BUILDS}"));
    }
    for (name, script) in SCRIPTS {
        add(name, script.to_owned());
    }
}

fn compare(dir: &Scratch, script: &str) {
    link_app(dir);
    dir.write("in/big", [noise(1, 1_200_000), prose(1, 1_200_000)].concat());
    dir.write("in/sub/größe.txt", "line\r\n\x1a\n".repeat(100));
    dir.write("lua/main.lua", "print 'hello'");
    dir.write("linux-program", include_bytes!("../../fixtures/v1-x86_64-linux"));
    dir.sh(
        "ingrain.exe lua lua/main.lua -o launcher.exe; files=$(ls); mkdir linux; mv $files linux; cp -r linux windows",
    );
    for (folder, ingrain) in [("linux", "ingrain"), ("windows", "ingrain.exe")] {
        dir.sh(&format!("cd {folder}; exec > printed; ingrain={ingrain}\n{script}"));
    }
    dir.sh("diff -r linux windows");
}
