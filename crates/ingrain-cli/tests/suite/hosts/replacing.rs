//! Changing a program in place, with no POSIX-style rename: Wine 8 has none.

use std::io::Read;
use std::process::{Child, Stdio};

use super::{MINGW, link_app};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc":
        a_program_is_changed_in_place,
        a_running_program_is_replaced_and_keeps_its_old_data,
        a_read_only_or_private_program_stays_so,
        a_file_that_another_program_holds_is_replaced_or_refused,
        updates_at_once_take_turns,
    );
}

#[track_caller]
fn assert_no_draft_is_left(dir: &Scratch) {
    assert_eq!(dir.sh("find . -name '.ingrain-*'"), "");
}

/// Starts a program that waits for the end of its input, and returns once it has printed `greeting`.
fn start(dir: &Scratch, command: &[&str], greeting: &str) -> Child {
    let mut child = dir.command("win").args(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut printed = vec![0; greeting.len()];
    child.stdout.as_mut().unwrap().read_exact(&mut printed).unwrap();
    assert_eq!(printed, greeting.as_bytes());
    child
}

fn a_program_is_changed_in_place(dir: &Scratch) {
    link_app(dir);
    assert_eq!(dir.sh("ingrain.exe update app.exe a=new; ingrain.exe inject app.exe BLOB new; win app.exe"), "newold");
    assert_eq!(dir.sh("ingrain cat app.exe --name BLOB"), "new");
    assert_no_draft_is_left(dir);
}

fn a_running_program_is_replaced_and_keeps_its_old_data(dir: &Scratch) {
    link_app(dir);
    let first = start(dir, &["app.exe", "wait"], "oldold");
    dir.sh("ingrain.exe update app.exe a=new");
    let second = start(dir, &["app.exe", "wait"], "newold");
    dir.sh("ingrain.exe update app.exe b=new");
    assert_eq!(dir.sh("win app.exe"), "newnew");
    assert_no_draft_is_left(dir);
    assert_eq!(first.wait_with_output().unwrap().stdout, b"oldold");
    assert_eq!(second.wait_with_output().unwrap().stdout, b"newold");
}

fn a_read_only_or_private_program_stays_so(dir: &Scratch) {
    link_app(dir);
    dir.sh("chmod 555 app.exe; ingrain.exe update app.exe a=new");
    assert_eq!(dir.sh("find app.exe -perm /222; win app.exe"), "newold");
    // Wine shows a file's mode as its access list. It gives the group the owner's rights.
    dir.sh("chmod 700 app.exe; ingrain.exe update app.exe b=new");
    assert_eq!(dir.sh("find app.exe -perm /007; win app.exe"), "newnew");
    dir.sh("chmod 444 assets.o; ingrain.exe pack new -o assets.o; ingrain cat assets.o new");
    assert_no_draft_is_left(dir);
}

fn a_file_that_another_program_holds_is_replaced_or_refused(dir: &Scratch) {
    link_app(dir);
    dir.write("hold.c", include_str!("hold.c"));
    dir.sh(&format!("{MINGW} hold.c -o hold.exe; chmod a-w app.exe"));

    let shares_only_reading = start(dir, &["hold.exe", "app.exe", "1"], "open");
    dir.refuses("ingrain.exe update app.exe a=new", 1, &["app.exe", "another program has it open"]);
    assert!(shares_only_reading.wait_with_output().unwrap().status.success());
    assert_eq!(dir.sh("find app.exe -perm /222"), "");

    let shares_everything = start(dir, &["hold.exe", "app.exe", "7"], "open");
    assert_eq!(dir.sh("ingrain.exe update app.exe a=new; win app.exe"), "newold");
    assert!(shares_everything.wait_with_output().unwrap().status.success());
    assert_no_draft_is_left(dir);
}

fn updates_at_once_take_turns(dir: &Scratch) {
    link_app(dir);
    dir.sh("ingrain.exe update app.exe --add c=new & first=$!
            ingrain.exe update APP.EXE --add d=new & second=$!
            ingrain.exe update ./app.exe --add e=new
            wait $first; wait $second");
    assert_eq!(dir.sh("win app.exe"), "oldoldnewnewnew");
    assert_no_draft_is_left(dir);
}
