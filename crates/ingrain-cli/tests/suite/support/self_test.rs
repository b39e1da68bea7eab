//! The harness fails when it should, and only then.

use super::needs::{Machine, Verdict};
use super::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        a_failure_anywhere_stops_a_script,
        a_failure_that_is_handled_does_not,
        a_warning_is_a_failure,
        only_the_last_command_can_be_the_refusal,
        a_refusal_is_one_line_with_its_words_and_changes_nothing,
    );
    cases!(suite, "host:linux": a_case_states_its_host, a_case_is_not_run_without_its_needs);
    cases!(suite, "host:linux cc": only_the_tools_that_a_case_names_are_found);
}

fn a_case_states_its_host(_: &Scratch) {
    for needs in ["", "bash", "host:linus"] {
        assert!(matches!(Machine::default().judge(needs), Verdict::Fail(_)), "{needs}");
    }
    assert!(matches!(Machine::default().judge("host:windows"), Verdict::Ignore(_)));
}

fn a_case_is_not_run_without_its_needs(_: &Scratch) {
    for need in
        ["no-such-tool", "/no/such/file", "links:cc,-lno-such-library", "glibc:99.0", "node:999", "python:no_such"]
    {
        let verdict = Machine::default().judge(&format!("host:linux {need}"));
        assert!(
            matches!(verdict, Verdict::Ignore(missing) | Verdict::Fail(missing) if missing.contains(need)),
            "{need}"
        );
    }
}

/// Any machine that builds the suite has Cargo.
fn only_the_tools_that_a_case_names_are_found(dir: &Scratch) {
    dir.sh("command -v cc; command -v ld; command -v sed; ! command -v cargo; ! command -v make; true");
    assert!(!Scratch::new().try_sh("cargo --version").status.success());
}

fn a_failure_anywhere_stops_a_script(dir: &Scratch) {
    for failing in [
        "false",
        "false && true",
        "true && false && true",
        "false | true",
        "! true",
        "true && ! true",
        "false || false && true",
        "for n in 1 2; do test $n = 2 && true; done",
        "n=0; while ((n++ < 2)); do test $n = 2 && true; done",
        "if true; then false && true; true; fi",
        "(false && true; true)",
        "{ false && true; true; } | cat",
        "text=$(false; true)",
        "text=$(! true; true)",
        "f() { false && true; true; }; f",
    ] {
        for rest in ["", "; echo reached", "\necho reached"] {
            let output = dir.try_sh(&format!("{failing}{rest}"));
            assert!(!output.status.success() && output.stdout.is_empty(), "{failing}{rest}");
        }
    }
}

fn a_failure_that_is_handled_does_not(dir: &Scratch) {
    for script in [
        "! false; echo 1",
        "false || echo $?",
        "false || echo $(echo 1) | cat",
        "false || { true; echo 1; }",
        "f() { echo 1; }; false || f",
        "if false; then echo 3; elif false; then echo 2; else echo 1; fi",
        "while false; do echo 2; done; echo 1",
        "until test -e done; do touch done; echo 1; done",
        "set +e; false; echo $?",
    ] {
        assert_eq!(dir.sh(script), "1\n", "{script}");
    }
}

fn a_warning_is_a_failure(dir: &Scratch) {
    assert!(dir.judge_success("echo fine").is_ok());
    assert!(dir.judge_success("echo warning >&2").is_err());
}

fn only_the_last_command_can_be_the_refusal(dir: &Scratch) {
    for script in ["ingrain list nothing", "true; ingrain list nothing", "true && echo | ingrain list nothing"] {
        dir.refuses(script, 1, &["nothing"]);
        for rest in ["; true", " && true", "\nfalse", " | true", " && true; false", &format!("; {script}")] {
            assert!(dir.judge_refusal(&format!("{script}{rest}"), 1, &["nothing"]).is_err(), "{script}{rest}");
        }
    }
}

fn a_refusal_is_one_line_with_its_words_and_changes_nothing(dir: &Scratch) {
    dir.refuses("echo cause >&2; exit 1", 1, &["cause"]);
    for script in [
        "echo cause >&2",
        "echo cause >&2; exit 2",
        "echo other >&2; exit 1",
        "echo cause >&2; echo more >&2; exit 1",
        "echo cause >&2; touch stray; exit 1",
    ] {
        assert!(dir.judge_refusal(script, 1, &["cause"]).is_err(), "{script}");
    }
}
