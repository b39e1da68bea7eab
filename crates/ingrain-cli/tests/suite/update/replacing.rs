//! The file is replaced in one step, keeps what it had beside its bytes, and is never lost.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::pack::{build, paths};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "cc python3 host:linux": mode_owner_and_attributes_stay);
    cases!(suite, "cc host:linux":
        a_link_stays_a_link,
        an_output_leaves_the_original_alone,
        a_running_copy_is_not_disturbed,
        updates_at_once_lose_no_change,
        a_relink_meanwhile_is_not_overwritten,
    );
    cases!(suite, "cc strace host:linux":
        the_data_is_synced_before_the_rename,
        a_kill_at_any_call_leaves_the_old_program_or_the_new,
        a_full_disk_or_a_read_only_folder_leaves_the_old_program,
        an_update_needs_no_short_cut_and_no_thread,
    );
}

fn start(dir: &Scratch) {
    dir.write("t/f", "old");
    dir.write("f", noise(1, 3_000_000));
    build(dir, "t");
}

fn mode_owner_and_attributes_stay(dir: &Scratch) {
    start(dir);
    // Only root can give a file away.
    dir.sh("if [ $UID = 0 ]; then chown 12:34 reader; fi; chmod 2751 reader");
    dir.sh("python3 -c 'import os; os.setxattr(\"reader\", \"user.mark\", b\"kept\")'");
    let describe = "stat -c '%a %u %g' reader; python3 -c 'import os; print(os.getxattr(\"reader\", \"user.mark\"))'";
    let before = dir.sh(describe);
    dir.sh("umask 077 && ingrain update reader f && ./reader f | cmp - f");
    assert_eq!(dir.sh(describe), before);
}

fn a_link_stays_a_link(dir: &Scratch) {
    start(dir);
    dir.sh(
        "mkdir bin && ln -s ../reader bin/app && ingrain update bin/app f && test -L bin/app && ./reader f | cmp - f",
    );
}

fn an_output_leaves_the_original_alone(dir: &Scratch) {
    start(dir);
    assert_eq!(dir.sh("ingrain update reader f -o new && ./new f | cmp - f && ./reader f"), "old");
    dir.sh("ingrain update reader f -o - | cmp - new && ingrain update reader f -o ./reader && cmp reader new");
}

fn a_running_copy_is_not_disturbed(dir: &Scratch) {
    start(dir);
    dir.sh("ingrain update reader f");
    // It fills the pipe, and then waits for us with most of the file still to print.
    let mut running = dir.command("./reader").arg("f").stdout(Stdio::piped()).spawn().unwrap();
    running.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(dir.sh("ingrain update reader t && ./reader f"), "old");
    assert!(running.wait_with_output().unwrap().stdout == dir.read("f")[1..]);
}

fn updates_at_once_lose_no_change(dir: &Scratch) {
    start(dir);
    let spawn = |n| dir.command("ingrain").args(["update", "reader", "--add", &format!("{n}=f")]).spawn().unwrap();
    let updates: Vec<_> = (0..8).map(spawn).collect();
    updates.into_iter().for_each(|mut update| assert!(update.wait().unwrap().success()));
    assert_eq!(paths(dir).concat(), "01234567f");
}

fn a_relink_meanwhile_is_not_overwritten(dir: &Scratch) {
    start(dir);
    let mut command = dir.command("ingrain");
    let mut update =
        command.args(["update", "reader", "f=-"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the update is under way when this returns.
    update.stdin.as_ref().unwrap().write_all(&dir.read("f")).unwrap();
    dir.sh("echo relinked > other && mv other reader");
    drop(update.stdin.take());
    let output = update.wait_with_output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("another program"));
    assert_eq!(dir.text("reader"), "relinked\n");
}

fn the_data_is_synced_before_the_rename(dir: &Scratch) {
    start(dir);
    let calls = dir.sh("strace -f -e trace=fsync,/^rename -o calls ingrain update reader f && cat calls");
    assert!(calls.find("fsync(").unwrap() < calls.find("rename").unwrap(), "{calls}");
}

fn a_kill_at_any_call_leaves_the_old_program_or_the_new(dir: &Scratch) {
    start(dir);
    dir.sh("cp reader old && ingrain update reader f -o new");
    let mut outcomes = Vec::new();
    for call in ["flock", "fallocate", "pwrite64", "ftruncate", "fchmod", "fsync", "linkat", "/^rename"] {
        for when in 1..=2 {
            dir.try_sh(&format!(
                "strace -f -o /dev/null -e inject={call}:signal=KILL:when={when} ingrain update reader f"
            ));
            outcomes
                .push(dir.sh("if cmp -s reader old; then echo old; else cmp reader new; echo new; fi; cp old reader"));
        }
    }
    assert!(outcomes.contains(&"old\n".into()) && outcomes.contains(&"new\n".into()));
}

fn a_full_disk_or_a_read_only_folder_leaves_the_old_program(dir: &Scratch) {
    start(dir);
    for fault in ["fallocate", "fallocate:when=2+", "pwrite64", "fsync", "linkat", "/^rename"] {
        let strace = format!("strace -f -o /dev/null -e inject={fault}:error=ENOSPC");
        dir.refuses(&format!("{strace} ingrain update reader f"), 1, &["reader", "No space left"]);
    }
    dir.refuses("strace -f -o /dev/null -e inject=linkat:error=EROFS ingrain update reader f", 1, &["Read-only"]);
    dir.refuses("ulimit -f 1024; ingrain update reader f", 1, &["reader", "too large"]);
}

fn an_update_needs_no_short_cut_and_no_thread(dir: &Scratch) {
    start(dir);
    let strace = "strace -f -o /dev/null -e inject=fallocate,copy_file_range,ioctl,flock:error=EOPNOTSUPP \
                  -e inject=clone,clone3:error=EAGAIN";
    dir.sh(&format!("ulimit -n 16; {strace} ingrain update reader f; {strace} ingrain update reader --add g=t/f"));
    dir.sh("./reader f g | cmp - <(cat f t/f)");
}
