//! `ingrain::Build` and the runtime's macros, in crates that Cargo builds.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cargo":
        a_missing_decoder_does_not_compile,
        crates_and_bundles_with_like_names_each_read_their_own,
        a_program_and_a_test_link_without_the_package_library,
        a_misspelled_path_does_not_compile_and_the_nearest_is_offered,
        live_gives_the_tree_that_a_build_would_pack,
        the_examples_in_the_manual_compile,
    );
    cases!(suite, "host:linux cargo git": a_fork_and_its_upstream_each_read_their_own);
}

/// All cases that call Cargo share a target folder, so a package's name must differ from that in every other case.
pub const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cargo");
pub const CARGO: &str =
    concat!("CARGO_PROFILE_DEV_DEBUG=false CARGO_TARGET_DIR='", env!("CARGO_TARGET_TMPDIR"), "/cargo' cargo -q");

/// `calls` follow `Build::new()`. With none there is no build script. `rest` ends the manifest's `[dependencies]`.
pub fn write_package(dir: &Scratch, folder: &str, name: &str, features: &str, calls: &str, rest: &str) {
    let crates = Scratch::repository().join("crates").display().to_string();
    let mut manifest = format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\n");
    if !calls.is_empty() {
        manifest +=
            &format!("[build-dependencies]\ningrain = {{ path = '{crates}/ingrain', features = ['brotli'] }}\n");
        let script = format!("fn main() -> ingrain::Result<()> {{ ingrain::Build::new(){calls} }}");
        dir.write(format!("{folder}/build.rs"), script);
    }
    manifest +=
        &format!("[dependencies]\ningrain-runtime = {{ path = '{crates}/ingrain-runtime', features = [{features}] }}");
    dir.write(format!("{folder}/Cargo.toml"), format!("{manifest}\n{rest}\n"));
    // The workspace's lock file names versions that are already on this machine.
    dir.write(format!("{folder}/Cargo.lock"), std::fs::read(Scratch::repository().join("Cargo.lock")).unwrap());
}

const ASSETS: &str = r#".input("assets").compile("assets")"#;
const WHO: &str = r#"pub fn who() -> &'static str {
    str::from_utf8(ingrain_runtime::bundle!("assets").find("who").unwrap().data().unwrap()).unwrap()
}"#;

fn complaint(dir: &Scratch) -> String {
    dir.sh(&format!("if {CARGO} check 2>&1; then false; fi"))
}

fn a_missing_decoder_does_not_compile(dir: &Scratch) {
    dir.write("assets/a", "a".repeat(999));
    dir.write(
        "src/main.rs",
        r#"fn main() { print!("{:?}", ingrain_runtime::bundle!("assets").open("a").map(|a| a.len())) }"#,
    );
    let write = |features, calls| write_package(dir, ".", "with-decoder", features, &format!("{calls}{ASSETS}"), "");
    write("'std'", r#".compress("br")"#);
    assert!(complaint(dir).contains(r#"ingrain-runtime under [dependencies]: features = ["brotli"]"#));
    write("'brotli'", r#".compress("br")"#);
    assert_eq!(dir.sh(&format!("{CARGO} run")), "Ok(999)");
    write("'std'", r#".compress("br").decoders("none")"#);
    assert_eq!(dir.sh(&format!("{CARGO} run")), "Err(NoDecoder)");
    write("'std'", r#".decoders("gzip")"#);
    assert!(complaint(dir).contains(r#"features = ["gzip"]"#));
}

/// A library that says which folder it is in.
fn write_library(dir: &Scratch, folder: &str, name: &str) {
    write_package(dir, folder, name, "", ASSETS, &format!("[lib]\nname = '{folder}'"));
    dir.write(format!("{folder}/assets/who"), folder);
    dir.write(format!("{folder}/src/lib.rs"), WHO);
}

fn crates_and_bundles_with_like_names_each_read_their_own(dir: &Scratch) {
    write_library(dir, "first", "like-name");
    write_library(dir, "second", "like_name");
    let both = "first = { package = 'like-name', path = 'first' }\nsecond = { package = 'like_name', path = 'second' }";
    let write = |[a, b]: [&str; 2]| {
        let calls = format!(
            r#".input("first/assets").compile({a:?})?; ingrain::Build::new().input("second/assets").compile({b:?})"#
        );
        write_package(dir, ".", "with-like-names", "'std'", &calls, both);
    };
    write(["a-b", "a_b"]);
    dir.write(
        "src/main.rs",
        r#"fn main() {
            let own = [ingrain_runtime::bundle!("a-b"), ingrain_runtime::bundle!("a_b")].map(|it| it.open("who").unwrap());
            print!("{} {} {}", first::who(), second::who(), own.join(&b' ').escape_ascii());
        }"#,
    );
    assert_eq!(dir.sh(&format!("{CARGO} run")), "first second first second");
    write(["a", "A"]);
    assert!(complaint(dir).contains("already compiled a bundle named 'A'"));
}

fn a_fork_and_its_upstream_each_read_their_own(dir: &Scratch) {
    write_library(dir, "upstream", "forked");
    write_library(dir, "fork", "forked");
    // A crate from Git cannot have a path outside its repository, so the program patches that in.
    let crates = Scratch::repository().join("crates").display().to_string();
    dir.sh(r#"sed -i "s/path = '[^']*'/version = '*'/" upstream/Cargo.toml; cd upstream
        git init -qb main; git add .; git -c user.name=a -c user.email=a@example.com commit -qm one"#);
    let rest = format!(
        "upstream = {{ package = 'forked', git = 'file://{}' }}\nfork = {{ package = 'forked', path = '../fork' }}\n\
         [patch.crates-io]\ningrain.path = '{crates}/ingrain'\ningrain-runtime.path = '{crates}/ingrain-runtime'",
        dir.path("upstream").display()
    );
    write_package(dir, "app", "with-a-fork", "", "", &rest);
    dir.write("app/src/main.rs", r#"fn main() { print!("{} {}", upstream::who(), fork::who()) }"#);
    // Cargo keeps a copy of the repository, and names it on this line.
    let script = format!(
        r#"cd app; {CARGO} run; copy=$({CARGO} metadata --format-version 1 | grep -oP '[^"]*/git/checkouts/[^/]*' | sort -u)
        rm -r "$copy" "${{copy/checkouts/db}}""#
    );
    assert_eq!(dir.sh(&script), "upstream fork");
}

fn a_program_and_a_test_link_without_the_package_library(dir: &Scratch) {
    write_package(dir, ".", "beside-lib", "", ASSETS, "");
    dir.write("assets/who", "me");
    dir.write("src/lib.rs", WHO);
    dir.write("src/main.rs", format!(r#"{WHO} fn main() {{ print!("{{}}", who()) }}"#));
    dir.write("tests/alone.rs", format!(r#"{WHO} #[test] fn reads() {{ assert_eq!(who(), "me") }}"#));
    dir.write(
        "tests/both.rs",
        format!("{WHO} #[test] fn reads() {{ assert!(std::ptr::eq(who(), beside_lib::who())) }}"),
    );
    assert_eq!(dir.sh(&format!("{CARGO} run")), "me");
    assert_eq!(dir.sh(&format!("{CARGO} test --test alone --test both")).matches("1 passed").count(), 2);
}

fn a_misspelled_path_does_not_compile_and_the_nearest_is_offered(dir: &Scratch) {
    write_package(dir, ".", "with-paths", "", ASSETS, "");
    dir.sh("mkdir -p assets/{img,many}; touch assets/{größe.txt,'{}\".txt'} assets/img/{lego,logo}.png assets/many/{1..5000}.txt");
    let write = |paths: &[&str]| {
        let uses: String = paths.iter().map(|path| format!("ingrain_runtime::path!(\"assets\", {path:?}),")).collect();
        dir.write("src/main.rs", format!("fn main() {{ print!(\"{{}}\", [{uses}].join(\" \")) }}"));
    };
    let right = ["img/logo.png", "/größe.txt", "{}\".txt", "img", "many/1.txt", "many/999.txt"];
    write(&right);
    assert_eq!(dir.sh(&format!("{CARGO} run")), right.join(" "));

    let wrong = [
        ("img/lgoo.png", "img/logo.png"),
        ("IMG/Logo.PNG", "img/logo.png"),
        ("logo.png", "img/logo.png"),
        ("imgs/logo.pgn", "img/logo.png"),
        ("img/logo", "img/logo.png"),
        ("grösse.txt", "größe.txt"),
        ("many/4321.tx", "many/4321.txt"),
    ];
    write(&wrong.map(|(path, _)| path));
    let said = complaint(dir);
    for (path, nearest) in wrong {
        assert!(said.contains(&format!("\"assets\" has no \"{path}\"; the nearest path is \"{nearest}\"")), "{said}");
    }

    write(&["img/logo.png"]);
    dir.sh(&format!("{CARGO} check; rm assets/img/logo.png"));
    assert!(complaint(dir).contains("the nearest path is \"img/lego.png\""));
}

fn live_gives_the_tree_that_a_build_would_pack(dir: &Scratch) {
    let calls = r#".input("assets").mount("text/deep/one.txt", "loose").mount_optional("more", "extras/later")
        .include("*.txt").exclude("drafts").compile("assets")"#;
    write_package(dir, ".", "with-live", "'fs'", calls, "");
    dir.write("src/main.rs", include_str!("crates/macros.rs"));
    dir.sh("mkdir -p assets/{text,drafts,empty,other} extras shared; printf hi | tee loose assets/{text/hello.txt,drafts/a.txt,other/a.md}
        printf linked > shared/a.txt; ln -s ../shared assets/link");
    let built = "link/ link/a.txt=linked text/ text/deep/ text/deep/one.txt=hi text/hello.txt=hi ";
    let run = || dir.sh(&format!("cd /; '{TARGET}/debug/with-live'"));
    dir.sh(&format!("{CARGO} build"));
    assert_eq!(run(), format!("{built}\n{built}\n"));

    dir.sh("mkdir extras/later; printf new | tee assets/text/hello.txt extras/later/b.txt assets/drafts/b.txt; rm shared/a.txt");
    let edited = "more/ more/b.txt=new text/ text/deep/ text/deep/one.txt=hi text/hello.txt=new ";
    assert_eq!(run(), format!("{built}\n{edited}\n"));
    dir.sh(&format!("{CARGO} build"));
    assert_eq!(run(), format!("{edited}\n{edited}\n"));

    // On another machine there is only the bundle.
    let top = dir.path("").components().as_path().display().to_string();
    let moved =
        dir.sh(&format!("mv '{top}'{{,.moved}}; trap \"mv '{top}'{{.moved,}}\" EXIT; '{TARGET}/debug/with-live'"));
    assert_eq!(moved, format!("{edited}\n{edited}\n"));
}

/// Saves each Rust block of a page whose fence names a file. Returns a function that holds the other Rust blocks.
pub fn write_examples(dir: &Scratch, page: &str) -> String {
    let text = std::fs::read_to_string(Scratch::repository().join(page)).unwrap();
    let mut statements = String::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("rust", body) => statements += &format!("{body}\n"),
            (fence, body) => fence.strip_prefix("rust ").into_iter().for_each(|file| dir.write(file, body)),
        }
    }
    assert!(!statements.is_empty());
    format!("#[allow(unused)] fn examples() -> Result<(), Box<dyn std::error::Error>> {{ {statements} Ok(()) }}")
}

fn the_examples_in_the_manual_compile(dir: &Scratch) {
    write_package(dir, ".", "from-the-manual", "'fs'", ASSETS, "");
    dir.write("assets/img/logo.png", "logo");
    let examples = write_examples(dir, "docs/rust.md");
    dir.write("src/main.rs", dir.text("src/main.rs") + &examples);
    assert_eq!(dir.sh(&format!("{CARGO} run")), "4 bytes\n");
}
