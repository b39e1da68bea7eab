//! Lua 5.4, from the lua-src crate: in a launcher, as a library for the crate, and as sources that the crate carries.

#[path = "../src/lua/recipe.rs"]
mod recipe;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::cache::Cache;
use crate::recipe::Recipe;
use crate::{Result, cargo_compiler, show};

/// The same version as in Cargo.toml, so that Cargo has downloaded it.
const LUA_SRC: &str = "551.1.1";

pub fn build(out: &Path) -> Result {
    let sources = read_sources(out)?;
    let sources: Vec<_> = sources.iter().map(|(name, text)| (&**name, &**text)).collect();
    fs::write(out.join("lua_sources.rs"), format!("&{sources:?}"))?;

    let (compiler, cache) = (cargo_compiler()?, Cache::at(out)?);
    let launcher = recipe::launcher(&sources, "", &compiler).build(&compiler, &cache, &show)?;
    fs::write(out.join("launcher.exe"), launcher)?;

    let (mut library, work) = (Recipe::default(), cache.work_folder()?);
    library.parts.push(recipe::lua(&sources, compiler.platform.system));
    Ok(cc::Build::new().objects(library.compile(&compiler, &cache, work.path(), &show)?).try_compile("lua5.4")?)
}

/// The name and text of each of Lua's files, sorted.
fn read_sources(out: &Path) -> Result<Vec<(String, String)>> {
    let is_lua54 = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with("lua-5.4.");
    let folder = fs::read_dir(lua_src_folder(out)?)?.flatten().find(is_lua54).ok_or("lua-src has no Lua 5.4")?;
    let read = |entry: fs::DirEntry| Ok((entry.file_name().display().to_string(), fs::read_to_string(entry.path())?));
    let mut sources = fs::read_dir(folder.path())?.map(|entry| read(entry?)).collect::<Result<Vec<_>>>()?;
    sources.sort();
    Ok(sources)
}

/// Asks `cargo metadata` about a package that needs only lua-src. Asking about this one would need every test's
/// dependencies, which Cargo may not have downloaded.
fn lua_src_folder(out: &Path) -> Result<PathBuf> {
    let manifest = out.join("probe/Cargo.toml");
    fs::create_dir_all(out.join("probe"))?;
    let package = "[package]\nname = 'probe'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]";
    fs::write(&manifest, format!("{package}\n[dependencies]\nlua-src = '={LUA_SRC}'"))?;
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["metadata", "--offline", "--format-version=1", "--manifest-path"]).arg(manifest);
    let metadata: serde_json::Value = serde_json::from_slice(&cargo.stderr(Stdio::inherit()).output()?.stdout)
        .map_err(|_| "Cargo cannot find the lua-src crate")?;
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == "lua-src");
    let manifest = package.and_then(|package| package["manifest_path"].as_str()).ok_or("Cargo lists no lua-src")?;
    Ok(Path::new(manifest).with_file_name(""))
}
