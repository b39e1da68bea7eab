//! ARCHITECTURE.md gives some tasks to one module of the library alone, and CONTRIBUTING.md gives C to files.

use std::path::Path;

use super::library_folder;
use super::sources::Library;
use crate::support::{Scratch, Suite, cases};

/// The modules that may do a task, and the pieces of code that show it being done.
struct Task {
    modules: &'static [&'static str],
    marks: &'static [&'static str],
}

#[rustfmt::skip]
const WRITING: Task = Task {
    modules: &["io::output", "io::host"],
    marks: &[
        "fs::write", "fs::copy", "fs::rename", "fs::remove_", "fs::create_dir", "fs::hard_link", "set_permissions",
        "File::create", "File::options", "OpenOptions", "DirBuilder", "tempfile::",
    ],
};

const DEPENDING_ON_THE_SYSTEM: Task = Task {
    modules: &["io::host"],
    marks: &["(windows)", "(unix)", "target_os=", "target_family=", "std::os::", "libc::", "rustix::", "windows_sys::"],
};

/// A format's own folder writes and checks its magic number.
const TELLING_FORMATS_APART: Task = Task {
    modules: &["format"],
    marks: &["b\"MZ", "\\x7fELF", "ELFMAG", "MH_MAGIC", "FAT_MAGIC", "\\0asm", "!<arch>"],
};

const PRINTING: Task = Task { modules: &["job::cargo"], marks: &["print!", "println!", "dbg!", "process::exit"] };

/// Launchers belong to `ingrain-launch`. The library knows only the names of the runtime's files.
const LAUNCHING: Task = Task { modules: &["job::outputs::header"], marks: &["Lua", "lua", "Launcher", "launcher"] };

/// The suite's C is in files, which the formatter sees. `runtime::parts` has samples for a parser.
const HOLDING_C_IN_STRINGS: Task = Task {
    modules: &["runtime::parts", "structure::only"],
    marks: &["(void) {", "int main() ", "() { return", "(int ", "#include <"],
};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        output_writes_files,
        host_depends_on_the_system,
        format_tells_what_a_file_is,
        the_cargo_job_prints,
        the_launch_crate_knows_of_lua_and_launchers,
        files_hold_the_suites_c_functions,
        a_task_in_another_module_is_found,
    );
}

impl Task {
    fn trespassers(&self, library: &Library) -> Vec<String> {
        let mut found = Vec::new();
        for (module, code) in library.code() {
            if !self.modules.iter().any(|own| format!("{module}::").starts_with(&format!("{own}::"))) {
                let marks = self.marks.iter().filter(|mark| code.contains(**mark));
                found.extend(marks.map(|mark| format!("{module} has {mark}")));
            }
        }
        found
    }

    #[track_caller]
    fn assert_is_kept_apart(&self) {
        assert_eq!(self.trespassers(&Library::read(&library_folder())), [""; 0]);
    }
}

fn output_writes_files(_: &Scratch) {
    WRITING.assert_is_kept_apart();
}

fn host_depends_on_the_system(_: &Scratch) {
    DEPENDING_ON_THE_SYSTEM.assert_is_kept_apart();
}

fn format_tells_what_a_file_is(_: &Scratch) {
    TELLING_FORMATS_APART.assert_is_kept_apart();
}

fn the_cargo_job_prints(_: &Scratch) {
    PRINTING.assert_is_kept_apart();
}

fn the_launch_crate_knows_of_lua_and_launchers(_: &Scratch) {
    LAUNCHING.assert_is_kept_apart();
}

fn files_hold_the_suites_c_functions(dir: &Scratch) {
    let find = |folder: &Path| HOLDING_C_IN_STRINGS.trespassers(&Library::read(folder));
    dir.write("case.rs", r#"fn f() { write("a.c", "int f(void) { return 1; }"); write("b.c", "int data;") }"#);
    assert_eq!(find(&dir.path("")), ["case has (void) {"]);
    assert_eq!(find(&Scratch::repository().join("crates/ingrain-cli/tests/suite")), [""; 0]);
}

fn a_task_in_another_module_is_found(dir: &Scratch) {
    let code = r#"fn f() { if cfg!(windows) && start == b"MZ" { std::fs::write(path, ""); eprintln!(); } }"#;
    dir.write("job/pack.rs", code);
    dir.write("job/embed.rs", format!("/// Not fs::write.\n#[cfg(test)] mod tests {{ {code} }}"));
    dir.write("io/output/mod.rs", "use std::fs::write;");
    let library = Library::read(&dir.path(""));
    let found =
        [WRITING, DEPENDING_ON_THE_SYSTEM, TELLING_FORMATS_APART, PRINTING].map(|task| task.trespassers(&library));
    assert_eq!(
        found.concat(),
        ["fs::write", "(windows)", "b\"MZ", "println!"].map(|mark| format!("job::pack has {mark}"))
    );
}
