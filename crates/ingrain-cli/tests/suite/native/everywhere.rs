//! What must hold with every host's toolchain.

use std::io::Read;
use std::process::Stdio;

use super::{APP, Toolchain, built, command, output_of, run, write_inputs};
use crate::support::{Scratch, Suite, noise};

type Case = fn(&Scratch, &Toolchain);

pub fn register(suite: &mut Suite, tools: &'static Toolchain) {
    let cases: [(&str, Case); 5] = [
        ("objects_and_static_libraries_link", objects_and_static_libraries_link),
        ("a_bundle_grows_and_shrinks", a_bundle_grows_and_shrinks),
        ("a_resource_grows_and_shrinks", a_resource_grows_and_shrinks),
        ("a_running_program_is_updated_undisturbed", a_running_program_is_updated_undisturbed),
        ("a_relink_after_an_update_brings_the_linked_data", a_relink_after_an_update_brings_the_linked_data),
    ];
    for (name, case) in cases {
        suite.add(&format!("native::{}::{name}", tools.name), tools.needs, move |dir| case(dir, tools));
    }
}

pub fn register_lua(suite: &mut Suite, needs: &str, tools: &'static Toolchain) {
    let name = format!("native::{}::a_lua_program_runs_before_and_after_an_update", tools.name);
    suite.add(&name, needs, move |dir| a_lua_program_runs_before_and_after_an_update(dir, tools));
}

pub fn register_cmake(suite: &mut Suite, needs: &str, generator: &'static str, tools: &'static Toolchain) {
    let name = format!("native::{}::cmake_follows_the_files::{}", tools.name, generator.replace(' ', "_"));
    suite.add(&name, &format!("{needs} cmake"), move |dir| cmake_follows_the_files(dir, generator, tools));
}

/// Within the old space, far past it, back, and nothing.
const SIZES: [usize; 4] = [4_000, 3_000_001, 17, 0];

fn objects_and_static_libraries_link(dir: &Scratch, tools: &Toolchain) {
    write_inputs(dir);
    for extension in ["o", tools.static_library_extension] {
        tools.build(dir, "", &format!("blob.{extension}"), &format!("assets.{extension}"));
        tools.assert_prints(dir, APP, "", "blob");
        tools.assert_prints(dir, APP, "file", "assets/file");
    }
}

fn a_bundle_grows_and_shrinks(dir: &Scratch, tools: &Toolchain) {
    write_inputs(dir);
    tools.build(dir, "", "blob.o", "assets.o");
    for size in SIZES {
        dir.write("new", noise(3, size));
        run(dir, &format!("ingrain update {APP} file=new --add more/{size}=blob -o copy-of-{APP}"));
        run(dir, &format!("ingrain update {APP} file=new"));
        run(dir, &format!("ingrain verify {APP}"));
        tools.assert_prints(dir, APP, "file", "new");
        tools.assert_prints(dir, APP, "", "blob");
        tools.assert_prints(dir, &format!("copy-of-{APP}"), &format!("more/{size}"), "blob");
    }
    run(dir, &format!("ingrain extract copy-of-{APP} -o extracted"));
    assert!(dir.read("extracted/more/0") == dir.read("blob"));
}

fn a_resource_grows_and_shrinks(dir: &Scratch, tools: &Toolchain) {
    write_inputs(dir);
    tools.build(dir, "--updatable", "blob.o", "assets.o");
    for size in SIZES {
        dir.write("new", noise(3, size));
        run(dir, &format!("ingrain update {APP} --name blob new"));
        tools.assert_prints(dir, APP, "", "new");
        tools.assert_prints(dir, APP, "file", "assets/file");
    }
}

fn a_running_program_is_updated_undisturbed(dir: &Scratch, tools: &Toolchain) {
    write_inputs(dir);
    tools.build(dir, "", "blob.o", "assets.o");
    let mut running = built(dir, APP);
    let mut running = running.args(["file", "--wait"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut sign_of_life = [0];
    running.stdout.as_mut().unwrap().read_exact(&mut sign_of_life).unwrap();

    run(dir, &format!("ingrain update {APP} file=blob"));
    tools.assert_prints(dir, APP, "file", "blob");
    let output = running.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout == dir.read("assets/file"), "{}", output.status);
}

/// An incremental linker patches the program that it finds, so it has to notice that this is not its own.
fn a_relink_after_an_update_brings_the_linked_data(dir: &Scratch, tools: &Toolchain) {
    write_inputs(dir);
    tools.build(dir, "", "blob.o", "assets.o");
    run(dir, &format!("ingrain update {APP} file=blob"));
    dir.write("assets/file", noise(3, 5_003));
    tools.build(dir, "", "blob.o", "assets.o");
    tools.assert_prints(dir, APP, "file", "assets/file");
    run(dir, &format!("ingrain verify {APP}"));
}

fn a_lua_program_runs_before_and_after_an_update(dir: &Scratch, tools: &Toolchain) {
    dir.write("src/main.lua", "io.write(require 'lib.word', ' ', ...)");
    dir.write("src/lib/word.lua", "return 'hello'");
    dir.write("expected", "hello world");
    run(dir, &format!("ingrain lua src/main.lua --compress zstd -o {APP}"));
    tools.assert_prints(dir, APP, "world", "expected");

    let word: String = noise(1, 200_000).iter().map(|byte| char::from(b'a' + byte % 26)).collect();
    dir.write("word.lua", format!("return '{word}'"));
    dir.write("expected", format!("{word} again"));
    run(dir, &format!("ingrain update {APP} lib/word.lua=word.lua"));
    tools.assert_prints(dir, APP, "again", "expected");
}

/// The expression keeps a generator from adding a folder for the configuration.
const CMAKE_LISTS: &str = r#"
cmake_minimum_required(VERSION 3.21)
project(app C)
find_package(ingrain REQUIRED)
add_executable(app main.c)
set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}/bin>")
ingrain_embed(app FILES blob OPTIONS --align 256)
ingrain_pack(app NAME assets INPUTS assets)
"#;

fn cmake_follows_the_files(dir: &Scratch, generator: &str, tools: &Toolchain) {
    write_inputs(dir);
    dir.write("CMakeLists.txt", CMAKE_LISTS);
    run(dir, "ingrain runtime package");
    let mut configure = command(dir, "cmake -B build");
    // That is CMake's default on Windows, where the full name depends on the version that is installed.
    if generator == "Visual Studio" {
        configure.env_remove("CMAKE_GENERATOR");
    } else {
        configure.args(["-G", generator]);
    }
    output_of(configure.env("CMAKE_PREFIX_PATH", dir.path("package")));
    assert!(dir.text("build/CMakeCache.txt").contains(&format!("CMAKE_GENERATOR:INTERNAL={generator}")));

    let program = format!("build/bin/{APP}");
    let build = |configuration: &str| run(dir, &format!("cmake --build build --config {configuration}"));
    build("Debug");
    tools.assert_prints(dir, &program, "", "blob");
    for (path, arguments) in [("blob", ""), ("assets/file", "file"), ("assets/added", "added")] {
        // Apple's Make compares whole seconds.
        std::thread::sleep(std::time::Duration::from_millis(if cfg!(target_os = "linux") { 20 } else { 1100 }));
        dir.write(path, noise(3, 90_000));
        build("Debug");
        tools.assert_prints(dir, &program, arguments, path);
    }
    std::fs::remove_file(dir.path(&program)).unwrap();
    build("Release");
    tools.assert_prints(dir, &program, "added", "assets/added");
}
