//! What the service needs of a tree of files, whether it lies in a bundle or on the disk.

use std::borrow::Cow;
use std::fmt::Debug;
use std::io;
use std::panic::RefUnwindSafe;

use ingrain_runtime::Error;

use crate::resource::Resource;

pub(crate) trait Site: Debug + Send + Sync + RefUnwindSafe {
    /// `None` if there is no file at `path`, nor a compressed sibling in its place.
    fn find(&self, path: &str) -> io::Result<Option<Cow<'_, Resource>>>;

    /// Whether files can change while the server runs.
    fn is_live(&self) -> bool;
}

pub(crate) fn if_found<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::NotFound) => Ok(None),
        found => found.map(Some),
    }
}
