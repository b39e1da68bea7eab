//! A standalone Lua program: a copy of a launcher, with scripts in its bundle.

use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Component, Path, PathBuf};
use std::sync::Mutex;

use super::update::original::Original;
use super::update::{Update, bundle};
use crate::base::advice::Advice;
use crate::base::error::{Cannot, Error, ErrorKind, Result, fail};
use crate::base::message::{OptionName, message};
use crate::base::progress::Progress;
use crate::base::threads;
use crate::bundle::Decoders;
use crate::io::input::Input;
use crate::io::{host, output};
use crate::job::container::{Found, ItemKind};
use crate::job::launcher::{BUNDLE, HOOK_IO, MAIN, OVERLAY};
use crate::job::outputs::earlier;
use crate::job::outputs::links::folder_of;
use crate::job::report::Report;
use crate::select::{FilteredFolder, Member, Origin, Select, Selection};

/// The fewest scripts for which starting a thread saves time.
const FILES_PER_THREAD: usize = 16;
const MAX_THREADS: usize = 4;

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
    /// Is given the bytes of each script. An error is what Lua puts after the file's name: `:3: reason`.
    #[allow(clippy::type_complexity, reason = "an alias would be one more public name")]
    pub check_syntax: Option<fn(&[u8]) -> Result<(), String>>,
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

    /// Windows starts no program that has no extension, so there it gets `.exe`, as from a linker.
    fn output_for(&self, launcher_start: &[u8]) -> PathBuf {
        let needs_extension = cfg!(windows)
            && launcher_start.starts_with(b"MZ")
            && self.output.extension().is_none()
            && self.output != Path::new("-")
            && !self.output.to_string_lossy().ends_with(path::is_separator)
            && !host::names_a_stream(&self.output);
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
        let selection = Selection::with_folder(Some(scripts), &inputs, &self.select, &outputs)?;
        if !selection.members.iter().any(|member| member.path == name) {
            let options = message!([OptionName::Include, " or ", OptionName::Exclude]);
            let message = message!(["is the script to run, and ", options, " leaves it out"]);
            return Err(Error::new(ErrorKind::Input, message).in_file(&self.main));
        }
        if let Some(check) = self.check_syntax.filter(|_| !self.select.dry_run) {
            check_scripts(&selection.members, name, check)?;
        }

        // Every key is set, since the launcher may be an earlier program with values of its own.
        let hook_io = if self.hook_io { "1" } else { "0" };
        let settings = [(MAIN, name), (OVERLAY, &self.absolute_overlay()?), (HOOK_IO, hook_io)];
        let update = Update {
            name: Some(BUNDLE.into()),
            select: self.select.clone(),
            clear: true,
            settings: settings.map(|(key, value)| (key.into(), value.into())).into(),
            ..Update::default()
        };
        original.container.progress = self.progress.clone();
        original.container.in_file(|| {
            let found = match update.choose(&original) {
                Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                found => found?,
            };
            if !found.first().is_some_and(|found| found.kind == ItemKind::Bundle && found.site.is_some()) {
                fail!(
                    NotFound,
                    advice: BuildLauncher,
                    "is not a Lua launcher, which is a program with a bundle named {BUNDLE}"
                );
            }
            self.check_launcher_decodes(&found)?;
            bundle::store(&update, &original, &found, selection)
        })
    }

    fn check_launcher_decodes(&self, found: &[Found]) -> Result<()> {
        for decoders in found.iter().filter_map(|found| Some(Decoders(found.site.as_ref()?.anchor.decoders))) {
            let mut codecs = self.select.compress.iter().map(|rule| rule.value.encoding);
            let Some(codec) = codecs.find(|codec| !decoders.contains(*codec)) else { continue };
            let available = decoders.c_decoders().next().map(|(other, _)| other.name.to_owned());
            let library = codec.codec().and_then(|codec| Some(codec.c_decoder.as_ref()?.link_flag));
            fail!(
                Unsupported,
                advice: MatchLauncher { codec: codec.to_string(), library, available },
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

fn is_lua(path: &str) -> bool {
    path.ends_with(".lua")
}

/// The script's folder, and its path in the bundle.
fn split_main(main: &Path) -> Result<(&Path, &str)> {
    let wrong = |why: &str| ErrorKind::Input.because(why).in_file(main);
    if !fs::metadata(main).cannot("read", main)?.is_file() {
        return Err(wrong("is a folder or a stream; name the file that holds the script to run"));
    }
    let name = main.file_name().and_then(|name| name.to_str());
    Ok((folder_of(main), name.ok_or_else(|| wrong("the name is not UTF-8; rename it"))?))
}

/// Gives an input with no name the path that it has in `folder`.
fn mounted(input: &Input, folder: &Path) -> Result<Input> {
    if input.name.is_some() || input.is_stdin() {
        return Ok(input.clone());
    }
    let path = &host::as_stored(&input.path);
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
        return Err(error.advising(Advice::MountInput { input: path.clone() }).in_file(path));
    };
    let parts: Option<Vec<_>> = rest.iter().map(|part| part.to_str()).collect();
    let parts = parts.ok_or_else(|| ErrorKind::Input.because("the name is not UTF-8; rename it").in_file(path))?;
    Ok(Input::named(parts.join("/"), path))
}

/// Whether the input puts a folder of this name at the top of the bundle.
fn makes_folder(input: &Input, name: &str) -> bool {
    let mount = input.name.as_deref().unwrap_or_default();
    let parts: Vec<_> = mount.split('/').filter(|part| !["", "."].contains(part)).collect();
    match parts[..] {
        [] => input.path.join(name).is_dir(),
        [only] => only == name && (mount.ends_with('/') || input.path.is_dir()),
        [first, ..] => first == name,
    }
}

/// Reports the first faulty script in the bundle's order, whichever thread meets one first.
fn check_scripts(members: &[Member], main: &str, check: fn(&[u8]) -> Result<(), String>) -> Result<()> {
    let is_script = |member: &&Member| member.path == main || is_lua(&member.path);
    // A stream can be read only once.
    let scripts = members.iter().filter(|member| matches!(member.origin, Origin::File(_))).filter(is_script);
    let count = threads::available((scripts.clone().count() / FILES_PER_THREAD).min(MAX_THREADS));
    let faults = Mutex::new(Vec::new());
    threads::share(scripts.enumerate(), count, |scripts| {
        for (position, member) in scripts {
            let path = member.source_path();
            let text = fs::read(path).cannot("read", path)?;
            let complaint = match check(&text) {
                Ok(()) => continue,
                Err(_) if matches!(text[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => {
                    ":1: the file is UTF-16, and Lua needs UTF-8".to_owned()
                }
                Err(complaint) => complaint,
            };
            threads::lock(&faults).push((position, path.strip_prefix(".").unwrap_or(path), complaint));
            break;
        }
        Ok(())
    })?;
    match threads::lock(&faults).iter().min() {
        Some((_, path, complaint)) => fail!(Input, advice: FixOrExclude, "{}{complaint}", path.display()),
        None => Ok(()),
    }
}
