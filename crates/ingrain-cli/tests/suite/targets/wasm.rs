//! Wasm objects, and reading and changing linked modules.

use super::{assert_prints_samples, embed_samples, write_samples};
use crate::support::{Scratch, Suite, cases, noise};

const CC: &str = "clang-19 --target=wasm32-wasi -Wall -Werror -Wl,--fatal-warnings";
/// Links the samples as `a.wasm`.
pub const LINK: &str = "clang-19 --target=wasm32-wasi -Wall -Werror -Wl,--fatal-warnings \
    program.c plain.o libupdatable.a section.o assets.o -o a.wasm";

pub fn register(suite: &mut Suite) {
    cases!(suite, "clang-19 wasm-ld-19 node wasm-strip wasm-validate /usr/include/wasm32-wasi":
        large_files_and_streams_arrive_whole,
        unused_resources_are_dropped_and_named_sections_kept,
        exported_symbols_reach_javascript,
        gnu_symbols_give_the_start_and_the_end,
    );
}

/// The command that runs `a.wasm`.
pub fn run(dir: &Scratch) -> &'static str {
    dir.write("wasi.mjs", include_str!("wasi.mjs"));
    "node --no-warnings wasi.mjs a.wasm"
}

fn write_main(dir: &Scratch, body: &str) {
    dir.write("main.c", format!("#include <stdio.h>\n#include \"data.h\"\nint main(void) {{ {body} }}\n"));
}

fn large_files_and_streams_arrive_whole(dir: &Scratch) {
    let files = [noise(1, 200_000), noise(2, 1_300_001), noise(3, 1_100_000)];
    ["a", "b", "c"].iter().zip(&files).for_each(|(name, bytes)| dir.write(name, bytes));
    write_main(dir, "fwrite(a, 1, a_size, stdout); fwrite(b, 1, b_size, stdout); fwrite(c, 1, c_size, stdout);");
    dir.sh("cat a | ingrain embed a=- b c --target wasm32-wasi -o data.o && wasm-validate data.o");
    dir.sh("ingrain embed a b c --target wasm32-wasi -o - | cmp - data.o");
    for flags in ["", "-Wl,--no-gc-sections"] {
        assert!(dir.sh_bytes(&format!("{CC} {flags} main.c data.o -o a.wasm && {}", run(dir))) == files.concat());
    }
}

fn unused_resources_are_dropped_and_named_sections_kept(dir: &Scratch) {
    dir.write("used", "text");
    dir.write("unused", noise(1, 500_000));
    dir.write("blob", noise(2, 1001));
    write_main(
        dir,
        "extern const char __start_mine[], __stop_mine[]; used[0] = 'n';
         fputs((char *)used, stdout); fwrite(__start_mine, 1, __stop_mine - __start_mine, stdout);",
    );
    dir.sh("ingrain embed used unused --writable --target wasm32-wasi -o data.o
            ingrain embed blob --section mine --target wasm32-wasi");
    let output = dir.sh_bytes(&format!("{CC} main.c data.o blob.o -o a.wasm && {}", run(dir)));
    assert_eq!(output, [b"next".to_vec(), dir.read("blob")].concat());
    assert!(dir.size("a.wasm") < dir.size("unused"));
}

fn exported_symbols_reach_javascript(dir: &Scratch) {
    dir.write("shown", "some text");
    dir.write("hidden", "other text");
    dir.write(
        "read.cjs",
        "const { exports: wasm } = new WebAssembly.Instance(new WebAssembly.Module(require('fs').readFileSync('a.wasm')));
         const size = new DataView(wasm.memory.buffer).getUint32(wasm.shown_size.value, true);
         console.log(`${Buffer.from(wasm.memory.buffer, wasm.shown.value, size)} ${'hidden' in wasm}`);",
    );
    let script = "ingrain embed shown --export --target wasm32-unknown-unknown
                  ingrain embed hidden --target wasm32-unknown-unknown
                  wasm-ld-19 --fatal-warnings --no-entry --export-dynamic shown.o hidden.o -o a.wasm && node read.cjs";
    assert_eq!(dir.sh(script), "some text false\n");
}

fn gnu_symbols_give_the_start_and_the_end(dir: &Scratch) {
    dir.write("f", noise(1, 13));
    write_main(dir, "fwrite(_binary_f_start, 1, _binary_f_end - _binary_f_start, stdout);");
    dir.sh("ingrain embed f --symbols gnu --target wasm32-wasi -o data.o");
    assert_eq!(dir.sh_bytes(&format!("{CC} main.c data.o -o a.wasm && {}", run(dir))), dir.read("f"));
}
