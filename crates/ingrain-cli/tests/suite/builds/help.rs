//! Help, manual pages, completions and the progress bar.

use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:any bash": each_help_opens_with_an_example, every_shell_gets_completions, bash_completes_flags);
    cases!(suite, "host:linux groff grotty troff": each_command_has_a_manual_page);
    cases!(suite, "host:linux script": progress_shows_only_for_long_work_on_a_terminal);
}

fn commands(dir: &Scratch) -> Vec<String> {
    let names = dir.sh(r"ingrain --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p' | grep -vx help");
    assert!(names.contains("embed\n") && names.contains("objres\n"), "{names}");
    names.lines().map(str::to_owned).collect()
}

fn each_help_opens_with_an_example(dir: &Scratch) {
    for command in commands(dir).into_iter().chain([String::new()]) {
        let help = dir.sh(&format!("ingrain {command} --help"));
        let example = help.split("\n\n").next().unwrap();
        assert!(example.starts_with("Example") && example.contains(&format!("  ingrain {command}")), "{help}");
    }
}

fn every_shell_gets_completions(dir: &Scratch) {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(dir.sh(&format!("ingrain completions {shell}")).contains("updatable"), "{shell}");
    }
}

fn bash_completes_flags(dir: &Scratch) {
    let complete = "COMP_WORDS=(ingrain embed --wri); COMP_CWORD=2; _ingrain ingrain --wri embed; echo ${COMPREPLY[*]}";
    assert_eq!(dir.sh(&format!("ingrain completions bash > script; . ./script; {complete}")), "--writable\n");
}

fn each_command_has_a_manual_page(dir: &Scratch) {
    dir.sh("ingrain man man/man1 && test -s man/man1/ingrain.1");
    for command in commands(dir) {
        let page = dir.sh(&format!("groff -man -Tascii -P-cbu man/man1/ingrain-{command}.1"));
        assert!(page.contains("SYNOPSIS") && page.contains("Example"), "{page}");
    }
}

fn progress_shows_only_for_long_work_on_a_terminal(dir: &Scratch) {
    dir.write("file", noise(1, 3 << 20));
    let on_terminal = |command| format!("TERM=xterm script -qefc '{command}' screen > /dev/null");
    // The input stays open until the bar has been seen.
    let slow =
        "{ cat file; for i in $(seq 600); do if grep -qs MiB screen; then break; fi; sleep 0.1; done; } > pipe &";
    dir.sh(&format!("mkfifo pipe; {slow} {}", on_terminal("ingrain embed pipe")));
    let screen = dir.text("screen");
    let (bar, after) = screen.rsplit_once("\x1b[2K").expect("the bar is erased");
    assert!(bar.contains("MiB") && !after.contains("MiB"), "{screen:?}");

    dir.sh(&on_terminal("ingrain embed /dev/null"));
    assert!(!dir.text("screen").contains('\x1b'));
    dir.sh("{ cat file; sleep 1; } | ingrain embed data=-");
}
