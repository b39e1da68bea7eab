//! The CMake package.

use super::rebuilds::next_tick;
use super::{cmake, printer, write_project};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    type Case = fn(&Scratch, &str);
    let cases: [(&str, Case); 2] = [
        ("generated_inputs_are_there_in_the_first_build", generated_inputs_are_there_in_the_first_build),
        ("every_kind_of_library_has_its_own_assets", every_kind_of_library_has_its_own_assets),
    ];
    for (name, case) in cases {
        for (tool, generator) in [("ninja", "-G Ninja"), ("make", "-G 'Unix Makefiles'")] {
            let needs = format!("host:linux cc cmake {tool} /usr/include/zstd.h /usr/include/zlib.h");
            suite.add(&format!("builds::cmake::{name}::{tool}"), &needs, move |dir| case(dir, generator));
        }
    }
    cases!(suite, "host:linux cc cmake ninja":
        fetch_content_needs_no_package,
        the_package_finds_a_program_that_is_not_on_the_path,
        each_configuration_can_have_its_own_data,
        a_wrong_call_says_how_to_call,
        a_shared_library_s_public_bundle_links,
    );
    cases!(suite, "host:linux cc cmake ninja /usr/include/zstd.h": a_generator_expression_can_name_a_codec);
    cases!(suite, "host:any bash": the_package_has_the_version_of_the_program);
}

fn generated_inputs_are_there_in_the_first_build(dir: &Scratch, generator: &str) {
    write_project(
        dir,
        r#"
        add_executable(app main.c shaders.c levels.c)
        target_link_libraries(app m)
        ingrain_embed(app FILES "größe $1.txt" second=plain.txt ${CMAKE_CURRENT_BINARY_DIR}/late.spv)
        add_custom_command(OUTPUT late.spv COMMAND cp ${CMAKE_SOURCE_DIR}/shader late.spv DEPENDS shader)
        add_custom_command(OUTPUT early.spv COMMAND cp ${CMAKE_SOURCE_DIR}/shader early.spv DEPENDS shader)
        ingrain_embed(app NAME old FILES ./plain.txt OPTIONS --symbols gnu)
        ingrain_pack(app NAME shaders INPUTS spv/=early.spv OPTIONS --compress "*.spv=zstd:3")
        add_custom_command(OUTPUT stamp COMMAND mkdir -p made COMMAND cp late.spv made/one COMMAND touch stamp
                           DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/late.spv)
        ingrain_pack(app NAME levels INPUTS ${CMAKE_CURRENT_BINARY_DIR}/made DEPENDS stamp OPTIONS --compress=gzip)
        "#,
    );
    dir.write("größe $1.txt", "odd ");
    dir.write("plain.txt", "plain ");
    dir.write("shaders.c", printer("print_shader", "shaders", "spv/early.spv"));
    dir.write("levels.c", printer("print_level", "levels", "one"));
    dir.write("main.c", include_str!("programs/every_resource.c"));
    for (shader, build) in [("a", cmake(generator)), ("b", "cmake --build build".to_owned())] {
        next_tick(dir);
        dir.write("shader", shader.repeat(500));
        assert!(dir.sh(&build).contains("Ingraining"));
        assert_eq!(dir.sh("build/app"), format!("odd plain plain {}", shader.repeat(1500)));
    }
    assert!(!dir.sh("cmake --build build").contains("Ingraining"));
}

fn every_kind_of_library_has_its_own_assets(dir: &Scratch, generator: &str) {
    write_project(
        dir,
        "add_subdirectory(sub)
        add_library(two STATIC two.c)
        add_library(three SHARED three.c)
        add_library(four OBJECT four.c)
        foreach(name one two three four)
          ingrain_pack(${name} NAME assets INPUTS data=${name}.txt OPTIONS --compress zstd)
        endforeach()
        add_library(data-only STATIC)
        ingrain_pack(data-only NAME assets INPUTS data=last.txt PUBLIC)
        add_executable(app main.c last.c)
        target_link_libraries(app PRIVATE one two three four data-only)",
    );
    dir.write("sub/CMakeLists.txt", "add_library(one STATIC ../one.c)\n");
    for name in ["one", "two", "three", "four", "last"] {
        dir.write(format!("{name}.txt"), name);
        dir.write(format!("{name}.c"), printer(name, "assets", "data"));
    }
    dir.write("main.c", include_str!("programs/five_libraries.c"));
    dir.sh(&cmake(generator));
    assert_eq!(dir.sh("build/app"), "onetwothreefourlast");

    next_tick(dir);
    dir.sh("printf 1 > one.txt && printf 4 > four.txt && cmake --build build");
    assert_eq!(dir.sh("build/app"), "1twothree4last");
}

const APP: &str = "add_executable(app main.c)\ningrain_pack(app NAME assets INPUTS data)";

fn write_app(dir: &Scratch, lines: &str) {
    write_project(dir, lines);
    dir.write("data", "hello");
    dir.write("main.c", printer("main", "assets", "data"));
}

fn fetch_content_needs_no_package(dir: &Scratch) {
    write_app(dir, APP);
    let fetch = format!(
        "include(FetchContent)\nFetchContent_Declare(ingrain SOURCE_DIR \"{}\")\nFetchContent_MakeAvailable(ingrain)",
        Scratch::repository().display()
    );
    dir.write("CMakeLists.txt", dir.text("CMakeLists.txt").replace("find_package(ingrain REQUIRED)", &fetch));
    dir.sh("rm -r package && cmake -G Ninja -B build && cmake --build build");
    assert_eq!(dir.sh("build/app"), "hello");
}

fn the_package_finds_a_program_that_is_not_on_the_path(dir: &Scratch) {
    write_app(dir, APP);
    dir.sh(&format!(
        "program=$(command -v ingrain); PATH=${{PATH#*:}}; $program runtime package; {}",
        cmake("-G Ninja")
    ));
    assert_eq!(dir.sh("build/app"), "hello");
}

fn each_configuration_can_have_its_own_data(dir: &Scratch) {
    write_app(dir, &APP.replace("INPUTS data", "INPUTS data=$<CONFIG>.txt"));
    dir.write("CMakeLists.txt", dir.text("CMakeLists.txt").replace("=$<", "=${CMAKE_SOURCE_DIR}/$<"));
    dir.sh("printf slow > Debug.txt && printf fast > Release.txt");
    dir.sh(&(cmake("-G 'Ninja Multi-Config'") + " && cmake --build build --config Release"));
    assert_eq!(dir.sh("build/Debug/app && build/Release/app"), "slowfast");
}

fn a_shared_library_s_public_bundle_links(dir: &Scratch) {
    let lines = "add_library(lib SHARED lib.c)\ningrain_pack(lib NAME assets INPUTS data PUBLIC)
        add_executable(app main.c)\ntarget_link_libraries(app lib)";
    write_app(dir, lines);
    dir.write("lib.c", "int unused;");
    dir.sh(&cmake("-G Ninja"));
    assert_eq!(dir.sh("build/app"), "hello");
}

fn a_generator_expression_can_name_a_codec(dir: &Scratch) {
    write_app(dir, &APP.replace("INPUTS data", "INPUTS data OPTIONS $<$<CONFIG:Release>:--compress=zstd>"));
    dir.sh(&cmake("-G Ninja -DCMAKE_BUILD_TYPE=Release"));
    assert_eq!(dir.sh("build/app"), "hello");
}

fn a_wrong_call_says_how_to_call(dir: &Scratch) {
    for (call, words) in [
        ("ingrain_pack(app INPUTS data)", "NAME <name>"),
        ("ingrain_embed(app data)", "FILES"),
        ("ingrain_embed(app NAME assets FILES data)", "give another NAME"),
        ("add_library(none INTERFACE)\ningrain_embed(none FILES data)", "compiles sources"),
    ] {
        write_app(dir, &format!("{APP}\n{call}"));
        let output = dir.try_sh(&cmake("-G Ninja"));
        let message = String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(!output.status.success() && message.contains(words), "{call}: {message}");
    }
}

fn the_package_has_the_version_of_the_program(dir: &Scratch) {
    dir.sh("ingrain runtime package");
    let line = format!("set(PACKAGE_VERSION {})", env!("CARGO_PKG_VERSION"));
    assert!(dir.text("package/cmake/ingrain-config-version.cmake").contains(&line));
}
