//! The reader's error.

use core::fmt;

/// Why a file cannot be found or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bundle has no such file or folder.
    NotFound,
    /// The bytes don't start as a bundle does.
    NotABundle,
    /// The bundle has a later format version.
    UnknownVersion,
    /// An offset, a size or a compressed stream is wrong.
    Damaged,
    /// The file is compressed, and the feature for its codec is off or the codec is unknown.
    NoDecoder,
    /// The buffer is shorter than the file.
    BufferTooSmall,
    /// The contents don't fit in memory.
    NoMemory,
    /// A file on the disk can't be read or written.
    #[cfg(feature = "fs")]
    Io(std::io::ErrorKind),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotFound => "not found",
            Self::NotABundle => "not a bundle",
            Self::UnknownVersion => "the bundle has a format version that this program does not know",
            Self::Damaged => "the bundle is damaged",
            Self::NoDecoder => {
                "the file is compressed, and ingrain-runtime was built without the feature for its codec"
            }
            Self::BufferTooSmall => "the buffer is too small",
            Self::NoMemory => "out of memory",
            #[cfg(feature = "fs")]
            Self::Io(std::io::ErrorKind::InvalidInput) => "not a name or path that a file on the disk can have",
            #[cfg(feature = "fs")]
            Self::Io(kind) => return write!(formatter, "cannot use a file on the disk: {kind}"),
        })
    }
}

impl core::error::Error for Error {}

/// The [`Error`] stays inside, for `downcast`.
#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind;

        let kind = match error {
            Error::NotFound => ErrorKind::NotFound,
            Error::NotABundle | Error::Damaged => ErrorKind::InvalidData,
            Error::UnknownVersion | Error::NoDecoder => ErrorKind::Unsupported,
            Error::BufferTooSmall => ErrorKind::InvalidInput,
            Error::NoMemory => ErrorKind::OutOfMemory,
            #[cfg(feature = "fs")]
            Error::Io(kind) => kind,
        };
        Self::new(kind, error)
    }
}

#[cfg(feature = "fs")]
impl Error {
    /// For a look-up on the disk, where a path that cannot be there counts as absent.
    pub(crate) fn of_io(error: std::io::Error) -> Self {
        use std::io::ErrorKind;

        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => Self::NotFound,
            ErrorKind::OutOfMemory => Self::NoMemory,
            kind => Self::Io(kind),
        }
    }
}
