//! The header that `inject --output-api-header` prints.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc c++ postject-1.0": it_finds_what_either_tool_injects_into_elf);
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc wine": it_finds_a_windows_resource);
    cases!(suite, "host:linux python-zig llvm-objdump-19": it_links_for_macos);
}

const WARNINGS: &str = "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror";

fn write_sources(dir: &Scratch) {
    dir.write("main.c", include_str!("postject_api.c"));
    dir.sh("printf hello > data; ingrain inject --output-api-header > postject-api.h");
}

const BEFORE: &str = "0 0: 0: 0:";
const AFTER: &str = "1 5:hello 0: 5:hello";

fn it_finds_what_either_tool_injects_into_elf(dir: &Scratch) {
    write_sources(dir);
    for compile in ["cc -std=c99", "cc -O2 -flto -D_GNU_SOURCE -no-pie", "c++ -xc++ -O2"] {
        assert_eq!(dir.sh(&format!("{compile} {WARNINGS} main.c -o app && ./app")), BEFORE);
        assert_eq!(dir.sh("ingrain inject app long_name_one data -o ours && ./ours"), AFTER);
    }
    assert_eq!(dir.sh("postject-1.0 app long_name_one data > /dev/null 2>&1 && ./app"), AFTER);

    let warning = dir.sh("cp ours before; ingrain inject ours x data --output-api-header 2>&1 > again.h
                          cmp ours before; cmp again.h postject-api.h");
    assert!(warning.contains("nothing is injected into ours"), "{warning}");
    dir.refuses("ingrain inject --output-api-header -o api.h", 2, &["cannot be used with"]);
    dir.refuses("ingrain inject ours x", 2, &["<DATA>"]);
}

fn it_finds_a_windows_resource(dir: &Scratch) {
    write_sources(dir);
    dir.sh(&format!("x86_64-w64-mingw32-gcc -O2 {WARNINGS} main.c -o app.exe"));
    assert_eq!(dir.wine("app.exe"), BEFORE.as_bytes());
    dir.sh("ingrain inject app.exe long_name_one data");
    assert_eq!(dir.wine("app.exe"), AFTER.as_bytes());
}

fn it_links_for_macos(dir: &Scratch) {
    write_sources(dir);
    let sections = dir.sh(&format!(
        "python-zig cc -target aarch64-macos.11.0 -O2 {WARNINGS} -Wl,-headerpad,0x400 main.c -o app
         ingrain inject app long_name_one data; llvm-objdump-19 --macho -h app"
    ));
    assert!(sections.contains("__long_name_one"), "{sections}");
}
