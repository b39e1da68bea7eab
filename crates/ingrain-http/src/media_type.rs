//! `Content-Type`: from a file's extension, and where that leaves a doubt, from its contents.

use std::io::{self, Read};

use http::HeaderValue;

use crate::blob::Reader;
use crate::coding::Coding;

/// How much of a text is checked for being UTF-8.
const SAMPLE_SIZE: u64 = 1 << 20;
/// How far a browser looks for a declared encoding (HTML, "prescan a byte stream").
const PRESCAN_SIZE: usize = 1024;

/// `open` gives the contents.
pub(crate) fn content_type(path: &str, open: impl Fn() -> io::Result<Reader>) -> io::Result<HeaderValue> {
    let sample = || {
        let mut start = Vec::new();
        open()?.take(SAMPLE_SIZE).read_to_end(&mut start).map(|_| start)
    };
    let essence = match by_extension(path) {
        // TypeScript has the same extensions.
        "video/mp2t" if is_text(&sample()?) => "text/plain",
        essence => essence,
    };
    // A browser believes the header over the file, so the header names only an encoding that the file has.
    Ok(if essence.starts_with("text/") && is_utf8(essence, &sample()?) {
        format!("{essence}; charset=utf-8").try_into().expect("a media type is ASCII")
    } else {
        HeaderValue::from_static(essence)
    })
}

/// For a file that goes out under a `Content-Encoding` of the program's choice: `game.wasm.gz` is Wasm.
pub(crate) fn inside_coding(path: &str) -> Option<HeaderValue> {
    let inner = Coding::ALL.into_iter().find_map(|coding| path.strip_suffix(coding.extension()))?;
    Some(HeaderValue::from_static(by_extension(inner)))
}

pub(crate) fn is_gzipped_svg(path: &str) -> bool {
    extension(path) == "svgz"
}

fn extension(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase()
}

fn by_extension(path: &str) -> &'static str {
    match &*extension(path) {
        // For these, `mime_guess` has an outdated answer, or none.
        "js" | "mjs" | "cjs" => "text/javascript",
        "map" => "application/json",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        "otf" => "font/otf",
        "m4a" => "audio/mp4",
        "m3u8" => "application/vnd.apple.mpegurl",
        "ts" | "mts" | "m2ts" => "video/mp2t",
        "m4s" => "video/iso.segment",
        "mpd" => "application/dash+xml",
        // XML states its own encoding, which the charset of `text/xml` would overrule.
        "xml" => "application/xml",
        other => mime_guess::from_ext(other).first_raw().unwrap_or("application/octet-stream"),
    }
}

/// A video's first packets hold tables, with NULs in them. An encrypted one is no UTF-8.
fn is_text(sample: &[u8]) -> bool {
    !sample.contains(&0) && has_only_utf8(sample)
}

/// A sample may end within a character.
fn has_only_utf8(sample: &[u8]) -> bool {
    let is_cut_off = sample.len() as u64 == SAMPLE_SIZE;
    str::from_utf8(sample).err().is_none_or(|error| is_cut_off && error.error_len().is_none())
}

fn is_utf8(essence: &str, sample: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&sample[..sample.len().min(PRESCAN_SIZE)]).to_ascii_lowercase();
    let declared = match essence {
        "text/css" => start.strip_prefix("@charset"),
        "text/html" => {
            start.split("<meta").skip(1).find_map(|tag| Some(tag.split('>').next()?.split_once("charset")?.1))
        }
        _ => None,
    };
    let label = declared.map(|rest| rest.trim_start_matches(|letter: char| !letter.is_ascii_alphanumeric()));
    label.is_none_or(|label| label.starts_with("utf-8") || label.starts_with("utf8")) && has_only_utf8(sample)
}
