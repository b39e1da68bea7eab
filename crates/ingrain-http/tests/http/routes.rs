//! From a request's target to a file, a redirect or the fallback page.

use ingrain_http::{Error, Files};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{NAVIGATION, get, serve};

/// Each file holds its own path.
fn site() -> Files {
    let paths =
        ["index.html", "docs/index.html", "assets/app.js", "a b+ü/index.html", "100%.txt", "%41", "a;b=c/index.html"];
    serve(&paths.map(|path| (path, path.as_bytes())), "none")
}

#[test]
fn paths_are_decoded_once() {
    let files = site();
    let cases = [
        ("/", "index.html"),
        ("/?a=/docs/", "index.html"),
        ("http://localhost", "index.html"),
        ("/docs/", "docs/index.html"),
        ("/docs/index.html", "docs/index.html"),
        ("/%61ssets/app%2ejs?v=2", "assets/app.js"),
        ("/a%20b+%c3%BC/", "a b+ü/index.html"),
        ("/100%25.txt", "100%.txt"),
        ("/100%.txt", "100%.txt"),
        ("/%2541", "%41"),
    ];
    for (target, path) in cases {
        assert_eq!(get(&files, target, &[]).text(), path);
    }
    for target in ["/%41", "/assets", "/assets/", "/assets/app.js/", "/assets%2Fapp.js", "//docs", "/docs//", "//", "*"]
    {
        assert_eq!(get(&files, target, &[]).status, 404, "{target}");
    }
}

#[test]
fn dot_segments_and_bytes_that_are_no_text_are_never_found() {
    let files = site().fallback("index.html");
    for target in ["/..", "/./", "/docs/../index.html", "/docs/%2e%2E/", "/docs%2f..%2fdocs", "/docs%00", "/%ff"] {
        assert_eq!(get(&files, target, &[NAVIGATION]).status, 404, "{target}");
    }
}

#[test]
fn a_folder_is_redirected_to_its_trailing_slash() {
    let files = site();
    let cases = [
        ("/docs", "./docs/"),
        ("/docs?a=1&b=%0D%0A/?", "./docs/?a=1&b=%0D%0A/?"),
        ("/docs?{é}\\", "./docs/?%7B%C3%A9%7D%5C"),
        ("/a%20b+ü", "./a%20b%2B%C3%BC/"),
    ];
    for (target, location) in cases {
        let answer = get(&files, target, &[]);
        assert_eq!((answer.status, &*answer.header("location")), (301, location));
    }
}

#[test]
fn a_prefix_is_cut_off_by_whole_names() {
    let files = site().prefix("/my app/v1/");
    assert_eq!(get(&files, "/my%20app/v1/", &[]).text(), "index.html");
    assert_eq!(get(&files, "/my%20app/v1/assets/app.js", &[]).text(), "assets/app.js");
    assert_eq!(get(&files, "/my%20app/v1?x", &[]).header("location"), "./v1/?x");
    assert_eq!(get(&files, "/my%20app/v1/docs", &[]).header("location"), "./docs/");
    for target in ["/", "/my%20app", "/my%20app/v1docs/", "/my%20app%2Fv1/", "/docs/"] {
        assert_eq!(get(&files.clone().fallback("index.html"), target, &[NAVIGATION]).status, 404, "{target}");
    }
}

#[cfg(feature = "axum")]
#[test]
fn axum_nests_it_under_a_prefix() {
    use std::task::{Context, Poll, Waker};

    use tower_service::Service;

    use crate::support::request;

    let inner = axum::Router::new().fallback_service(site());
    let mut router = axum::Router::new().nest_service("/app", site()).nest("/deep/er", inner).fallback_service(site());
    let cases = [
        ("/app?x", Some("./app/?x")),
        ("/app/", None),
        ("/app/docs", Some("./docs/")),
        ("/app/docs/", None),
        ("/deep/er", Some("./er/")),
        ("/deep/er/docs/", None),
        ("/", None),
    ];
    for (target, location) in cases {
        let call = std::pin::pin!(router.call(request("GET", target, &[]).map(|()| axum::body::Body::empty())));
        let Poll::Ready(Ok(response)) = call.poll(&mut Context::from_waker(Waker::noop())) else { panic!() };
        assert_eq!(response.status(), if location.is_some() { 301 } else { 200 }, "{target}");
        assert_eq!(response.headers().get("location").map(|value| value.to_str().unwrap()), location);
    }
}

#[test]
fn a_navigation_gets_the_fallback_page_and_nothing_else_does() {
    let files = site().fallback("/index.html");
    let cases: &[(&str, &[&str], bool)] = &[
        ("/users/7", &[NAVIGATION], true),
        ("/assets", &[NAVIGATION, "Sec-Fetch-Dest: document"], true),
        ("/users/7/", &["Accept: */*", "Sec-Fetch-Dest: iframe"], true),
        ("/users/ann@example.com", &[NAVIGATION], true),
        ("/projects/group%2Fname", &[NAVIGATION], true),
        ("/package/chart.js", &[NAVIGATION], true),
        ("/wiki/Map.png", &["Sec-Fetch-Dest: empty", "Sec-Fetch-Mode: navigate"], true),
        ("/.env", &[NAVIGATION], false),
        ("/users/7", &[], false),
        ("/gone.js", &[], false),
        ("/game.pck", &["Accept: */*"], false),
        ("/part", &["Accept: text/html", "Sec-Fetch-Dest: empty", "Sec-Fetch-Mode: cors"], false),
        ("/gone.pdf", &[NAVIGATION, "Sec-Fetch-Dest: embed", "Sec-Fetch-Mode: navigate"], false),
        ("/api/users", &["Accept: application/json, text/plain, */*;q=0.1"], false),
        ("/avatars/7", &["Accept: image/webp,image/*,*/*;q=0.8"], false),
        ("/modules/gone", &["Accept: */*", "Sec-Fetch-Dest: script"], false),
        ("/users/7", &["Accept: text/html;q=0, */*"], false),
        ("/users/7", &["Accept: text/html;q=0"], false),
    ];
    for (target, headers, is_route) in cases {
        let answer = get(&files, target, headers);
        let expected = if *is_route { (200, "index.html") } else { (404, "404 Not Found\n") };
        assert_eq!((answer.status, answer.text()), expected, "{target} {headers:?}");
        assert_eq!(answer.header("vary"), "accept, sec-fetch-dest, sec-fetch-mode");
    }
    assert_eq!(get(&files, "/users/7.x1", &[NAVIGATION]).header("content-type"), "text/html; charset=utf-8");
    let answer = get(&site().fallback("idnex.html"), "/users/7", &[NAVIGATION]);
    assert_eq!(answer.text(), "404 Not Found: the fallback page \"idnex.html\" does not exist\n");
}

#[test]
fn the_last_glob_that_covers_the_file_gives_cache_control() -> Result<(), Error> {
    let files = site().fallback("index.html");
    let files = files.cache_control("*.{js,txt}", "a")?.cache_control("/assets", "b")?.cache_control("docs/*", "c")?;
    let cases = [
        ("/100%25.txt", "a"),
        ("/assets/app.js", "b"),
        ("/docs/", "c"),
        ("/", "no-cache"),
        ("/assets/route", "no-cache"),
        ("/assets/gone.js", "no-cache"),
    ];
    for (target, value) in cases {
        assert_eq!(get(&files, target, &[NAVIGATION]).header("cache-control"), value, "{target}");
    }
    let refusal = |glob, value| site().cache_control(glob, value).unwrap_err().to_string();
    assert!(refusal("[a", "no-store").starts_with("\"[a\" is not a glob: unclosed"));
    assert_eq!(refusal("/", "no-store"), "\"/\" is not a glob: it is empty");
    assert_eq!(refusal("*", "a\r\nb: c"), r#""a\r\nb: c" cannot be the value of a header"#);
    Ok(())
}

#[test]
fn the_type_follows_the_extension_and_text_has_a_charset() {
    let cases = [
        ("a.HTML", "text/html; charset=utf-8"),
        ("a.mjs", "text/javascript; charset=utf-8"),
        ("a.csv", "text/csv; charset=utf-8"),
        ("a.js.map", "application/json"),
        ("a.wasm", "application/wasm"),
        ("a.svg", "image/svg+xml"),
        ("a.woff2", "font/woff2"),
        ("a.js/LICENSE", "application/octet-stream"),
        ("html", "application/octet-stream"),
    ];
    let files = serve(&cases.map(|(path, _)| (path, &b""[..])), "none");
    for (path, media_type) in cases {
        assert_eq!(get(&files, &format!("/{path}"), &[]).header("content-type"), media_type);
    }
}

#[test]
fn no_request_gives_a_panic_or_a_header_of_its_own_making() {
    let files = site().fallback("index.html");
    let target = r"(/(docs|assets|a;b=c|\.\.|%2e|%2f|%0d%0a|%|%ff|é|\\|:|)){1,3}(\?[a%=&\\{é]{0,4})?";
    let name = "Range|If-Range|If-Match|If-None-Match|Accept|Accept-Encoding|Sec-Fetch-Dest";
    let line = (name, "(bytes=|[0-9]{1,25}|[-,;\"* é]|W/|q=|gzip|identity){0,6}");
    let config = Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    proptest!(config, |(target in target, lines in prop::collection::vec(line, 0..3))| {
        let lines: Vec<_> = lines.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        let answer = get(&files, &target, &lines.iter().map(String::as_str).collect::<Vec<_>>());
        prop_assert!(answer.status < 500);
        let location = answer.header("location");
        prop_assert_eq!(answer.status == 301, location.starts_with("./"));
        prop_assert!(location.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./?%=&".contains(&byte)));
    });
}
