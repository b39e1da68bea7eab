//! Checks a Lua program's scripts, or turns them into bytecode.

use ingrain::toolkit::{Edit, NewFile};
use ingrain::{Result, fail};

use super::abilities::Abilities;
use super::advice::LuaAdvice;
use super::form::{ESCAPE, ScriptForm};

pub fn is_lua(path: &str) -> bool {
    path.ends_with(".lua")
}

/// Checks each new file for which `is_script` holds, and stores it in `form`. `advice` goes with a script's error.
pub fn convert(
    edit: &mut Edit,
    launcher: &Abilities,
    form: ScriptForm,
    advice: LuaAdvice,
    is_script: impl Fn(&str) -> bool,
) -> Result<()> {
    if form != ScriptForm::Source {
        launcher.check_loads_our_bytecode().map_err(|error| error.in_file(edit.program()))?;
        if !cfg!(feature = "lua") {
            fail!(Unsupported, "this ingrain was built without Lua, and cannot compile scripts");
        }
    }
    edit.convert(is_script, |NewFile { path, source }, file| {
        convert_one(file, path, launcher, form).or_else(|complaint| {
            let is_utf16 = matches!(file, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
            let complaint = if is_utf16 { ":1: the file is UTF-16, and Lua needs UTF-8" } else { &complaint };
            fail!(Input, advice: advice.clone(), "{}{complaint}", source.display())
        })
    })
}

/// Returns the bytecode, unless the file is to stay as it is. An error is what Lua puts after the file's name.
pub fn convert_one(file: &[u8], path: &str, launcher: &Abilities, form: ScriptForm) -> Result<Option<Vec<u8>>, String> {
    let chunk = without_preamble(file);
    let is_bytecode = chunk.first() == Some(&ESCAPE);
    if is_bytecode && !launcher.may_load(chunk) {
        return Err(": is bytecode for another version of Lua than the program's".into());
    }
    #[cfg(feature = "lua")]
    if is_bytecode && launcher.check_loads_our_bytecode().is_err() {
        if super::chunk::compile(chunk, path, ScriptForm::Source).is_ok() {
            return Err(": is bytecode for another machine than the program's".into());
        }
    } else if launcher.is_lua54() {
        return super::chunk::compile(chunk, path, form);
    }
    let _ = (path, form);
    Ok(None)
}

/// Skips a BOM and a `#` line, as the launcher does. The newline stays, to keep line numbers, unless bytecode follows.
fn without_preamble(file: &[u8]) -> &[u8] {
    let text = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file);
    if !text.starts_with(b"#") {
        return text;
    }
    let rest = &text[text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())..];
    if rest.starts_with(&[b'\n', ESCAPE]) { &rest[1..] } else { rest }
}
