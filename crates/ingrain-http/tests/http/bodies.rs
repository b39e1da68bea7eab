//! How a body hands its bytes to a server.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, Wake};

use bytes::Bytes;
use http_body::Body as _;
use ingrain_http::{Body, Files};

use crate::support::{bundle, compressed, get, gzip, packed, request, text};

const CHUNK: usize = 64 << 10;

#[derive(Default)]
struct Wakes(AtomicUsize);

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// The frames, and how often the body gave way.
fn drain(mut body: Body) -> io::Result<(Vec<Bytes>, usize)> {
    let wakes = Arc::new(Wakes::default());
    let waker = wakes.clone().into();
    let mut left = body.size_hint().exact().unwrap();
    let mut frames = Vec::new();
    let mut yields = 0;
    loop {
        assert_eq!((body.size_hint().exact(), body.is_end_stream()), (Some(left), left == 0));
        match Pin::new(&mut body).poll_frame(&mut Context::from_waker(&waker)) {
            Poll::Pending => yields += 1,
            Poll::Ready(Some(frame)) => left -= frames.push_mut(frame?.into_data().unwrap()).len() as u64,
            Poll::Ready(None) => return Ok((frames, yields)),
        }
        assert_eq!(wakes.0.load(Relaxed), yields, "nothing else would wake the task");
    }
}

fn body(files: &Files, headers: &[&str]) -> Body {
    files.respond(&request("GET", "/a", headers)).into_body()
}

/// `place` is given the size of the stored bytes, and picks the one to change.
fn damaged(rule: &str, place: fn(usize) -> usize) -> Files {
    let mut bytes = packed(&[("a", &text(900_000))], compressed(rule));
    let stored = ingrain_runtime::Bundle::from_bytes(&bytes).unwrap().find("a").unwrap().stored();
    let at = stored.as_ptr().addr() - bytes.as_ptr().addr() + place(stored.len());
    bytes[at] ^= 0xff;
    Files::new(&bundle(bytes))
}

#[test]
fn stored_bytes_are_not_copied() {
    for rule in ["none", "gzip:1"] {
        let site = bundle(packed(&[("a", &text(900_000))], compressed(rule)));
        let stored = site.find("a").unwrap().stored();
        let (frames, yields) = drain(body(&Files::new(&site), &["Accept-Encoding: gzip"])).unwrap();
        assert_eq!((frames.len(), frames[0].as_ptr_range(), yields), (1, stored.as_ptr_range(), 0));
    }
}

#[test]
fn decoding_gives_way_after_each_chunk_and_while_it_seeks() {
    let contents = text(40 * CHUNK);
    for (rule, yields_to_seek) in [("gzip:1", 35), ("br:1", 35), ("zstd:1", 0)] {
        let files = Files::new(&bundle(packed(&[("a", &contents)], compressed(rule))));
        let (frames, yields) = drain(body(&files, &[])).unwrap();
        assert!(frames.concat() == contents && frames.iter().all(|frame| frame.len() <= CHUNK));
        assert_eq!(yields, 39);

        let start = 35 * CHUNK - 7;
        let (frames, yields) = drain(body(&files, &[&format!("Range: bytes={start}-{}", start + 99)])).unwrap();
        assert_eq!((&frames.concat()[..], yields), (&contents[start..][..100], yields_to_seek), "{rule}");
        assert_eq!(get(&files, "/a", &["Range: bytes=-70000"]).body, contents[contents.len() - 70_000..]);
    }
}

#[test]
fn damage_is_an_error_and_never_a_short_success() {
    let error = drain(body(&damaged("gzip:1", |len| len / 2), &[])).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::InvalidData);

    let response = damaged("zstd:1", |_| 0).respond(&request("GET", "/a", &[]));
    assert_eq!(response.status(), 500);
    assert_eq!(io::read_to_string(response.into_body()).unwrap(), "500 Internal Server Error: the bundle is damaged\n");
}

/// Left to itself, the decoder fills its window of 4 MiB before it gives a byte. It would then meet the damage at once.
#[test]
fn brotli_does_not_decode_far_ahead() {
    let files = damaged("br:1", |len| len - 1);
    assert!(drain(body(&files, &[])).is_err());
    assert_eq!(get(&files, "/a", &["Range: bytes=0-99999"]).body, text(100_000));
}

#[test]
fn brotli_is_whole_when_its_window_wraps() {
    // Compressed bytes are stored raw, which is another kind of block.
    let contents = [text(200_000), gzip(&text(900_000)), vec![0; 300_000], text(200_001)].concat();
    for window in [1 << 10, 1 << 16, 1 << 18] {
        let site = bundle(packed(&[("a", &contents)], |pack| {
            compressed("br:5")(pack);
            pack.storage.window = Some(window);
        }));
        assert!(site.find("a").unwrap().data().is_none());
        assert!(get(&Files::new(&site), "/a", &[]).body == contents, "{window}");
    }
}
