//! The CMake package in projects that have their own ways.

use super::{cmake, copy_example, printer, write_project};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc c++ gcc-ar gcc-ranlib cmake make ninja":
        a_library_of_any_kind_can_hold_only_data,
        project_wide_settings_reach_only_the_projects_own_targets,
        a_name_that_hides_a_system_header_is_a_warning,
        a_toolchain_that_finds_only_its_own_packages_finds_ours,
    );
}

fn write_app(dir: &Scratch, lines: &str) {
    write_project(dir, lines);
    dir.write("data", "hello");
    dir.write("main.c", printer("main", "assets", "data"));
}

fn a_library_of_any_kind_can_hold_only_data(dir: &Scratch) {
    let lines = "enable_language(CXX)
        add_library(default)
        add_library(headers SHARED notes.h)
        add_library(objects OBJECT)
        add_library(later SHARED)
        foreach(name default headers objects later)
          ingrain_pack(${name} NAME assets INPUTS data PUBLIC)
          ingrain_embed(${name} NAME raw FILES data)
          add_executable(use_${name} main.c)
          target_link_libraries(use_${name} ${name})
        endforeach()
        target_sources(later PRIVATE later.cpp)
        target_compile_options(later PRIVATE -Werror -fno-rtti)
        target_link_options(later PRIVATE LINKER:--no-undefined)
        add_subdirectory(sub)";
    write_app(dir, lines);
    let plugin = "add_library(plugin MODULE)
        set_property(TARGET plugin PROPERTY LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
        ingrain_pack(plugin NAME assets INPUTS ../data OPTIONS --export)";
    dir.write("sub/CMakeLists.txt", plugin);
    dir.write("notes.h", "");
    dir.write("later.cpp", include_str!("programs/uses_new.cpp"));
    dir.sh(&cmake("-G Ninja -DBUILD_SHARED_LIBS=ON '-DCMAKE_C_FLAGS=-Wall -Wextra -pedantic -Werror'"));
    assert_eq!(dir.sh("for program in build/use_*; do $program; done"), "hello".repeat(4));
    assert_eq!(dir.sh("for name in default plugin; do ingrain cat build/lib$name.so data; done"), "hellohello");
}

fn project_wide_settings_reach_only_the_projects_own_targets(dir: &Scratch) {
    let lines = "foreach(tool CLANG_TIDY CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
          set(CMAKE_C_${tool} sh ${CMAKE_SOURCE_DIR}/log.sh)
        endforeach()
        set(CMAKE_C_COMPILER_LAUNCHER sh ${CMAKE_SOURCE_DIR}/launch.sh)
        set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
        set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
        add_compile_definitions(probe=1)
        add_library(resources STATIC)
        link_libraries(resources)
        ingrain_pack(resources NAME assets INPUTS data PUBLIC)
        add_executable(app main.c)";
    write_app(dir, lines);
    dir.write("log.sh", "echo \"$@\" >> ../tools.log\n");
    dir.write("launch.sh", "echo \"$@\" >> ../tools.log\nexec \"$@\"\n");
    dir.sh(&cmake("-G Ninja -DCMAKE_BUILD_TYPE=Release"));
    assert_eq!(dir.sh("build/app"), "hello");
    for log in ["tools.log", "build/compile_commands.json"].map(|name| dir.text(name)) {
        assert!(log.contains("main.c") && !log.contains("probe.c"), "{log}");
    }
}

fn a_name_that_hides_a_system_header_is_a_warning(dir: &Scratch) {
    let lines = "add_executable(app main.c)
        foreach(name locale strings assets)
          ingrain_pack(app NAME ${name} INPUTS data)
        endforeach()
        ingrain_embed(app FILES time=data)";
    write_app(dir, lines);
    let log = dir.sh("cmake -G Ninja -B build -Dingrain_DIR=$PWD/package/cmake 2>&1");
    assert_eq!(log.matches("CMake Warning").count(), 3, "{log}");
    assert!(["<locale.h>", "<strings.h>", "<time.h>"].iter().all(|header| log.contains(header)), "{log}");
}

/// Either half of what the manual shows is enough: its `find_package` line, or its command.
fn a_toolchain_that_finds_only_its_own_packages_finds_ours(dir: &Scratch) {
    let toolchain = "set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_FIND_ROOT_PATH ${CMAKE_CURRENT_LIST_DIR}/sysroot)
        foreach(kind PROGRAM LIBRARY INCLUDE PACKAGE)
          set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
        endforeach()";
    dir.write("toolchain.cmake", toolchain);
    let flags = "-G Ninja --toolchain $PWD/toolchain.cmake -DCMAKE_MAKE_PROGRAM=$(command -v ninja) \
                 -DCMAKE_C_COMPILER=$(command -v cc)";
    write_app(dir, "add_executable(app main.c)\ningrain_pack(app NAME assets INPUTS data)");
    dir.sh(&format!("cmake -B plain {flags} -Dingrain_DIR=$PWD/package/cmake; cmake --build plain"));
    assert_eq!(dir.sh("plain/app"), "hello");

    copy_example(dir, "cmake", ".");
    dir.sh(&cmake(flags));
    assert_eq!(dir.sh("build/app"), "hello.txt: Hello from a CMake build.\n");
}
