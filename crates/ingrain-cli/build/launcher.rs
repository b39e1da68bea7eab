//! Builds the launcher that `ingrain lua` fills with scripts: Lua 5.4, the zstd decoder and a bundle of licence
//! notices, linked for Cargo's target.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use ingrain_runtime::sources::FILES;

use crate::{Result, lua, notices};

pub fn build() -> Result {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let opt_level = if env::var("OPT_LEVEL")? == "0" { "0" } else { "2" };
    let mut build = cc::Build::new();
    build.opt_level_str(opt_level).debug(false).include(out.join("lua")).define("INGRAIN_LUA_UNPACK", None);
    // All but Lua's own functions may then be dropped when unused.
    build.flag_if_supported("-fvisibility=hidden");
    // There is none if zstd-sys found the system's library.
    let zstd = env::var_os("DEP_ZSTD_ROOT").map(PathBuf::from);
    build.includes(zstd.iter().map(|root| root.join("include")));
    let compiler = build.try_get_compiler()?;
    let configuration = format!("{:?}", compiler.to_command());

    unless_done(&out.join("lua.done"), &configuration, || lua::build(&out, opt_level))?;
    // The command links the same Lua, to compile scripts.
    println!("cargo::rustc-link-search=native={}", out.join("lib").display());
    println!("cargo::rustc-link-lib=static=lua5.4");

    pack_notices(&out, &notices::write(&out)?)?;
    let sources = format!("{configuration}{FILES:?}{}", fs::read_to_string(out.join("scripts.h"))?);
    unless_done(&out.join("launcher.done"), &sources, || {
        let mut c_files = FILES.iter().filter(|(name, _)| !name.starts_with("cmake/"));
        c_files.try_for_each(|(name, text)| fs::write(out.join(name), text))?;
        for name in ["launcher", "fs"] {
            let objects = build.clone().file(out.join(format!("ingrain_{name}.c"))).try_compile_intermediates()?;
            fs::rename(&objects[0], out.join(name).with_extension("o"))?;
        }
        Ok(())
    })?;

    if is_static_linux() {
        fs::write(out.join("no_dlopen.c"), include_str!("../src/lua/no_dlopen.c"))?;
    }
    let status = link(&compiler, &out, zstd.as_deref()).status()?;
    if !status.success() {
        return Err(format!("cannot link the Lua launcher ({status}); --no-default-features leaves it out").into());
    }
    Ok(())
}

/// Any change to the library runs this script again, and most need no new C objects.
fn unless_done(stamp: &Path, inputs: &str, step: impl FnOnce() -> Result) -> Result {
    if fs::read_to_string(stamp).is_ok_and(|done| done == inputs) {
        return Ok(());
    }
    fs::write(stamp, "")?;
    step()?;
    Ok(fs::write(stamp, inputs)?)
}

fn pack_notices(out: &Path, notices: &Path) -> Result {
    let mut pack = ingrain::Pack::default();
    pack.inputs = vec![ingrain::Input::new(notices)];
    pack.reading.decoders = Some("zstd".parse()?);
    pack.output.path = Some(out.join("scripts.o"));
    pack.output.targets = vec![env::var("TARGET")?.parse()?];
    pack.run()?;
    Ok(())
}

/// The launcher of a static ingrain is static too, so that it runs wherever ingrain does.
fn is_static_linux() -> bool {
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux")
        && features.split(',').any(|feature| feature == "crt-static")
}

/// The name ends in `.exe` everywhere, because Windows compilers would add that.
fn link(compiler: &cc::Tool, out: &Path, zstd: Option<&Path>) -> Command {
    let mut command = compiler.to_command();
    command.current_dir(out).args(["launcher.o", "fs.o", "scripts.o"]);
    if compiler.is_like_msvc() {
        let zstd = zstd.unwrap_or(Path::new("")).join("zstd.lib");
        command.args(["-Felauncher.exe", "-link", "lib/lua5.4.lib"]).arg(zstd);
        return command;
    }
    command.args(["-o", "launcher.exe", "lib/liblua5.4.a"]);
    command.arg(zstd.map_or("-lzstd".into(), |root| root.join("libzstd.a")));
    // A C module takes Lua's functions from the program that loads it.
    command.args(match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => &["-Wl,-export_dynamic,-dead_strip,-x,-headerpad,0x400"][..],
        Ok("windows") => &["-s", "-Wl,--export-all-symbols,--gc-sections,--no-insert-timestamp"],
        Ok("linux") if is_static_linux() => &["no_dlopen.c", "-static", "-s", "-Wl,--gc-sections", "-lm"],
        Ok("linux") => &["-s", "-Wl,-E,--gc-sections", "-lm", "-ldl"],
        _ => &["-s", "-Wl,-E", "-lm"],
    });
    command
}
