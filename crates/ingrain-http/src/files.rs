//! The service: its settings, and the way from a request to a file.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::header::VARY;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use ingrain_runtime::Bundle;
use ingrain_runtime::glob::Globs;

use crate::error::Fault;
use crate::error::parse_glob;
use crate::site::{Representation, Site};
use crate::target::{self, Target};
use crate::{Body, Error, accept, reply};

const INDEX: &str = "index.html";

/// Answers HTTP requests with the files of a bundle. Clones are cheap, and share their settings.
///
/// ```
/// # fn example(site: ingrain_runtime::Bundle<'static>) -> Result<(), Box<dyn std::error::Error>> {
/// let files = ingrain_http::Files::new(&site)
///     .fallback("index.html")
///     .cache_control("/assets", "max-age=31536000, immutable")?;
///
/// let response = files.respond(&http::Request::get("/assets/app.js").body(())?);
/// assert_eq!(response.headers()["content-type"], "text/javascript; charset=utf-8");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Files(Arc<Settings>);

#[derive(Clone, Debug)]
struct Settings {
    site: Arc<dyn Site>,
    prefix: String,
    fallback: Option<String>,
    cache_rules: Vec<(Globs, HeaderValue)>,
}

impl Files {
    /// Serves this bundle. Nothing of it is read until a request comes.
    pub fn new(bundle: &Bundle<'static>) -> Self {
        Self::of(Arc::new(*bundle))
    }

    pub(crate) fn of(site: Arc<dyn Site>) -> Self {
        Self(Arc::new(Settings { site, prefix: String::new(), fallback: None, cache_rules: Vec::new() }))
    }

    /// Answers with this file where a request is for a route of the front end. A missing script or image stays a 404.
    #[must_use]
    pub fn fallback(mut self, path: &str) -> Self {
        Arc::make_mut(&mut self.0).fallback = Some(tidy(path));
        self
    }

    /// Serves the files below this path, such as `/app`. It is for routers that pass the whole path on, as actix-web
    /// does. axum's `nest_service` cuts its prefix off, and needs no such call.
    #[must_use]
    pub fn prefix(mut self, path: &str) -> Self {
        Arc::make_mut(&mut self.0).prefix = tidy(path);
        self
    }

    /// Gives this `Cache-Control` to the files that match `glob`, or lie in a folder that does.
    ///
    /// Globs are those of `ingrain::Build`, and the last that matches wins. Other files get `no-cache`, so that
    /// a browser asks each time, and gets a 304.
    pub fn cache_control(mut self, glob: &str, value: &str) -> Result<Self, Error> {
        let value = HeaderValue::from_str(value).map_err(|_| Error(Fault::HeaderValue(value.to_owned())))?;
        Arc::make_mut(&mut self.0).cache_rules.push((Globs::new([parse_glob(glob)?]), value));
        Ok(self)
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

impl Settings {
    fn route<B>(&self, request: &Request<B>) -> io::Result<Response<Body>> {
        let Some(target) = Target::of(request, &self.prefix) else {
            return Ok(reply::plain(StatusCode::NOT_FOUND, ""));
        };
        let path = &*target.path;
        if target.may_be_a_file {
            if !target.is_folder
                && !path.is_empty()
                && let Some(found) = self.site.find(path, request.headers())?
            {
                return self.send(request, path, found);
            }
            let index = if path.is_empty() { INDEX } else { &[path, "/", INDEX].concat() };
            match self.site.find(index, request.headers())? {
                Some(found) if target.is_folder => return self.send(request, index, found),
                // The page's relative links need the `/`.
                Some(_) => return Ok(reply::redirect(target::with_trailing_slash(request))),
                None => {}
            }
        }
        match &self.fallback {
            Some(_) if path.is_empty() && !target.is_folder => {
                Ok(reply::redirect(target::with_trailing_slash(request)))
            }
            Some(page) => self.fall_back(request, path, page),
            None => Ok(reply::plain(StatusCode::NOT_FOUND, "")),
        }
    }

    fn fall_back<B>(&self, request: &Request<B>, path: &str, page: &str) -> io::Result<Response<Body>> {
        let mut response = if !accept::wants_a_page(path, request.headers()) {
            reply::plain(StatusCode::NOT_FOUND, "")
        } else if let Some(found) = self.site.find(page, request.headers())? {
            self.send(request, page, found)?
        } else {
            reply::plain(StatusCode::NOT_FOUND, &format!("the fallback page {page:?} does not exist"))
        };
        response.headers_mut().append(VARY, HeaderValue::from_static(accept::PAGE_HEADERS));
        Ok(response)
    }

    fn send<B>(&self, request: &Request<B>, path: &str, found: Representation) -> io::Result<Response<Body>> {
        // A browser that may keep a file would not show the next edit.
        let rule = self.cache_rules.iter().rfind(|(glob, _)| !self.site.is_live() && glob.covers(path));
        reply::file(request, path, found, rule.map_or(reply::NO_CACHE, |(_, value)| value.clone()))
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
