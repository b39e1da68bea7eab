//! Things that happen in the middle of a run. A FIFO among the inputs holds the run there: opening
//! it for writing returns only when ingrain has looked at every input and begun its output.

use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        a_file_that_changes_is_refused,
        an_interrupt_says_so_and_leaves_nothing,
        a_kill_leaves_nothing,
        a_hangup_is_ignored_under_nohup,
    );
    cases!(suite, "host:linux strace": an_interrupt_removes_a_named_temporary_file);
}

fn prepare(dir: &Scratch) {
    dir.write("in/file", noise(1, 2_000_000));
    dir.sh("mkfifo in/pipe && ingrain embed old=in/file -o out.o");
}

/// A script that runs `action` halfway, with ingrain's process number in `$pid`, and exits as ingrain does.
fn halfway(wrapper: &str, action: &str) -> String {
    format!(
        "set -m
        {wrapper} bash -c 'echo $$ > in/pid; exec ingrain embed in/file piped=in/pipe -o \"$PWD/out.o\"' &
        set +m
        exec 3> in/pipe
        pid=$(< in/pid)
        {action}
        wait $! 2> /dev/null"
    )
}

fn a_file_that_changes_is_refused(dir: &Scratch) {
    prepare(dir);
    for change in [
        "echo more >> in/file",
        "truncate -s 1500000 in/file",
        "printf x | dd of=in/file conv=notrunc status=none",
        "cp -p in/file in/new && mv in/new in/file",
    ] {
        dir.sh("touch -t 200101010000 in/file");
        dir.refuses(&halfway("", &format!("{change}; exec 3>&-")), 1, &["in/file", "changed while"]);
    }
}

fn an_interrupt_says_so_and_leaves_nothing(dir: &Scratch) {
    prepare(dir);
    for signal in ["INT", "TERM", "HUP"] {
        dir.refuses(&halfway("env --default-signal", &format!("kill -{signal} $pid")), 130, &["interrupted"]);
    }
}

fn a_kill_leaves_nothing(dir: &Scratch) {
    prepare(dir);
    dir.refuses(&halfway("", "cat in/file >&3; kill -KILL $pid"), 137, &[]);
}

fn a_hangup_is_ignored_under_nohup(dir: &Scratch) {
    prepare(dir);
    dir.sh(&halfway("nohup", "kill -HUP $pid; cat in/file >&3; exec 3>&-"));
    assert!(dir.size("out.o") > 2 * dir.size("in/file"));
    dir.refuses(&halfway("nohup", "kill -TERM $pid"), 130, &["interrupted"]);
}

fn an_interrupt_removes_a_named_temporary_file(dir: &Scratch) {
    prepare(dir);
    let no_unnamed_files = "strace -f -o /dev/null -P \"$PWD\" -e inject=open,openat:error=EOPNOTSUPP";
    let action = "find . -name '.ingrain-*' >&2; kill -TERM $pid";
    dir.refuses(&halfway(no_unnamed_files, action), 130, &[".ingrain-", "interrupted"]);
}
