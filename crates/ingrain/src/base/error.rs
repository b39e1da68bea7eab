//! The library's one error type.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use crate::base::advice::Advice;
use crate::base::message::Message;
use crate::base::text::printable;

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is malformed, or does not go with another.
    Usage,
    /// The system refused to read or write.
    Io,
    /// A file changed while it was being read.
    Changed,
    /// An input cannot be used as it is, such as a folder where a file is needed.
    Input,
    /// Two things want the same symbol, path or file.
    Conflict,
    /// The result would pass a limit of ingrain, the format or the target.
    Limit,
    /// The file holds nothing by that name.
    NotFound,
    /// A format or layout that ingrain does not handle.
    Unsupported,
    /// A file contradicts its own format.
    Damaged,
    /// The change would break a signature.
    Signed,
}

/// A failure. It displays as one line that names the file and the cause, and is safe on a terminal.
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    message: Message,
    cause: Option<io::Error>,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file that the failure concerns.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// If a payload has outgrown its room and cannot move: the least [`reserve`](crate::Output::reserve)
    /// with which the program must be linked, or the partition packed, for the update to succeed.
    pub fn size_to_reserve(&self) -> Option<u64> {
        self.message.advice.as_ref()?.size_to_reserve()
    }

    /// The cause and its advice, without the file's name.
    #[doc(hidden)]
    pub fn message(&self) -> &Message {
        &self.message
    }

    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: Message) -> Self {
        Self { kind, path: None, message, cause: None }
    }

    /// Whether reading or writing failed, which says nothing of what the file holds.
    pub(crate) fn is_access_failure(&self) -> bool {
        matches!(self.kind, ErrorKind::Io | ErrorKind::Changed)
    }

    #[doc(hidden)]
    pub fn advising(self, advice: impl Advice) -> Self {
        self.reworded(|message| message.advising(advice))
    }

    pub(crate) fn reworded(self, reword: impl FnOnce(Message) -> Message) -> Self {
        Self { message: reword(self.message), ..self }
    }

    /// Names the file, unless code nearer to the fault already has.
    #[doc(hidden)]
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.path.get_or_insert_with(|| path.as_ref().to_owned());
        self
    }
}

impl ErrorKind {
    #[doc(hidden)]
    pub fn because(self, message: impl Display) -> Error {
        Error::new(self, message.to_string().into())
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", printable(&path.to_string_lossy()))?;
        }
        write!(f, "{}", printable(&self.message.to_string()))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_ref().map(|cause| cause as _)
    }
}

/// A `main` that returns an error prints it with `Debug`, so this too is written for people.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({:?})", self.kind)
    }
}

#[cfg(feature = "update")]
impl From<object::read::Error> for Error {
    fn from(error: object::read::Error) -> Self {
        ErrorKind::Damaged.because(format_args!("damaged file: {error}"))
    }
}

impl From<object::write::Error> for Error {
    fn from(error: object::write::Error) -> Self {
        ErrorKind::Limit.because(error)
    }
}

/// Returns an error of the given kind with a message, which is written as for `message!`.
/// `fail!(Input in path, "is a folder")` names the file too.
#[doc(hidden)]
#[macro_export]
macro_rules! fail {
    ($kind:ident in $path:expr, $($message:tt)+) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, $crate::message!($($message)+)).in_file($path))
    };
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, $crate::message!($($message)+)))
    };
}
pub(crate) use fail;

/// For a part of a file that we can do without.
pub(crate) trait IfSound<T> {
    /// Like `ok`, except that a failed read stays an error.
    fn if_sound(self) -> Result<Option<T>>;
}

impl<T> IfSound<T> for Result<T> {
    fn if_sound(self) -> Result<Option<T>> {
        self.map(Some).or_else(|error| if error.is_access_failure() { Err(error) } else { Ok(None) })
    }
}

/// Turns the system's error into ours: `result.cannot("read", path)`.
pub trait Cannot<T> {
    /// `verb` follows "cannot" in the message.
    fn cannot(self, verb: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> Cannot<T> for io::Result<T> {
    fn cannot(self, verb: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| {
            let error = ErrorKind::Io.because(format_args!("cannot {verb}: {cause}"));
            Error { cause: Some(cause), ..error }.in_file(path)
        })
    }
}
