//! Where a Lua program's inputs go in its bundle.

use std::fs;
use std::path::{self, Component, Path, PathBuf};

use ingrain::advice::SelectAdvice;
use ingrain::toolkit::{Cannot, as_stored, folder_of};
use ingrain::{ErrorKind, Input, Result};

/// Follows MAIN's name where a folder has that name too: `bin/tool` often has its modules in `tool/`. As `tool.lua`
/// the script would hide `tool/init.lua`.
pub(super) const MAIN_SUFFIX: &str = ".main";

/// The script's folder, and its path in the bundle.
pub(super) fn split_main(main: &Path) -> Result<(&Path, &str)> {
    let wrong = |why: &str| ErrorKind::Input.because(why).in_file(main);
    if !fs::metadata(main).cannot("read", main)?.is_file() {
        return Err(wrong("is a folder or a stream; name the file that holds the script to run"));
    }
    let name = main.file_name().and_then(|name| name.to_str());
    Ok((folder_of(main), name.ok_or_else(|| wrong("the name is not UTF-8; rename it"))?))
}

/// Gives an input with no name the path that it has in `folder`.
pub(super) fn mounted(input: &Input, folder: &Path) -> Result<Input> {
    if input.name.is_some() || input.path == Path::new("-") {
        return Ok(input.clone());
    }
    let path = &as_stored(&input.path);
    let real = fs::canonicalize(path).cannot("read", path)?;
    let within = |path: PathBuf, folder: PathBuf| {
        let rest = path.strip_prefix(folder).ok()?;
        rest.components().all(|part| part != Component::ParentDir).then(|| rest.to_owned())
    };
    // As it is spelled, and then with ever more links resolved: a link in the folder keeps its own name.
    let as_spelled = || within(path::absolute(path).ok()?, path::absolute(folder).ok()?);
    let by_real_folder =
        || within(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?), fs::canonicalize(folder).ok()?);
    let Some(rest) = as_spelled().or_else(by_real_folder).or_else(|| within(real, fs::canonicalize(folder).ok()?))
    else {
        let error =
            ErrorKind::Input.because(format_args!("is not under {}, the main script's folder", folder.display()));
        return Err(error.advising(SelectAdvice::MountInput { input: path.clone() }).in_file(path));
    };
    let parts: Option<Vec<_>> = rest.iter().map(|part| part.to_str()).collect();
    let parts = parts.ok_or_else(|| ErrorKind::Input.because("the name is not UTF-8; rename it").in_file(path))?;
    Ok(Input::named(parts.join("/"), path))
}

/// Whether the input puts a folder of this name at the top of the bundle.
pub(super) fn makes_folder(input: &Input, name: &str) -> bool {
    let mount = input.name.as_deref().unwrap_or_default();
    let parts: Vec<_> = mount.split('/').filter(|part| !["", "."].contains(part)).collect();
    match parts[..] {
        [] => input.path.join(name).is_dir(),
        [only] => only == name && (mount.ends_with('/') || input.path.is_dir()),
        [first, ..] => first == name,
    }
}
