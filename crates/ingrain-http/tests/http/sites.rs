//! What static sites need: pages without `.html`, a 404 page, headers, lasting links, and hidden files kept hidden.

use ingrain::IndexKind;
use ingrain_http::{Error, Files};

use crate::support::{NAVIGATION, bundle, get, gzip, packed, serve, text};

/// Each file holds its own path.
fn site(paths: &[&str]) -> Files {
    serve(&paths.iter().map(|path| (*path, path.as_bytes())).collect::<Vec<_>>(), "none")
}

#[test]
fn a_name_finds_its_html_file_after_a_file_and_a_folder() {
    let files = site(&["about.html", "v1.2.html", "blog.html", "blog/a.html", "x", "x.html", "y.html", "y/index.html"]);
    for (target, path) in [("/about?a", "about.html"), ("/v1.2", "v1.2.html"), ("/blog", "blog.html"), ("/x", "x")] {
        assert_eq!(get(&files, target, &[]).text(), path);
    }
    assert_eq!(get(&files, "/blog/a", &[]).header("content-type"), "text/html; charset=utf-8");
    assert_eq!(get(&files, "/y", &[]).header("location"), "./y/");
    assert_eq!(get(&files, "/about/", &[]).status, 404);
}

#[test]
fn the_not_found_page_has_status_404_whatever_the_conditions() -> Result<(), Error> {
    let page = text(5000);
    let files = serve(&[("404.html", &page), ("app.html", b"app")], "gzip").not_found("/404.html");
    let files = files.cache_control("*", "max-age=9")?.header("*.html", "x-frame-options", "deny")?;
    for target in ["/gone", "/a/b.js", "/.env", "/../a", "/%ff"] {
        let answer = get(&files, target, &["If-None-Match: *", "Range: bytes=0-1"]);
        assert_eq!((answer.status, &answer.body), (404, &page), "{target}");
        let headers = ["cache-control", "etag", "x-frame-options", "content-type"].map(|name| answer.header(name));
        assert_eq!(headers, ["no-cache", "", "deny", "text/html; charset=utf-8"]);
    }
    assert_eq!(get(&files, "/gone", &["Accept-Encoding: gzip"]).header("content-encoding"), "gzip");

    let files = files.fallback("app.html");
    assert_eq!([get(&files, "/gone", &[NAVIGATION]).body, get(&files, "/gone", &[]).body], [b"app".to_vec(), page]);
    let answer = get(&files.not_found("440.html"), "/gone", &[]);
    assert_eq!(answer.text(), "404 Not Found: the page \"440.html\" does not exist either\n");
    Ok(())
}

#[test]
fn a_name_that_starts_with_a_dot_is_served_only_if_allowed() -> Result<(), Error> {
    let hidden = [".env", ".git/config", "api/.env", ".well-known/.env", ".a.html", ".b/index.html", "js/.pnpm-1.js"];
    let files = site(&[&hidden[..], &[".well-known/x", "index.html"]].concat()).fallback("index.html");
    for path in hidden.into_iter().chain(["%2eenv", ".a", ".b", ".b/", "api%2f.env"]) {
        assert_eq!(get(&files, &format!("/{path}"), &[NAVIGATION]).status, 404, "{path}");
    }
    assert_eq!(get(&files, "/.well-known/x", &[]).text(), ".well-known/x");
    let files = files.allow_hidden(".pnpm-*")?;
    assert_eq!(["/js/.pnpm-1.js", "/.env"].map(|target| get(&files, target, &[]).status), [200, 404]);
    Ok(())
}

#[test]
fn the_last_rule_for_each_header_wins() -> Result<(), Error> {
    let files = serve(&[("a.js", &text(5000)), ("b.txt", b"")], "gzip");
    let files = files.header("*", "X-A", "all")?.header("*", "vary", "origin")?.header("*.js", "x-a", "script")?;
    assert_eq!(get(&files, "/b.txt", &[]).header("x-a"), "all");
    let files = files.header("b.*", "content-type", "text/b")?;
    assert_eq!(get(&files, "/b.txt", &[]).header("content-type"), "text/b");
    for condition in ["Range: bytes=0-1", "If-None-Match: *", "If-Match: *"] {
        let answer = get(&files, "/a.js", &[condition]);
        assert_eq!([answer.header("x-a"), answer.header("vary")], ["script", "origin, accept-encoding"]);
    }
    Ok(())
}

#[test]
fn a_header_cannot_leave_its_line_or_misstate_the_body() {
    let refusal = |name, value| site(&["a"]).header("*", name, value).unwrap_err().to_string();
    for value in ["a\r\nb: c", "a\nb", "a\rb", "a\0"] {
        assert_eq!(refusal("x", value), format!("{value:?} cannot be the value of a header"));
    }
    for name in ["", "a: b", "a\r\nb", "a b"] {
        assert_eq!(refusal(name, "x"), format!("{name:?} cannot be the name of a header"));
    }
    for name in ["Content-Length", "content-range", "etag", "transfer-encoding"] {
        assert!(refusal(name, "1").ends_with("cannot be set"));
    }
}

#[test]
fn a_file_with_a_stated_coding_goes_out_as_it_was_built() -> Result<(), Error> {
    let gz = gzip(&vec![0; 1 << 20]);
    for rule in ["none", "br:1"] {
        let files = serve(&[("a.wasm.gz", &gz), ("b.svgz", &gz)], rule).header("*z", "content-encoding", "gzip")?;
        for (path, media_type) in [("/a.wasm.gz", "application/wasm"), ("/b.svgz", "image/svg+xml")] {
            for accepted in ["Accept-Encoding: br, gzip", "Accept-Encoding: gzip, identity;q=0", "Accept: */*"] {
                let answer = get(&files, path, &[accepted]);
                assert_eq!([answer.header("content-encoding"), answer.header("content-type")], ["gzip", media_type]);
                assert_eq!(answer.body, gz);
            }
        }
    }
    Ok(())
}

#[test]
fn a_link_is_kept_for_a_year_and_changes_with_its_file() -> Result<(), Error> {
    for index in [IndexKind::Full, IndexKind::Compact] {
        let release = |script: &[u8]| {
            let tree = [("a <'\"&?>/ü.js", script), ("b.css.gz", &gzip(script))];
            Files::new(&bundle(packed(&tree, |pack| pack.storage.index = index))).prefix("/my app")
        };
        let [old, new] = [release(b"old"), release(b"new")];
        for path in ["/a <'\"&?>/ü.js", "b.css"] {
            let link = new.url(path);
            assert!(link.starts_with("/my%20app/") && !link.contains([' ', '<', '>', '\'', '"', '&']), "{link}");
            let answer = get(&new, &link, &[]);
            assert_eq!((answer.text(), &*answer.header("cache-control")), ("new", "max-age=31536000, immutable"));

            let lasting = new.clone().cache_control("*", "max-age=9")?;
            assert_eq!(get(&lasting, &old.url(path), &[]).header("cache-control"), "no-cache");
            let private = new.clone().cache_control("*", "max-age=9, Private")?;
            assert_eq!(get(&private, &link, &[]).header("cache-control"), "max-age=9, Private");
        }
        assert_eq!(new.url("gone.js"), "/my%20app/gone.js");
    }
    Ok(())
}

#[test]
fn the_type_says_only_what_the_file_is() {
    let late = [&text(900_000)[..], b"\xe9"].concat();
    let cut = [&text((1 << 20) - 1)[..], "é".as_bytes()].concat();
    let segment = [&b"G@\0\x10"[..], &[0xff; 184]].concat();
    let cases: &[(&str, &[u8], &str)] = &[
        ("declared.html", b"<!doctype html><META CHARSET = 'ISO-2022-JP'>", "text/html"),
        ("old.html", b"<meta http-equiv=content-type content='text/html; charset=iso-8859-1'>", "text/html"),
        ("new.html", "<meta name=a><meta charset=\"UTF-8\">é".as_bytes(), "text/html; charset=utf-8"),
        ("about.html", "<meta name=a><p>charset=latin1 é".as_bytes(), "text/html; charset=utf-8"),
        ("a.css", b"@charset \"iso-8859-1\";", "text/css"),
        ("late.js", &late, "text/javascript"),
        ("cut.txt", &cut, "text/plain; charset=utf-8"),
        ("utf-16.txt", b"\xff\xfea\0", "text/plain"),
        ("video.ts", &segment, "video/mp2t"),
        ("source.ts", b"Go();", "text/plain; charset=utf-8"),
    ];
    for rule in ["none", "gzip:1"] {
        let files = serve(&cases.iter().map(|(path, contents, _)| (*path, *contents)).collect::<Vec<_>>(), rule);
        for (path, _, media_type) in cases {
            assert_eq!(get(&files, &format!("/{path}"), &[]).header("content-type"), *media_type, "{path}");
        }
    }
}
