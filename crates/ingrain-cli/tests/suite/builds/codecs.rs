//! How the CMake package links libzstd and zlib.

use super::{cmake, printer, write_project};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux links:cc,-static,-lzstd,-lz cmake ninja /usr/include/zstd.h /usr/include/zlib.h":
        an_installed_library_names_no_path_of_its_builder,
        a_static_program_takes_the_static_library,
    );
    cases!(suite, "host:linux cmake ninja wine x86_64-w64-mingw32-gcc /usr/x86_64-w64-mingw32/lib/libz.dll.a":
        a_static_mingw_program_needs_no_dll,
    );
}

fn write_data(dir: &Scratch) -> String {
    let contents = "compressible ".repeat(50);
    dir.write("data", &contents);
    contents
}

fn an_installed_library_names_no_path_of_its_builder(dir: &Scratch) {
    write_project(
        dir,
        "add_library(found STATIC found.c)
        ingrain_pack(found NAME assets INPUTS data OPTIONS --compress gzip)
        add_library(public STATIC public.c)
        ingrain_pack(public NAME assets INPUTS data OPTIONS --compress zstd PUBLIC)
        find_package(ZLIB REQUIRED)
        add_library(imported STATIC imported.c)
        ingrain_pack(imported NAME assets INPUTS data OPTIONS --compress gzip)
        install(TARGETS found public imported EXPORT data)
        install(EXPORT data DESTINATION lib/cmake/data FILE data-config.cmake)",
    );
    let contents = write_data(dir);
    let mut project = "cmake_minimum_required(VERSION 3.21)\nproject(user C)\nfind_package(data REQUIRED)\n".to_owned();
    for name in ["found", "public", "imported"] {
        dir.write(format!("{name}.c"), printer(name, "assets", "data"));
        dir.write(format!("user/{name}.c"), include_str!("programs/call.c").replace("FUNCTION", name));
        project += &format!("add_executable(use_{name} {name}.c)\ntarget_link_libraries(use_{name} {name})\n");
    }
    dir.write("user/CMakeLists.txt", project);
    dir.sh(&cmake("-G Ninja"));
    dir.sh("cmake --install build --prefix installed; mv installed moved; rm -r build");

    let exported = dir.sh("cat moved/lib/cmake/data/*");
    assert!(!exported.contains("/usr/") && !exported.contains(dir.path("").to_str().unwrap()), "{exported}");
    dir.sh("cmake -G Ninja -S user -B build -DCMAKE_PREFIX_PATH=$PWD/moved -DCMAKE_C_FLAGS=-Wall; cmake --build build");
    assert_eq!(dir.sh("build/use_found; build/use_public; build/use_imported"), contents.repeat(3));
}

/// `shared` links as usual. The others ask for `-static`, each in its own way, after the bundle is added.
fn write_static_programs(dir: &Scratch) -> String {
    write_project(
        dir,
        "foreach(name shared direct)
          add_executable(${name} main.c)
          ingrain_pack(${name} NAME assets INPUTS data OPTIONS --compress gzip)
        endforeach()
        target_link_options(direct PRIVATE -static)
        add_library(library STATIC main.c)
        ingrain_pack(library NAME assets INPUTS data OPTIONS --compress gzip)
        add_executable(indirect empty.c)
        target_link_libraries(indirect library -static)",
    );
    dir.write("main.c", printer("main", "assets", "data"));
    dir.write("empty.c", "");
    write_data(dir)
}

fn a_static_program_takes_the_static_library(dir: &Scratch) {
    let contents = write_static_programs(dir);
    // The second run finds the library in the cache.
    dir.sh("cmake -G Ninja -B build -Dingrain_DIR=$PWD/package/cmake; cmake build; cmake --build build");
    assert_eq!(dir.sh("build/shared; build/direct; build/indirect"), contents.repeat(3));
    assert!(dir.sh("readelf -d build/shared").contains("libz.so"));
    assert!(!dir.sh("readelf -d build/direct build/indirect").contains("NEEDED"));
}

fn a_static_mingw_program_needs_no_dll(dir: &Scratch) {
    let contents = write_static_programs(dir);
    let toolchain = "set(CMAKE_SYSTEM_NAME Windows)
        set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
        set(CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
        set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
        set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)";
    dir.write("toolchain.cmake", toolchain);
    let imports_zlib =
        |name: &str| dir.sh(&format!("x86_64-w64-mingw32-objdump -p build/{name}.exe")).contains("zlib1");
    dir.sh(&cmake("-G Ninja --toolchain toolchain.cmake"));
    assert_eq!(["shared", "direct", "indirect"].map(imports_zlib), [true, false, false]);
    dir.sh(&cmake("-DCMAKE_EXE_LINKER_FLAGS=-static"));
    assert!(!imports_zlib("shared"));
    assert_eq!(dir.wine("build/direct.exe"), contents.as_bytes());
}
