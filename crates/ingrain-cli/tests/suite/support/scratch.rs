//! A folder to work in, and commands that run there.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::SystemTime;

use tempfile::TempDir;

const INGRAIN: &str = env!("CARGO_BIN_EXE_ingrain");

/// Bytes that don't compress, and are the same for the same seed.
pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

pub struct Scratch {
    folder: TempDir,
    /// Folders that are searched even before that of the binary under test.
    pub(super) first_on_path: Vec<PathBuf>,
    /// The PATH of the case that made this folder.
    tools: OsString,
    pub(super) environment: Vec<(&'static str, OsString)>,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("ingrain-test-").tempdir().unwrap();
        Self { folder, first_on_path: Vec::new(), tools: super::tools::path(), environment: Vec::new() }
    }

    /// The top of the checkout, for examples and docs.
    pub fn repository() -> &'static Path {
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = fs::File::create(&path).unwrap();
        file.write_all(contents.as_ref()).unwrap();
        // A process that another case is starting may hold a copy of the descriptor, and until it lets go, running
        // the file fails with ETXTBSY. The copy also holds the lock, so locking again waits for it.
        if [&b"\x7fELF"[..], b"#!"].iter().any(|magic| contents.as_ref().starts_with(magic)) {
            file.lock().unwrap();
            drop(file);
            fs::File::open(path).unwrap().lock_shared().unwrap();
        }
    }

    /// A file of zeros that takes no room on the disk.
    pub fn sparse(&self, name: &str, len: u64) {
        fs::File::create(self.path(name)).unwrap().set_len(len).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(&name)).unwrap_or_else(|error| panic!("{}: {error}", name.as_ref().display()))
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn size(&self, name: &str) -> u64 {
        fs::metadata(self.path(name)).unwrap().len()
    }

    /// A command that runs here. `ingrain` is on its PATH, and is the binary under test.
    pub fn command(&self, program: &str) -> Command {
        let folders = self
            .first_on_path
            .iter()
            .cloned()
            .chain(Path::new(INGRAIN).parent().map(Path::to_owned))
            .chain(std::env::split_paths(&self.tools));
        let mut command =
            Command::new(if program == "ingrain" && self.first_on_path.is_empty() { INGRAIN } else { program });
        command.current_dir(self.folder.path()).stdin(Stdio::null()).envs(self.environment.clone());
        command.env("PATH", std::env::join_paths(folders).unwrap()).env("LC_ALL", "C");
        command
    }

    /// Runs a bash script, which stops at its first failure. `strict.sh` says what counts as one.
    pub fn try_sh(&self, script: &str) -> Output {
        self.bash(script).output().unwrap()
    }

    fn bash(&self, script: &str) -> Command {
        let mut command = self.command(which::which("bash").unwrap().to_str().unwrap());
        command.args(["-c", include_str!("strict.sh"), "bash", script]);
        command
    }

    /// Runs a script that must succeed with nothing on standard error, so any warning is a failure.
    #[track_caller]
    pub fn sh_bytes(&self, script: &str) -> Vec<u8> {
        match self.judge_success(script) {
            Ok(stdout) => stdout,
            Err(fault) => panic!("{script}\n{fault}"),
        }
    }

    /// As `sh_bytes`, but returns what went wrong and does not panic.
    pub fn judge_success(&self, script: &str) -> Result<Vec<u8>, String> {
        let Output { status, stdout, stderr } = self.try_sh(script);
        let [out, err] = [&stdout[..stdout.len().min(4000)], &stderr].map(String::from_utf8_lossy);
        if status.success() && err.is_empty() { Ok(stdout) } else { Err(format!("{status}\n{out}\n{err}")) }
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        String::from_utf8_lossy(&self.sh_bytes(script)).into_owned()
    }

    /// Checks that the script's last command exits with `status`, says each of `words`, and leaves
    /// every file at the top of the folder as it was.
    #[track_caller]
    pub fn refuses(&self, script: &str, status: i32, words: &[&str]) {
        if let Err(fault) = self.judge_refusal(script, status, words) {
            panic!("{script}\n{fault}");
        }
    }

    pub(super) fn judge_refusal(&self, script: &str, status: i32, words: &[&str]) -> Result<(), String> {
        let before = self.snapshot();
        let output = self.bash(script).arg("last-may-fail").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        let fault = if message.contains("strict.sh: ") {
            "it is not the last command that fails".into()
        } else if output.status.code() != Some(status) {
            format!("{}, and not {status}", output.status)
        } else if status == 1 && message.lines().count() != 1 {
            "not one line".into()
        } else if let Some(word) = words.iter().find(|word| !message.contains(**word)) {
            format!("no {word:?}")
        } else if self.snapshot() != before {
            format!("the folder changed from {before:?} to {:?}", self.snapshot())
        } else {
            return Ok(());
        };
        Err(format!("{fault}:\n{message}"))
    }

    /// The size and time of each file at the top of the folder.
    pub fn snapshot(&self) -> BTreeMap<OsString, Option<(u64, SystemTime)>> {
        let describe = |entry: fs::DirEntry| {
            let file = entry.metadata().ok().filter(fs::Metadata::is_file);
            (entry.file_name(), file.map(|file| (file.len(), file.modified().unwrap())))
        };
        fs::read_dir(self.folder.path()).unwrap().map(|entry| describe(entry.unwrap())).collect()
    }
}
