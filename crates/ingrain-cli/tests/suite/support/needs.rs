//! What a case needs, and whether this machine has it. CONTRIBUTING.md lists the kinds of need.

use std::collections::{BTreeSet, HashMap};
use std::env::consts::{ARCH, OS};
use std::path::Path;
use std::process::Command;

use super::{Scratch, tools};

const HOSTS: [&str; 7] = ["any", "unix", "linux", "linux-x86_64", "macos", "macos-aarch64", "windows"];

/// When this is set, as it is in CI, a missing tool fails its cases.
const REQUIRE_TOOLS: &str = "INGRAIN_REQUIRE_TOOLS";

/// A case that names one of these is slow: each first compiles ingrain's crates, or a standard library.
const SLOW_TOOLS: [&str; 3] = ["cargo", "go-current", "python-zig"];

pub enum Verdict {
    Run,
    /// Each holds what is missing.
    Ignore(String),
    Fail(String),
}

/// Remembers what was found, since some needs take a process to check.
#[derive(Default)]
pub struct Machine(HashMap<String, bool>);

impl Machine {
    pub fn judge(&mut self, needs: &str) -> Verdict {
        let words = || needs.split_whitespace();
        let hosts = words().filter_map(|need| need.strip_prefix("host:")).collect::<Vec<_>>();
        if hosts.is_empty() || hosts.iter().any(|host| !HOSTS.contains(host)) {
            return Verdict::Fail(format!("to state its host, as host:{}", HOSTS.join("|")));
        }
        let is_gate = |need: &&str| need.starts_with("host:") || need.starts_with("env:");
        let slow = words().any(|need| SLOW_TOOLS.contains(&need)).then_some("env:INGRAIN_SLOW_TESTS");
        if let Some(gate) = words().filter(is_gate).chain(slow).find(|gate| !self.has(gate)) {
            return Verdict::Ignore(gate.into());
        }
        // macOS has neither GNU's coreutils nor its binutils, and the cases that run there do without.
        let implied = words().chain(tools::BASE.split_whitespace()).flat_map(tools::programs_of);
        let all = words().map(String::from).chain(implied.filter(|_| OS == "linux")).collect::<BTreeSet<_>>();
        match all.into_iter().filter(|need| !self.has(need)).collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => Verdict::Run,
            // CI installs every tool only on Linux. Elsewhere it insists on the cases that can run nowhere else.
            missing if is_set(REQUIRE_TOOLS) && (OS == "linux" || hosts.iter().any(|host| host.starts_with(OS))) => {
                Verdict::Fail(missing)
            }
            missing => Verdict::Ignore(missing),
        }
    }

    fn has(&mut self, need: &str) -> bool {
        *self.0.entry(need.into()).or_insert_with(|| is_present(need))
    }
}

fn is_present(need: &str) -> bool {
    match need.split_once(':') {
        Some(("host", "any")) => true,
        Some(("host", "unix")) => cfg!(unix),
        Some(("host", host)) => host == OS || host == format!("{OS}-{ARCH}"),
        Some(("env", name)) => is_set(name),
        Some(("python", module)) => {
            succeeds("python3", &["-c", &format!("import importlib.util as u; exit(not u.find_spec('{module}'))")])
        }
        // Distributions build Node as a shared library, with no single-executable support in the program itself.
        Some(("node", "sea")) => {
            let check =
                "v = process.config.variables; process.exit(+(v.node_shared || !v.single_executable_application))";
            is_present("node:20") && succeeds("node", &["-e", check])
        }
        Some(("node", major)) => {
            succeeds("node", &["-e", &format!("process.exit(+(parseInt(process.versions.node) < {major}))")])
        }
        Some(("glibc", least)) => {
            let numbers = |text: &str| text.split(['.', ' ', '\n']).flat_map(str::parse).collect::<Vec<u32>>();
            let asked = Command::new("getconf").arg("GNU_LIBC_VERSION").output();
            asked.is_ok_and(|output| numbers(&String::from_utf8_lossy(&output.stdout)) >= numbers(least))
        }
        Some(("links", command)) => builds(&format!("{} main.c", command.replace(',', " "))),
        Some(("sanitizers", compiler)) => builds(&format!("{compiler} -fsanitize=address,undefined main.c; ./a.out")),
        // A container or a kernel setting may forbid what these two do.
        _ if need == "strace" => succeeds(need, &["true"]),
        _ if need == "unshare" => succeeds(need, &["-Urm", "true"]),
        _ if need.starts_with('/') => Path::new(need).exists(),
        _ => tools::locate(need).is_some(),
    }
}

fn builds(script: &str) -> bool {
    let dir = Scratch::new();
    dir.write("main.c", super::programs::USES_LIBC);
    is_present("bash") && dir.try_sh(script).status.success()
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn succeeds(program: &str, arguments: &[&str]) -> bool {
    Command::new(program).args(arguments).output().is_ok_and(|output| output.status.success())
}
