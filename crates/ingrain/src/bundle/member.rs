//! A file on its way into a bundle.

use std::path::Path;

use crate::io::input::Stream;
use crate::io::source::Source;

pub(crate) struct Member {
    /// In the bundle.
    pub path: String,
    pub origin: Origin,
    /// Whether it is refused if it looks like a secret.
    pub is_screened: bool,
}

pub(crate) enum Origin {
    File(Source),
    Stream(Stream),
}

impl Member {
    /// 0 for a stream, whose length is not known yet.
    pub fn len(&self) -> u64 {
        if let Origin::File(source) = &self.origin { source.len() } else { 0 }
    }

    pub fn source_path(&self) -> &Path {
        match &self.origin {
            Origin::File(source) => source.path(),
            Origin::Stream(stream) => stream.path(),
        }
    }
}
