//! ingrain inside the builds that people already have.

mod cmake;
mod codecs;
mod cross;
mod docs;
mod editor;
mod freshness;
mod generators;
mod guides;
mod help;
mod objres;
mod projects;
mod rebuilds;

use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    cmake::register(suite);
    codecs::register(suite);
    cross::register(suite);
    docs::register(suite);
    editor::register(suite);
    freshness::register(suite);
    generators::register(suite);
    guides::register(suite);
    help::register(suite);
    objres::register(suite);
    projects::register(suite);
    rebuilds::register(suite);
}

/// Copies an example, without what a build in the checkout may have left.
fn copy_example(dir: &Scratch, example: &str, to: &str) {
    let from = Scratch::repository().join("examples").join(example);
    let leftovers = "--exclude build --exclude target --exclude app --exclude '*.[odh]'";
    dir.sh(&format!("mkdir -p '{to}' && tar -cC '{}' {leftovers} . | tar -xmC '{to}'", from.display()));
}

/// Writes a CMake project with these lines after its preamble.
fn write_project(dir: &Scratch, lines: &str) {
    let preamble = "cmake_minimum_required(VERSION 3.21)\nproject(test C)\nfind_package(ingrain REQUIRED)\n\
                    add_compile_options(-Wall)\n";
    dir.write("CMakeLists.txt", format!("{preamble}{lines}\n"));
    dir.sh("ingrain runtime package");
}

/// Configures and builds the project of [`write_project`] in `build`.
fn cmake(flags: &str) -> String {
    format!("cmake -B build -DCMAKE_PREFIX_PATH=\"$PWD/package\" {flags} && cmake --build build")
}

/// A C function that prints one file of a bundle.
fn printer(function: &str, bundle: &str, path: &str) -> String {
    include_str!("programs/print_one_file.c")
        .replace("FUNCTION", function)
        .replace("BUNDLE", bundle)
        .replace("PATH", path)
}
