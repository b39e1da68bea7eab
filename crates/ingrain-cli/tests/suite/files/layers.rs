//! What the model does not reach: links, stamps, threads, lifetimes, failures, and CMake.

use ingrain_runtime::Error;
use ingrain_runtime::fs::Fs;

use super::{SANITIZED, SOURCES, STRICT};
use crate::streams::prose;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux sanitizers:cc":
        links_are_followed_only_if_the_program_asks,
        every_edit_changes_the_stamp,
        a_file_outlives_its_tree_and_a_mod_inherits_decoders,
        a_layer_that_cannot_be_added_changes_nothing,
        a_bundle_that_is_copied_over_gives_its_old_files_or_an_error,
        a_clock_of_whole_seconds_is_waited_out,
        a_decoder_of_the_programs_own_is_a_function_or_an_engine,
        a_file_of_64_mib_is_streamed_in_little_memory,
    );
    cases!(suite, "host:linux links:clang-19,-fsanitize=thread": many_threads_read_at_once);
    cases!(suite, "host:linux cc c++ cmake ninja": cmake_compiles_it_once_for_a_program_or_a_shared_library);
}

/// Runs one of the files in `programs`.
fn run_with(dir: &Scratch, compiler: &str, program: &str) {
    dir.write("tree/story", prose(1, 5000));
    dir.sh(&format!(
        "ingrain pack tree -o assets.o --compress gzip --standalone; ingrain runtime .
         {compiler} {STRICT} -I. '{SOURCES}/programs/{program}' ingrain_{{fs,inflate}}.c assets.o -pthread; ./a.out"
    ));
}

fn run(dir: &Scratch, program: &str) {
    run_with(dir, &format!("cc {SANITIZED}"), program);
}

fn links_are_followed_only_if_the_program_asks(dir: &Scratch) {
    dir.write("outside/secret", "secret");
    dir.sh("mkdir mod; ln -s ../outside mod/folder; ln -s ../outside/secret mod/file; ln -s no mod/dangling; mkfifo mod/fifo");
    run(dir, "links.c");

    let mut fs = Fs::new();
    let paths = ["file", "folder/secret", "folder", "../outside/secret", "fifo", "dangling"];
    fs.add_path("", dir.path("mod")).unwrap();
    assert!(paths.iter().all(|path| fs.stat(path) == Err(Error::NotFound)) && fs.list("").unwrap().is_empty());
    fs.add_path_following_links("", dir.path("mod")).unwrap();
    assert_eq!(paths.map(|path| fs.stat(path).is_ok()), [true, true, true, false, false, false]);
    assert_eq!(&*fs.open("folder/secret").unwrap(), b"secret");
}

/// The edits keep the size, and come faster than the file system's clock ticks.
fn every_edit_changes_the_stamp(dir: &Scratch) {
    run(dir, "stamps.c");

    let mut fs = Fs::new();
    fs.add_path("", dir.path("live")).unwrap();
    for edit in 0..10 {
        let before = fs.stat("story").unwrap();
        assert_eq!(fs.stat("story").unwrap(), before);
        dir.write("live/story", [edit]);
        assert_ne!(fs.stat("story").unwrap().stamp, before.stamp);
    }
}

fn a_file_outlives_its_tree_and_a_mod_inherits_decoders(dir: &Scratch) {
    dir.write("mod/level", "z".repeat(9000));
    dir.sh("ingrain pack mod -o mod.ingrain --compress gzip");
    run(dir, "outlive.c");
}

fn a_bundle_that_is_copied_over_gives_its_old_files_or_an_error(dir: &Scratch) {
    dir.sh("truncate -s 17M padding
        for age in old new; do
            printf $age >level; ingrain pack level -o small-$age.ingrain; ingrain pack level padding -o large-$age.ingrain
        done");
    run(dir, "overwritten.c");
}

fn a_clock_of_whole_seconds_is_waited_out(dir: &Scratch) {
    dir.sh(&format!("ingrain runtime .; cc {STRICT} -I. '{SOURCES}/programs/coarse_clock.c'; ./a.out"));
}

fn a_decoder_of_the_programs_own_is_a_function_or_an_engine(dir: &Scratch) {
    run(dir, "own_decoders.c");
}

fn a_layer_that_cannot_be_added_changes_nothing(dir: &Scratch) {
    dir.write("text", prose(2, 500));
    dir.sh("ingrain pack text -o cut.ingrain; truncate -s 300 cut.ingrain; touch empty");
    run(dir, "bad_layers.c");
    let added =
        ["absent", "text", "empty", "cut.ingrain"].map(|path| Fs::new().add_path("", dir.path(path)).unwrap_err());
    assert_eq!(added, [Error::NotFound, Error::NotABundle, Error::NotABundle, Error::Damaged]);
}

fn a_file_of_64_mib_is_streamed_in_little_memory(dir: &Scratch) {
    dir.sh("mkdir tree; truncate -s 64M tree/large");
    run_with(dir, "cc -O1", "large_file.c");
}

fn many_threads_read_at_once(dir: &Scratch) {
    dir.write("mod/level", "z".repeat(9000));
    dir.sh("ingrain pack mod -o mod.ingrain --compress gzip");
    run_with(dir, "clang-19 -g -fsanitize=thread", "threads.c");
}

fn cmake_compiles_it_once_for_a_program_or_a_shared_library(dir: &Scratch) {
    dir.write("tree/a", "first");
    dir.write("main.cpp", include_str!("programs/print.cpp"));
    dir.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)
        project(test CXX)
        set(CMAKE_CXX_STANDARD 17)
        add_compile_options(-Wall)
        set(CMAKE_CXX_VISIBILITY_PRESET hidden)
        find_package(ingrain REQUIRED)
        add_executable(app main.cpp)
        ingrain_pack(app NAME assets INPUTS tree WITH_FS)
        ingrain_pack(app NAME second INPUTS tree WITH_FS)
        add_library(shared SHARED)
        ingrain_pack(shared NAME assets INPUTS tree WITH_FS PUBLIC)
        add_executable(user main.cpp)
        target_link_libraries(user shared)",
    );
    dir.sh("ingrain runtime package; cmake -B build -G Ninja -Dingrain_DIR=$PWD/package/cmake; cmake --build build");
    assert_eq!(dir.sh("build/app; build/user"), "firstfirst");
}
