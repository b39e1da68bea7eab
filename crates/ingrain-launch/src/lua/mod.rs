//! A one-file Lua program: a copy of a launcher, with scripts in its bundle.

mod abilities;
pub mod advice;
#[cfg(feature = "lua")]
mod chunk;
mod form;
mod launcher;
mod libraries;
#[cfg(feature = "lua")]
mod modules;
mod paths;
#[cfg(feature = "lua")]
mod recipe;
mod scripts;
mod settings;
pub mod update;

use std::fs;
use std::path::{self, Path, PathBuf};

use abilities::Abilities;
use advice::LuaAdvice;
pub use form::ScriptForm;
use ingrain::toolkit::{Cannot, Edit, MAKER, Template, as_stored};
use ingrain::{Error, ErrorKind, Glob, Globs, Input, Message, OptionName, Progress, Report, Result, Select, Update};
use ingrain::{fail, message, without_verbatim_prefix};
pub use launcher::Launcher;
use paths::{MAIN_SUFFIX, makes_folder, mounted, split_main};
use scripts::is_lua;

use crate::compiler::TARGET;
use crate::recipe::{NOTICES, Observer};

/// The name of the bundle that holds the scripts.
const BUNDLE: &str = "scripts";
/// From this many scripts that nobody named, some are likely to be tests, or another program's.
const MANY_SCRIPTS: usize = 50;

/// Writes a program that runs a Lua script, with the `.lua` files under that script's folder inside it.
///
/// ```no_run
/// let mut program = ingrain_launch::LuaProgram::default();
/// program.main = "src/main.lua".into();
/// program.output = "app".into();
/// program.run(&|event| eprintln!("{event:?}"))?;
/// # Ok::<(), ingrain::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LuaProgram {
    /// The script to run.
    pub main: PathBuf,
    /// More files and folders. One with no name keeps its path relative to the script's folder.
    pub inputs: Vec<Input>,
    /// Which of all these files to take, and how to store them.
    pub select: Select,
    /// The program to write. See [`LuaProgram::output_path`].
    pub output: PathBuf,
    /// The interpreter that the program is a copy of.
    pub launcher: Launcher,
    /// Source or bytecode.
    pub form: ScriptForm,
    /// A folder whose files win over the packed ones when the program runs.
    pub overlay: Option<PathBuf>,
    /// Lets `dofile`, `loadfile` and the `io` library see the packed files.
    pub hook_io: bool,
    /// Makes a program, and not an interpreter: it ignores `LUA_INIT`, `LUA_PATH` and `LUA_CPATH`, takes no module
    /// from the disk, and has its own name in `arg[0]`.
    pub isolated: bool,
    /// The `.lua` files that match are no scripts, so they are neither checked nor compiled.
    pub data: Vec<Glob>,
    /// Advanced as the job runs.
    pub progress: Progress,
}

impl LuaProgram {
    /// The file that is written: `output`, with `.exe` if it is for Windows and has no extension.
    pub fn output_path(&self) -> Result<PathBuf> {
        let is_for_windows = self.launcher.is_named_for_windows()?;
        Ok(if is_for_windows { Template::name_on_windows(&self.output) } else { self.output.clone() })
    }

    /// `observer` is told how compiling a launcher goes, if that is needed.
    pub fn run(&self, observer: Observer) -> Result<Report> {
        // Check the inputs first: compiling a launcher can take minutes.
        let output = self.output_path()?;
        // Walking the folder gives each script the name that it has on disk, so the main one must match.
        let main = as_stored(&self.main);
        let (folder, name) = split_main(&main)?;
        let mut inputs = self.inputs.iter().map(|input| mounted(input, folder)).collect::<Result<Vec<_>>>()?;
        for input in inputs.iter().filter(|input| input.path != Path::new("-")) {
            fs::metadata(&input.path).cannot("read", &input.path)?;
        }
        let name = format!("{name}{}", if inputs.iter().any(|it| makes_folder(it, name)) { MAIN_SUFFIX } else { "" });
        // A script named `-` is not standard input.
        inputs.push(Input::named(&name, Path::new(".").join(&main)));
        let settings = self.settings(&name)?;

        let mut template = self.launcher.open(&output, observer)?;
        if self.isolated {
            template.use_utf8()?;
        }
        let mut update = Update::default();
        (update.name, update.clear) = (Some(BUNDLE.into()), true);
        (update.select, update.progress) = (self.select.clone(), self.progress.clone());
        let report = template.fill(&update, |edit| {
            let launcher = check_launcher(edit).map_err(|error| error.in_file(edit.program()))?;
            edit.settings = settings;
            edit.kept.push(NOTICES);
            edit.select(&inputs, Some((folder, is_lua)))?;
            if edit.files().all(|file| file.path != name) {
                let options = message!([OptionName("include"), " or ", OptionName("exclude")]);
                let message = message!(["is the script to run, and ", options, " leaves it out"]);
                return Err(Error::new(ErrorKind::Input, message).in_file(&self.main));
            }
            edit.warn(self.check_output_name(&output)?);
            edit.warn(self.check_script_count(edit, folder, &inputs));
            edit.warn(libraries::check(edit, &launcher));
            edit.warn_of_unused(OptionName("data"), &self.data, &inputs, is_lua);
            let data = Globs::new(&self.data);
            let is_script = |path: &str| path == name || (is_lua(path) && !data.covers(path));
            scripts::convert(edit, &launcher, self.form, LuaAdvice::FixOrExclude, is_script)
        })?;
        report.ok_or_else(|| {
            let fact = format!("is not a Lua launcher, which is a program with a bundle named {BUNDLE}");
            let error = Error::new(ErrorKind::NotFound, message!(advice: LuaAdvice::BuildLauncher, [fact]));
            error.in_file(if let Launcher::File(path) = &self.launcher { path } else { &output })
        })
    }

    /// Every key is set, since the launcher may be an earlier program with values of its own.
    fn settings(&self, main: &str) -> Result<Vec<(String, String)>> {
        let data: Vec<_> = self.data.iter().map(Glob::to_string).collect();
        let pairs = [
            (MAKER, env!("CARGO_PKG_NAME").into()),
            (settings::MAIN, main.to_owned()),
            (settings::OVERLAY, self.overlay.as_deref().map(absolute_overlay).transpose()?.unwrap_or_default()),
            (settings::HOOK_IO, u8::from(self.hook_io).to_string()),
            (settings::ISOLATED, u8::from(self.isolated).to_string()),
            (settings::FORM, format!("{:?}", self.form)),
            (settings::DATA, serde_json::Value::from(data).to_string()),
        ];
        Ok(pairs.map(|(key, value)| (key.to_owned(), value)).into())
    }

    fn check_output_name(&self, output: &Path) -> Result<Option<Message>> {
        let (name, extension) = (output.display(), output.extension().unwrap_or_default().to_string_lossy());
        Ok(match self.launcher.is_named_for_windows()? {
            _ if matches!(self.launcher, Launcher::File(_)) => None,
            false if extension.eq_ignore_ascii_case("exe") => {
                Some(message!([format!("{name} is not a Windows program; "), TARGET, " x86_64-windows-gnu makes one"]))
            }
            // What looks like an extension is the end of a version.
            true if extension.starts_with(|letter: char| letter.is_ascii_digit()) => {
                Some(message!("Windows will not start {name}; end its name in .exe"))
            }
            _ => None,
        })
    }

    /// `inputs` are those that the user named.
    fn check_script_count(&self, edit: &Edit, folder: &Path, inputs: &[Input]) -> Option<Message> {
        let named: Vec<_> = inputs.iter().map(|input| input.path.strip_prefix(".").unwrap_or(&input.path)).collect();
        let count = edit.files().filter(|file| !named.iter().any(|path| file.source.starts_with(path))).count();
        let fact = format!("took {count} more .lua files from under {}, the script's folder; ", folder.display());
        (count >= MANY_SCRIPTS && self.select.include.is_empty())
            .then(|| message!([fact, OptionName("include"), " and ", OptionName("exclude"), " choose among them"]))
    }
}

fn check_launcher(edit: &Edit) -> Result<Abilities> {
    if let Some((codec, library, available)) = edit.missing_decoder() {
        let advice = LuaAdvice::MatchLauncher { codec: codec.to_string(), library, available };
        fail!(Unsupported, advice: advice, "the launcher cannot decompress {codec}");
    }
    let Some(abilities) = Abilities::of(edit)? else {
        fail!(Unsupported, advice: LuaAdvice::BuildLauncher, "is not a Lua launcher, or is one that is too old")
    };
    Ok(abilities)
}

/// Links are not resolved, so that the program follows one that changes.
fn absolute_overlay(overlay: &Path) -> Result<String> {
    if overlay.exists() && !overlay.is_dir() {
        fail!(Input, [format!("{}: is not a folder, as ", overlay.display()), OptionName("overlay"), " needs"]);
    }
    let absolute = path::absolute(without_verbatim_prefix(overlay)).cannot("read", overlay)?;
    let wrong = || ErrorKind::Input.because("the overlay's full path is not UTF-8; move or rename it").in_file(overlay);
    absolute.into_os_string().into_string().map_err(|_| wrong())
}
