//! Bundles to serve, and requests to send.

use std::io::{Read, Write};
use std::path::Path;
use std::{fs, str};

use http::{HeaderMap, Request, Response};
use ingrain::{Input, Pack};
use ingrain_http::{Body, Files};
use ingrain_runtime::Bundle;
use tempfile::TempDir;

pub const NAVIGATION: &str = "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/// Numbered lines, so that each part differs from every other, and the whole compresses.
pub fn text(len: usize) -> Vec<u8> {
    (0..).flat_map(|line| format!("line {line} of a text\n").into_bytes()).take(len).collect()
}

pub fn gzip(contents: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(contents).unwrap();
    encoder.finish().unwrap()
}

pub fn brotli(contents: &[u8]) -> Vec<u8> {
    let mut encoder = brotli::CompressorWriter::new(Vec::new(), 4096, 1, 22);
    encoder.write_all(contents).unwrap();
    encoder.into_inner()
}

pub fn write(folder: &Path, path: &str, contents: impl AsRef<[u8]>) {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// The bytes of the bundle that `pack` describes.
pub fn run(mut pack: Pack) -> Vec<u8> {
    let out = TempDir::new().unwrap();
    pack.output.path = Some(out.path().join("site.ingrain"));
    pack.run().unwrap();
    fs::read(out.path().join("site.ingrain")).unwrap()
}

pub fn packed(files: &[(&str, &[u8])], configure: impl FnOnce(&mut Pack)) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(path, contents)| write(folder.path(), path, contents));
    let mut pack = Pack::default();
    pack.inputs.push(Input::new(folder.path()));
    pack.select.allow_secret.push("*".parse().unwrap());
    configure(&mut pack);
    run(pack)
}

pub fn bundle(bytes: Vec<u8>) -> Bundle<'static> {
    Bundle::from_bytes(bytes.leak()).unwrap()
}

pub fn compressed(rule: &str) -> impl FnOnce(&mut Pack) {
    move |pack| pack.select.compress.push(rule.parse().unwrap())
}

pub fn serve(files: &[(&str, &[u8])], rule: &str) -> Files {
    Files::new(&bundle(packed(files, compressed(rule))))
}

/// `headers` are lines such as `Range: bytes=0-1`.
pub fn request(method: &str, target: &str, headers: &[&str]) -> Request<()> {
    let lines = headers.iter().map(|line| line.split_once(':').unwrap());
    let start = Request::builder().method(method).uri(target);
    lines.fold(start, |request, (name, value)| request.header(name, value.trim().as_bytes())).body(()).unwrap()
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn of(response: Response<Body>) -> Self {
        let (head, mut body) = response.into_parts();
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes).unwrap();
        Self { status: head.status.as_u16(), headers: head.headers, body: bytes }
    }

    /// Its lines joined, and empty if there are none.
    pub fn header(&self, name: &str) -> String {
        self.headers.get_all(name).iter().map(|value| value.to_str().unwrap()).collect::<Vec<_>>().join(", ")
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

/// Also checks what holds for every GET: the length is true (8.6), and HEAD gets the same with no body (9.3.2).
#[track_caller]
pub fn get(files: &Files, target: &str, headers: &[&str]) -> Answer {
    let answer = Answer::of(files.respond(&request("GET", target, headers)));
    if answer.status != 304 {
        assert_eq!(answer.header("content-length"), answer.body.len().to_string());
    }
    let head = Answer::of(files.respond(&request("HEAD", target, headers)));
    assert_eq!(head.body, b"");
    if !matches!(answer.status, 206 | 416) {
        assert_eq!((head.status, head.headers.keys_len()), (answer.status, answer.headers.keys_len()));
        for name in answer.headers.keys() {
            assert_eq!(head.header(name.as_str()), answer.header(name.as_str()), "{name}");
        }
    }
    answer
}
