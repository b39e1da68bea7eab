//! The way from a request to a file.

use std::io;
use std::sync::Arc;

use http::header::{CACHE_CONTROL, VARY};
use http::{HeaderValue, Request, Response, StatusCode};
use ingrain_runtime::glob::Globs;

use crate::resource::Resource;
use crate::rules::Rules;
use crate::site::Site;
use crate::target::{self, Target};
use crate::{Body, accept, reply};

const INDEX: &str = "index.html";
const FOR_A_YEAR: HeaderValue = HeaderValue::from_static("max-age=31536000, immutable");

/// A site, and the settings of a [`Files`](crate::Files).
#[derive(Clone, Debug)]
pub(crate) struct Router {
    pub site: Arc<dyn Site>,
    pub prefix: String,
    pub fallback: Option<String>,
    pub not_found: Option<String>,
    pub allowed_hidden: Vec<Globs>,
    pub rules: Rules,
}

impl Router {
    pub fn route<B>(&self, request: &Request<B>) -> io::Result<Response<Body>> {
        let Some(target) = Target::of(request, &self.prefix) else { return self.refuse(request) };
        let is_hidden = self.is_hidden(&target.path);
        if target.may_be_a_file
            && !is_hidden
            && let Some(response) = self.find(request, &target)?
        {
            return Ok(response);
        }
        let Some(page) = &self.fallback else { return self.refuse(request) };
        let is_top = target.path.is_empty();
        if is_top && !target.is_folder {
            return Ok(reply::redirect(target::with_trailing_slash(request)));
        }
        let mut response = if is_hidden || !(is_top || accept::is_navigation(request.headers())) {
            self.refuse(request)?
        } else {
            let absent = || reply::plain(StatusCode::NOT_FOUND, &format!("the fallback page {page:?} does not exist"));
            self.send(request, page)?.unwrap_or_else(absent)
        };
        response.headers_mut().append(VARY, HeaderValue::from_static(accept::NAVIGATION_HEADERS));
        Ok(response)
    }

    /// Names that start with a dot, such as `.env` and `.git`, are seldom meant for the public. RFC 8615 has the one
    /// exception.
    fn is_hidden(&self, path: &str) -> bool {
        path.split('/').any(|name| name.starts_with('.') && name != ".well-known")
            && !self.allowed_hidden.iter().any(|globs| globs.covers(path))
    }

    /// Tries the file itself, then a folder's page, and then the name with `.html`.
    fn find<B>(&self, request: &Request<B>, target: &Target) -> io::Result<Option<Response<Body>>> {
        let path = &*target.path;
        let names_a_file = !target.is_folder && !path.is_empty();
        if names_a_file && let Some(response) = self.send(request, path)? {
            return Ok(Some(response));
        }
        let index = if path.is_empty() { INDEX } else { &[path, "/", INDEX].concat() };
        if target.is_folder {
            return self.send(request, index);
        }
        // The page's relative links need the `/`.
        if self.site.find(index)?.is_some() {
            return Ok(Some(reply::redirect(target::with_trailing_slash(request))));
        }
        if names_a_file { self.send(request, &[path, ".html"].concat()) } else { Ok(None) }
    }

    /// `None` if there is no such file.
    fn send<B>(&self, request: &Request<B>, path: &str) -> io::Result<Option<Response<Body>>> {
        let Some(resource) = self.site.find(path)? else { return Ok(None) };
        let mut added = self.rules.headers_for(path);
        let cache_control = self.cache_control(request, &resource, added.remove(CACHE_CONTROL));
        reply::File::new(request, path, &resource, added).found(cache_control).map(Some)
    }

    fn cache_control<B>(&self, request: &Request<B>, resource: &Resource, rule: Option<HeaderValue>) -> HeaderValue {
        let forbids_sharing = |rule: &HeaderValue| {
            let mut directives = rule.as_bytes().split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
            directives.any(|it| it.eq_ignore_ascii_case(b"private") || it.eq_ignore_ascii_case(b"no-store"))
        };
        match (target::linked_hash(request), rule) {
            // A browser that may keep a file would not show the next edit.
            _ if self.site.is_live() => reply::NO_CACHE,
            (None, rule) => rule.unwrap_or(reply::NO_CACHE),
            (_, Some(rule)) if forbids_sharing(&rule) => rule,
            (Some(hash), _) if hash == resource.plain.blob.id => FOR_A_YEAR,
            // The link is from another release, whose file must not be kept as this one.
            (Some(_), _) => reply::NO_CACHE,
        }
    }

    fn refuse<B>(&self, request: &Request<B>) -> io::Result<Response<Body>> {
        let Some(page) = &self.not_found else { return Ok(reply::plain(StatusCode::NOT_FOUND, "")) };
        let Some(resource) = self.site.find(page)? else {
            return Ok(reply::plain(StatusCode::NOT_FOUND, &format!("the page {page:?} does not exist either")));
        };
        reply::File::new(request, page, &resource, self.rules.headers_for(page)).not_found()
    }
}
