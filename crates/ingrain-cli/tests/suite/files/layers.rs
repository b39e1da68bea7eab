//! What the model does not reach: links, stamps, threads, lifetimes, failures, and CMake.

use ingrain_runtime::Error;
use ingrain_runtime::fs::Fs;

use super::{SANITIZED, SOURCES, STRICT};
use crate::streams::prose;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc":
        links_are_followed_only_if_the_program_asks,
        every_edit_changes_the_stamp,
        a_file_outlives_its_tree_and_a_mod_inherits_decoders,
        a_layer_that_cannot_be_added_changes_nothing,
        a_file_of_64_mib_is_streamed_in_little_memory,
    );
    cases!(suite, "host:linux clang-19": many_threads_read_at_once);
    cases!(suite, "host:linux cc c++ cmake ninja": cmake_compiles_it_once_for_a_program_or_a_shared_library);
}

/// Runs `body` with `assets` as the lowest layer of `fs`.
fn run_with(dir: &Scratch, compiler: &str, before: &str, body: &str) {
    dir.write("tree/story", prose(1, 5000));
    dir.write(
        "main.c",
        format!(
            r#"#include <pthread.h>
            #include <sys/resource.h>
            #include "assets.h"
            #include "check.h"
            #include "ingrain_fs.h"
            ingrain_fs *fs;
            ingrain_fs_info info;
            ingrain_fs_listing listing;
            ingrain_file file;
            {before}
            int main(void) {{
                fs = ingrain_fs_new();
                CHECK(!ingrain_fs_add_bundle(fs, "", assets));
                {body}
                ingrain_fs_free(fs);
            }}"#
        ),
    );
    dir.sh(&format!(
        "ingrain pack tree -o assets.o --compress gzip --standalone; ingrain runtime .
         {compiler} {STRICT} -I'{SOURCES}' main.c ingrain_{{fs,inflate}}.c assets.o -pthread; ./a.out"
    ));
}

fn run(dir: &Scratch, body: &str) {
    run_with(dir, &format!("cc {SANITIZED}"), "", body);
}

fn links_are_followed_only_if_the_program_asks(dir: &Scratch) {
    dir.write("outside/secret", "secret");
    dir.sh("mkdir mod; ln -s ../outside mod/folder; ln -s ../outside/secret mod/file; ln -s no mod/dangling; mkfifo mod/fifo");
    run(
        dir,
        r#"ingrain_fs_options options = {.follow_links = 1};
        const char *paths[] = {"file", "folder/secret", "folder", "../outside/secret", "fifo", "dangling"};
        CHECK(!ingrain_fs_add_path(fs, "plain", "mod", NULL) && !ingrain_fs_add_path(fs, "", "mod", NULL));
        for (int at = 0; at < 6; at++) CHECK(ingrain_fs_stat(fs, paths[at], &info) == INGRAIN_NOT_FOUND && !ingrain_fs_fopen(fs, paths[at]));
        CHECK(!ingrain_fs_list(fs, "plain", &listing) && listing.count == 0);
        CHECK(!ingrain_fs_add_path(fs, "", "mod", &options) && !chdir("/"));
        for (int at = 0; at < 6; at++) CHECK(!ingrain_fs_stat(fs, paths[at], &info) == (at < 3));
        CHECK(!ingrain_fs_open(fs, "folder/secret", &file) && !strcmp((const char *)file.data, "secret"));
        ingrain_close(&file);"#,
    );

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
    run(
        dir,
        r#"CHECK(!mkdir("live", 0777) && !ingrain_fs_add_path(fs, "", "live", NULL) && !ingrain_fs_stat(fs, "story", &info));
        for (int edit = 0; edit < 20; edit++) {
            uint64_t before = info.stamp;
            FILE *out;
            CHECK(!ingrain_fs_stat(fs, "story", &info) && info.stamp == before);
            CHECK((out = fopen("live/story", "w")) && fputc(edit, out) == edit && !fclose(out));
            CHECK(!ingrain_fs_stat(fs, "story", &info) && info.stamp != before && info.layer == 1);
        }"#,
    );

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
    run(
        dir,
        r#"CHECK(!ingrain_fs_add_path(fs, "", "mod.ingrain", NULL));
        FILE *level = ingrain_fs_fopen(fs, "level");
        ingrain_fs_free(fs);
        CHECK(level && !fseek(level, 8999, SEEK_SET) && fgetc(level) == 'z' && !fclose(level));
        fs = ingrain_fs_new();
        CHECK(!ingrain_fs_add_path(fs, "", "mod.ingrain", NULL) && ingrain_fs_open(fs, "level", &file) == INGRAIN_NO_DECODER);"#,
    );
}

fn a_layer_that_cannot_be_added_changes_nothing(dir: &Scratch) {
    dir.write("text", prose(2, 500));
    dir.sh("ingrain pack text -o cut.ingrain; truncate -s 300 cut.ingrain; touch empty");
    run(
        dir,
        r#"CHECK(ingrain_fs_add_path(fs, "", "absent", NULL) == INGRAIN_NOT_FOUND);
        CHECK(ingrain_fs_add_path(fs, "", NULL, NULL) == INGRAIN_NOT_FOUND);
        CHECK(ingrain_fs_add_path(fs, "..", "tree", NULL) == INGRAIN_NOT_FOUND);
        CHECK(ingrain_fs_add_path(fs, "", "text", NULL) == INGRAIN_NOT_A_BUNDLE);
        CHECK(ingrain_fs_add_path(fs, "", "empty", NULL) == INGRAIN_NOT_A_BUNDLE);
        CHECK(ingrain_fs_add_path(fs, "", "cut.ingrain", NULL) == INGRAIN_DAMAGED);
        CHECK(ingrain_fs_add_bundle(NULL, "", assets) == INGRAIN_NO_MEMORY && !ingrain_fs_fopen(NULL, "story"));
        CHECK(!ingrain_fs_stat(fs, "", &info) && info.layer == 0);"#,
    );
    let added =
        ["absent", "text", "empty", "cut.ingrain"].map(|path| Fs::new().add_path("", dir.path(path)).unwrap_err());
    assert_eq!(added, [Error::NotFound, Error::NotABundle, Error::NotABundle, Error::Damaged]);
}

fn a_file_of_64_mib_is_streamed_in_little_memory(dir: &Scratch) {
    dir.sh("mkdir tree; truncate -s 64M tree/large");
    let body = r#"static char piece[1 << 16];
        struct rlimit limit = {16 << 20, 16 << 20};
        size_t total = 0, got;
        CHECK(!setrlimit(RLIMIT_DATA, &limit) && ingrain_fs_open(fs, "large", &file) == INGRAIN_NO_MEMORY);
        FILE *large = ingrain_fs_fopen(fs, "large");
        while ((got = fread(piece, 1, sizeof piece, large))) total += got;
        CHECK(total == 64 << 20 && !ferror(large) && !fclose(large));"#;
    run_with(dir, "cc -O1", "", body);
}

fn many_threads_read_at_once(dir: &Scratch) {
    dir.write("mod/level", "z".repeat(9000));
    dir.sh("ingrain pack mod -o mod.ingrain --compress gzip");
    let reader = r#"static void *read_all(void *unused) {
        const char *paths[] = {"story", "packed/level", "disk/level"};
        for (int round = 0; round < 300; round++) {
            FILE *opened = ingrain_fs_fopen(fs, paths[round % 3]);
            ingrain_fs_listing names;
            CHECK(opened && fgetc(opened) != EOF && !fclose(opened) && !ingrain_fs_list(fs, "", &names) && names.count == 3);
            ingrain_fs_listing_close(&names);
        }
        return unused;
    }"#;
    let body = r#"pthread_t threads[4];
        CHECK(!ingrain_fs_add_path(fs, "packed", "mod.ingrain", NULL) && !ingrain_fs_add_path(fs, "disk", "mod", NULL));
        for (int at = 0; at < 4; at++) CHECK(!pthread_create(&threads[at], NULL, read_all, NULL));
        for (int at = 0; at < 4; at++) pthread_join(threads[at], NULL);"#;
    run_with(dir, "clang-19 -g -fsanitize=thread", reader, body);
}

fn cmake_compiles_it_once_for_a_program_or_a_shared_library(dir: &Scratch) {
    dir.write("tree/a", "first");
    dir.write(
        "main.cpp",
        r#"#include <iostream>
        #include "assets.h"
        #include "ingrain_fs.hpp"
        int main() { ingrain::fs files; files.add(assets, "in"); std::cout << files.open("in/a").text(); }"#,
    );
    dir.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)
        project(test CXX)
        set(CMAKE_CXX_STANDARD 17)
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
