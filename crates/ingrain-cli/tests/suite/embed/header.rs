//! The header compiles everywhere, changes only when it must, and harms no other file.

use super::{printed, write_printer};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix gcc g++ clang-19": is_clean_in_every_c_and_cpp_standard);
    cases!(suite, "host:unix cc c++": all_byte_values_read_alike_from_c_and_two_cpp_files);
    cases!(suite, "host:unix cc": text_ends_at_its_size, sized_arrays_work_with_sizeof, several_headers_go_together);
    cases!(suite, "host:linux cc": any_file_name_gives_a_valid_symbol_and_stays_in_its_comment);
    cases!(suite, "host:unix":
        new_data_leaves_the_header_untouched,
        a_foreign_header_is_replaced_only_if_named,
        hiding_a_well_known_header_gets_a_warning,
    );
}

fn is_clean_in_every_c_and_cpp_standard(dir: &Scratch) {
    dir.write("text", "abc");
    dir.write("empty", "");
    let styles = ["", "--sized", "--writable --export", "--updatable", "--prefix my_", "--symbols {},{}_end,{}_size"];
    let mut source = String::new();
    for (n, style) in styles.into_iter().enumerate() {
        dir.sh(&format!("set +B; ingrain embed a{n}=text b{n}=empty -o h{n}.o {style}"));
        source += &format!("#include \"h{n}.h\"\n#include \"h{n}.h\"\n");
        source += &format!("int use{n}(void) {{ return a{n}[0] + a{n}_end[-1] + (int)a{n}_size + b{n}[0]; }}\n");
    }
    dir.sh("ingrain embed text --symbols gnu");
    dir.write("use.c", source + "#include \"text.h\"\n");
    let c = ["c89", "c99", "c11", "c17", "c2x"].map(|standard| format!("-x c -std={standard}"));
    let cpp = ["c++98", "c++11", "c++17", "c++2b"].map(|standard| format!("-x c++ -std={standard}"));
    for language in c.iter().chain(&cpp) {
        for compiler in ["gcc", "clang-19"] {
            dir.sh(&format!("{compiler} {language} -Wall -Wextra -pedantic -Werror -fsyntax-only use.c"));
        }
    }
}

fn all_byte_values_read_alike_from_c_and_two_cpp_files(dir: &Scratch) {
    dir.write("all", (0..=255).collect::<Vec<u8>>());
    let check = "{ for (int i = 0; i < 256; i++) if (all[i] != i) return 0; return all_size == 256; }";
    dir.write("one.c", format!("#include \"all.h\"\nint one(void) {check}\n"));
    dir.write("two.cpp", format!("#include \"all.h\"\nint two() {check}\n"));
    let main = "extern \"C\" int one();\nint two();\nint main() { return !(one() && two() && three()); }";
    dir.write("main.cpp", format!("#include \"all.h\"\nstatic int three() {check}\n{main}\n"));
    dir.sh("ingrain embed all && cc -Wall -c one.c && c++ -Wall -Wextra main.cpp two.cpp one.o all.o && ./a.out");
}

fn text_ends_at_its_size(dir: &Scratch) {
    dir.write("a", "0123456789abcdef");
    dir.write("b", "fedcba9876543210");
    let main = "int main(void) { return strlen((const char *)a) != 16 || strlen((const char *)b) != b_size; }";
    dir.write("main.c", format!("#include <string.h>\n#include \"a.h\"\n{main}\n"));
    dir.sh("ingrain embed a b && cc main.c a.o && ./a.out");
}

fn sized_arrays_work_with_sizeof(dir: &Scratch) {
    dir.write("five", "12345");
    dir.write("main.c", "#include \"five.h\"\nchar copy[sizeof five];\nint main(void) { return sizeof copy != 5; }\n");
    dir.sh("ingrain embed five --sized && cc main.c five.o && ./a.out");
}

fn several_headers_go_together(dir: &Scratch) {
    dir.write("x/one", "1");
    dir.write("y/two", "22");
    dir.write("data.h", "#include \"x/data.h\"\n#include \"y/data.h\"\n");
    write_printer(dir, &["one", "two"]);
    dir.sh("ingrain embed x/one -o x/data.o && ingrain embed y/two -o y/data.o");
    assert_eq!(dir.sh("cc main.c x/data.o y/data.o && ./a.out"), "122");
}

fn any_file_name_gives_a_valid_symbol_and_stays_in_its_comment(dir: &Scratch) {
    let names = [
        ("12345", "_12345"),
        ("class", "class_"),
        ("linux", "linux_"),
        ("größe.txt", "gr__e_txt"),
        ("-1 b.txt", "_1_b_txt"),
        ("star*", "star_"),
        ("*lead", "_lead"),
        ("a\n#error x", "a__error_x"),
        ("splice*\\\n", "splice___"),
        ("tri??", "tri__"),
        ("k=v", "k_v"),
        ("\u{202e}rtl", "_rtl"),
    ];
    names.iter().for_each(|(name, _)| dir.write(name, name));
    let mut embed = dir.command("ingrain");
    embed.args(["embed", "-o", "data.o"]).args(names.map(|(name, _)| format!("./{name}")));
    assert!(embed.status().unwrap().success());
    assert_eq!(printed(dir, &names.map(|(_, symbol)| symbol)), names.map(|(name, _)| name).concat().as_bytes());
    assert!(dir.read("data.h").is_ascii());

    dir.sh(r"printf latin > $'caf\xe9' && ingrain embed $'caf\xe9' -o data.o");
    assert_eq!(printed(dir, &["caf_"]), b"latin");
}

fn new_data_leaves_the_header_untouched(dir: &Scratch) {
    dir.sh("echo a > f && ingrain embed f && touch -t 200101010000 f.h f.o && touch -t 200201010000 then");
    dir.sh("echo longer > f && ingrain embed f && test f.h -ot then && test f.o -nt then");
    dir.sh("ingrain embed f --sized && test f.h -nt then");
}

fn a_foreign_header_is_replaced_only_if_named(dir: &Scratch) {
    dir.write("config", "a");
    for text in ["#define MINE 1\n", "", "/* mine */\n/* Generated by ingrain */\n"] {
        dir.write("config.h", text);
        dir.refuses("ingrain embed config", 1, &["config.h", "--header", "--no-header"]);
    }
    dir.sh("ingrain embed config --no-header");
    assert!(dir.text("config.h").contains("mine"));
    dir.sh("ingrain embed config --header config.h");
    assert!(dir.text("config.h").contains("config_size"));

    // As an editor or a checkout on Windows leaves it.
    dir.write("config.h", format!("\u{feff}{}", dir.text("config.h").replace('\n', "\r\n")));
    dir.sh("ingrain embed config");
}

fn hiding_a_well_known_header_gets_a_warning(dir: &Scratch) {
    dir.write("locale", "a");
    let warning = dir.sh("ingrain embed locale 2>&1 && test -s locale.o");
    assert!(warning.contains("warning: locale.h") && warning.contains("--header"), "{warning}");
    dir.sh("ingrain embed locale --header locale_data.h");
}
