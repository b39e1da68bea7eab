//! The error of a wrong setting.

use ingrain_runtime::glob::{Glob, Invalid};

/// Why [`Files`](crate::Files) refuses a setting.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(pub(crate) Fault);

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{glob:?} is not a glob: {reason}")]
    Glob { glob: String, reason: Invalid },
    /// The text has a character that a header cannot hold, such as a line end.
    #[error("{0:?} cannot be the value of a header")]
    HeaderValue(String),
}

pub(crate) fn parse_glob(text: &str) -> Result<Glob, Error> {
    text.parse().map_err(|reason| Error(Fault::Glob { glob: text.to_owned(), reason }))
}
