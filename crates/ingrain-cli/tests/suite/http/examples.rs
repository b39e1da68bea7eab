//! The examples for axum and actix-web, and the way from a debug build to a release.

use super::project::{Project, Server};
use crate::runtime::cargo::write_examples;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cargo tar curl brotli nm":
        axum_serves_the_disk_in_a_debug_build_and_the_bundle_in_a_release,
        a_debug_build_has_the_mounts_and_globs_of_the_build_script,
        hyper_serves_the_bundle,
        the_examples_in_the_manual_compile,
        actix_serves_the_bundle_under_a_prefix,
    );
}

fn write_script(dir: &Scratch) {
    dir.sh("mkdir -p site/docs; seq 30000 > site/docs/big.js; echo docs > site/docs/index.html");
}

/// What must come through any framework unchanged.
fn check_protocol(dir: &Scratch, server: &Server) {
    const SUMMARY: &str = "%{http_code} %header{content-length} %header{content-encoding}";
    let script = dir.read("site/docs/big.js");
    let size = script.len();
    let ask = |flags: &str| server.curl("/docs/big.js", flags, SUMMARY);

    assert_eq!((ask(""), dir.read("body")), (format!("200 {size} "), script.clone()));
    assert_eq!(ask("--head"), format!("200 {size} "));
    assert_eq!(ask("-H 'Accept-Encoding: gzip, br'"), format!("200 {} br", dir.size("body")));
    assert_eq!(dir.sh_bytes("brotli -d < body"), script);
    assert_eq!(ask("--range 100000-100009"), "206 10 ");
    assert_eq!(dir.read("body"), script[100_000..][..10]);
    assert_eq!(server.curl("/docs/big.js", "--range 9999999-", "%header{content-range}"), format!("bytes */{size}"));
    assert_eq!(server.curl("/docs/big.js", "-X PUT", "%{http_code} %header{allow}"), "405 GET, HEAD");

    ask("--etag-save tag");
    for method in ["", "--head"] {
        let summary = ask(&format!("--etag-compare tag {method}"));
        assert!(summary == "304  " || summary == format!("304 {size} "), "{summary}");
    }
    assert!(ask("--etag-compare tag --compressed").starts_with("200"));

    // A wrong length would spoil the connection for the requests after it.
    let url = format!("{}/docs/big.js", server.url);
    let steps = ["--head", "--etag-compare tag", "--range 5-9", ""];
    let steps = steps.map(|flags| format!("-sS --noproxy '*' -o body -w '%{{num_connects}}' {flags} {url}"));
    assert_eq!((dir.sh(&format!("curl {}", steps.join(" --next "))), dir.read("body")), ("1000".into(), script));

    assert_eq!(server.curl("/docs?a=b", "-L", "%{url_effective}"), format!("{}/docs/?a=b", server.url));
    assert_eq!(dir.text("body"), "docs\n");
    assert_eq!(server.body("/users/7", "--compressed -H 'Accept: text/html'"), dir.read("site/index.html"));
    for path in ["/gone.js", "/../Cargo.toml", "/%2e%2e/Cargo.toml", "/docs/..%2f..%2fCargo.toml"] {
        assert_eq!(server.status(path, ""), "404", "{path}");
    }
}

fn axum_serves_the_disk_in_a_debug_build_and_the_bundle_in_a_release(dir: &Scratch) {
    let project = Project::copy(dir, "axum", "with-axum");
    let has_the_path =
        format!("if grep -qF '{}' server; then echo yes; fi", dir.path("").components().as_path().display());
    write_script(dir);
    project.build();
    let server = project.start(&["0"]);
    assert_eq!(server.body("/api/greeting", ""), b"Hello from inside.");
    assert_eq!(server.status("/notes.md", ""), "404");
    dir.write("site/assets/app.js", "edited");
    assert_eq!(server.body("/assets/app.js", ""), b"edited");
    dir.sh("mv site/docs/big.js site/docs/moved.js");
    assert_eq!([server.status("/docs/big.js", ""), server.status("/docs/moved.js", "")], ["404", "200"]);
    dir.sh("mv site/docs/moved.js site/docs/big.js; nm -C server > symbols; grep -q ingrain_http::live symbols");
    assert_eq!(dir.sh(&has_the_path), "yes\n");

    project.build_as_a_release();
    dir.sh("nm -C server > symbols; if grep ingrain_http::live symbols; then false; fi");
    assert_eq!(dir.sh(&has_the_path), "");
    let server = project.start(&["0"]);
    dir.write("site/assets/app.js", "edited again");
    assert_eq!(server.curl("/assets/app.js", "", "%header{cache-control}"), "max-age=3600");
    assert_eq!(dir.text("body"), "edited");
    check_protocol(dir, &server);
}

fn a_debug_build_has_the_mounts_and_globs_of_the_build_script(dir: &Scratch) {
    let project = Project::copy(dir, "axum", "with-mounts");
    dir.write(
        "build.rs",
        r#"fn main() -> ingrain::Result<()> {
            let mut build = ingrain::Build::new();
            build.input("./site/").input("loose/top.txt").mount("/lib//v1", "site/../\"odd\\ é");
            build.mount("in/", "loose/kept.txt").mount("renamed.txt", "loose/old.txt");
            build.mount_optional("later", "extras/folder").optional("extras/later.txt");
            build.include("*.{txt,html}").exclude("/lib/v1/private").compile("site")
        }"#,
    );
    let main = dir.text("src/main.rs").replace("live!(\"site\")", "live!(\"site\", when = std::env::args().len() > 2)");
    dir.write("src/main.rs", main);
    let files = [
        ("loose/top.txt", Some("top.txt")),
        ("loose/kept.txt", Some("in/kept.txt")),
        ("loose/old.txt", Some("renamed.txt")),
        ("\"odd\\ é/a/b.txt", Some("lib/v1/a/b.txt")),
        ("shared/linked.txt", Some("link/linked.txt")),
        ("\"odd\\ é/private/c.txt", None),
    ];
    files.iter().for_each(|(file, _)| dir.write(file, file));
    dir.sh("mkdir extras; ln -s ../shared site/link");
    project.build_as_a_release();

    let [packed, live] = [&["0"][..], &["0", "live"]].map(|arguments| project.start(arguments));
    let served = files.into_iter().filter_map(|(file, path)| Some((file, format!("/{}", path?))));
    for (file, path) in served {
        assert_eq!(live.body(&path, ""), file.as_bytes());
        dir.write(file, "edited");
        assert_eq!([packed.body(&path, ""), live.body(&path, "")], [file.as_bytes(), b"edited"]);
    }
    dir.sh("ln -s ../loose site/new");
    for path in ["/lib/v1/private/c.txt", "/assets/app.js", "/old.txt", "/kept.txt", "/lib/v1a/b.txt", "/new/top.txt"] {
        assert_eq!([packed.status(path, ""), live.status(path, "")], ["404", "404"], "{path}");
    }
    for (file, path) in [("extras/folder/a.txt", "/later/a.txt"), ("extras/later.txt", "/later.txt")] {
        dir.write(file, file);
        assert_eq!((&*packed.status(path, ""), &live.body(path, "")[..]), ("404", file.as_bytes()));
    }
}

fn the_examples_in_the_manual_compile(dir: &Scratch) {
    let project = Project::copy(dir, "axum", "with-the-manual");
    let examples = write_examples(dir, "docs/http.md").replace("Router::new()", "Router::<()>::new()");
    dir.write("src/main.rs", format!("use ingrain_http::Files; {examples} fn main() {{}}"));
    project.build();
}

fn hyper_serves_the_bundle(dir: &Scratch) {
    let project = Project::copy(dir, "axum", "with-hyper");
    // axum has turned on the features that they need.
    dir.write("Cargo.toml", dir.text("Cargo.toml").replace("\ntokio =", "\nhyper = '1'\nhyper-util = '0.1'\ntokio ="));
    dir.write("src/main.rs", include_str!("hyper_server.rs"));
    write_script(dir);
    project.build();
    check_protocol(dir, &project.start(&[]));
}

fn actix_serves_the_bundle_under_a_prefix(dir: &Scratch) {
    let project = Project::copy(dir, "actix", "with-actix");
    write_script(dir);
    project.build();
    let server = project.start(&["0"]);
    assert_eq!(server.curl("", "", "%{redirect_url}"), format!("{}/", server.url));
    check_protocol(dir, &server);
}
