//! Runs Windows programs. All cases share one Wine prefix and one server.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use super::Scratch;

/// How long the server outlives its last program. Starting it again takes seconds.
const LINGER: &str = "-p15";

impl Scratch {
    /// Runs `wine ARGUMENTS`, which must succeed, and returns its standard output. The case needs `wine`.
    #[track_caller]
    pub fn wine(&self, arguments: &str) -> Vec<u8> {
        let (status, output, errors) = self.try_wine(arguments);
        assert_eq!(status, Some(0), "wine {arguments}\n{errors}");
        output
    }

    /// The exit code, standard output and standard error. Under load Wine adds lines of its own to
    /// the last, so don't judge by it.
    pub fn try_wine(&self, arguments: &str) -> (Option<i32>, Vec<u8>, String) {
        // Files, since Wine's services would inherit a pipe and hold it open.
        let streams = Scratch::new();
        let mut command = self.command("bash");
        command.args(["-c", &format!("wineserver {LINGER}; wine {arguments}")]);
        command.stdout(File::create(streams.path("out")).unwrap()).stderr(File::create(streams.path("err")).unwrap());
        let status = in_prefix(&mut command, prefix()).status().unwrap();
        (status.code(), streams.read("out"), String::from_utf8_lossy(&streams.read("err")).into_owned())
    }
}

fn in_prefix<'a>(command: &'a mut Command, prefix: &Path) -> &'a mut Command {
    // No offer to install Mono or Gecko, no menu entries, and no debugger that waits after a crash.
    command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=");
    // Wine spells file names as the locale does.
    command.env("LC_ALL", "C.UTF-8");
    command.env("WINEPREFIX", prefix).env("WINEDEBUG", "-all").env_remove("DISPLAY")
}

/// Made on first use, and kept between runs.
fn prefix() -> &'static Path {
    static PREFIX: OnceLock<PathBuf> = OnceLock::new();
    PREFIX.get_or_init(|| {
        let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wine");
        fs::create_dir_all(&prefix).unwrap();
        // Another run of the suite may be making it too.
        let lock = File::create(prefix.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        let complete = prefix.join(".complete");
        if !complete.exists() {
            let mut boot = Command::new("bash");
            boot.args(["-c", &format!("wineserver {LINGER}; wine wineboot --init")]);
            boot.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            assert!(in_prefix(&mut boot, &prefix).status().unwrap().success(), "cannot make {}", prefix.display());
            fs::write(complete, "").unwrap();
        }
        prefix
    })
}
