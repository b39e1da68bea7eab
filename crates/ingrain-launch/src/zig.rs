//! Finds zig, which compiles for every target, and its library folder.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::cache::{Cache, Key};

/// On the PATH, or inside PyPI's ziglang.
pub fn find(cache: &Cache) -> Option<PathBuf> {
    // pipx and uv put only ingrain on the PATH, and the scripts of its dependencies beside the real file.
    let beside = env::current_exe().ok().and_then(|own| Some(own.parent()?.join("python-zig")));
    let scripts = beside.into_iter().chain(["python-zig".into()]).map(|script| (script, &[][..]));
    let pythons = ["python3", "python", "py"].map(|python| (PathBuf::from(python), &["-m", "ziglang"][..]));
    let through_python = |(program, arguments)| started_by(&which::which(program).ok()?, arguments, cache);
    which::which("zig").ok().or_else(|| scripts.chain(pythons).find_map(through_python))
}

/// The zig that a Python command starts. The answer is cached, since Python takes longer to start than a build takes.
fn started_by(program: &Path, arguments: &[&str], cache: &Cache) -> Option<PathBuf> {
    let mut key = Key::default();
    key.add_stamp(program);
    let remembered = cache.get(&key).and_then(|mut items| String::from_utf8(items.pop()?).ok());
    remembered.map(PathBuf::from).filter(|zig| zig.is_file()).or_else(|| {
        let zig = executable(Command::new(program).args(arguments))?;
        // If the cache cannot be written, the build reports that.
        let _ = cache.put(&key, &[zig.to_str()?.into()]);
        Some(zig)
    })
}

/// The real file behind a command that starts zig, which may be a script or Python.
///
/// `zig env` tells too, but in a notation that changes between releases. Its C compiler looks for a program beside
/// itself first, as clang does.
fn executable(zig: &mut Command) -> Option<PathBuf> {
    let answer = zig.args(["cc", "-target", "x86_64-linux-musl", "-print-prog-name=zig"]).stdin(Stdio::null());
    let path = String::from_utf8(answer.output().ok()?.stdout).ok()?;
    // A bare name means that the file has another name. On Windows the path lacks its extension.
    which::which(Some(Path::new(path.trim_end())).filter(|path| path.is_absolute())?).ok()
}

/// Finds zig's library folder as zig does: by a variable, or else in one of the folders that hold its executable.
pub fn library_folder(zig: &mut Command) -> Option<PathBuf> {
    env::var_os("ZIG_LIB_DIR").map(PathBuf::from).or_else(|| {
        let executable = executable(zig).unwrap_or(zig.get_program().into()).canonicalize().ok()?;
        let mut folders = executable.ancestors().flat_map(|folder| [folder.join("lib/zig"), folder.join("lib")]);
        folders.find(|folder| folder.join("std/std.zig").is_file())
    })
}
