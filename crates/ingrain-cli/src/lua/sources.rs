//! The files that a launcher is compiled from.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use ingrain_runtime::sources::{self, FILES};

pub static LUA: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lua_sources.rs"));
pub static NOTICES: &str = include_str!(concat!(env!("OUT_DIR"), "/notices.txt"));

/// C++ modules include this, which the lua-src crate leaves out.
const LUA_HPP: &str = "extern \"C\" {\n#include \"lauxlib.h\"\n#include \"lualib.h\"\n}\n";

pub fn has_zstd() -> bool {
    sources::text("ingrain_zstd.c").is_some()
}

/// Ingrain's own. They have a folder apart from Lua's, so that a module's `#include` finds only the latter.
fn own() -> impl Iterator<Item = (&'static str, &'static str)> {
    let runtime = FILES.iter().copied().filter(|(name, _)| !name.starts_with("cmake/"));
    runtime.chain([("no_dlopen.c", include_str!("no_dlopen.c")), ("lua/lua.hpp", LUA_HPP)])
}

pub fn texts() -> impl Iterator<Item = &'static str> {
    LUA.iter().copied().chain(own()).map(|(_, text)| text).chain([NOTICES])
}

/// Puts Lua's in `lua/` below `folder`, and ours in `folder` itself.
pub fn write(folder: &Path) -> Result<()> {
    let lua = folder.join("lua");
    fs::create_dir(&lua).with_context(|| format!("{}: cannot make the folder", lua.display()))?;
    LUA.iter().try_for_each(|(name, text)| write_file(&lua.join(name), text))?;
    own().try_for_each(|(name, text)| write_file(&folder.join(name), text))
}

pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("{}: cannot write", path.display()))
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("{}: cannot read", path.display()))
}
