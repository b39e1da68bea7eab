//! A symbolic link on the way to an input is pointed at files that are older than the output.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux make": make_notices_a_link_that_is_pointed_elsewhere);
    cases!(suite, "host:linux ninja": ninja_notices_a_link_that_is_pointed_elsewhere);
    cases!(suite, "host:linux cargo python3": cargo_notices_links_and_optional_inputs_and_a_missing_feature_is_named);
}

/// An input, the link that is changed, and its target, where `#` is the version.
const ROUTES: [(&str, &str, &str); 6] = [
    ("links/folder/", "links/folder", "../v#"),
    ("links/folder/f", "links/folder", "../v#"),
    ("f=links/file", "links/file", "../v#/f"),
    ("f=chain/f", "links/folder", "../v#"),
    ("chain", "links/folder", "../v#"),
    ("tree", "tree/f", "../v#/f"),
];

fn write_versions(dir: &Scratch) {
    dir.write("v1/f", "1");
    dir.write("v2/f", "2");
    dir.sh("mkdir links chain tree; ln -s ../links/folder/f chain/f");
}

/// Times on a file system move in ticks.
fn point(dir: &Scratch, link: &str, target: &str, version: &str) {
    dir.sh(&format!("sleep 0.02; ln -sfn {} {link}; sleep 0.02", target.replace('#', version)));
}

fn check(tool: &str, build_file: &str, rules: &str) {
    let packs = ROUTES.map(|route| ("pack", route));
    for (command, (input, link, target)) in packs.into_iter().chain(ROUTES[1..4].iter().map(|route| ("embed", *route)))
    {
        let dir = Scratch::new();
        write_versions(&dir);
        dir.write(
            build_file,
            rules.replace("COMMAND", &format!("ingrain {command} {input} -o x.o --depfile x.d && echo ran")),
        );
        for version in ["1", "2"] {
            point(&dir, link, target, version);
            dir.sh(tool);
            assert_eq!(dir.sh("ingrain cat x.o f"), version, "{command} {input}");
            assert!(!dir.sh(tool).contains("ran"), "{command} {input} never settles");
        }
    }
}

fn make_notices_a_link_that_is_pointed_elsewhere(_: &Scratch) {
    check("make", "Makefile", "x.o:\n\t@COMMAND\n-include x.d\n");
}

fn ninja_notices_a_link_that_is_pointed_elsewhere(_: &Scratch) {
    check("ninja", "build.ninja", "rule r\n  command = COMMAND\n  depfile = x.d\n  deps = gcc\nbuild x.o: r\n");
}

/// The two checks share one build of `ingrain` without features.
fn cargo_notices_links_and_optional_inputs_and_a_missing_feature_is_named(dir: &Scratch) {
    let repository = Scratch::repository().display();
    dir.write(
        "Cargo.toml",
        format!(
            "[package]\nname = 'linked'\nedition = '2024'\n[workspace]\n\
             [build-dependencies]\ningrain = {{ path = '{repository}/crates/ingrain' }}\n\
             [dependencies]\ningrain = {{ path = '{repository}/crates/ingrain' }}\n"
        ),
    );
    dir.write("src/main.rs", include_str!("crates/without_features.rs"));
    dir.write(
        "build.rs",
        r#"fn main() {
            println!("cargo::rerun-if-env-changed=INPUT");
            let input = ingrain::Input::parse(std::env::var("INPUT").unwrap()).unwrap();
            let mut build = ingrain::Build::new();
            build.mount(&input.name.unwrap_or_default(), input.path).optional("extras/more").compile("x").unwrap();
            let mut outputs = std::fs::read_dir(std::env::var("OUT_DIR").unwrap()).unwrap().map(|it| it.unwrap().path());
            std::fs::copy(outputs.find(|it| it.extension().unwrap() == "a").unwrap(), "x.a").unwrap();
        }"#,
    );
    dir.sh(&format!("cp '{repository}/Cargo.lock' ."));
    write_versions(dir);
    dir.sh("mkdir extras");
    let mut build = String::new();
    for (input, link, target) in ROUTES {
        build = format!(
            "INPUT={input} CARGO_PROFILE_DEV_DEBUG=false cargo build -q --offline --target-dir '{}/cargo'",
            env!("CARGO_TARGET_TMPDIR")
        );
        for version in ["1", "2"] {
            point(dir, link, target, version);
            assert_eq!(dir.sh(&format!("{build}; ingrain cat x.a f; rm x.a")), version, "{input}");
            dir.sh(&format!("{build}; test ! -e x.a"));
        }
    }
    assert_eq!(dir.sh(&format!("printf new > extras/more; {build}; ingrain cat x.a more")), "new");
    assert_missing_features_are_named(dir);
}

fn assert_missing_features_are_named(dir: &Scratch) {
    dir.write("data", "text ".repeat(1000));
    dir.write("utf-16.xml", b"\xff\xfe<\0a\0/\0>\0");
    dir.write("images.py", include_str!("../windows/winres/images.py"));
    dir.sh("python3 images.py");
    let before = dir.snapshot();
    let errors = dir.sh(concat!("'", env!("CARGO_TARGET_TMPDIR"), "/cargo/debug/linked'"));
    assert_eq!(errors, include_str!("crates/without_features.txt"));
    assert_eq!(dir.snapshot(), before);
}
