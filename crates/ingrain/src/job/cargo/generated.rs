//! The files in `OUT_DIR` that the runtime's macros include.

use std::collections::HashSet;
use std::fmt::Debug;
use std::path::{self, Path, PathBuf};

use crate::base::error::{Cannot, Result};
use crate::base::order;
use crate::bundle::rule::Glob;
use crate::bundle::{self, Decoders};
use crate::io::input::Input;
use crate::job::pack::Pack;

/// For `bundle!`: an expression that links the library, and does not compile if the runtime lacks a decoder.
pub(super) fn handle(name: &str, library: &str, symbol: &str, decoders: Decoders) -> String {
    let features: Vec<_> = decoders.codecs().map(|codec| codec.feature).collect();
    let check = |feature: &&str| {
        let complaint = format!(
            "the bundle {name:?} needs the {feature} decoder. In Cargo.toml, add this to ingrain-runtime under \
             [dependencies]: features = {features:?}. If the program only passes the stored bytes on, call \
             `decoders(\"none\")` in the build script instead"
        );
        format!(", {} or {complaint:?}", feature.to_uppercase())
    };
    let checks: String = features.iter().map(check).collect();
    format!("::ingrain_runtime::__linked_bundle!({library:?}, {symbol:?}{checks})\n")
}

/// For `path!`: the table that `ingrain_runtime::paths::Paths` reads.
pub(super) fn path_table(files: &[String]) -> Vec<u8> {
    let with_folders = files.iter().flat_map(|file| bundle::path::folders(file).chain([&**file]));
    let mut paths = Vec::from_iter(with_folders.collect::<HashSet<_>>());
    order::sort(&mut paths);
    let mut offset = 8 * (paths.len() as u64 + 1);
    let mut table = offset.to_le_bytes().to_vec();
    for path in &paths {
        offset += path.len() as u64;
        table.extend(offset.to_le_bytes());
    }
    paths.iter().for_each(|path| table.extend_from_slice(path.as_bytes()));
    table
}

/// For `live!`: an expression of the type `ingrain_runtime::fs::inputs::Recipe`.
pub(super) fn recipe(pack: &Pack, links: &[PathBuf], package: &Path) -> Result<String> {
    let inputs = pack.inputs.iter().chain(&pack.optional).map(|input| describe(input, package));
    let inputs = inputs.collect::<Result<Vec<_>>>()?.join(", ");
    let links = links.iter().map(|link| from_package(link, package)).collect::<Result<Vec<_>>>()?;
    let [include, exclude] = [&pack.select.include, &pack.select.exclude].map(|globs| texts(globs));
    Ok(format!("Recipe {{ inputs: &[{inputs}], include: &{include:?}, exclude: &{exclude:?}, links: &{links:?} }}\n"))
}

fn texts(globs: &[Glob]) -> impl Debug {
    globs.iter().map(Glob::to_string).collect::<Vec<_>>()
}

fn describe(input: &Input, package: &Path) -> Result<String> {
    let name = input.name.as_deref().unwrap_or_default();
    let as_folder = bundle::path::normalize(name)?;
    let as_file = match crate::select::keeps_its_name(input, &as_folder) {
        true => bundle::path::join(&as_folder, &input.path.file_name().unwrap_or_default().to_string_lossy()),
        false => as_folder.clone(),
    };
    let path = from_package(&input.path, package)?;
    Ok(format!("Input {{ path: {path:?}, as_folder: {as_folder:?}, as_file: {as_file:?} }}"))
}

/// Relative where it can be, since Cargo need not run the script again when a package has moved.
fn from_package(path: &Path, package: &Path) -> Result<String> {
    let whole = path::absolute(path).cannot("resolve", path)?;
    Ok(whole.strip_prefix(package).unwrap_or(&whole).to_string_lossy().into_owned())
}
