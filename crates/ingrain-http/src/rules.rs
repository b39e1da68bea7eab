//! The headers that the program gives to files, by glob.

use std::sync::OnceLock;

use http::header::{CONTENT_LENGTH, CONTENT_RANGE, ETAG, TRANSFER_ENCODING};
use http::{HeaderMap, HeaderName, HeaderValue};
use ingrain_runtime::glob::{Glob, Globs};

use crate::error::{Error, parse_glob};

/// These follow from the bytes that are sent. A fixed value would spoil the body, or keep an old one in caches.
const COMPUTED: [HeaderName; 4] = [CONTENT_LENGTH, CONTENT_RANGE, ETAG, TRANSFER_ENCODING];

#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    list: Vec<(Glob, HeaderName, HeaderValue)>,
    /// The list's globs, compiled at the first request.
    globs: OnceLock<Globs>,
}

impl Rules {
    pub fn add(&mut self, glob: &str, name: &str, value: &str) -> Result<(), Error> {
        let name = HeaderName::try_from(name).map_err(|_| Error(format!("{name:?} cannot be the name of a header")))?;
        if COMPUTED.contains(&name) {
            return Err(Error(format!("{name} follows from each response's body, and cannot be set")));
        }
        let value = value.try_into().map_err(|_| Error(format!("{value:?} cannot be the value of a header")))?;
        self.list.push((parse_glob(glob)?, name, value));
        self.globs.take();
        Ok(())
    }

    /// For each name, the last rule that matches wins.
    pub fn headers_for(&self, path: &str) -> HeaderMap {
        let mut headers = HeaderMap::new();
        for position in self.globs.get_or_init(|| Globs::new(self.list.iter().map(|rule| &rule.0))).covering(path) {
            let (_, name, value) = &self.list[position];
            headers.insert(name, value.clone());
        }
        headers
    }
}
