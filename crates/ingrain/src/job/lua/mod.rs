//! A standalone Lua program: a copy of a launcher, with scripts in its bundle.

mod abilities;
pub(crate) mod advice;
mod libraries;
mod paths;
pub(crate) mod platform;
mod scripts;
mod utf8;

use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use abilities::Abilities;
use paths::{makes_folder, mounted, split_main};
use scripts::is_lua;

use super::update::original::Original;
use super::update::{Update, bundle};
use crate::base::error::{Cannot, Error, ErrorKind, Result, fail};
use crate::base::message::{Message, OptionName, message};
use crate::base::progress::Progress;
use crate::bundle::Decoders;
use crate::bundle::rule::{Glob, Globs, Unmatched};
use crate::io::input::Input;
use crate::io::{host, output};
use crate::job::container::{Found, ItemKind};
use crate::job::launcher::{BUNDLE, HOOK_IO, ISOLATED, MAIN, OVERLAY};
use crate::job::lua::advice::LuaAdvice;
use crate::job::outputs::earlier;
use crate::job::report::Report;
use crate::select::{FilteredFolder, Member, Select, Selection};

/// From this many scripts that nobody named, some are likely to be tests, or another program's.
const MANY_SCRIPTS: usize = 50;

/// Writes a program that runs a Lua script, with the `.lua` files under that script's folder inside it.
///
/// ```no_run
/// let mut program = ingrain::LuaProgram::default();
/// program.main = "src/main.lua".into();
/// program.output = "app".into();
/// program.run("launcher".as_ref())?;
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
    /// The program to write.
    pub output: PathBuf,
    /// A folder whose files win over the packed ones when the program runs.
    pub overlay: Option<PathBuf>,
    /// Lets `dofile`, `loadfile`, `io.open` and `io.lines` see the packed files.
    pub hook_io: bool,
    /// Makes a program, and not an interpreter: it ignores `LUA_INIT`, `LUA_PATH` and `LUA_CPATH`, takes no module
    /// from the disk, and has its own name in `arg[0]`.
    pub isolated: bool,
    /// The `.lua` files that match are no scripts, so they are neither checked nor compiled.
    pub data: Vec<Glob>,
    /// Is given the bytes of each script. An error is what Lua puts after the file's name: `:3: reason`.
    #[allow(clippy::type_complexity, reason = "an alias would be one more public name")]
    pub check_syntax: Option<fn(&[u8]) -> Result<(), String>>,
    /// The same, but used only if the launcher holds Lua 5.4.
    #[doc(hidden)]
    pub check_as_lua54: Option<scripts::Check>,
    /// Each script is stored as the bytecode that this gives.
    #[doc(hidden)]
    pub compile_as_lua54: Option<scripts::Compile>,
    /// Advanced as the job runs.
    pub progress: Progress,
}

impl LuaProgram {
    /// Starts from a launcher that was built from the source that [`write_runtime`](crate::write_runtime) writes.
    pub fn run(&self, launcher: &Path) -> Result<Report> {
        let mut magic = [0; 2];
        if launcher.is_file() {
            let _reported_below = File::open(launcher).and_then(|mut file| file.read_exact(&mut magic));
        }
        let mut original = Original::open(launcher, Some(&self.output_for(&magic)))?;
        original
            .destination
            .spare(launcher, host::identity(launcher, &fs::metadata(launcher).cannot("read", launcher)?))?;
        original.mode = output::PROGRAM;
        self.fill(original)
    }

    /// The same for a launcher that is in memory.
    pub fn run_on(&self, launcher: &[u8]) -> Result<Report> {
        self.fill(Original::in_memory(&self.output, launcher, &self.output_for(launcher))?)
    }

    fn output_for(&self, launcher_start: &[u8]) -> PathBuf {
        if cfg!(windows) && launcher_start.starts_with(b"MZ") { self.output_on_windows() } else { self.output.clone() }
    }

    /// Windows starts no program that has no extension, so such a name gets `.exe`, as from a linker.
    #[doc(hidden)]
    pub fn output_on_windows(&self) -> PathBuf {
        let needs_extension = self.output.extension().is_none()
            && self.output != Path::new("-")
            && !self.output.to_string_lossy().ends_with(path::is_separator)
            && !host::names_a_stream(&self.output)
            && fs::metadata(&self.output).ok().is_none_or(|found| found.is_file() || found.is_dir());
        if needs_extension { self.output.with_extension("exe") } else { self.output.clone() }
    }

    fn fill(&self, mut original: Original) -> Result<Report> {
        // Walking the folder gives each script the name that it has on disk, so the main one must match.
        let main = host::as_stored(&self.main);
        let (folder, name) = split_main(&main)?;
        let mut inputs = self.inputs.iter().map(|input| mounted(input, folder)).collect::<Result<Vec<_>>>()?;
        // `bin/tool` often has its modules in `tool/`. As `tool.lua` it would hide `tool/init.lua`.
        let suffix = if inputs.iter().any(|input| makes_folder(input, name)) { ".main" } else { "" };
        let name = &*format!("{name}{suffix}");
        // A script named `-` is not standard input.
        inputs.push(Input::named(name, Path::new(".").join(&main)));

        let scripts = FilteredFolder { path: folder, is_wanted: is_lua };
        let outputs = earlier::own_outputs([&original.destination]);
        let mut selection = Selection::with_folder(Some(scripts), &inputs, &self.select, &outputs)?;
        if !selection.members.iter().any(|member| member.path == name) {
            let options = message!([OptionName::Include, " or ", OptionName::Exclude]);
            let message = message!(["is the script to run, and ", options, " leaves it out"]);
            return Err(Error::new(ErrorKind::Input, message).in_file(&self.main));
        }
        selection.warnings.extend(self.check_script_count(&selection, folder, &inputs));

        // Every key is set, since the launcher may be an earlier program with values of its own.
        let switch = |is_on| if is_on { "1" } else { "0" };
        let overlay = self.absolute_overlay()?;
        let settings =
            [(MAIN, name), (OVERLAY, &overlay), (HOOK_IO, switch(self.hook_io)), (ISOLATED, switch(self.isolated))];
        let update = Update {
            name: Some(BUNDLE.into()),
            select: self.select.clone(),
            clear: true,
            settings: settings.map(|(key, value)| (key.into(), value.into())).into(),
            ..Update::default()
        };
        let (mut found, abilities) = original.container.in_file(|| self.check_launcher(&update, &original))?;
        if self.isolated && original.container.in_file(|| utf8::lacks_manifest(&abilities.image))? {
            original.container.in_file(|| original.check_is_unsigned())?;
            original.container = original.container.in_file(|| utf8::with_manifest(&original.container))?;
            found = update.choose(&original)?;
        }
        original.container.progress = self.progress.clone();
        selection.warnings.extend(libraries::check(&selection.members, &abilities));

        selection.warnings.extend(self.check_data_is_used(&selection, &inputs)?);
        let data = Globs::new(&self.data);
        let is_script =
            |member: &Member| member.path == name || (is_lua(&member.path) && data.covering(&member.path).is_empty());
        let mut bytecode = None;
        let check = self.check_syntax.or(self.check_as_lua54.filter(|_| abilities.is_lua54));
        match (self.compile_as_lua54, check) {
            _ if self.select.dry_run => {}
            (Some(compile), _) => bytecode = Some(scripts::compile(&mut selection.members, &is_script, compile)?),
            (None, Some(check)) => scripts::check(&selection.members, &is_script, check)?,
            (None, None) => {}
        }
        let mut report = original.container.in_file(|| bundle::store(&update, &original, &found, selection))?;
        bytecode.into_iter().for_each(|bytecode| bytecode.restore_sources(&mut report.dependencies));
        Ok(report)
    }

    /// `inputs` are those that the user named.
    fn check_script_count(&self, selection: &Selection, folder: &Path, inputs: &[Input]) -> Option<Message> {
        let is_named = |source: &Path| inputs.iter().any(|input| source.starts_with(&input.path));
        let count = selection.members.iter().filter(|member| !is_named(member.source_path())).count();
        let fact = format!("took {count} more .lua files from under {}, the script's folder; ", folder.display());
        (count >= MANY_SCRIPTS && self.select.include.is_empty())
            .then(|| message!([fact, OptionName::Include, " and ", OptionName::Exclude, " choose among them"]))
    }

    fn check_data_is_used(&self, selection: &Selection, inputs: &[Input]) -> Result<Vec<Message>> {
        let paths = || selection.paths().filter(|path| is_lua(path));
        Ok(Unmatched::explain(&Unmatched::among(OptionName::Data, &self.data, paths()), paths(), inputs))
    }

    /// The launcher's bundle, in each slice, and what the launcher can do.
    fn check_launcher(&self, update: &Update, original: &Original) -> Result<(Vec<Found>, Abilities)> {
        let found = match update.choose(original) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            found => found?,
        };
        if !found.first().is_some_and(|found| found.kind == ItemKind::Bundle && found.site.is_some()) {
            fail!(
                NotFound,
                advice: LuaAdvice::BuildLauncher,
                "is not a Lua launcher, which is a program with a bundle named {BUNDLE}"
            );
        }
        self.check_launcher_decodes(&found)?;
        let abilities = Abilities::of(&original.container, &found)?;
        if self.isolated && !abilities.isolates {
            fail!(Unsupported, advice: LuaAdvice::BuildLauncher, "is a launcher from before programs could be isolated");
        }
        if self.compile_as_lua54.is_some() {
            abilities.check_loads_bytecode()?;
        }
        Ok((found, abilities))
    }

    fn check_launcher_decodes(&self, found: &[Found]) -> Result<()> {
        for decoders in found.iter().filter_map(|found| Some(Decoders(found.site.as_ref()?.anchor.decoders))) {
            let Some(codec) = decoders.first_missing(&self.select.compress) else { continue };
            let available = decoders.c_decoders().next().map(|(other, _)| other.name.to_owned());
            let library = codec.codec().and_then(|codec| Some(codec.c_decoder.as_ref()?.link_flag));
            fail!(
                Unsupported,
                advice: LuaAdvice::MatchLauncher { codec: codec.to_string(), library, available },
                "the launcher cannot decompress {codec}"
            );
        }
        Ok(())
    }

    /// Empty if there is none. Links are not resolved, so that the program follows one that changes.
    fn absolute_overlay(&self) -> Result<String> {
        let Some(overlay) = &self.overlay else { return Ok(String::new()) };
        let wrong = |why: &str| ErrorKind::Input.because(why).in_file(overlay);
        if overlay.exists() && !overlay.is_dir() {
            let message = message!(["is not a folder, as ", OptionName::Overlay, " needs"]);
            return Err(Error::new(ErrorKind::Input, message).in_file(overlay));
        }
        let absolute = path::absolute(host::without_verbatim_prefix(overlay))
            .cannot("read", overlay)?
            .into_os_string()
            .into_string();
        absolute.map_err(|_| wrong("the overlay's full path is not UTF-8; move or rename it"))
    }
}
