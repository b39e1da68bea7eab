//! `ingrain objres` keeps objres's flags and defaults.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc readelf":
        an_array_is_sized_writable_aligned_and_visible,
        the_binary_answers_to_the_name_objres,
        names_follow_the_flags,
    );
    cases!(suite, "host:linux-x86_64 clang-19 readelf": the_machine_comes_from_a_width_or_a_reference);
}

fn an_array_is_sized_writable_aligned_and_visible(dir: &Scratch) {
    dir.write("a-b.txt", "hello");
    dir.write("a-b.txt.size", "!");
    dir.sh("ingrain objres a-b.txt a-b.txt.size");
    assert!(dir.text("a_b_txt.h").contains("\nextern unsigned char a_b_txt[5];\n"), "{}", dir.text("a_b_txt.h"));
    let symbols = dir.sh("readelf -sW a_b_txt.o | awk '$5 == \"GLOBAL\" { print $4, $6, $8 }'");
    assert_eq!(symbols, "OBJECT DEFAULT a_b_txt\nOBJECT DEFAULT a_b_txt_size\n");
    dir.write("main.c", include_str!("programs/objres.c"));
    assert_eq!(dir.sh("cc -Wall -Werror main.c a_b_txt.o && ./a.out"), "jello");
}

fn the_binary_answers_to_the_name_objres(dir: &Scratch) {
    dir.write("f", "hello");
    dir.sh("ln -s $(command -v ingrain) objres && ./objres -r f && ingrain objres --read-only f -o g.o && cmp f.o g.o");
    assert!(dir.text("f.h").contains("extern const unsigned char f[5];"));
    assert!(dir.sh("./objres --help").contains("Usage: objres "));
    assert!(dir.sh("./objres --version").starts_with("objres "));
}

fn names_follow_the_flags(dir: &Scratch) {
    dir.write("in/9.txt", "hello");
    for (arguments, outputs) in [
        ("../in/9.txt", "_9_txt.h _9_txt.o"),
        ("=../in/9.txt", "_9_txt.h _9_txt.o"),
        ("data=../in/9.txt", "data.h data.o"),
        ("-ox.o ../in/9.txt", "x.h x.o"),
        ("../in/9.txt --output=x.bin", "x.bin x.bin.h"),
        ("-o x -h y.inc ../in/9.txt", "x y.inc"),
        ("--out x --head y.h ../in/9.txt", "x y.h"),
    ] {
        assert_eq!(dir.sh(&format!("rm -rf out; mkdir out; cd out; ingrain objres {arguments}; echo -n *")), outputs);
    }
}

fn the_machine_comes_from_a_width_or_a_reference(dir: &Scratch) {
    dir.write("f.c", "int f;\n");
    dir.sh("clang-19 --target=powerpc-linux-gnu -c f.c -o model.o");
    for (flags, machine) in [("-m 32", "80386"), ("--machine=64", "X86-64"), ("-R model.o", "PowerPC")] {
        assert!(dir.sh(&format!("ingrain objres {flags} f.c && readelf -h f_c.o")).contains(machine), "{flags}");
    }
    dir.refuses("ingrain objres -m 16 f.c", 2, &["32, 64"]);
    dir.refuses("ingrain objres -m 32 -R model.o f.c", 2, &["--machine", "--reference"]);
}
