//! The Rust sources keep the shape that ARCHITECTURE.md describes.

mod crates;
mod only;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use sources::{Library, ModulePath};

use crate::support::{Scratch, Suite, cases};

/// Each may import only from those before it.
const LAYERS: [&str; 7] = ["base", "io", "model", "format", "bundle", "select", "job"];
const FORMATS: [&str; 5] = ["c", "elf", "macho", "pe", "wasm"];
const MAX_LOOSE_FILES: usize = 3;

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        the_root_holds_the_layers_and_few_files,
        imports_follow_the_layers_and_form_no_cycle,
        no_message_names_a_flag_or_a_command,
        every_kind_of_advice_is_worded,
        each_kind_of_fault_is_found,
    );
    crates::register(suite);
    only::register(suite);
}

fn library_folder() -> PathBuf {
    Scratch::repository().join("crates/ingrain/src")
}

fn the_root_holds_the_layers_and_few_files(_: &Scratch) {
    let entries = library_folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let (folders, files): (Vec<_>, Vec<_>) = entries.partition(|path| path.is_dir());
    let folders: BTreeSet<_> = folders.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect();
    assert_eq!(folders, LAYERS.into());
    assert!(files.len() <= MAX_LOOSE_FILES, "{files:?}");
}

fn imports_follow_the_layers_and_form_no_cycle(_: &Scratch) {
    let library = Library::read(&library_folder());
    assert!(library.imports().count() > 500, "the imports were not understood");
    assert_eq!(wrong_imports(&library, &LAYERS), [""; 0]);
}

fn no_message_names_a_flag_or_a_command(_: &Scratch) {
    let library = Library::read(&library_folder());
    assert!(library.literals().any(|text| text.contains("is a folder")), "the messages were not found");
    assert_eq!(command_line_text(&library), [""; 0]);
}

fn every_kind_of_advice_is_worded(dir: &Scratch) {
    let kinds = |pattern: &str| {
        let crates = Scratch::repository().join("crates");
        dir.sh(&format!("cd '{}' && grep -rhoP {pattern} | sort", crates.display()))
    };
    let defined = kinds(r"'^impl Advice for \K\w+' */src");
    assert!(defined.contains("SelectAdvice"));
    assert_eq!(kinds(r"'pub fn \w+\(advice: &\K\w+' ingrain-cli/src/advice"), defined);
}

fn each_kind_of_fault_is_found(dir: &Scratch) {
    dir.write("lib.rs", "pub use model::Target;");
    dir.write(
        "model.rs",
        "/// Not --this. \n pub struct Target; fn f() { fail!(\"give --empty\", \"run `ingrain list`\") }",
    );
    dir.write("io/mod.rs", "pub use a::A; fn f(_: crate::Target) {}");
    dir.write("io/a.rs", "use super::{b::{self, B}};");
    dir.write("io/b.rs", "use super::A; #[cfg(test)] mod tests { use crate::format::elf; }");
    dir.write("format/mod.rs", "");
    dir.write("format/elf.rs", "");
    dir.write("format/macho.rs", "use crate::format::elf::Strings;");
    let library = Library::read(&dir.path(""));
    let expected = [
        "format::macho imports format::elf, another format",
        "io imports model, a later layer",
        "io::a imports io::b, in a cycle",
        "io::b imports io::a, in a cycle",
    ];
    assert_eq!(wrong_imports(&library, &LAYERS), expected);
    assert_eq!(command_line_text(&library), ["\"give --empty\"", "\"run `ingrain list`\""]);
}

/// Siblings are compared, each with all that lies below it. A module and its parent may use each other.
fn wrong_imports(library: &Library, layers: &[&str]) -> Vec<String> {
    let mut graph: BTreeMap<ModulePath, BTreeSet<ModulePath>> = BTreeMap::new();
    for (from, to) in library.imports() {
        if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
            graph.entry(from[..=fork].to_vec()).or_default().insert(to[..=fork].to_vec());
        }
    }
    let layer = |module: &ModulePath| layers.iter().position(|layer| module[0] == *layer);
    let is_format = |module: &ModulePath| matches!(&module[..], [a, b] if a == "format" && FORMATS.contains(&&**b));
    let mut faults = Vec::new();
    for (from, to) in graph.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to))) {
        let fault = if layer(to) > layer(from) {
            "a later layer"
        } else if is_format(from) && is_format(to) {
            "another format"
        } else if reachable(&graph, to).contains(from) {
            "in a cycle"
        } else {
            continue;
        };
        faults.push(format!("{} imports {}, {fault}", from.join("::"), to.join("::")));
    }
    faults
}

fn reachable<'a, T: Ord>(graph: &'a BTreeMap<T, BTreeSet<T>>, start: &'a T) -> BTreeSet<&'a T> {
    let mut seen = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(node) = pending.pop() {
        pending.extend(graph.get(node).into_iter().flatten().filter(|next| seen.insert(*next)));
    }
    seen
}

/// The strings that would mean nothing to a caller in Rust.
fn command_line_text(library: &Library) -> Vec<&str> {
    let is_flag = |word: &str| {
        word == "-o" || word.strip_prefix("--").is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
    };
    let has_flag = |text: &str| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').any(is_flag);
    library.literals().filter(|text| has_flag(text) || text.contains("`ingrain ")).collect()
}
