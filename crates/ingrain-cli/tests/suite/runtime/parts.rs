//! The C parts keep the order that `c/files.bzl` gives them.
//!
//! The compiler holds that for types and variables. A function can be declared early, and a macro can name what comes
//! later, so those are looked for here. The sources are formatted, so each item starts in the first column.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:any": every_source_is_in_the_list, a_part_uses_only_those_before_it, a_use_of_a_later_part_is_found);
}

fn folder() -> PathBuf {
    Scratch::repository().join("crates/ingrain-runtime/c")
}

fn read(path: &str) -> String {
    fs::read_to_string(folder().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Each file that users get, and then its parts.
fn list() -> Vec<Vec<String>> {
    let mut files: Vec<Vec<String>> = Vec::new();
    for line in read("files.bzl").lines().filter(|line| line.starts_with(' ') && !line.contains('@')) {
        let Some((path, rest)) = line.trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"')) else {
            continue;
        };
        if rest.starts_with(':') {
            files.push(Vec::new());
        }
        files.last_mut().unwrap().push(path.into());
    }
    files
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return vec![path.into()] };
    entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect()
}

fn every_source_is_in_the_list(_: &Scratch) {
    let listed: BTreeSet<_> = list().concat().iter().map(|path| folder().join(path)).collect();
    let is_c =
        |path: &PathBuf| path.extension().is_some_and(|end| ["c", "h", "hpp", "flags"].iter().any(|c| end == *c));
    let found: BTreeSet<_> = files_under(&folder()).into_iter().filter(is_c).collect();
    assert_eq!(found.symmetric_difference(&listed).collect::<Vec<_>>(), [] as [&PathBuf; 0]);
}

fn a_part_uses_only_those_before_it(_: &Scratch) {
    let mut faults = Vec::new();
    for paths in list().iter().filter(|paths| paths.len() > 1) {
        let whole = read(&paths[0]);
        let tail = whole.rsplit("/* PARTS: ").next().and_then(|rest| rest.split_once("*/")).unwrap().1;
        let parts = paths[1..].iter().map(|path| (path.as_str(), read(path)));
        faults.extend(uses_of_later_parts(&parts.chain([(paths[0].as_str(), tail.into())]).collect::<Vec<_>>()));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn a_use_of_a_later_part_is_found(_: &Scratch) {
    let later = "static int late(void) {\n    return 1;\n}\n#define LATE 1\n";
    let count = |first: &str| uses_of_later_parts(&[("a", first.into()), ("b", later.into())]).len();
    assert_eq!(count("int late(void);\nint early(void) { return late(); }\n"), 1);
    assert_eq!(count("int late(void);\nconst void *table[] = {\n    late,\n};\n"), 1);
    assert_eq!(count("#define EARLY \\\n    (LATE + late())\n"), 2);
    assert_eq!(count("int late(void); /* late() */\nint early(a *b) { return b->late(\"late()\"); }\n"), 0);
    assert_eq!(count("int early(int late) { return late; }\n"), 0);
}

fn uses_of_later_parts(parts: &[(&str, String)]) -> Vec<String> {
    let names: Vec<_> = parts.iter().map(|(_, text)| Names::of(text)).collect();
    let mut faults = Vec::new();
    for (at, part) in names.iter().enumerate() {
        let is_declared = |name: &String| names[..=at].iter().any(|earlier| earlier.declared.contains(name));
        for name in part.used.iter().filter(|name| part.called.contains(*name) || is_declared(name)) {
            if let Some(home) = names.iter().position(|other| other.defined.contains(name)).filter(|&home| home > at) {
                faults.push(format!("{} uses {name} from {}", parts[at].0, parts[home].0));
            }
        }
    }
    faults
}

/// The functions and macros in one part. A word in a macro's body counts as called.
#[derive(Default)]
struct Names {
    declared: BTreeSet<String>,
    defined: BTreeSet<String>,
    used: BTreeSet<String>,
    called: BTreeSet<String>,
}

impl Names {
    fn of(source: &str) -> Self {
        let mut names = Self::default();
        let mut items = vec![String::new()];
        for line in code_only(source).replace("\\\n", " ").lines() {
            if let Some(definition) = line.strip_prefix("#define ") {
                let mut words = words(definition).map(|(word, _)| word.to_owned());
                names.defined.extend(words.next());
                names.called.extend(words);
            } else if !line.starts_with('#') {
                if line.starts_with(is_in_word) && items.last().unwrap().trim_end().ends_with([';', '}']) {
                    items.push(String::new());
                }
                items.last_mut().unwrap().extend([line, "\n"]);
            }
        }
        items.iter().for_each(|item| names.add_item(item));
        names.used.extend(names.called.clone());
        names
    }

    fn add_item(&mut self, item: &str) {
        let (head, body) = item.split_at(item.find(['{', ';', '=']).unwrap_or(0));
        let function = words(head).find(|&(word, is_call)| is_call && !word.starts_with("__"));
        let function = function.filter(|_| !head.trim_start().starts_with("typedef")).map(|(word, _)| word.to_owned());
        if body.starts_with('{') { &mut self.defined } else { &mut self.declared }.extend(function);
        for (word, is_call) in words(body) {
            if is_call { &mut self.called } else { &mut self.used }.insert(word.into());
        }
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Each word that is not a struct's member, and whether a parenthesis follows it.
fn words(code: &str) -> impl Iterator<Item = (&str, bool)> {
    let starts = code.match_indices(is_in_word).map(|(at, _)| code.split_at(at));
    let starts =
        starts.filter(|(before, _)| !before.ends_with(is_in_word) && !before.ends_with('.') && !before.ends_with("->"));
    starts
        .map(|(_, rest)| rest.split_at(rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())))
        .map(|(word, after)| (word, after.starts_with('(')))
}

/// Leaves out comments, and string and character literals.
fn code_only(source: &str) -> String {
    let source = source.replace("\r\n", "\n").replace("\\\\", "").replace("\\\"", "").replace("\\'", "");
    let (mut code, mut rest) = (String::new(), source.as_str());
    while let Some(first) = rest.chars().next() {
        let pairs = [("/*", "*/"), ("\"", "\""), ("'", "'")];
        let skipped = pairs.iter().find_map(|(open, close)| rest.strip_prefix(open)?.split_once(close));
        if skipped.is_none() {
            code.push(first);
        }
        rest = skipped.map_or(&rest[first.len_utf8()..], |(_, after)| after);
    }
    code
}
