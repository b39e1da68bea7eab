//! What the stub and the interception library are compiled from. The build script shares this module.

use std::ffi::OsString;

use ingrain::toolkit::System;
use ingrain_runtime::sources::{CORE, FS, INTERCEPT, WRAP};

use crate::compiler::Compiler;
use crate::recipe::{HIDDEN, Part, Recipe};

/// From this release on, `dlsym` and the name services for files and DNS are part of libc itself.
pub const OLDEST_GLIBC: (u32, u32) = (2, 34);
/// The machines on which the stub can load a program itself.
pub const MACHINES: [&str; 3] = ["x86_64", "aarch64", "riscv64"];

/// Compilers would otherwise call helpers that only a real C library has.
const WITHOUT_LIBC: [&str; 5] = [HIDDEN, "-fPIC", "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-D__NO_INLINE__"];
/// Asking the processor for its features traps in a virtual machine, and takes longer than a small file does.
const ZSTD: [&str; 2] = ["-O2", "-DDYNAMIC_BMI2=0"];

fn with_zstd<'a>(mut recipe: Recipe<'a>, link_flags: &[&str]) -> Recipe<'a> {
    recipe.add_zstd_source(&[&WITHOUT_LIBC[..], &ZSTD].concat());
    recipe.link_flags.extend(link_flags.iter().map(OsString::from));
    recipe
}

/// The stub that loads a dynamic Linux program, or unpacks any other. It links no C library.
pub fn loading_stub() -> Recipe<'static> {
    let part = |source, flag| {
        Part::new(&[CORE, FS, INTERCEPT, WRAP], &[source], &[&WITHOUT_LIBC[..], &["-O2", flag]].concat())
    };
    let mut recipe = Recipe::default();
    recipe.bundle = Some("app");
    recipe.parts =
        vec![part("ingrain_wrap_stub.c", "-DINGRAIN_WRAP_LOADS"), part("ingrain_wrap_libc.c", "-fno-builtin")];
    // zig takes only the first of these for a PIE, and GCC only the last.
    with_zstd(recipe, &["-nostdlib", "-pie", "-static-pie", "-s", "-Wl,--gc-sections"])
}

/// The stub for Windows and for other machines, which only unpacks.
pub fn unpacking_stub(compiler: &Compiler) -> Recipe<'static> {
    let mut recipe = Recipe::default();
    recipe.bundle = Some("app");
    recipe.parts.push(Part::new(&[CORE, FS, WRAP], &["ingrain_wrap_stub.c"], &[HIDDEN]));
    let is_static = compiler.platform.system != System::Windows;
    with_zstd(recipe, &[compiler.program_flags(), if is_static { &["-static"] } else { &[] }].concat())
}

/// The library that the stub loads into a dynamic program.
pub fn library() -> Recipe<'static> {
    let part = |groups: &[_], source| Part::new(groups, &[source], &[HIDDEN, "-fPIC", "-DINGRAIN_PRELOADED"]);
    let mut recipe = Recipe::default();
    recipe.parts = vec![
        part(&[CORE, FS, INTERCEPT, WRAP], "ingrain_wrap_library.c"),
        part(&[CORE, FS, INTERCEPT], "ingrain_intercept.c"),
        part(&[CORE, FS], "ingrain_fs.c"),
    ];
    with_zstd(recipe, &["-shared", "-s", "-Wl,--gc-sections", "-Wl,-e,ingrain_tidy_up_"])
}
