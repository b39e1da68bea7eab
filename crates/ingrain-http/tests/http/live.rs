//! Serving from the disk. The suite of `ingrain-cli` tests the macro, with a real build script.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use ingrain::Pack;
use ingrain_http::Files;
use ingrain_runtime::fs::Fs;
use ingrain_runtime::fs::inputs::{Input, Recipe};
use tempfile::TempDir;

use crate::support::{bundle, get, gzip, packed, request, run, text, write};

const SITE: Recipe = Recipe {
    inputs: &[Input { path: "site", as_folder: "", as_file: "site" }],
    include: &[],
    exclude: &["*.env"],
    links: &[],
};

fn private_key(letter: &str) -> String {
    format!("-----BEGIN PRIVATE {0}-----\n{1}\n-----END PRIVATE {0}-----\n", "KEY", letter.repeat(64))
}

/// The last build packed two secrets, which were allowed, and a `conf.json` that held none.
fn live(recipe: Recipe, package: &Path) -> Files {
    let key = private_key("A");
    let built = packed(&[("test.key", key.as_bytes()), ("test/_netrc", b""), ("conf.json", b"{}")], |_| {});
    Files::__live(Fs::__of_inputs(recipe, package), &bundle(built))
}

#[test]
fn globs_select_what_they_do_in_a_build() {
    let paths = ["a.js", "b.css", ".env", "lib/a.js", "lib/deep/a.js", "lib/deep/lib/c.txt", "x/lib/b.css", "x/[y].js"];
    let package = TempDir::new().unwrap();
    paths.iter().for_each(|path| write(&package.path().join("site"), path, path));
    let globs: [&[&str]; _] = [
        &["*.js"],
        &["lib"],
        &["lib/"],
        &["/lib"],
        &["./lib/*.js"],
        &["lib/**/a.js"],
        &["**/lib/*"],
        &["*/deep", ".*"],
        &["?.{css,txt}"],
        &["[ab].*"],
        &["\\[y\\].js"],
    ];
    for (include, exclude) in globs.into_iter().flat_map(|globs| [(globs, &[][..]), (&[], globs), (globs, &["c.txt"])])
    {
        let mut pack = Pack::default();
        pack.empty = true;
        pack.inputs.push(ingrain::Input::new(package.path().join("site")));
        pack.select.allow_secret.push(".env".parse().unwrap());
        pack.select.exclude = exclude.iter().map(|glob| glob.parse().unwrap()).collect();
        pack.select.include = include.iter().map(|glob| glob.parse().unwrap()).collect();
        let packed = Files::new(&bundle(run(pack)));
        let live = live(Recipe { include, exclude, ..SITE }, package.path());
        for target in paths.map(|path| format!("/{path}")) {
            assert_eq!(get(&live, &target, &[]).body, get(&packed, &target, &[]).body, "{include:?} {exclude:?}");
        }
    }
}

#[test]
fn each_edit_shows_at_once() {
    let package = TempDir::new().unwrap();
    let site = package.path().join("site");
    let files = live(SITE, package.path()).cache_control("*", "immutable").unwrap();
    assert_eq!(get(&files, "/a.js", &[]).status, 404);

    write(&site, "a.js.gz", gzip(b"older"));
    let mut condition = String::from("If-None-Match: \"\"");
    for version in 0..10 {
        write(&site, "a.js", version.to_string());
        let answer = get(&files, "/a.js", &["Accept-Encoding: gzip", &condition]);
        assert_eq!((answer.text(), &*answer.header("cache-control")), (&*version.to_string(), "no-cache"));
        condition = format!("If-None-Match: {}", answer.header("etag"));
    }

    let file = fs::File::options().write(true).open(site.join("a.js")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    drop(file);
    let condition = format!("If-None-Match: {}", get(&files, "/a.js", &[]).header("etag"));
    assert_eq!(get(&files, "/a.js", &[&condition]).status, 304);
    fs::remove_file(site.join("a.js")).unwrap();
    assert_eq!(get(&files, "/a.js", &[&condition]).text(), "older");
    fs::remove_file(site.join("a.js.gz")).unwrap();
    assert_eq!(get(&files, "/a.js", &[&condition]).status, 404);
}

#[test]
fn a_secret_that_appears_after_the_build_is_not_served() {
    let package = TempDir::new().unwrap();
    let key = private_key("B");
    let cases = [
        (".git/config", "", 404),
        (".well-known/a", "a", 200),
        ("new.key", &key, 404),
        ("test.key", &key, 200),
        ("conf.json", &key, 404),
        ("conf.json", "[]", 200),
        ("_netrc", "password", 404),
        ("test/_netrc", "password", 200),
    ];
    for (path, contents, status) in cases {
        write(&package.path().join("site"), path, contents);
        assert_eq!(get(&live(SITE, package.path()), &format!("/{path}"), &[]).status, status, "{path}");
    }
}

#[test]
fn a_large_file_has_ranges_and_fails_if_it_shrinks() {
    let package = TempDir::new().unwrap();
    let contents = text(300_000);
    write(package.path(), "site/a", &contents);
    let files = live(SITE, package.path());
    assert_eq!(get(&files, "/a", &["Range: bytes=100000-"]).body, contents[100_000..]);

    let mut body = files.respond(&request("GET", "/a", &[])).into_body();
    write(package.path(), "site/a", "short");
    assert!(std::io::copy(&mut body, &mut std::io::sink()).is_err());
}

#[test]
fn no_path_leaves_the_folder_or_avoids_an_exclude() {
    let package = TempDir::new().unwrap();
    for path in ["secret", "site/secret.env", "site/docs/index.html"] {
        write(package.path(), path, "contents");
    }
    let files = live(SITE, package.path());
    assert_eq!(get(&files, "/docs", &[]).header("location"), "./docs/");
    let absolute = package.path().join("secret").display().to_string().replace('\\', "/").replace(' ', "%20");
    let outside = ["/../secret", "/%2e%2e/secret", "/..%2fsecret", "/..%5csecret", &format!("/{absolute}")];
    let excluded =
        ["/secret.env", "/secret.ENV", "/secret.env.", "/secret.env/", "/secret%2eenv", "/secret.env::$DATA"];
    for target in outside.into_iter().chain(excluded).chain(["/docs/index.html/a", &format!("/{}", "a".repeat(5000))]) {
        assert_eq!(get(&files, target, &[]).status, 404, "{target}");
    }
}

#[cfg(unix)]
#[test]
fn only_the_links_that_the_build_followed_are_followed() {
    use std::os::unix::fs::symlink;

    let package = TempDir::new().unwrap();
    write(package.path(), "shared/a.js", "shared");
    write(package.path(), "site/index.html", "");
    for (target, link) in [("../shared", "known"), ("../shared", "new"), ("../shared/a.js", "a.js"), ("gone", "broken")]
    {
        symlink(target, package.path().join("site").join(link)).unwrap();
    }
    // Opening it would wait for ever.
    assert!(std::process::Command::new("mkfifo").arg(package.path().join("site/fifo")).status().unwrap().success());

    let files = live(Recipe { links: &["shared/../site/known", "site/broken"], ..SITE }, package.path());
    assert_eq!(get(&files, "/known/a.js", &[]).text(), "shared");
    for target in ["/new/a.js", "/a.js", "/broken", "/fifo", "/fifo/a"] {
        assert_eq!(get(&files, target, &[]).status, 404, "{target}");
    }
}
