//! Runs Windows programs. All cases share one Wine prefix and one server.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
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

/// What a case runs with ingrain.exe. Its scripts can call `ingrain.exe`, and `win PROGRAM` for any other.
#[derive(Clone, Copy)]
pub(super) enum Exe {
    /// `ingrain` is still this machine's, to compare with.
    Beside,
    /// `ingrain` is ingrain.exe too. Only cases whose names start with one of these are added,
    /// unless they contain one that has `!` before it.
    Instead(&'static [&'static str]),
}

impl Exe {
    /// Where `.ci/windows-host` builds it.
    fn path() -> PathBuf {
        Scratch::repository().join("target/windows-host/x86_64-pc-windows-gnu/debug/ingrain.exe")
    }

    /// The case's name and needs, unless it is left out.
    pub fn adapt(self, name: &str, needs: &str) -> Option<(String, String)> {
        let name = match self {
            Self::Beside => name.to_owned(),
            Self::Instead(chosen) => {
                let is_chosen = chosen.iter().any(|start| name.starts_with(start))
                    && !chosen.iter().filter_map(|rule| rule.strip_prefix('!')).any(|part| name.contains(part));
                is_chosen.then(|| format!("hosts::ingrain_exe::{name}"))?
            }
        };
        Some((name, format!("host:linux-x86_64 wine {} {needs}", Self::path().display())))
    }

    pub fn scratch(self) -> Scratch {
        keep_wine_running();
        let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/support/wine-path");
        let mut dir = Scratch::new();
        dir.first_on_path.extend(matches!(self, Self::Instead(_)).then(|| scripts.join("instead")));
        dir.first_on_path.push(scripts);
        dir.environment.extend(environment(prefix()));
        dir.environment.push(("INGRAIN_EXE", Self::path().into()));
        dir
    }
}

/// Starts a cmd that waits until the suite ends. Otherwise a script's program might be the one that
/// starts Wine's services, which would inherit its pipes and hold them open.
fn keep_wine_running() {
    static IDLE: OnceLock<Child> = OnceLock::new();
    IDLE.get_or_init(|| {
        let mut command = Command::new("bash");
        command.args(["-c", &format!("wineserver {LINGER} > /dev/null; exec wine cmd /q")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut idle = in_prefix(&mut command, prefix()).spawn().unwrap();
        idle.stdin.as_mut().unwrap().write_all(b"echo ready\r\n").unwrap();
        idle.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        idle
    });
}

fn environment(prefix: &Path) -> [(&'static str, OsString); 4] {
    [
        // No offer to install Mono or Gecko, no menu entries, and no debugger that waits after a crash.
        ("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=".into()),
        ("WINEPREFIX", prefix.into()),
        ("WINEDEBUG", "-all".into()),
        ("DISPLAY", OsString::new()),
    ]
}

fn in_prefix<'a>(command: &'a mut Command, prefix: &Path) -> &'a mut Command {
    // Wine spells file names as the locale does.
    command.envs(environment(prefix)).env("LC_ALL", "C.UTF-8")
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
