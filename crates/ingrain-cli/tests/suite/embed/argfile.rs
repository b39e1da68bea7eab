//! `@FILE`, as editors and shells save it.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:any bash":
        line_ends_marks_and_blank_lines_change_nothing,
        indentation_quotes_and_flags_with_their_values_change_nothing,
        spaces_and_quotes_inside_a_value_stay,
        a_verbatim_list_is_never_split,
        an_unreadable_list_names_the_cause,
        a_name_can_start_with_an_at_sign,
    );
    cases!(suite, "host:linux": a_name_can_end_with_a_space);
}

fn line_ends_marks_and_blank_lines_change_nothing(dir: &Scratch) {
    dir.write("a b.txt", "1");
    dir.write("größe", "2");
    dir.sh("ingrain embed 'a b.txt' x=größe -o expected.o");
    let clean = "a b.txt\nx=größe\n-o\ngot.o\n";
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let [old_mac, spread, padded] = ["\r", "\n\n \n", " \t\n"].map(|end| clean.replace('\n', end));
    let texts = [clean, clean.trim_end(), &marked, &old_mac, &spread, &padded];
    // Windows PowerShell writes UTF-16 for `>`.
    let utf16 = [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect());
    for list in texts.map(Vec::from).into_iter().chain(utf16) {
        dir.write("list", list);
        dir.sh("rm -f got.o && ingrain embed @list && cmp got.o expected.o");
    }
}

fn indentation_quotes_and_flags_with_their_values_change_nothing(dir: &Scratch) {
    dir.write("my art/it's.txt", "1");
    dir.write("my art/private key", "2");
    dir.sh("ingrain pack 'x=my art' --exclude 'private key' -o expected.ingrain");
    for list in [
        "  x=my art\n  --exclude\n\tprivate key\n  -o\n    got.ingrain\n",
        "\"x=my art\"\r\n--exclude=\"private key\"\r\n-o got.ingrain\r\n",
        "x='my art'\n--exclude 'private key'\n--output\t\"got.ingrain\"\n",
        "x=\"my art\" --exclude \"private key\" -o got.ingrain",
        "x=my art\n--exclude=private key\n--index=full -o got.ingrain",
    ] {
        dir.write("list", list);
        dir.sh("rm -f got.ingrain; ingrain pack @list; cmp got.ingrain expected.ingrain");
    }
}

fn spaces_and_quotes_inside_a_value_stay(dir: &Scratch) {
    for name in [" lead", "'quoted'", "it's a file", "a -o b"] {
        dir.write(name, name);
        dir.write("list", format!("{name}\n--output=my - bundle.ingrain\n"));
        assert_eq!(dir.sh(&format!("ingrain pack @list; ingrain cat 'my - bundle.ingrain' \"{name}\"")), name);
    }
}

fn a_verbatim_list_is_never_split(dir: &Scratch) {
    dir.write("a", "1");
    dir.write("list", "\u{feff}--verbatim\r\n\r\n'x' -o y=a\r\n-o\r\nb --empty.ingrain\r\n");
    assert_eq!(dir.sh(r#"ingrain pack @list; ingrain cat 'b --empty.ingrain' "'x' -o y""#), "1");
}

fn an_unreadable_list_names_the_cause(dir: &Scratch) {
    dir.refuses("ingrain embed @absent", 1, &["absent", "cannot read"]);
    dir.write("list", b"gr\xf6\xdfe\n");
    dir.refuses("ingrain embed @list", 1, &["list", "UTF-8"]);
    dir.write("list", "list\n--header\nlist\n");
    dir.refuses("ingrain embed @list", 1, &["is an input"]);
}

fn a_name_can_start_with_an_at_sign(dir: &Scratch) {
    dir.write("@2x", "1");
    dir.write("list", "@2x\n");
    dir.sh("ingrain embed -o a.o ./@2x && ingrain embed -o b.o -- @2x && ingrain embed -o c.o @list");
    dir.sh("cmp a.o b.o && cmp a.o c.o");
}

fn a_name_can_end_with_a_space(dir: &Scratch) {
    dir.write("name", "plain");
    dir.write("name ", "spaced");
    dir.write("list", "x=name \n");
    dir.sh("ingrain embed @list -o a.o && ingrain embed 'x=name ' -o b.o && cmp a.o b.o");
}
