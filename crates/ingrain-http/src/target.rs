//! The path that a request asks for, and the links that lead to files and folders.

use std::borrow::Cow;

use http::{HeaderValue, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const HASH_KEY: &str = "hash=";
/// All but the unreserved characters of RFC 3986.
const ESCAPED_IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What a query may not hold. Its delimiters and escapes stay as they are, so it keeps its meaning.
const ESCAPED_IN_QUERY: &AsciiSet = &percent_encoding::CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub(crate) struct Target<'a> {
    /// Decoded, and with no `/` at either end. No part is `.` or `..`.
    pub path: Cow<'a, str>,
    /// Whether the client sent a `/` at the end.
    pub is_folder: bool,
    /// A route may hold `%2F` or `//`, but no file has such a path.
    pub may_be_a_file: bool,
}

impl<'a> Target<'a> {
    /// `None` if the path lies outside `prefix`, or is neither a file's nor a route's. `prefix` has no `/` at its ends.
    pub fn of<B>(request: &'a Request<B>, prefix: &str) -> Option<Self> {
        let mut rest = request.uri().path();
        for name in prefix.split_terminator('/') {
            rest = rest.strip_prefix('/')?;
            let (first, after) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            rest = percent_decode_str(first).eq(name.bytes()).then_some(after)?;
        }
        if matches!(rest, "" | "/") {
            return Some(Self {
                path: "".into(),
                is_folder: path_as_sent(request).ends_with('/'),
                may_be_a_file: true,
            });
        }
        let rest = rest.strip_prefix('/')?;
        let encoded = rest.strip_suffix('/').unwrap_or(rest);
        let path = percent_decode_str(encoded).decode_utf8().ok()?;
        let mut may_be_a_file = match &path {
            Cow::Borrowed(_) => true,
            Cow::Owned(decoded) => decoded.matches('/').count() == encoded.matches('/').count(),
        };
        for part in path.split('/') {
            if matches!(part, "." | "..") || part.contains('\0') {
                return None;
            }
            may_be_a_file &= !part.is_empty();
        }
        Some(Self { path, is_folder: rest.ends_with('/'), may_be_a_file })
    }
}

/// The link to a file, with its hash as the query. `prefix` and `path` have no `/` at their ends.
pub(crate) fn link(prefix: &str, path: &str, hash: Option<&str>) -> String {
    let names = prefix.split_terminator('/').chain(path.split('/'));
    let path: String = names.map(|name| format!("/{}", percent_encode(name.as_bytes(), ESCAPED_IN_NAME))).collect();
    match hash {
        Some(hash) => format!("{path}?{HASH_KEY}{hash}"),
        None => path,
    }
}

/// The hash, if the request follows a [`link`].
pub(crate) fn linked_hash<B>(request: &Request<B>) -> Option<&str> {
    request.uri().query()?.split('&').find_map(|pair| pair.strip_prefix(HASH_KEY))
}

/// A `Location` that adds a `/` to the request's path.
///
/// It is relative, so it holds under a prefix that a router or proxy has cut off, and can never name another host.
pub(crate) fn with_trailing_slash<B>(request: &Request<B>) -> HeaderValue {
    let name: Vec<_> = percent_decode_str(path_as_sent(request).rsplit('/').next().unwrap_or_default()).collect();
    let mut location = format!("./{}/", percent_encode(&name, ESCAPED_IN_NAME));
    if let Some(query) = request.uri().query() {
        location.push('?');
        location.extend(percent_encode(query.as_bytes(), ESCAPED_IN_QUERY));
    }
    HeaderValue::try_from(location).expect("all but visible ASCII was escaped")
}

/// axum hands a service that is nested at `/app` the path `/` for both `/app` and `/app/`.
fn path_as_sent<B>(request: &Request<B>) -> &str {
    #[cfg(feature = "axum")]
    if let Some(original) = request.extensions().get::<axum::extract::OriginalUri>()
        && request.uri().path() == "/"
    {
        return original.path();
    }
    request.uri().path()
}
