use alloc::format;

use super::*;

/// A glob, paths that it covers, and paths that it does not.
const CASES: &[(&str, &str, &str)] = &[
    ("*.txt", "a.txt .txt d/a.txt a.txt/b ../a.txt /d/a.txt", "a.txt2 a.TXT"),
    ("?.txt", "a.txt é.txt d/語.txt 🙂.txt", "ab.txt .txt d/.txt"),
    ("[öü].md", "ö.md ü.md", "o.md ä.md"),
    ("[!α-ω]", "a é", "β aa"),
    ("/a[!b]c", "axc", "a/c abc"),
    ("[]-]", "] -", "a"),
    ("[a-c-]", "b -", "d"),
    ("/a", "a a/b", "b/a ab"),
    ("./a/", "a a/b", "b/a"),
    ("a/*.c", "a/b.c", "a/b/c.c x/a/b.c"),
    ("a/**", "a/b a/b/c", "a ab/c"),
    ("a/**/**/b", "a/b a/x/b a/x/y/b", "a/xb ab"),
    ("**/a/b", "a/b x/y/a/b", "xa/b"),
    ("/a**b", "ab axb", "a/b"),
    ("**", "a a/b", ". .."),
    (".*", ".a d/.a", "../a ./a"),
    ("*.{png,jp{e,}g}", "a.png a.jpg a.jpeg", "a.gif a."),
    ("{a/**,**/b}", "a/x b x/b", "a x/a/c"),
    ("a,b", "a,b", "a b"),
    (r"\*[*]", "**", "ab"),
];

fn parse(text: &str) -> Glob {
    text.parse().unwrap()
}

#[test]
fn a_glob_covers_the_same_paths_alone_and_in_a_set() {
    let all = Globs::new(CASES.iter().map(|(glob, ..)| parse(glob)));
    for (position, (glob, covered, others)) in CASES.iter().enumerate() {
        for (paths, expected) in [(covered, true), (others, false)] {
            for path in paths.split(' ') {
                assert_eq!(Globs::new([parse(glob)]).covers(path), expected, "{glob} {path}");
                assert_eq!(all.covering(path).contains(&position), expected, "{glob} {path}");
            }
        }
    }
}

#[test]
fn a_malformed_glob_is_refused_with_its_fault() {
    let deep = "{".repeat(1000);
    let faults = [("/", "empty"), ("[]", "unclosed"), ("[a-", "unclosed"), ("{a", "unclosed"), ("a}", "unopened")];
    for (text, fault) in faults.into_iter().chain([("[z-a]", "backwards"), ("a\\", "backslash"), (&deep, "nested")]) {
        assert!(text.parse::<Glob>().unwrap_err().contains(fault), "{text}");
    }
}

#[test]
fn an_escaped_name_matches_only_itself() {
    let globs = Globs::new([parse(&escape(r"[a]{b}*?\"))]);
    assert!(globs.covers(r"[a]{b}*?\") && !globs.covers(r"[a]{b}xy\"));
}

#[test]
fn globs_that_would_make_a_matcher_backtrack_do_not() {
    let name = "a".repeat(200);
    for piece in ["*a", "{a,a}", "{,*}", "**/"] {
        assert!(!Globs::new([parse(&format!("{}b", piece.repeat(100)))]).covers(&name));
    }
}
