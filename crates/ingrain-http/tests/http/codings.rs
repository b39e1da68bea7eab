//! Content codings (8.4), and the choice among them (12.5.3).

use std::collections::HashSet;
use std::io::Write;

use ingrain::{IndexKind, Pack};
use ingrain_http::Files;
use ingrain_runtime::Encoding;

use crate::support::{brotli, bundle, compressed, get, gzip, packed, serve, text};

/// With no size known beforehand, the frame states the window as it is.
fn zstd_frame(contents: &[u8], window_log: u32) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(window_log).unwrap();
    encoder.write_all(contents).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_file_goes_as_it_is_stored_or_else_decoded() {
    let script = text(200_000);
    for coding in ["gzip", "zstd", "br"] {
        let site = bundle(packed(&[("a.js", &script), ("tiny.js", b"1")], compressed(&format!("{coding}:1"))));
        let files = Files::new(&site);
        let stored = get(&files, "/a.js", &["Accept-Encoding: gzip, deflate, br, zstd"]);
        assert_eq!(stored.header("content-encoding"), coding);
        assert_eq!(stored.body, site.find("a.js").unwrap().stored());
        let decoded = get(&files, "/a.js", &[]);
        assert_eq!((&*decoded.header("content-encoding"), &decoded.body), ("", &script));

        for answer in [&stored, &decoded] {
            assert_eq!(answer.header("vary"), "accept-encoding");
            assert_eq!(answer.header("content-type"), "text/javascript; charset=utf-8");
        }
        assert_eq!(get(&files, "/a.js", &[&format!("If-None-Match: {}", stored.header("etag"))]).status, 200);
        assert_eq!(get(&files, "/tiny.js", &["Accept-Encoding: *"]).header("vary"), "");

        // 14.1.2: a range counts the bytes of the coding.
        let part = get(&files, "/a.js", &["Accept-Encoding: *", "Range: bytes=5-9"]);
        assert_eq!((&*part.header("content-encoding"), &part.body[..]), (coding, &stored.body[5..10]));
    }
}

#[test]
fn the_highest_weight_wins_and_then_the_smallest_size() {
    let script = text(5000);
    let [gz, zst] = [gzip(&script), zstd::bulk::compress(&script, 1).unwrap()];
    let site = bundle(packed(&[("a.js", &script), ("a.js.gz", &gz), ("a.js.zst", &zst)], compressed("*.js=br")));
    let sizes = [zst.len(), site.find("a.js").unwrap().stored().len(), gz.len()];
    assert!(sizes.is_sorted(), "{sizes:?}");
    let files = Files::new(&site);
    let cases = [
        ("gzip, br, zstd", "zstd"),
        ("gzip, br", "br"),
        ("*", "zstd"),
        ("*, zstd;q=0", "br"),
        ("br;q=0.5, gzip", "gzip"),
        ("br ; Q=0.501 ,, GZIP;q=0.5", "br"),
        ("x-gzip", "gzip"),
        ("gzip;q=0.001", "gzip"),
        ("gzip;q=0.000", ""),
        ("gzip;q=0.5, identity", ""),
        ("gzip;q=0.5, *;q=0", "gzip"),
        ("*;q=0, identity", ""),
        ("gzip;q=2, br;q=NaN, zstd;q=", ""),
        ("deflate, brotli, gzipped", ""),
        ("", ""),
    ];
    for (accepted, coding) in cases {
        let answer = get(&files, "/a.js", &[&format!("Accept-Encoding: {accepted}")]);
        assert_eq!((answer.status, &*answer.header("content-encoding")), (200, coding), "{accepted}");
    }
    assert_eq!(get(&files, "/a.js", &["Accept-Encoding: deflate", "Accept-Encoding: gzip"]).body, gz);
    for accepted in ["identity;q=0", "deflate, *;q=0"] {
        let answer = get(&files, "/a.js", &[&format!("Accept-Encoding: {accepted}")]);
        assert_eq!((answer.status, &*answer.header("vary")), (406, "accept-encoding"));
    }
}

#[test]
fn a_sibling_is_also_a_file_of_its_own() {
    let gz = gzip(&text(5000));
    let files = serve(&[("a.js", &text(5000)), ("a.js.gz", &gz)], "none");
    let answer = get(&files, "/a.js.gz", &["Accept-Encoding: gzip"]);
    assert_eq!([answer.header("content-type"), answer.header("content-encoding")], ["application/gzip", ""]);
    assert_eq!(answer.body, gz);
}

/// Each coding, with its sibling of `a.css`.
fn siblings(contents: &[u8]) -> Vec<(&'static str, &'static str, Vec<u8>)> {
    let zstd = cfg!(feature = "zstd").then(|| ("zstd", "a.css.zst", zstd_frame(contents, 20)));
    [("gzip", "a.css.gz", gzip(contents)), ("br", "a.css.br", brotli(contents))].into_iter().chain(zstd).collect()
}

#[test]
fn a_sibling_is_sent_only_if_it_has_the_same_contents() {
    let current = text(200_000);
    let edited = [&current[..199_999], b"!"].concat();
    for contents in [&current, &edited, &text(199_999), &text(200_001)] {
        for (coding, name, sibling) in siblings(contents) {
            let files = serve(&[("a.css", &current), (name, &sibling)], "none");
            let answer = get(&files, "/a.css", &["Accept-Encoding: *"]);
            let expected = if *contents == current { (coding, &sibling) } else { ("", &current) };
            assert!((&*answer.header("content-encoding"), &answer.body) == expected, "{coding}, {}", contents.len());
        }
    }
}

#[test]
fn a_lone_sibling_stands_for_its_file() {
    let sheet = text(200_000);
    for ((coding, name, sibling), rule) in siblings(&sheet).into_iter().zip(["gzip:1", "none"].into_iter().cycle()) {
        let files = serve(&[(name, &sibling), ("b.css.gz", b"not gzip")], rule);
        let [coded, plain] = ["Accept-Encoding: *", "Accept: */*"].map(|line| get(&files, "/a.css", &[line]));
        assert_eq!([coded.header("content-encoding"), plain.header("content-encoding")], [coding, ""]);
        assert_eq!(coded.header("content-type"), "text/css; charset=utf-8");
        assert_ne!(coded.header("etag"), plain.header("etag"));
        assert!(coded.body == sibling && plain.body == sheet, "{coding}");
        assert_eq!(get(&files, "/a.css", &["Range: bytes=150000-150009"]).body, sheet[150_000..][..10]);
        assert_eq!(get(&files, "/b.css", &["Accept-Encoding: *"]).status, 404);
    }

    let files = serve(&[("index.html.br", &brotli(b"new")), ("index.html.gz", &gzip(b"old"))], "none");
    assert_eq!(get(&files, "/", &["Accept-Encoding: gzip"]).text(), "new");
}

#[test]
fn an_svgz_file_is_svg_in_gzip() {
    let picture = vec![b' '; 1 << 20];
    for rule in ["none", "gzip", "br:1"] {
        let files = serve(&[("a.SVGZ", &gzip(&picture)), ("plain.svgz", b"<svg/>")], rule);
        let coded = get(&files, "/a.SVGZ", &["Accept-Encoding: br, gzip"]);
        assert_eq!([coded.header("content-encoding"), coded.header("content-type")], ["gzip", "image/svg+xml"]);
        assert!(coded.body == gzip(&picture) && get(&files, "/a.SVGZ", &[]).body == picture, "{rule}");
        assert_eq!(get(&files, "/plain.svgz", &["Accept-Encoding: gzip"]).text(), "<svg/>");
    }
}

#[test]
fn a_sibling_that_was_compressed_again_goes_out_as_it_was() {
    let zeros = vec![0; 1 << 20];
    let gz = gzip(&zeros);
    let site = bundle(packed(&[("a", &zeros), ("a.gz", &gz)], compressed("zstd")));
    assert_eq!(site.find("a.gz").unwrap().encoding(), Encoding::Zstd);
    let answer = get(&Files::new(&site), "/a", &["Accept-Encoding: gzip"]);
    assert_eq!((&*answer.header("content-encoding"), answer.body), ("gzip", gz));
}

#[test]
fn a_sibling_that_browsers_would_refuse_is_passed_over() {
    let half = text(3000);
    let script = half.repeat(2);
    let frame = |window_log| zstd_frame(&half, window_log);
    let skippable = b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec();
    let cases = [
        ("a.zst", [frame(23), skippable, zstd::bulk::compress(&half, 1).unwrap()].concat(), "zstd"),
        ("a.zst", zstd_frame(&script, 24), ""),
        ("a.zst", [frame(20), frame(27)].concat(), ""),
        ("a.zst", frame(20)[..50].to_vec(), ""),
        ("a.zst", Vec::new(), ""),
        ("a.br", b"\x11\x1e".to_vec(), ""),
        ("a.gz", Vec::new(), ""),
        ("a.gz", [gzip(&script), gzip(b"more")].concat(), ""),
    ];
    for (number, (name, sibling, coding)) in cases.into_iter().enumerate() {
        let answer = get(&serve(&[("a", &script), (name, &sibling)], "none"), "/a", &["Accept-Encoding: *"]);
        assert_eq!(answer.header("content-encoding"), coding, "{number}");
        assert_eq!(answer.body, if coding.is_empty() { script.clone() } else { sibling });
    }
}

#[test]
fn a_file_that_needs_the_dictionary_is_always_decoded() {
    let pages: Vec<_> = (0..200).map(|n| (format!("{n}.html"), [n.to_string().into(), text(900)].concat())).collect();
    let pages: Vec<_> = pages.iter().map(|(path, contents)| (&path[..], &contents[..])).collect();
    let site = bundle(packed(&pages, |pack| {
        compressed("zstd")(pack);
        pack.storage.dictionary = true;
    }));
    assert_eq!(site.find("7.html").unwrap().encoding(), Encoding::ZstdDictionary);
    let answer = get(&Files::new(&site), "/7.html", &["Accept-Encoding: zstd"]);
    assert_eq!((&*answer.header("content-encoding"), &answer.body[..]), ("", pages[7].1));
}

#[test]
fn different_bytes_never_share_a_tag() {
    for index in [IndexKind::Full, IndexKind::Compact] {
        let mut seen = HashSet::new();
        for (len, rule) in [(5000, "*.js=zstd:1"), (5001, "*.js=zstd:1"), (5000, "*.js=zstd:19")] {
            let configure = |pack: &mut Pack| {
                compressed(rule)(pack);
                pack.storage.index = index;
            };
            let tree: [(&str, &[u8]); 3] = [("a.js", &text(len)), ("a.js.gz", &gzip(&text(len))), ("b.js", &text(900))];
            let files = Files::new(&bundle(packed(&tree, configure)));
            for (path, coding) in
                ["/a.js", "/b.js"].into_iter().flat_map(|path| ["", "gzip", "zstd"].map(|c| (path, c)))
            {
                let accept = format!("Accept-Encoding: {coding}");
                let answer = get(&files, path, &[&accept]);
                let tag = answer.header("etag");
                assert_eq!(get(&files, path, &[&accept, &format!("If-None-Match: {tag}")]).status, 304);
                seen.insert((tag, answer.body));
            }
        }
        let tags: HashSet<_> = seen.iter().map(|(tag, _)| tag).collect();
        assert!(tags.len() >= 9 && tags.len() == seen.len(), "{tags:?}");
    }
}
