//! Any built program, with its libraries and data, as one file.
//!
//! - `binary` reads a program or library, and `disk` follows paths through a system's root folder.
//! - `layout` gives each input its path in the bundle.
//! - `linux` and `windows` add the libraries, which `search` finds for Linux. `contents` collects all.
//! - `launcher` gives the stub and the interception library, which `recipe` compiles.

pub(crate) mod advice;
mod binary;
mod contents;
mod disk;
mod launcher;
mod layout;
mod linux;
mod program;
mod recipe;
mod search;
pub(crate) mod update;
mod windows;

use std::fs;
use std::path::PathBuf;

use ingrain::toolkit::{Cannot, Edit, Template, is_same_file};
use ingrain::{Glob, Globs, Input, OptionName, Progress, Report, Result, Rule, Select, Update, fail, message};

use crate::recipe::{NOTICES, Observer};
use contents::Contents;
use disk::Disk;
use launcher::Launcher;
use layout::Layout;
use program::{Kind, Program};

/// The bundle's subtrees: for the root folder, for the working folder, and for ingrain's own files.
const ROOT: &str = ".root";
const WORKING: &str = ".cwd";
const OWN: &str = ".ingrain";
/// Stands for the program's own folder.
const APP: &str = "{app}";

const HOST: OptionName = OptionName("host");
const LIBRARY_PATH: OptionName = OptionName("library_path");
const SYSROOT: OptionName = OptionName("sysroot");

/// Writes a built program, the libraries that it needs and its data as one program.
///
/// ```no_run
/// let mut wrap = ingrain_launch::Wrap::default();
/// wrap.program = ingrain::Input::new("/usr/bin/git");
/// wrap.output = "git".into();
/// wrap.inputs.push(ingrain::Input::new("/usr/lib/git-core"));
/// wrap.run(&|_| {})?;
/// # Ok::<(), ingrain::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Wrap {
    /// The Linux or Windows program to run.
    pub program: Input,
    /// More files and folders. The program finds an absolute one where it was, and relative ones in a folder of its
    /// own, as they lay beside each other. An input's name is its path in the bundle.
    pub inputs: Vec<Input>,
    /// Which of the inputs' files to take, and how to store all files. Without a rule, they are compressed with zstd.
    pub select: Select,
    /// The program to write.
    pub output: PathBuf,
    /// They go before the caller's arguments. `{app}` stands for the program's own folder.
    pub arguments: Vec<String>,
    /// Variables as `NAME=VALUE`, which replace the caller's. `{app}` is as in `arguments`.
    pub env: Vec<String>,
    /// Folders that are searched first for libraries.
    pub library_path: Vec<PathBuf>,
    /// Libraries whose names match come from the machine that the output runs on.
    pub host: Vec<Glob>,
    /// Absolute paths and libraries are looked up under this folder.
    pub sysroot: Option<PathBuf>,
    /// The output unpacks into the cache, and runs the program there. Windows, static and Go programs always do.
    pub unpack: bool,
    /// Trains a dictionary on the small files, and stores it once.
    pub dictionary: bool,
    /// Where to write a Make rule that lists the inputs.
    pub depfile: Option<PathBuf>,
    /// More files for that rule.
    pub dependencies: Vec<PathBuf>,
    /// The command of a compiler that takes GCC's flags, to compile the launcher with.
    pub cc: Option<String>,
    /// Advanced as the job runs.
    pub progress: Progress,
}

impl Wrap {
    /// Writes the output whole, or not at all. `observer` hears of the compiler, if one is needed.
    pub fn run(&self, observer: Observer) -> Result<Report> {
        let disk = Disk::new(self.sysroot.as_deref())?;
        self.check_options(&disk)?;
        let program = Program::read(&self.program, &disk)?;
        // Check the inputs first: compiling a launcher can take a minute.
        let layout = Layout::new(self, &program, &disk, 0)?;
        let output =
            if program.is_for_windows() { Template::name_on_windows(&self.output) } else { self.output.clone() };
        if self.dependencies.iter().chain([&program.source]).any(|input| is_same_file(input, &output)) {
            fail!(Conflict, "{}: is an input too; name another output", output.display());
        }

        let launcher = Launcher::for_program(&program, self.cc.as_deref(), observer)?;
        let mut template = Template::in_memory(&launcher.stub, &output)?;
        if program.is_for_windows() {
            template.take_after(&program.source)?;
        }
        let mut update = Update::default();
        update.clear = true;
        update.progress = self.progress.clone();
        update.select = self.select.clone();
        update.select.compress.insert(0, Rule::all("zstd".parse()?));

        let scratch = tempfile::TempDir::with_prefix("ingrain-wrap-").cannot("write in", std::env::temp_dir())?;
        let (mut reasons, mut rule) = (Vec::new(), None);
        let report = template.fill(&update, |edit| {
            if let Some((codec, ..)) = edit.missing_decoder() {
                fail!(Unsupported, [OptionName("compress"), format!(" names {codec}; a wrapped program reads zstd")]);
            }
            let mut contents = self.gather(edit, layout, &program, &disk, &launcher)?;
            let notices = edit.old_contents(NOTICES).map(|text| (NOTICES, text, "the licences of ingrain's code"));
            let library = launcher.library.clone().map(|bytes| ("wrap.so", bytes, "serves the packed files"));
            for (name, bytes, reason) in notices.into_iter().chain(library) {
                let source = scratch.path().join(name);
                fs::write(&source, bytes).cannot("write", &source)?;
                contents.add(format!("{OWN}/{name}"), source, reason.into());
            }
            self.describe(&mut contents, &program);
            reasons = contents.store(edit)?;
            if self.dictionary && !edit.train_dictionary()? {
                let reason = " has no effect: too few small files are compressed to train one on";
                edit.warn([message!([OptionName("dictionary"), reason])]);
            }
            let typed: Vec<_> = self.inputs.iter().chain([&self.program]).map(|input| input.path.clone()).collect();
            for depfile in self.depfile.iter().filter(|_| !self.select.dry_run) {
                rule = Some(edit.write_rule(depfile, scratch.path(), &typed, &self.dependencies)?);
            }
            Ok(())
        })?;
        rule.map(|rule| rule.commit()).transpose()?;
        let Some(mut report) = report else { fail!(Unsupported, "the compiler left the launcher's bundle out") };
        // The notices have only moved.
        report.choices.retain(|choice| choice.is_taken || choice.path != NOTICES);
        for choice in &mut report.choices {
            choice.reason = choice.reason.replace(&*scratch.path().to_string_lossy(), "ingrain");
            let why = reasons.binary_search_by(|(path, _)| path.cmp(&choice.path)).map(|at| &reasons[at].1);
            choice.reason = why.map_or_else(|_| choice.reason.clone(), |why| format!("{why}; {}", choice.reason));
        }
        Ok(report)
    }

    fn check_options(&self, disk: &Disk) -> Result<()> {
        for folder in &self.library_path {
            fs::read_dir(disk.locate(folder)?).cannot("read", folder)?;
        }
        if let Some(wrong) = self.env.iter().find(|variable| variable.find('=').is_none_or(|at| at == 0)) {
            fail!(Usage, [OptionName("env"), format!(" takes NAME=VALUE, and not '{wrong}'")]);
        }
        Ok(())
    }

    /// Selects the inputs' files, and finds what they need. A library beside the inputs widens their folder, which
    /// changes every path in it, so that starts the work again.
    fn gather(
        &self,
        edit: &mut Edit,
        mut layout: Layout,
        program: &Program,
        disk: &Disk,
        launcher: &Launcher,
    ) -> Result<Contents> {
        let mut widening = 0;
        loop {
            let mut contents = Contents::select(edit, layout, program, self)?;
            if self.unpacks(program) {
                contents.check_all_is_in_own_folder(program)?;
            }
            let levels = match &program.kind {
                Kind::Windows(_) => windows::add_libraries(self, program, disk, &mut contents).map(|()| 0)?,
                Kind::Linux(elf) => linux::add_libraries(self, elf, disk, launcher, &mut contents)?,
            };
            if levels == 0 {
                return Ok(contents);
            }
            widening += levels;
            layout = Layout::new(self, program, disk, widening)?;
        }
    }

    fn excludes(&self, path: &str) -> bool {
        Globs::new(&self.select.exclude).covers(path)
    }

    fn takes(&self, path: &str) -> bool {
        let include = &self.select.include;
        !self.excludes(path) && (include.is_empty() || Globs::new(include).covers(path))
    }

    fn unpacks(&self, program: &Program) -> bool {
        self.unpack || program.why_unpacked().is_some()
    }

    /// Adds the settings that every stub reads.
    fn describe(&self, contents: &mut Contents, program: &Program) {
        // The cache keeps a few versions under each name. So the name stays through rebuilds, yet tells apart the many
        // programs that are all `python3`.
        let Layout { program: path, closed, .. } = &contents.layout;
        let identity = (path, &self.arguments, &self.env, closed);
        let hash = blake3::hash(format!("{identity:?}").as_bytes()).to_hex();
        let name: String = disk::name_of(path).chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        contents.set("name", format!("ingrain-{name}-{}", &hash[..8]));
        contents.set("program", contents.layout.program.clone());
        if self.unpacks(program) {
            contents.set("unpack", contents.layout.program_file.clone());
        }
        let values = self.env.iter().filter_map(|variable| Some(variable.split_once('=')?.1));
        for value in self.arguments.iter().map(String::as_str).chain(values) {
            let path = value.strip_prefix("{app}/").and_then(|path| layout::follow("", path).ok());
            let is_absent = |path: &String| !contents.files.keys().any(|file| disk::is_under(file, path));
            if path.filter(|path| !path.contains([':', ';', '{', ' '])).is_some_and(|path| is_absent(&path)) {
                contents.warnings.push(message!("{value} names no packed file"));
            }
        }
        self.arguments.iter().for_each(|argument| contents.set("arg", argument.clone()));
        self.env.iter().for_each(|variable| contents.set("env", variable.clone()));
    }
}
