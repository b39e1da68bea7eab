//! Programs that the host's own toolchain links, its own tools check, and its own loader starts.
//!
//! Nothing here goes through bash. On Windows that would rewrite `/FLAGS` as paths, and has a `link`
//! of its own. The cases of `everywhere` run on Linux too, so that they are kept in working order.

mod everywhere;
mod macos;
mod windows;

use std::process::{Command, Output};

use crate::support::{Scratch, Suite, noise};

pub fn register(suite: &mut Suite) {
    everywhere::register(suite, &LINUX);
    everywhere::register_lua(suite, "host:linux", &LINUX);
    everywhere::register_cmake(suite, "host:linux cc make", "Unix Makefiles", &LINUX);
    macos::register(suite);
    windows::register(suite);
}

/// One way to build `app` from `main.c`.
struct Toolchain {
    name: &'static str,
    needs: &'static str,
    /// For `embed` and `pack`, where the host's default will not do.
    target_flags: &'static str,
    static_library_extension: &'static str,
    /// Compiles `main.c` and links it with these inputs, with warnings as errors.
    link: fn(&Scratch, &str),
    /// What the host asks of a program, beyond starting it.
    check: fn(&Scratch, &str),
}

const LINUX: Toolchain = Toolchain {
    name: "linux",
    needs: "host:linux cc",
    target_flags: "",
    static_library_extension: "a",
    link: |dir, inputs| run(dir, &format!("cc -Wall -Werror -Wl,--fatal-warnings main.c {inputs} -o app")),
    check: |_, _| (),
};

const APP: &str = if cfg!(windows) { "app.exe" } else { "app" };

impl Toolchain {
    /// Writes `blob` and `assets/file` as these two outputs, and links `print.c` with them.
    fn build(&self, dir: &Scratch, embed_flags: &str, resource: &str, bundle: &str) {
        self.write_data(dir, embed_flags, resource, bundle);
        (self.link)(dir, &format!("{resource} {bundle}"));
    }

    fn write_data(&self, dir: &Scratch, embed_flags: &str, resource: &str, bundle: &str) {
        let target = self.target_flags;
        run(dir, &format!("ingrain embed blob --align 256 {embed_flags} {target} -o {resource} --header blob.h"));
        run(dir, &format!("ingrain pack assets --name assets {target} -o {bundle} --header assets.h"));
    }

    /// Checks the program, starts it with these arguments, and compares what it prints with a file.
    #[track_caller]
    fn assert_prints(&self, dir: &Scratch, program: &str, arguments: &str, file: &str) {
        (self.check)(dir, program);
        let printed = output_of(built(dir, program).args(arguments.split_whitespace()));
        assert!(printed == dir.read(file), "{program} {arguments} does not print {file}");
    }
}

/// The source of `app`, and what `Toolchain::build` puts in it.
fn write_inputs(dir: &Scratch) {
    dir.write("main.c", include_str!("print.c"));
    dir.write("blob", noise(1, 70_001));
    dir.write("assets/file", noise(2, 5_003));
}

/// A program in the folder. Windows would look for a relative path in this process's folder.
fn built(dir: &Scratch, program: &str) -> Command {
    dir.command(dir.path(program).to_str().unwrap())
}

/// Runs a command whose words hold no spaces, and which must succeed.
#[track_caller]
fn run(dir: &Scratch, line: &str) {
    output_of(&mut command(dir, line));
}

fn command(dir: &Scratch, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = dir.command(words.next().unwrap());
    command.args(words);
    command
}

#[track_caller]
fn output_of(command: &mut Command) -> Vec<u8> {
    let Output { status, stdout, stderr } = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    // Microsoft's tools report errors on standard output.
    let [out, err] = [&stdout, &stderr].map(|stream| String::from_utf8_lossy(stream));
    assert!(status.success(), "{command:?}\n{status}\n{out:.4000}\n{err}");
    stdout
}
