//! The list of cases, and what happens to one whose tools are missing.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use libtest_mimic::{Arguments, Trial};

use super::wine::Exe;
use super::{Scratch, hosts};

/// When this is set, as it is in CI, a missing tool fails its cases.
const REQUIRE_TOOLS: &str = "INGRAIN_REQUIRE_TOOLS";

#[derive(Default)]
pub struct Suite {
    trials: Vec<Trial>,
    found: HashMap<String, bool>,
    /// For the cases that are being added.
    exe: Option<Exe>,
}

impl Suite {
    /// Adds a case. `needs` has words of five kinds: a program on the PATH, an absolute path,
    /// `python:MODULE`, `host:OS` or `host:OS-ARCH`, and `env:NAME` for a case that runs only when
    /// asked for by that variable, in CI too. A case for another host is always ignored.
    pub fn add(&mut self, name: &str, needs: &str, case: impl FnOnce(&Scratch) + Send + 'static) {
        let name = name.trim_start_matches("suite::");
        match self.exe.map(|exe| exe.adapt(name, needs)) {
            None => self.add_as_named(name, needs, case),
            Some(Some((name, needs))) => self.add_as_named(&name, &needs, case),
            Some(None) => {}
        }
    }

    /// The scripts of the cases that `register` adds can call `ingrain.exe`, which runs under Wine.
    pub fn with_ingrain_exe(&mut self, register: impl FnOnce(&mut Self)) {
        self.add_with(Exe::Beside, register);
    }

    /// Adds the `chosen` of those cases once more, with `ingrain` itself standing for ingrain.exe.
    pub fn again_with_ingrain_exe(&mut self, chosen: &'static [&'static str], register: impl FnOnce(&mut Self)) {
        self.add_with(Exe::Instead(chosen), register);
    }

    fn add_with(&mut self, exe: Exe, register: impl FnOnce(&mut Self)) {
        // A module that is registered again may have cases for ingrain.exe of its own.
        if self.exe.is_none() {
            self.exe = Some(exe);
            register(self);
            self.exe = None;
        }
    }

    fn add_as_named(&mut self, name: &str, needs: &str, case: impl FnOnce(&Scratch) + Send + 'static) {
        if let Some(host) = hosts::other_host(name, needs) {
            return self.add_unrunnable(name, format!("host:{host}"), true);
        }
        let mut has = |need: &&str| *self.found.entry(need.to_string()).or_insert_with(|| is_present(need));
        let missing = needs.split_whitespace().filter(|need| !has(need)).collect::<Vec<_>>();
        if !missing.is_empty() {
            let is_unasked = missing.iter().any(|need| need.starts_with("env:"));
            let is_required = std::env::var_os(REQUIRE_TOOLS).is_some() || hosts::is_only_for_macos_or_windows(needs);
            return self.add_unrunnable(name, missing.join(", "), is_unasked || !is_required);
        }
        let exe = self.exe;
        self.trials.push(Trial::test(name, move || {
            case(&exe.map_or_else(Scratch::new, Exe::scratch));
            Ok(())
        }));
    }

    fn add_unrunnable(&mut self, name: &str, missing: String, is_ignored: bool) {
        let name = format!("{name} (needs {missing})");
        let trial = Trial::test(name, move || Err(format!("not on this machine: {missing}").into()));
        self.trials.push(trial.with_ignored_flag(is_ignored));
    }

    pub fn run(mut self) -> ExitCode {
        super::self_test::register(&mut self);
        libtest_mimic::run(&Arguments::from_args(), self.trials).exit_code()
    }
}

fn is_present(need: &str) -> bool {
    match need.split_once(':') {
        // `hosts` has judged that already.
        Some(("host", _)) => true,
        Some(("env", name)) => std::env::var_os(name).is_some_and(|value| !value.is_empty()),
        Some(("python", module)) => {
            let find = format!("import importlib.util as u; exit(not u.find_spec('{module}'))");
            Command::new("python3")
                .args(["-c", &find])
                .stderr(Stdio::null())
                .status()
                .is_ok_and(|status| status.success())
        }
        _ if need.starts_with('/') => Path::new(need).exists(),
        _ => which::which(need).is_ok(),
    }
}

/// Adds functions as cases under their own names: `cases!(suite, "cc make": one, two)`.
macro_rules! cases {
    ($suite:expr, $needs:tt: $($case:ident),+ $(,)?) => {
        $($suite.add(concat!(module_path!(), "::", stringify!($case)), $needs, $case);)+
    };
}
pub(crate) use cases;
