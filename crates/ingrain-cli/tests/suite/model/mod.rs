//! Random sequences of `update`, `inject`, `winres` and foreign tools. After each step the program runs, and
//! what it holds is compared with a map. A failure is shrunk, and shown as a script.

mod found;
mod platforms;
mod steps;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::collection::vec;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use crate::support::{Scratch, Suite};
use platforms::Platform;
use steps::{Model, Start, Step};

/// How many sequences each platform gets. Setting it also has the steps counted aloud.
const SEQUENCES: &str = "INGRAIN_MODEL_SEQUENCES";
const SEED: &str = "INGRAIN_MODEL_SEED";

pub fn register(suite: &mut Suite) {
    found::register(suite);
    for (number, platform) in (0..).zip(platforms::all()) {
        let name = format!("model::the_program_holds_what_the_map_holds::{}", platform.name);
        suite.add(&name, &format!("env:INGRAIN_SLOW_TESTS {}", platform.needs), move |_| explore(&platform, number));
    }
}

fn setting(variable: &str) -> Option<u32> {
    std::env::var(variable).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{variable} is not a number")))
}

fn explore(platform: &Platform, number: u64) {
    static STEPS_IN_ALL: AtomicUsize = AtomicUsize::new(0);
    let config = Config {
        cases: setting(SEQUENCES).unwrap_or(2),
        rng_seed: RngSeed::Fixed(u64::from(setting(SEED).unwrap_or(0)) << 32 | number),
        failure_persistence: None,
        max_shrink_time: 60_000,
        ..Config::default()
    };
    let steps_taken = Cell::new(0);
    let outcome = TestRunner::new(config).run(
        &(vec(steps::step(!platform.is_elf()), 1..30), steps::start()),
        |(steps, start)| {
            let mut trial = Trial::new(platform, &start);
            let outcome = trial.link(&start).and_then(|()| steps.iter().try_for_each(|step| trial.take(step)));
            steps_taken.set(steps_taken.get() + trial.steps_taken);
            outcome.map_err(|fault| {
                TestCaseError::fail(format!("{fault}\nafter this, beside program.c and sign.sh:\n{}", trial.script))
            })
        },
    );
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = outcome {
        panic!("{reason}");
    }
    let steps_taken = steps_taken.get();
    assert!(steps_taken > 0);
    let total = STEPS_IN_ALL.fetch_add(steps_taken, Ordering::Relaxed) + steps_taken;
    if setting(SEQUENCES).is_some() {
        println!("{}: {steps_taken} steps; {total} in all so far", platform.name);
    }
}

/// One sequence. A second copy of the program, the control, meets the foreign tools and never
/// ingrain. A tool that fails on the control, or breaks it, is at fault itself, and is left out.
struct Trial<'a> {
    platform: &'a Platform,
    dir: Scratch,
    model: Model,
    model_of_control: Model,
    script: String,
    steps_taken: usize,
}

impl<'a> Trial<'a> {
    fn new(platform: &'a Platform, start: &Start) -> Self {
        let dir = Scratch::new();
        dir.write("program.c", include_str!("program.c"));
        dir.write("sign.sh", include_str!("sign.sh"));
        Self {
            platform,
            dir,
            model: start.model(),
            model_of_control: start.model(),
            script: String::new(),
            steps_taken: 0,
        }
    }

    fn link(&mut self, start: &Start) -> Result<(), String> {
        let platform = self.platform;
        self.run(&start.script(platform.target, platform.is_elf()))?;
        self.run(&platform.link_script(start.align))?;
        self.dir.sh(&format!("cp {} control", platform.program));
        self.compare(platform.program, &self.model)
    }

    fn take(&mut self, step: &Step) -> Result<(), String> {
        let program = self.platform.program;
        let model_before = self.model.clone();
        let script = match step {
            Step::Change(change) => change.apply(&mut self.model, program),
            Step::Tool(which) => {
                let tool = which.get(self.platform.tools);
                self.works_on_control(tool).then(|| format!("{tool} {program}"))
            }
        };
        let Some(script) = script else { return Ok(()) };
        match self.run(&script) {
            Err(fault) if self.is_fair_refusal(&fault) => self.model = model_before,
            outcome => outcome?,
        }
        self.compare(program, &self.model)?;
        self.attempt(&format!("ingrain verify {program}")).map_err(|fault| format!("verify: {fault}"))?;
        self.steps_taken += 1;
        Ok(())
    }

    /// patchelf can put any section after the program headers. With no section table, nothing says what it is.
    fn is_fair_refusal(&self, fault: &str) -> bool {
        fault.contains("no room for another program header before what lies at")
            && self.script.contains("patchelf")
            && self.script.contains("--strip-sections")
    }

    fn works_on_control(&self, tool: &str) -> bool {
        let copy = format!("copy-of-{}", self.platform.program);
        // patchelf can leave headers that are wrong, in a program that happens to run.
        let check_headers = if self.platform.is_elf() { "readelf -l" } else { "true" };
        let works = self.attempt(&format!("cp control {copy}; {tool} {copy}; {check_headers} {copy}")).is_ok()
            && self.compare(&copy, &self.model_of_control).is_ok();
        if works {
            self.dir.sh(&format!("mv {copy} control"));
        }
        works
    }

    fn run(&mut self, script: &str) -> Result<(), String> {
        self.script += &format!("{script}\n");
        self.attempt(script)
    }

    /// A warning is a failure too.
    fn attempt(&self, script: &str) -> Result<(), String> {
        let output = self.dir.try_sh(script);
        let message = String::from_utf8_lossy(&output.stderr);
        if output.status.success() && message.is_empty() {
            Ok(())
        } else {
            Err(format!("{}: {message}", output.status))
        }
    }

    fn compare(&self, program: &str, model: &Model) -> Result<(), String> {
        let output = self.platform.run(&self.dir, program)?;
        let items = parse(&output).ok_or("the program's output is cut short")?;
        let names: BTreeSet<_> = items.keys().chain(model.keys()).collect();
        let differs = |name: &&String| items.get(*name).copied() != model.get(*name).map(|item| item.bytes());
        let wrong: Vec<_> = names.into_iter().filter(differs).collect();
        if wrong.is_empty() { Ok(()) } else { Err(format!("the program and the map differ in {wrong:?}")) }
    }
}

/// The items that `program.c` printed.
fn parse(mut output: &[u8]) -> Option<BTreeMap<String, &[u8]>> {
    let mut items = BTreeMap::new();
    while !output.is_empty() {
        let name = std::ffi::CStr::from_bytes_until_nul(output).ok()?;
        let (size, rest) = output[name.count_bytes() + 1..].split_first_chunk()?;
        let (contents, rest) = rest.split_at_checked(u64::from_le_bytes(*size) as usize)?;
        items.insert(name.to_string_lossy().into_owned(), contents);
        output = rest;
    }
    Some(items)
}
