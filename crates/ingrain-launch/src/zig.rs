//! Finds zig, which compiles for every target, and reads its settings.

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
        let zig = ask(Command::new(program).args(arguments), "zig_exe")?;
        // If the cache cannot be written, the build reports that.
        let _ = cache.put(&key, &[zig.to_str()?.into()]);
        Some(zig)
    })
}

/// One of the paths in the record that `zig env` prints: as JSON or, from version 0.15, as ZON.
pub fn ask(zig: &mut Command, field: &str) -> Option<PathBuf> {
    let record = String::from_utf8(zig.arg("env").stdin(Stdio::null()).output().ok()?.stdout).ok()?;
    let Some(mut rest) = record.strip_prefix(".{") else {
        return Some(serde_json::from_str::<serde_json::Value>(&record).ok()?[field].as_str()?.into());
    };
    // The paths are the first fields, and each is `.name = "string",`.
    loop {
        let (name, literal) = rest.trim_start().strip_prefix('.')?.split_once('=')?;
        let (value, tail) = zon_string(literal.trim_start())?;
        if name.trim_end() == field {
            return Some(value.into());
        }
        rest = tail.trim_start().strip_prefix(',')?;
    }
}

/// The string that `text` starts with, and the text after it. zig writes each byte outside ASCII as `\xNN`.
fn zon_string(text: &str) -> Option<(String, &str)> {
    let (mut bytes, mut rest) = (Vec::new(), text.strip_prefix('"')?);
    loop {
        let (plain, special) = rest.split_at(rest.find(['"', '\\'])?);
        bytes.extend(plain.bytes());
        let (byte, size) = match special.as_bytes() {
            [b'"', ..] => return Some((String::from_utf8(bytes).ok()?, &special[1..])),
            [_, b'x', ..] => (u8::from_str_radix(special.get(2..4)?, 16).ok()?, 4),
            [_, byte @ (b'\\' | b'"' | b'\''), ..] => (*byte, 2),
            _ => return None,
        };
        bytes.push(byte);
        rest = &special[size..];
    }
}
