//! Builds a copy of an example, starts it on a free port of the loopback interface, and asks it with curl.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::support::Scratch;

/// All cases that call Cargo share this, and so the work of building dependencies.
const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cargo");

pub const QUICK_PROFILE: &str = "CARGO_PROFILE_DEV_DEBUG=false";

pub struct Project<'a> {
    dir: &'a Scratch,
    name: &'a str,
}

impl<'a> Project<'a> {
    /// `name` is the package's, and must differ from that in every other case.
    pub fn copy(dir: &'a Scratch, example: &str, name: &'a str) -> Self {
        let top = Scratch::repository().display().to_string();
        dir.sh(&format!("tar -C '{top}/examples/{example}' --exclude target -c . | tar -xm"));
        let manifest = dir.text("Cargo.toml").replace("../..", &top);
        dir.write("Cargo.toml", manifest.replace(&format!("ingrain-{example}-example"), name));
        // This pins the frameworks, which the workspace does not hold. Cargo drops what an example has no use for.
        dir.write("Cargo.lock", include_str!("frameworks.lock"));
        Self { dir, name }
    }

    /// Leaves the program as `server`, and returns Cargo's messages.
    pub fn build(&self) -> String {
        self.build_with("")
    }

    /// Turns debug assertions off. The whole release profile would build every dependency once more.
    pub fn build_as_a_release(&self) {
        self.build_with(&format!("--config profile.dev.package.{}.debug-assertions=false", self.name));
    }

    fn build_with(&self, flags: &str) -> String {
        let cargo = format!("{QUICK_PROFILE} cargo build --color never --target-dir '{TARGET}' {flags}");
        self.dir.sh(&format!("{cargo} 2>&1; cp --remove-destination '{TARGET}/debug/{}' server", self.name))
    }

    pub fn start(&self, arguments: &[&str]) -> Server<'a> {
        let mut command = self.dir.command(self.dir.path("server").to_str().unwrap());
        let mut child = command.args(arguments).current_dir("/").stdout(Stdio::piped()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let server = Server { dir: self.dir, child, url: url.trim().to_owned() };
        assert!(server.url.starts_with("http://127.0.0.1:"), "{url}");
        server
    }
}

pub struct Server<'a> {
    dir: &'a Scratch,
    child: Child,
    pub url: String,
}

impl Server<'_> {
    /// Returns what curl's `--write-out` makes of `format`. The body is then in the file `body`.
    #[track_caller]
    pub fn curl(&self, path: &str, flags: &str, format: &str) -> String {
        let curl = "curl -sS --noproxy '*' --max-time 60 --path-as-is -o body";
        self.dir.sh(&format!(": >body; {curl} -w '{format}' {flags} '{}{path}'", self.url))
    }

    #[track_caller]
    pub fn status(&self, path: &str, flags: &str) -> String {
        self.curl(path, flags, "%{http_code}")
    }

    #[track_caller]
    pub fn body(&self, path: &str, flags: &str) -> Vec<u8> {
        self.status(path, &format!("--fail {flags}"));
        self.dir.read("body")
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
