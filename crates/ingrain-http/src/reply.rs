//! The status line and headers of each kind of response.

use std::io;
use std::ops::Range;

use http::header::{
    ACCEPT_RANGES, ALLOW, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE, ETAG, LOCATION,
    VARY,
};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode};

use crate::conditions::{self, Outcome};
use crate::resource::{Representation, Resource};
use crate::{Body, accept, media_type};

/// A cache may keep the response, but must ask before each use.
pub(crate) const NO_CACHE: HeaderValue = HeaderValue::from_static("no-cache");
const BY_CODING: HeaderValue = HeaderValue::from_static("accept-encoding");

/// A response that has a file as its body.
pub(crate) struct File<'a, B> {
    request: &'a Request<B>,
    form: &'a Representation,
    media_type: HeaderValue,
    /// Whether another `Accept-Encoding` could get another form.
    varies: bool,
    /// The program's own headers.
    added: HeaderMap,
}

impl<'a, B> File<'a, B> {
    /// `path` is that of the file, which need not be the one asked for.
    pub fn new(request: &'a Request<B>, path: &str, resource: &'a Resource, added: HeaderMap) -> Self {
        let media_type = resource.media_type.clone();
        if added.contains_key(CONTENT_ENCODING) {
            let media_type = media_type::inside_coding(path).unwrap_or(media_type);
            return Self { request, form: resource.as_built(), media_type, varies: false, added };
        }
        let form = resource.best_for(request.headers());
        Self { request, form, media_type, varies: !resource.coded.is_empty(), added }
    }

    /// The answer to a request for the file, which may have conditions and a range.
    pub fn found(self, cache_control: HeaderValue) -> io::Result<Response<Body>> {
        let Self { request, form: Representation { len, tag, coding, .. }, .. } = self;
        let refusal = |status| match self.varies {
            true => with(plain(status, ""), VARY, BY_CODING),
            false => plain(status, ""),
        };
        let is_coded = coding.is_some() || self.added.contains_key(CONTENT_ENCODING);
        if !is_coded && accept::refuses_identity(request.headers()) {
            return Ok(refusal(StatusCode::NOT_ACCEPTABLE));
        }
        let response = match conditions::evaluate(request.method(), request.headers(), tag, *len) {
            Outcome::Whole => self.respond(StatusCode::OK, 0..*len)?,
            Outcome::NotModified => self.respond(StatusCode::NOT_MODIFIED, 0..*len)?,
            Outcome::Part(part) => {
                let range = bytes_of(&format!("{}-{}", part.start, part.end - 1), *len);
                with(self.respond(StatusCode::PARTIAL_CONTENT, part)?, CONTENT_RANGE, range)
            }
            Outcome::PreconditionFailed => return Ok(refusal(StatusCode::PRECONDITION_FAILED)),
            Outcome::Unsatisfiable => {
                return Ok(with(refusal(StatusCode::RANGE_NOT_SATISFIABLE), CONTENT_RANGE, bytes_of("*", *len)));
            }
        };
        Ok(with(with(response, ETAG, tag.clone()), CACHE_CONTROL, cache_control))
    }

    /// The file as an error's page, to which no condition or range applies (RFC 9110, sections 13.2.1 and 14.2).
    pub fn not_found(self) -> io::Result<Response<Body>> {
        let whole = 0..self.form.len;
        Ok(with(self.respond(StatusCode::NOT_FOUND, whole)?, CACHE_CONTROL, NO_CACHE))
    }

    fn respond(self, status: StatusCode, part: Range<u64>) -> io::Result<Response<Body>> {
        let mut response = Response::new(Body::default());
        *response.status_mut() = status;
        let headers = response.headers_mut();
        // Enough for a 200. With room to spare, the map would be too large for malloc's fast path.
        headers.reserve(5 + 2 * usize::from(self.varies) + self.added.len());
        // A 304 has it too. axum would otherwise state 0, where only the length of the 200 is allowed.
        headers.insert(CONTENT_LENGTH, (part.end - part.start).into());
        if status.is_success() {
            headers.insert(ACCEPT_RANGES, const { HeaderValue::from_static("bytes") });
        }
        let has_body = status != StatusCode::NOT_MODIFIED;
        if has_body {
            headers.insert(CONTENT_TYPE, self.media_type);
        }
        if let Some(coding) = self.form.coding.filter(|_| has_body) {
            headers.insert(CONTENT_ENCODING, HeaderValue::from_static(coding.name()));
        }
        for (name, value) in &self.added {
            headers.insert(name, value.clone());
        }
        if self.varies {
            headers.append(VARY, BY_CODING);
        }
        if has_body && self.request.method() == Method::GET {
            *response.body_mut() = Body::of(self.form, part)?;
        }
        Ok(response)
    }
}

pub(crate) fn redirect(location: HeaderValue) -> Response<Body> {
    with(plain(StatusCode::MOVED_PERMANENTLY, ""), LOCATION, location)
}

pub(crate) fn method_not_allowed() -> Response<Body> {
    with(plain(StatusCode::METHOD_NOT_ALLOWED, ""), ALLOW, HeaderValue::from_static("GET, HEAD"))
}

/// The status as a line of text. `detail` must hold no part of the request.
///
/// Caches would keep a 301 or a 404 by default, and the next release may have a file there.
pub(crate) fn plain(status: StatusCode, detail: &str) -> Response<Body> {
    let text = if detail.is_empty() { format!("{status}\n") } else { format!("{status}: {detail}\n") };
    let len = text.len();
    let mut response = Response::new(Body::text(text));
    *response.status_mut() = status;
    response.headers_mut().extend([
        (CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8")),
        (CONTENT_LENGTH, len.into()),
        (CACHE_CONTROL, NO_CACHE),
    ]);
    response
}

fn with(mut response: Response<Body>, name: HeaderName, value: HeaderValue) -> Response<Body> {
    response.headers_mut().insert(name, value);
    response
}

fn bytes_of(part: &str, len: u64) -> HeaderValue {
    HeaderValue::try_from(format!("bytes {part}/{len}")).expect("numbers are ASCII")
}
