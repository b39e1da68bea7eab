//! The crates depend on each other in one order, and the modules of each form no cycle.

use std::fs;
use std::process::Command;

use super::sources::Library;
use super::wrong_imports;
use crate::support::{Scratch, Suite, cases};

/// Each crate, with those that it may depend on. They all come before it.
const CRATES: [(&str, &[&str]); 5] = [
    ("ingrain-runtime", &[]),
    ("ingrain", &["ingrain-runtime"]),
    ("ingrain-http", &["ingrain-runtime"]),
    ("ingrain-launch", &["ingrain-runtime", "ingrain"]),
    ("ingrain-cli", &["ingrain-runtime", "ingrain", "ingrain-launch"]),
];

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": each_depends_only_on_those_before_it, no_modules_form_a_cycle);
}

fn each_depends_only_on_those_before_it(_: &Scratch) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(Scratch::repository());
    let workspace: serde_json::Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    for package in workspace["packages"].as_array().unwrap() {
        let name = &package["name"];
        let (_, allowed) =
            CRATES.iter().find(|(known, _)| name == known).unwrap_or_else(|| panic!("{name} has no row"));
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for sister in dependencies.filter(|other| other["path"].is_string() && other["kind"] != "dev") {
            assert!(allowed.iter().any(|known| sister["name"] == *known), "{name} depends on {}", sister["name"]);
        }
    }
}

fn no_modules_form_a_cycle(_: &Scratch) {
    let mut faults = Vec::new();
    for folder in fs::read_dir(Scratch::repository().join("crates")).unwrap().map(|entry| entry.unwrap().path()) {
        let library = Library::read(&folder.join("src"));
        assert!(library.imports().count() > 5, "the imports of {} were not understood", folder.display());
        let name = folder.file_name().unwrap().display();
        faults.extend(wrong_imports(&library, &[]).iter().map(|fault| format!("{name}: {fault}")));
    }
    assert_eq!(faults, [""; 0]);
}
