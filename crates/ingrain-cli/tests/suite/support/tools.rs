//! The PATH of a case holds only the programs that it names, so it behaves alike on every machine that has those.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::TempDir;

/// What a case may use without naming it: the shells, coreutils, and the usual tools for text and files.
pub const BASE: &str = "bash sh awk cmp diff find grep sed tar xargs \
    base64 basename cat chgrp chmod chown cksum comm cp cut date dd dirname du echo env expr false fold head id \
    install ln ls md5sum mkdir mkfifo mktemp mv nohup nproc od paste printf pwd readlink realpath rm rmdir seq \
    sha256sum sleep sort split stat sync tac tail tee test timeout touch tr true truncate uname uniq wc yes";

thread_local! {
    static CASE_PATH: RefCell<Option<OsString>> = const { RefCell::new(None) };
}

/// The PATH of the case that runs on this thread, or else the suite's own.
pub fn path() -> OsString {
    CASE_PATH.with_borrow(Clone::clone).or_else(|| env::var_os("PATH")).unwrap_or_default()
}

pub fn set_path(path: Option<OsString>) {
    CASE_PATH.set(path);
}

/// Passes over ccache's stand-ins for compilers, which would look for the real compiler on the case's PATH.
pub fn locate(program: &str) -> Option<PathBuf> {
    let is_stand_in = |path: &Path| program != "ccache" && path.canonicalize().is_ok_and(|to| to.ends_with("ccache"));
    which::which_all(program).ok()?.find(|path| !is_stand_in(path))
}

/// The programs that one need stands for: a compiler or linker brings its binutils, and a tool those that it runs.
pub fn programs_of(need: &str) -> Vec<String> {
    let binutils = |prefix: &str| {
        let of_windows = if prefix.contains("mingw32") { "dlltool windres" } else { "" };
        let tools = "addr2line ar as ld ld.bfd nm objcopy objdump ranlib readelf size strip".split(' ');
        tools.chain(of_windows.split_whitespace()).map(|tool| format!("{prefix}{tool}")).collect()
    };
    let with = |others: &[&str]| others.iter().copied().flat_map(programs_of).collect();
    let brought: Vec<String> = match need.split_once(':') {
        Some(("python", _)) => return with(&["python3"]),
        Some(("node", _)) => return with(&["node"]),
        Some(("links" | "sanitizers", command)) => return programs_of(command.split(',').next().unwrap()),
        Some(_) => return vec![],
        None if need.starts_with('/') => return vec![],
        None => match need {
            "cc" | "c++" | "gcc" | "g++" | "clang++-19" => binutils(""),
            "clang-19" => with(&["clang++-19"]),
            "musl-gcc" => with(&["gcc", "x86_64-linux-gnu-gcc"]),
            "cargo" => with(&["rustc"]),
            "rustc" => with(&["cc"]),
            "luacheck" => with(&["lua5.1"]),
            "mold" => with(&["ld.mold"]),
            "postject-1.0" => with(&["node"]),
            "wine" => with(&["wineserver"]),
            _ if need.contains("apple") || need.starts_with("wasm") => vec![],
            _ => match need.rsplit_once('-') {
                Some((triple, "gcc" | "ld")) => binutils(&format!("{triple}-")),
                _ => vec![],
            },
        },
    };
    [vec![need.into()], brought].concat()
}

/// Folders of links to programs. They are all made before any case starts.
pub struct Folders {
    top: TempDir,
    made: HashMap<BTreeSet<String>, PathBuf>,
}

impl Folders {
    pub fn new() -> Self {
        Self { top: tempfile::Builder::new().prefix("ingrain-tools-").tempdir().unwrap(), made: HashMap::new() }
    }

    /// `None` on Windows, where a program finds its DLLs only in its own folder or on the PATH.
    pub fn path_for(&mut self, needs: &str) -> Option<OsString> {
        let lists = cfg!(unix).then_some([needs, BASE])?;
        Some(env::join_paths(lists.map(|list| self.folder_for(list))).unwrap())
    }

    fn folder_for(&mut self, needs: &str) -> PathBuf {
        let folder = self.top.path().join(self.made.len().to_string());
        let programs = needs.split_whitespace().flat_map(programs_of).collect();
        let make = |programs: &BTreeSet<String>| {
            fs::create_dir(&folder).unwrap();
            for (name, program) in programs.iter().filter_map(|name| Some((name, locate(name)?))) {
                link(&program, &folder.join(name));
            }
            folder
        };
        self.made.entry(programs).or_insert_with_key(make).clone()
    }
}

#[cfg(unix)]
fn link(program: &Path, link: &Path) {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;
    let script = match link.file_name().unwrap().to_str().unwrap() {
        // Python finds its virtual environment beside the path that started it, so a link would lose the modules.
        "python3" => {
            let asked = Command::new(program).args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
            format!(r#"exec '{}' "$@""#, String::from_utf8_lossy(&asked.stdout).trim_end())
        }
        // Running mold's output at once can fail with ETXTBSY, even with --no-fork. A copy has no writer left.
        "mold" | "ld.mold" | "mold-current" => format!(
            r#"'{}' "$@" || exit
            while [ $# -gt 0 ] && [ "$1" != -o ]; do shift; done
            if [ -f "$2" ]; then cp -p "$2" "$2.copy" && mv "$2.copy" "$2"; fi"#,
            program.display()
        ),
        // A script such as sdl2-config finds its files from its own path.
        _ if is_script(program) => format!(r#"exec '{}' "$@""#, program.display()),
        _ => return symlink(program, link).unwrap(),
    };
    fs::write(link, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(link, fs::Permissions::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    fs::File::open(program).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)).is_ok()
        && start == *b"#!"
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) {
    unreachable!("only Unix has a PATH for each case");
}
