//! The last steps of writing a file: closing it, and giving it its name.

use std::process::Stdio;

use super::write_files;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc strace": a_program_starts_as_soon_as_it_has_its_name);
    cases!(suite, "host:linux cc": a_failure_to_close_keeps_every_old_file, a_failure_to_close_a_stream_is_reported);
    cases!(suite, "host:linux": a_closed_pipe_is_a_failure_if_it_costs_another_output);
    cases!(suite, "host:linux": names_that_the_file_system_tells_apart_stay_apart);
}

fn link_app(dir: &Scratch) {
    dir.write("app.c", include_str!("app.c"));
    dir.write("in/a", "old");
    dir.write("new", "new");
    dir.write("lua/main.lua", "io.write 'new'");
    dir.sh("ingrain pack in -o assets.o; cc app.c assets.o -o app");
}

/// strace stops ingrain just after the call that names the file.
fn a_program_starts_as_soon_as_it_has_its_name(dir: &Scratch) {
    link_app(dir);
    for (arguments, call, program) in [
        ("update app a=new", "/^rename", "app"),
        ("inject app BLOB new", "/^rename", "app"),
        ("update app a=new -o copy", "linkat", "copy"),
        ("lua lua/main.lua -o script", "linkat", "script"),
        ("lua lua/main.lua -o script", "/^rename", "script"),
    ] {
        let printed = dir.sh(&format!(
            ": > log
             strace -f -o log -e inject={call}:signal=STOP bash -c 'echo $$ > pid; exec ingrain {arguments}' &
             until grep -q 'stopped by' log; do kill -0 $!; sleep 0.01; done
             ./{program} || echo failed
             while kill -CONT $(< pid) 2> /dev/null; do sleep 0.01; done
             wait $!"
        ));
        assert_eq!(printed, "new", "{arguments}");
    }
}

fn over_quota(dir: &Scratch) -> impl Fn(usize) -> String {
    dir.write("close_fails.c", include_str!("close_fails.c"));
    dir.sh("cc -shared -fPIC close_fails.c -o close_fails.so");
    |good_closes| format!("LD_PRELOAD=./close_fails.so GOOD_CLOSES={good_closes}")
}

fn a_failure_to_close_keeps_every_old_file(dir: &Scratch) {
    link_app(dir);
    let over_quota = over_quota(dir);
    dir.sh("ingrain embed in/a -o a.o --depfile a.d");
    for (arguments, files) in [
        ("embed new -o a.o --depfile a.d", 3),
        ("pack new -o assets.o", 1),
        ("update app a=new", 1),
        ("inject app BLOB new", 1),
        ("lua lua/main.lua -o app", 1),
        ("extract app -o .", 1),
        ("man .", 2),
    ] {
        for good_closes in 0..files {
            dir.refuses(&format!("{} ingrain {arguments}", over_quota(good_closes)), 1, &["cannot write", "uota"]);
        }
    }
}

fn a_failure_to_close_a_stream_is_reported(dir: &Scratch) {
    link_app(dir);
    let over_quota = over_quota(dir);
    for arguments in ["embed new -o -", "embed new -o a.o --no-header --depfile -", "cat app a", "list app"] {
        let good_closes = usize::from(arguments.contains("a.o"));
        let script = format!("{} ingrain {arguments} > in/printed", over_quota(good_closes));
        dir.refuses(&script, 1, &["standard output", "uota"]);
    }
}

fn a_closed_pipe_is_a_failure_if_it_costs_another_output(dir: &Scratch) {
    write_files(dir, &["in/d", "d.o"]);
    let into_closed_pipe = |arguments: &str| {
        // The reader is gone before ingrain starts.
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = dir.command("ingrain");
        command.args(arguments.split(' ')).stdout(writer).stderr(Stdio::piped()).output().unwrap()
    };
    let before = dir.snapshot();
    for arguments in [
        "embed in/d -o d.o --depfile -",
        "embed in/d -o d.o --header -",
        "pack in -o d.o --depfile -",
        "embed in/d -o - --header d.h",
    ] {
        let output = into_closed_pipe(arguments);
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("standard output: cannot write"), "{arguments}");
        assert_eq!(dir.snapshot(), before, "{arguments}");
    }
    assert!(into_closed_pipe("embed in/d -o -").status.success());
}

fn names_that_the_file_system_tells_apart_stay_apart(dir: &Scratch) {
    write_files(dir, &["in/README", "in/readme", "in/\u{e9}", "in/e\u{301}", "data.c"]);
    dir.sh("ingrain pack in -o b.ingrain; ingrain extract b.ingrain -o out; ingrain extract b.ingrain -o out; diff -r in out");
    dir.sh("ingrain embed data.c -o DATA.C; ingrain embed data.c -o a.o --header A.O; test -s a.o -a -s A.O");
    assert_eq!(dir.text("data.c"), "data.c");
    assert_eq!(dir.sh("find . -name '.ingrain-*'"), "");
}
