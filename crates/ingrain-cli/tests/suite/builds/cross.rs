//! The object suits the build's compiler, with no triple given to ingrain.

use super::{cmake, copy_example, printer, write_project};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cmake make x86_64-w64-mingw32-gcc wine": cmake_builds_for_mingw_with_lto);
    let llvm = "host:linux ninja clang-19 ld.lld-19 llvm-ar-19 llvm-lipo-19 llvm-ranlib-19 llvm-strip-19";
    let [aarch64, i686] = [("aarch64", "aarch64"), ("i686", "i386")]
        .map(|(arch, qemu)| format!("{llvm} qemu-{qemu} links:clang-19,--target={arch}-linux-gnu,-fuse-ld=lld"));
    let needs = &format!("{aarch64} cmake");
    cases!(suite, needs: cmake_builds_for_aarch64_with_lto);
    let needs = &format!("{aarch64} meson");
    cases!(suite, needs: meson_builds_for_aarch64_with_lto);
    let needs = &format!("{i686} cmake");
    cases!(suite, needs: cmake_follows_one_targets_own_flags);
    let needs = &format!("{llvm} cmake x86_64-w64-mingw32-gcc");
    cases!(suite, needs: cmake_knows_clang_s_mingw, cmake_follows_the_apple_architectures);
}

const LTO: &str = "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON";

fn write_app(dir: &Scratch, toolchain: &str, lines: &str) {
    write_project(dir, &format!("add_executable(app main.c)\ningrain_pack(app NAME assets INPUTS data)\n{lines}"));
    dir.write("toolchain.cmake", toolchain);
    dir.write("data", "hello");
    dir.write("main.c", printer("main", "assets", "data"));
}

fn cmake_builds_for_mingw_with_lto(dir: &Scratch) {
    let toolchain = "set(CMAKE_SYSTEM_NAME Windows)
        set(CMAKE_C_COMPILER /usr/bin/x86_64-w64-mingw32-gcc)
        set(CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
        set(CMAKE_AR /usr/bin/x86_64-w64-mingw32-ar)
        set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)";
    write_app(dir, toolchain, "");
    dir.sh(&cmake(&format!("--toolchain toolchain.cmake -DCMAKE_MAKE_PROGRAM=$(command -v make) {LTO}")));
    assert_eq!(dir.wine("build/app.exe"), b"hello");
}

fn cmake_knows_clang_s_mingw(dir: &Scratch) {
    let toolchain = "set(CMAKE_SYSTEM_NAME Windows)
        set(CMAKE_C_COMPILER clang-19)
        set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)";
    write_app(dir, toolchain, "add_library(data STATIC)\ningrain_pack(data NAME assets INPUTS data)");
    dir.sh(&(cmake("-G Ninja --toolchain toolchain.cmake") + " --target data"));
    assert!(dir.sh("ingrain inspect build/libdata.a").contains("MinGW"));
}

fn cmake_builds_for_aarch64_with_lto(dir: &Scratch) {
    let toolchain = "set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_C_COMPILER clang-19)
        set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
        set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)";
    write_app(dir, toolchain, "target_compile_options(app PRIVATE -flto=full)");
    dir.sh(&cmake(&format!("-G Ninja --toolchain toolchain.cmake -DCMAKE_C_FLAGS=-flto {LTO}")));
    assert_eq!(dir.sh("qemu-aarch64 -L /usr/aarch64-linux-gnu build/app"), "hello");
}

fn cmake_follows_one_targets_own_flags(dir: &Scratch) {
    let lines = "add_library(narrow INTERFACE)
        target_compile_options(narrow INTERFACE -target i686-linux-gnu -include assets.h)
        target_link_options(narrow INTERFACE --target=i686-linux-gnu -fuse-ld=lld -static)
        target_link_libraries(app narrow)";
    write_app(dir, "set(CMAKE_C_COMPILER clang-19)", lines);
    dir.sh(&cmake("-G Ninja --toolchain toolchain.cmake"));
    assert_eq!(dir.sh("qemu-i386 build/app"), "hello");
}

/// There is no SDK here, so this stops short of a link.
fn cmake_follows_the_apple_architectures(dir: &Scratch) {
    write_project(dir, "add_library(data OBJECT empty.c)\ningrain_embed(data FILES empty.c)");
    dir.write("empty.c", "int nothing;\n");
    let toolchain = "set(CMAKE_SYSTEM_NAME Darwin)
        set(CMAKE_SYSTEM_VERSION 20)
        set(CMAKE_C_COMPILER clang-19)
        set(CMAKE_C_COMPILER_TARGET arm64-apple-macos11)
        set(CMAKE_OSX_SYSROOT ${CMAKE_CURRENT_LIST_DIR}/tools)
        set(CMAKE_C_FLAGS_INIT -B${CMAKE_CURRENT_LIST_DIR}/tools)
        set(CMAKE_INSTALL_NAME_TOOL true)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)";
    dir.write("toolchain.cmake", toolchain);
    dir.sh("mkdir tools && ln -s $(command -v llvm-lipo-19) tools/lipo");
    dir.sh(&cmake("-G Ninja --toolchain toolchain.cmake '-DCMAKE_OSX_ARCHITECTURES=x86_64;arm64'"));
    assert_eq!(dir.sh("llvm-lipo-19 -archs build/data.ingrain/empty_c/empty_c.a").trim(), "x86_64 arm64");
}

fn meson_builds_for_aarch64_with_lto(dir: &Scratch) {
    copy_example(dir, "meson", ".");
    dir.write(
        "cross.ini",
        "[binaries]\nc = ['clang-19', '--target=aarch64-linux-gnu']\nc_ld = 'lld'\nar = 'llvm-ar-19'\nstrip = 'llvm-strip-19'\n\
         [host_machine]\nsystem = 'linux'\ncpu_family = 'aarch64'\ncpu = 'aarch64'\nendian = 'little'\n",
    );
    dir.sh("meson setup build --cross-file cross.ini -Db_lto=true && ninja -C build");
    assert_eq!(dir.sh("qemu-aarch64 -L /usr/aarch64-linux-gnu build/app"), "hello.txt: Hello from a Meson build.\n");
}
