//! Follows the README and each guide, in one shell and an empty folder that has the checkout beside it.
//!
//! A block whose fence names a file, as in "```c main.c", is saved. A `sh` block must succeed. In a `console` block,
//! the lines after each `$` command are what it must print. Any other block is only read.

use std::fmt::Write;
use std::net::TcpListener;

use crate::http::QUICK_PROFILE;
use crate::support::{Scratch, Suite};

const PAGES: [(&str, &str); 7] = [
    ("README", "cc"),
    ("docs/guides/c", "cc"),
    (
        "docs/guides/firmware",
        "/usr/lib/llvm-19/bin/ld.lld llvm-objcopy-19 clang-19 openssl python:unicorn python:intelhex",
    ),
    ("docs/guides/lua", "cc python-zig"),
    ("docs/guides/node", "node:sea"),
    ("docs/guides/web-server", "cc cargo curl"),
    ("docs/guides/wrap", "cc glibc:2.34"),
];

const END_OF_FILE: &str = "END OF THE FILE";

pub fn register(suite: &mut Suite) {
    for (page, needs) in PAGES {
        let name = format!("builds::guides::it_goes_as_written::{}", page.rsplit('/').next().unwrap());
        suite.add(&name, &format!("host:linux-x86_64 {needs}"), move |dir| follow(dir, page));
    }
}

fn follow(dir: &Scratch, page: &str) {
    let text = std::fs::read_to_string(Scratch::repository().join(format!("{page}.md"))).unwrap();
    let free_port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let text = text.replace(":3000", &format!(":{free_port}"));

    let mut script = prelude(page);
    let mut expected = String::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        match fence.split_once(' ') {
            Some((_language, file)) => {
                writeln!(script, "mkdir -p $(dirname {file}); cat > {file} << '{END_OF_FILE}'\n{body}\n{END_OF_FILE}")
            }
            None if fence == "sh" => writeln!(script, "{{\n{body}\n}} &>> ../log"),
            None if fence == "console" => {
                let mut continues = false;
                for line in body.lines() {
                    match line.strip_prefix("$ ").or(continues.then_some(line)) {
                        Some(command) => writeln!(script, "{command}").unwrap(),
                        None => writeln!(expected, "{line}").unwrap(),
                    }
                    continues = line.ends_with('\\');
                }
                Ok(())
            }
            None => Ok(()),
        }
        .unwrap();
    }
    assert!(!expected.is_empty());
    let said = dir.judge_success(&script).unwrap_or_else(|fault| panic!("{fault}\n{}", dir.text("log")));
    assert_eq!(String::from_utf8_lossy(&said).replace('\r', ""), expected);
}

/// Shares the work of compiling with other cases.
fn prelude(page: &str) -> String {
    let (repository, shared) = (Scratch::repository().display(), env!("CARGO_TARGET_TMPDIR"));
    let mut script = format!(
        "ln -s '{repository}' ingrain; touch log; mkdir project; cd project
         trap 'for job in $(jobs -pr); do kill $job; done' EXIT
         export PATH=$PATH:/usr/lib/llvm-19/bin INGRAIN_CACHE='{shared}/lua' {QUICK_PROFILE} no_proxy='*'\n"
    );
    if page.ends_with("web-server") {
        script += &format!(
            "mkdir -p '{shared}/cargo'; ln -s '{shared}/cargo' target
             cp ../ingrain/crates/ingrain-cli/tests/suite/http/frameworks.lock Cargo.lock\n"
        );
    }
    script
}
