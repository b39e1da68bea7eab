//! The list of cases, and what happens to one whose tools are missing.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use super::needs::{Machine, Verdict};
use super::wine::Exe;
use super::{Scratch, tools};

#[derive(Default)]
pub struct Suite {
    cases: Vec<Case>,
    /// For the cases that are being added.
    exe: Option<Exe>,
}

struct Case {
    name: String,
    needs: String,
    exe: Option<Exe>,
    body: Box<dyn FnOnce(&Scratch) + Send>,
}

impl Suite {
    /// Adds a case. `needs` states its host and names its tools, in the words that CONTRIBUTING.md lists.
    pub fn add(&mut self, name: &str, needs: &str, body: impl FnOnce(&Scratch) + Send + 'static) {
        let name = name.trim_start_matches("suite::");
        let adapted = self.exe.map_or(Some((name.into(), needs.into())), |exe| exe.adapt(name, needs));
        self.cases.extend(adapted.map(|(name, needs)| Case { name, needs, exe: self.exe, body: Box::new(body) }));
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

    pub fn run(mut self) -> ExitCode {
        super::self_test::register(&mut self);
        let (arguments, filters) = arguments_and_filters();
        let matches = |name: &str, filter: &str| if arguments.exact { name == filter } else { name.contains(filter) };
        self.cases.retain(|case| filters.is_empty() || filters.iter().any(|filter| matches(&case.name, filter)));

        let (mut machine, mut folders) = (Machine::default(), tools::Folders::new());
        let trials = self.cases.into_iter().map(|case| match machine.judge(&case.needs) {
            Verdict::Ignore(missing) => unrunnable(&case.name, missing).with_ignored_flag(true),
            Verdict::Fail(missing) => unrunnable(&case.name, missing),
            Verdict::Run => {
                let path = folders.path_for(&case.needs);
                Trial::test(case.name, move || {
                    tools::set_path(path);
                    (case.body)(&case.exe.map_or_else(Scratch::new, Exe::scratch));
                    Ok(())
                })
            }
        });
        libtest_mimic::run(&arguments, trials.collect()).exit_code()
    }
}

fn unrunnable(name: &str, missing: String) -> Trial {
    Trial::test(format!("{name} (needs {missing})"), move || Err(format!("needs {missing}").into()))
}

/// libtest takes any number of filters, and libtest-mimic only one.
fn arguments_and_filters() -> (Arguments, Vec<String>) {
    const TAKE_A_VALUE: [&str; 6] = ["--color", "--format", "--logfile", "--skip", "--test-threads", "-Z"];
    let mut is_value = true;
    let (options, filters) = std::env::args().partition::<Vec<_>, _>(|word| {
        std::mem::replace(&mut is_value, TAKE_A_VALUE.contains(&word.as_str())) || word.starts_with('-')
    });
    (Arguments::from_iter(options), filters)
}

/// Adds functions as cases under their own names: `cases!(suite, "host:linux cc make": one, two)`.
macro_rules! cases {
    ($suite:expr, $needs:tt: $($case:ident),+ $(,)?) => {
        $($suite.add(concat!(module_path!(), "::", stringify!($case)), $needs, $case);)+
    };
}
pub(crate) use cases;
