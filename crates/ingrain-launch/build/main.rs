//! Compiles the built-in launchers for Cargo's target, by the recipes that the crate follows for other targets.

#![allow(dead_code, reason = "the modules from src/ serve the crate too")]

#[path = "../src/cache.rs"]
mod cache;
#[path = "../src/compiler.rs"]
mod compiler;
#[cfg(feature = "lua")]
mod lua;
#[path = "../src/platform.rs"]
mod platform;
#[path = "../src/recipe.rs"]
mod recipe;
mod wrap;
#[path = "../src/zig.rs"]
mod zig;

use std::path::{Path, PathBuf};
use std::{env, fs};

use compiler::{Compiler, Origin};
use ingrain::toolkit::System;
use platform::Platform;
use recipe::Event;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Names the licence of a C library that is linked into the launchers, as musl is into static ones.
const C_LICENCE: &str = "INGRAIN_LIBC_LICENSE";

fn main() -> Result {
    println!("cargo::rerun-if-env-changed={C_LICENCE}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("zstd-licence.txt"), zstd_licence()?)?;
    wrap::build(&out)?;
    #[cfg(feature = "lua")]
    lua::build(&out).map_err(|error| format!("{error}; --no-default-features leaves Lua out"))?;
    Ok(())
}

/// Empty if zstd-sys found the system's library, which launchers then only link to.
fn zstd_licence() -> Result<String> {
    let include = env::var_os("DEP_ZSTD_INCLUDE").filter(|_| env::var_os("DEP_ZSTD_ROOT").is_some());
    Ok(include.map_or(Ok(String::new()), |folder| fs::read_to_string(Path::new(&folder).with_file_name("LICENSE")))?)
}

/// The compiler that the cc crate chooses for Cargo's target.
fn cargo_compiler() -> Result<Compiler> {
    let mut platform = Platform { zig_triple: None, ..Platform::of_one(&env::var("TARGET")?.parse()?)? };
    // The launchers of a static ingrain are static too, so that they run wherever ingrain does.
    if matches!(platform.system, System::Linux | System::StaticLinux) {
        let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
        platform.system = if is_static { System::StaticLinux } else { System::Linux };
    }
    let zstd = env::var_os("DEP_ZSTD_ROOT").map(PathBuf::from);
    let mut build = cc::Build::new();
    build.opt_level(if env::var("OPT_LEVEL")? == "0" { 0 } else { 2 }).debug(false).warnings(false);
    let tool = build.includes(zstd.iter().map(|root| root.join("include"))).try_get_compiler()?;
    let (command, is_msvc) = (tool.to_command(), tool.is_like_msvc());
    let zstd_library = match zstd {
        Some(root) => root.join(if is_msvc { "zstd.lib" } else { "libzstd.a" }).into(),
        None => if is_msvc { "zstd.lib" } else { "-lzstd" }.into(),
    };
    let environment = tool.get_envs().map(|(name, value)| (name.into(), value.into())).collect();
    let c_licence = env::var_os(C_LICENCE).map(PathBuf::from);
    Ok(Compiler {
        platform,
        program: which::which(command.get_program()).unwrap_or_else(|_| command.get_program().into()),
        arguments: command.get_args().map(|word| word.to_string_lossy().into()).collect(),
        zig_cc_at: None,
        origin: Origin::Cargo { is_msvc, environment, zstd_library, c_licence },
        zstd_licence: zstd_licence()?,
        check_object: None,
    })
}

/// Cargo shows a build script's standard error if the script fails.
fn show(event: Event) {
    if let Event::Diagnostics(text) = event {
        eprint!("{text}");
    }
}
