//! The service, and its settings.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::{Method, Request, Response, StatusCode};
use ingrain_runtime::Bundle;
use ingrain_runtime::glob::Globs;

use crate::error::parse_glob;
use crate::packed::Packed;
use crate::routing::Router;
use crate::rules::Rules;
use crate::site::Site;
use crate::{Body, Error, reply, target};

/// Answers HTTP requests with the files of a bundle. Clones are cheap, and share their settings.
///
/// ```
/// # fn example(site: ingrain_runtime::Bundle<'static>) -> Result<(), Box<dyn std::error::Error>> {
/// let files = ingrain_http::Files::new(&site)
///     .not_found("404.html")
///     .header("*", "x-content-type-options", "nosniff")?;
///
/// let response = files.respond(&http::Request::get(files.url("app.js")).body(())?);
/// assert_eq!(response.headers()["cache-control"], "max-age=31536000, immutable");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Files(Arc<Router>);

impl Files {
    /// Serves this bundle. Nothing of it is read until a request comes.
    pub fn new(bundle: &Bundle<'static>) -> Self {
        Self::of(Arc::new(Packed::new(*bundle)))
    }

    pub(crate) fn of(site: Arc<dyn Site>) -> Self {
        Self(Arc::new(Router {
            site,
            prefix: String::new(),
            fallback: None,
            not_found: None,
            allowed_hidden: Vec::new(),
            rules: Rules::default(),
        }))
    }

    /// Answers with this file where a browser navigates to a route of the front end. A missing file stays a 404.
    #[must_use]
    pub fn fallback(mut self, path: &str) -> Self {
        Arc::make_mut(&mut self.0).fallback = Some(tidy(path));
        self
    }

    /// Sends this file as the body of each 404.
    #[must_use]
    pub fn not_found(mut self, path: &str) -> Self {
        Arc::make_mut(&mut self.0).not_found = Some(tidy(path));
        self
    }

    /// Serves the files below this path, such as `/app`. It is for routers that pass the whole path on, as actix-web
    /// does. axum's `nest_service` cuts its prefix off, and needs no such call.
    #[must_use]
    pub fn prefix(mut self, path: &str) -> Self {
        Arc::make_mut(&mut self.0).prefix = tidy(path);
        self
    }

    /// Serves the files that match `glob`, or lie in a folder that does, although a part of their path starts with a
    /// dot. `.well-known` needs no such call.
    pub fn allow_hidden(mut self, glob: &str) -> Result<Self, Error> {
        Arc::make_mut(&mut self.0).allowed_hidden.push(Globs::new([parse_glob(glob)?]));
        Ok(self)
    }

    /// Gives this header to the files that match `glob`, or lie in a folder that does. Globs are those of
    /// `ingrain::Build`, and for each name the last that matches wins.
    ///
    /// With `content-encoding`, a file goes out as it was built, and `game.wasm.gz` has the type of `game.wasm`.
    ///
    /// It fails if the name or the value could not stand in one line of a response, or if the header follows from
    /// the body, as `content-length` and `etag` do.
    pub fn header(mut self, glob: &str, name: &str, value: &str) -> Result<Self, Error> {
        Arc::make_mut(&mut self.0).rules.add(glob, name, value).map(|()| self)
    }

    /// As [`header`](Self::header), for `Cache-Control`. Other files get `no-cache`, so that a browser asks each time,
    /// and gets a 304.
    pub fn cache_control(self, glob: &str, value: &str) -> Result<Self, Error> {
        self.header(glob, "cache-control", value)
    }

    /// A link to a file, such as `/app.js?hash=9f2c…`. Browsers keep it for a year, and it changes when the file does.
    ///
    /// It starts with the [`prefix`](Self::prefix), and needs no escaping in HTML. If a router cuts a prefix off, put
    /// that before it. The link to a missing file has no hash.
    pub fn url(&self, path: &str) -> String {
        let path = tidy(path);
        let resource = self.0.site.find(&path).ok().flatten();
        target::link(&self.0.prefix, &path, resource.as_ref().map(|resource| &*resource.plain.blob.id))
    }

    /// Answers a request, for any framework. The request's body is not read.
    ///
    /// Every response states its `Content-Length`. A file that cannot be read gives a 500, with the cause as its body.
    pub fn respond<B>(&self, request: &Request<B>) -> Response<Body> {
        if !matches!(*request.method(), Method::GET | Method::HEAD) {
            return reply::method_not_allowed();
        }
        let failure = |error: io::Error| reply::plain(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string());
        let response = self.0.route(request).unwrap_or_else(failure);
        if request.method() == Method::HEAD { response.map(|_| Body::default()) } else { response }
    }
}

/// Drops the empty and `.` parts of a path that the program gave.
fn tidy(path: &str) -> String {
    path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

impl<B> tower_service::Service<Request<B>> for Files {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Ready<Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        ready(Ok(self.respond(&request)))
    }
}
