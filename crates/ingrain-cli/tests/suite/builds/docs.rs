//! Runs the commands in the docs.
//!
//! Each `##` section gets a fresh folder with a few inputs. A block whose fence names a file, as in
//! "```c main.c", is saved there. A `sh` block is run, and if it ends by starting `app`, that must
//! print the greeting. Any other block is only read.

use crate::support::{Scratch, Suite};

const GREETING: &str = "Hello from inside.\n";

/// Each page, with the sections that must be found in it and what they need.
const PAGES: [(&str, &[(&str, &str)]); 3] = [
    ("docs/intercept", &[("A first program", "")]),
    ("docs/build-systems", &[("CMake", "cmake make"), ("Meson", "meson ninja"), ("Make", "make"), ("Shells", "")]),
    (
        "docs/migrating",
        &[
            (".incbin", ""),
            ("xxd -i", "xxd"),
            ("ld -b binary", "ld"),
            ("objres", ""),
            ("-sectcreate", "ld64.lld-19 llvm-objdump-19"),
            ("CMakeRC", "cmake make c++"),
            ("luastatic", ""),
        ],
    ),
];

pub fn register(suite: &mut Suite) {
    for (page, sections) in PAGES {
        for &(title, needs) in sections {
            let name = format!(
                "builds::docs::the_commands_work::{}::{}",
                page.trim_start_matches("docs/"),
                title.replace(' ', "_")
            );
            suite.add(&name, &format!("host:linux cc {needs}"), move |dir| run_section(dir, page, title));
        }
    }
}

fn run_section(dir: &Scratch, page: &str, title: &str) {
    let text = std::fs::read_to_string(Scratch::repository().join(format!("{page}.md"))).unwrap();
    let has_title = |section: &&str| section.lines().next().unwrap().replace('`', "") == title;
    let section = text.split("\n## ").find(has_title).expect("the section is there");

    dir.write("hello.txt", GREETING);
    dir.write("assets/hello.txt", GREETING);
    dir.write("main.c", super::printer("main", "assets", "hello.txt"));
    let mut scripts = 0;
    for block in section.split("\n```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        match fence.split_once(' ') {
            Some((_language, file)) => dir.write(file, format!("{body}\n")),
            None if fence == "sh" => {
                let output = dir.sh(&format!("export HOME=$PWD\n{body}"));
                assert!(!body.ends_with("/app") || output.ends_with(GREETING), "{body}\n{output}");
                scripts += 1;
            }
            None => {}
        }
    }
    assert!(scripts > 0);
}
