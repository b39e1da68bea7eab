//! Checks a Lua program's scripts, or turns them into bytecode.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

use tempfile::TempDir;

use crate::base::error::{Cannot, Result, fail};
use crate::base::threads;
use crate::io::source::Source;
use crate::job::lua::advice::LuaAdvice;
use crate::select::{Member, Origin};

/// The fewest scripts for which starting a thread saves time.
const FILES_PER_THREAD: usize = 16;
const MAX_THREADS: usize = 4;

/// Is given a script. An error is what Lua puts after the file's name: `:3: reason`.
pub type Check = fn(&[u8]) -> Result<(), String>;
/// Is given a script and its path in the bundle, and fails in the same way.
pub type Compile = fn(&[u8], &str) -> Result<Vec<u8>, String>;

pub(super) fn is_lua(path: &str) -> bool {
    path.ends_with(".lua")
}

/// Says which of a program's files are scripts.
pub(super) type IsScript<'a> = &'a dyn Fn(&Member) -> bool;

pub(super) fn check(members: &[Member], is_script: IsScript, check: Check) -> Result<()> {
    // A stream can be read only once.
    let files = members.iter().filter(|member| matches!(member.origin, Origin::File(_)) && is_script(member));
    for_each(&files.collect::<Vec<_>>(), |_, text| Ok(check(text)))
}

/// The files that stand in for the scripts, until this is dropped.
pub(super) struct Bytecode {
    _folder: TempDir,
    /// The script of each.
    sources: HashMap<PathBuf, PathBuf>,
}

impl Bytecode {
    pub fn restore_sources(mut self, dependencies: &mut [PathBuf]) {
        for path in dependencies {
            if let Some(source) = self.sources.remove(path) {
                *path = source;
            }
        }
    }
}

/// Points each script among `members` to its bytecode.
pub(super) fn compile(members: &mut [Member], is_script: IsScript, compile: Compile) -> Result<Bytecode> {
    let folder = TempDir::with_prefix("ingrain-bytecode-").cannot("write in", env::temp_dir())?;
    let path_of = |position: usize| folder.path().join(position.to_string());
    let scripts: Vec<_> = members.iter().filter(|member| is_script(member)).collect();
    for_each(&scripts, |position, text| match compile(text, &scripts[position].path) {
        Ok(bytecode) => fs::write(path_of(position), bytecode).cannot("write", path_of(position)).map(Ok),
        Err(complaint) => Ok(Err(complaint)),
    })?;

    let mut sources = HashMap::new();
    for (position, member) in members.iter_mut().filter(|member| is_script(member)).enumerate() {
        let path = path_of(position);
        let mut bytecode = Source::unstamped(path.clone());
        bytecode.stamp(&fs::metadata(&path).cannot("read", &path)?);
        sources.insert(path, member.source_path().to_owned());
        member.origin = Origin::File(bytecode);
    }
    Ok(Bytecode { _folder: folder, sources })
}

/// Gives `load` each script's position and text. Reports the first that Lua refuses, whichever thread meets one first.
fn for_each(scripts: &[&Member], load: impl Fn(usize, &[u8]) -> Result<Result<(), String>> + Sync) -> Result<()> {
    let count = threads::available((scripts.len() / FILES_PER_THREAD).min(MAX_THREADS));
    let faults = Mutex::new(Vec::new());
    threads::share(scripts.iter().enumerate(), count, |scripts| -> Result<()> {
        for (position, member) in scripts {
            let text = read(member)?;
            let complaint = match load(position, &text)? {
                Ok(()) => continue,
                Err(_) if matches!(text[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => {
                    ":1: the file is UTF-16, and Lua needs UTF-8".to_owned()
                }
                Err(complaint) => complaint,
            };
            threads::lock(&faults).push((position, as_typed(member.source_path()), complaint));
            break;
        }
        Ok(())
    })?;
    match threads::lock(&faults).iter().min() {
        Some((_, path, complaint)) => fail!(Input, advice: LuaAdvice::FixOrExclude, "{}{complaint}", path.display()),
        None => Ok(()),
    }
}

fn read(script: &Member) -> Result<Vec<u8>> {
    let path = script.source_path();
    let Origin::Stream(stream) = &script.origin else { return fs::read(path).cannot("read", path) };
    let mut text = Vec::new();
    stream.open()?.read_to_end(&mut text).cannot("read", path)?;
    Ok(text)
}

pub(super) fn as_typed(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
