//! The stub and the interception library that wrap a glibc program of Cargo's target with no compiler.

#[path = "../src/wrap/recipe.rs"]
mod recipe;

use std::path::Path;
use std::{env, fs};

use ingrain::toolkit::System;
use ingrain_runtime::sources;

use crate::cache::Cache;
use crate::compiler::{Compiler, Origin};
use crate::{Result, cargo_compiler, show};

/// Names a compiler for glibc on the target's machine, where Cargo's is for another C library.
const GLIBC_CC: &str = "INGRAIN_GLIBC_CC";

/// A file stays empty where it cannot be built, and is then compiled when it is first needed.
pub fn build(out: &Path) -> Result {
    println!("cargo::rerun-if-env-changed={GLIBC_CC}");
    let (mut stub, mut library) = (Vec::new(), Vec::new());
    let is_supported = env::var("CARGO_CFG_TARGET_OS")? == "linux"
        && env::var("CARGO_CFG_TARGET_POINTER_WIDTH")? == "64"
        && recipe::MACHINES.contains(&&*env::var("CARGO_CFG_TARGET_ARCH")?);
    if is_supported && sources::text("ingrain_zstd.c").is_some() {
        let (for_glibc, cache) = (glibc_compiler()?, Cache::at(out)?);
        stub = recipe::loading_stub().build(for_glibc.as_ref().unwrap_or(&cargo_compiler()?), &cache, &show)?;
        if let Some(compiler) = &for_glibc {
            library = recipe::library().build(compiler, &cache, &show)?;
        }
    }
    fs::write(out.join("wrap-stub"), stub)?;
    Ok(fs::write(out.join("wrap-library"), library)?)
}

/// The library runs inside other people's programs, so it is for glibc whatever ingrain itself links.
fn glibc_compiler() -> Result<Option<Compiler>> {
    let mut compiler = cargo_compiler()?;
    compiler.platform.system = System::Linux;
    if let Origin::Cargo { c_licence, .. } = &mut compiler.origin {
        *c_licence = None;
    }
    let is_on_glibc = env::var("HOST")? == format!("{}-unknown-linux-gnu", env::var("CARGO_CFG_TARGET_ARCH")?);
    let command = match env::var(GLIBC_CC) {
        Ok(command) => command,
        Err(_) if env::var("CARGO_CFG_TARGET_ENV")? == "gnu" => {
            compiler.arguments.retain(|word| word != "-static");
            return Ok(Some(compiler));
        }
        Err(_) if is_on_glibc => "cc".into(),
        Err(_) => return Ok(None),
    };
    let mut words = command.split_whitespace().map(str::to_owned);
    compiler.program = which::which(words.next().unwrap_or_default()).map_err(|error| format!("{command}: {error}"))?;
    compiler.arguments =
        words.chain(["-O2", "-g0", "-ffunction-sections", "-fdata-sections"].map(str::to_owned)).collect();
    Ok(Some(compiler))
}
