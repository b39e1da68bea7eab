//! An update of a Lua program treats new files as the build that made the program did.

use std::collections::HashSet;

use ingrain::toolkit::Edit;
use ingrain::{Glob, Globs, Input, Result, Update, fail};

use super::abilities::Abilities;
use super::advice::LuaAdvice;
use super::form::ScriptForm;
use super::paths::MAIN_SUFFIX;
use super::scripts::{self, is_lua};
use super::{libraries, settings};
use crate::recipe::NOTICES;

/// Returns `false`, and does nothing, if the bundle is not a Lua program's.
pub fn prepare(edit: &mut Edit, update: &Update) -> Result<bool> {
    let Some(main) = edit.old_setting(settings::MAIN).map(str::to_owned) else { return Ok(false) };
    select(edit, &update.inputs, &main)?;
    edit.kept.push(NOTICES);
    if edit.takes_away(&main) {
        fail!(Usage, "{}: cannot start without '{main}'; keep it, or give a new one", edit.program().display());
    }
    // A launcher of format 1 does not say which Lua it holds, and was never given bytecode.
    let Some(launcher) = Abilities::of(edit)? else { return Ok(true) };
    edit.warn(libraries::check(edit, &launcher));

    let forms = [ScriptForm::Source, ScriptForm::Bytecode, ScriptForm::Stripped];
    let stated = forms.into_iter().find(|form| edit.old_setting(settings::FORM) == Some(&format!("{form:?}")));
    let globs = edit.old_setting(settings::DATA).and_then(|list| serde_json::from_str::<Vec<String>>(list).ok());
    let globs: Vec<Glob> = globs.iter().flatten().map(|glob| glob.parse()).collect::<Result<_>>()?;
    let (form, data) = stated.map_or_else(|| inferred(edit, &launcher, &main), |form| (form, HashSet::new()));
    let globs = Globs::new(&globs);
    let is_script = |path: &str| path == main || (is_lua(path) && !globs.covers(path) && !data.contains(path));
    scripts::convert(edit, &launcher, form, LuaAdvice::Fix, is_script).map(|()| true)
}

/// Where a folder has MAIN's name, a new file of that name is MAIN, which is stored with a suffix.
fn select(edit: &mut Edit, inputs: &[Input], main: &str) -> Result<()> {
    let Some(name) = main.strip_suffix(MAIN_SUFFIX).filter(|name| edit.had_folder(name)) else {
        return edit.select(inputs, None);
    };
    // Another input may bring that folder, and a file cannot be selected beside a folder of its name.
    let renamed = |input: &Input| {
        let path = input.name.as_deref().or_else(|| input.path.file_name()?.to_str());
        if path == Some(name) && !input.path.is_dir() { Input::named(main, &input.path) } else { input.clone() }
    };
    edit.select(&inputs.iter().map(renamed).collect::<Vec<_>>(), None)?;
    edit.rename(name, main);
    Ok(())
}

/// For a program from ingrain 0.1, whose settings do not say: the form of its scripts, so that a stripped program gets
/// no source, and the paths of the new files that replace data. A file was data if the build left it as source among
/// bytecode, or if it does not compile.
fn inferred(edit: &Edit, launcher: &Abilities, main: &str) -> (ScriptForm, HashSet<String>) {
    let old = |path: &str| Some((edit.old_contents(path)?, path.to_owned()));
    let replaced: Vec<_> = edit.files().filter(|file| is_lua(file.path)).filter_map(|file| old(file.path)).collect();
    let is_compiled = |form: &ScriptForm| *form != ScriptForm::Source && launcher.check_loads_our_bytecode().is_ok();
    let form = old(main).iter().chain(&replaced).map(|(file, _)| ScriptForm::of(file)).find(is_compiled);
    let is_data = |(file, path): &(Vec<u8>, String)| match form {
        Some(_) => ScriptForm::of(file) == ScriptForm::Source,
        None => scripts::convert_one(file, path, launcher, ScriptForm::Source).is_err(),
    };
    (form.unwrap_or_default(), replaced.into_iter().filter(is_data).map(|(_, path)| path).collect())
}
