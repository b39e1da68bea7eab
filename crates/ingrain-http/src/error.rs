//! The error of a wrong setting.

use std::fmt;

use ingrain_runtime::glob::Glob;

/// Why [`Files`](crate::Files) refuses a setting.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

pub(crate) fn parse_glob(text: &str) -> Result<Glob, Error> {
    text.parse().map_err(|reason| Error(format!("{text:?} is not a glob: {reason}")))
}
