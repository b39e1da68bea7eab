//! A folder to work in, and commands that run there.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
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

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("ingrain-test-").tempdir().unwrap())
    }

    /// The top of the checkout, for examples and docs.
    pub fn repository() -> &'static Path {
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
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
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            Path::new(INGRAIN).parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(if program == "ingrain" { INGRAIN } else { program });
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env("PATH", std::env::join_paths(folders).unwrap()).env("LC_ALL", "C");
        command
    }

    /// Runs a bash script, which stops at its first failure.
    pub fn try_sh(&self, script: &str) -> Output {
        let bash = which::which("bash").unwrap();
        self.command(bash.to_str().unwrap()).args(["-eo", "pipefail", "-c", script]).output().unwrap()
    }

    /// Runs a script that must succeed with nothing on standard error, so any warning is a failure.
    #[track_caller]
    pub fn sh_bytes(&self, script: &str) -> Vec<u8> {
        let Output { status, stdout, stderr } = self.try_sh(script);
        let [out, err] = [&stdout[..stdout.len().min(4000)], &stderr].map(String::from_utf8_lossy);
        assert!(status.success() && err.is_empty(), "{script}\n{status}\n{out}\n{err}");
        stdout
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        String::from_utf8_lossy(&self.sh_bytes(script)).into_owned()
    }

    /// Checks that the script exits with `status`, says each of `words`, and leaves every file in
    /// the folder as it was.
    #[track_caller]
    pub fn refuses(&self, script: &str, status: i32, words: &[&str]) {
        let before = self.snapshot();
        let output = self.try_sh(script);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{script}\n{message}");
        assert!(status != 1 || message.lines().count() == 1, "{script}: not one line:\n{message}");
        for word in words {
            assert!(message.contains(word), "{script}: no {word:?} in:\n{message}");
        }
        assert_eq!(self.snapshot(), before, "{script} changed the folder");
    }

    /// The size and time of each file at the top of the folder.
    pub fn snapshot(&self) -> BTreeMap<OsString, Option<(u64, SystemTime)>> {
        let describe = |entry: fs::DirEntry| {
            let file = entry.metadata().ok().filter(fs::Metadata::is_file);
            (entry.file_name(), file.map(|file| (file.len(), file.modified().unwrap())))
        };
        fs::read_dir(self.0.path()).unwrap().map(|entry| describe(entry.unwrap())).collect()
    }
}
