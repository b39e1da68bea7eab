//! What the user names as input: a file, whose size is known, or a stream, whose size is not.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::error::{Cannot, ErrorKind, Result, fail};
use crate::base::size::GIB;
use crate::io::advice::InputAdvice;
use crate::io::host::{self, FileId};
use crate::io::plan::Plan;
use crate::io::source::Source;

/// Far above any real input. It exists to stop an endless stream.
pub(crate) const MAX_STREAM_LEN: u64 = 128 * GIB;

/// A file to read, and perhaps the name to give it: a symbol, or a path in a bundle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// The name to give it. Without one, the name comes from `path`.
    pub name: Option<String>,
    /// Where to read. `-` is standard input.
    pub path: PathBuf,
    may_be_absent: bool,
}

impl Input {
    /// An input whose name comes from its path.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { name: None, path: path.into(), may_be_absent: false }
    }

    /// An input with a name of its own. On Windows, `\` in the name means `/`.
    pub fn named(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { name: Some(host::with_slashes(&name.into()).into_owned()), ..Self::new(path) }
    }

    /// Reads `[NAME=]PATH`. It splits at the first `=`, unless it starts with `./`, `../`, `/` or
    /// a drive.
    pub fn parse(argument: impl AsRef<OsStr>) -> Result<Self> {
        let argument = argument.as_ref();
        let bytes = argument.as_encoded_bytes();
        let is_path = match bytes {
            [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
            [b'.', b'.', slash, ..] | [b'.', slash, ..] | [slash, ..] => b"/\\".contains(slash),
            [] => false,
        };
        let Some(at) = bytes.iter().position(|&byte| byte == b'=').filter(|_| !is_path) else {
            return Ok(Self::new(argument));
        };
        let wrong = |why: &str| ErrorKind::Usage.because(why).in_file(argument);
        let name = str::from_utf8(&bytes[..at]).map_err(|_| wrong("the name before '=' is not UTF-8"))?;
        if at + 1 == bytes.len() {
            return Err(wrong("no file follows '='; if that is the file's name, put ./ before it"));
        }
        // SAFETY: the bytes come from an `OsStr` and are cut just after an ASCII character.
        let path = Path::new(unsafe { OsStr::from_encoded_bytes_unchecked(&bytes[at + 1..]) });
        if path != "-" && Path::new(argument).exists() && !path.exists() {
            return Err(wrong("reads as NAME=FILE, and there is no such FILE; for this file, put ./ before it"));
        }
        Ok(Self::named(name, path))
    }

    pub(crate) fn to_optional(&self) -> Self {
        Self { may_be_absent: true, ..self.clone() }
    }

    /// For an optional input that does not exist, the folder that will change when it, or a folder for it, appears.
    pub(crate) fn awaited_in(&self) -> Option<&Path> {
        let is_absent = |error: io::Error| matches!(error.kind(), NotFound | NotADirectory);
        if !self.may_be_absent || self.is_stdin() || !fs::metadata(&self.path).is_err_and(is_absent) {
            return None;
        }
        Some(self.path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(".")))
    }

    pub(crate) fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub(crate) fn check_stdin_is_read_once(inputs: &[Self]) -> Result<()> {
        if inputs.iter().filter(|input| input.is_stdin()).count() > 1 {
            fail!(Usage, "standard input can be read only once");
        }
        Ok(())
    }
}

/// An input's bytes, not yet read.
pub(crate) enum Contents {
    Sized(Plan),
    Stream(Stream),
}

/// Bytes that can be read only once, to their end: a pipe, a device, a file under `/proc`.
pub(crate) struct Stream(PathBuf);

impl Stream {
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// The name for messages.
    pub fn path(&self) -> &Path {
        if self.0.as_os_str() == "-" { Path::new("standard input") } else { &self.0 }
    }

    /// Opened late: a FIFO blocks until it has a writer, who may be feeding an earlier input.
    pub fn open(&self) -> Result<File> {
        let file = if self.0.as_os_str() == "-" { host::stdin() } else { File::open(&self.0) };
        file.cannot("read", self.path())
    }
}

impl Contents {
    /// Looks at the file that `path` names. The identity is for telling inputs from outputs.
    pub fn of(path: &Path) -> Result<(Self, Option<FileId>)> {
        let stream = Stream::at(path);
        if path.as_os_str() == "-" {
            let file = stream.open()?;
            let id = host::identity_of_open(&file).filter(|_| file.metadata().is_ok_and(|stdin| stdin.is_file()));
            return Ok((Self::Stream(stream), id));
        }
        let metadata = fs::metadata(path).cannot("read", path)?;
        if metadata.is_dir() {
            fail!(Input in path, advice: InputAdvice::PackTheFolder, "is a folder");
        }
        if !metadata.is_file() {
            return Ok((Self::Stream(stream), None));
        }
        let whole = Plan::range(Source::at(path.to_owned(), &metadata), 0, metadata.len());
        let contents = if size_is_wrong(path, &metadata)? { Self::Stream(stream) } else { Self::Sized(whole) };
        Ok((contents, host::identity(path, &metadata)))
    }
}

/// `/proc` reports a size of 0 and `/sys` one of a page, whatever the file holds.
pub(crate) fn size_is_wrong(path: &Path, metadata: &Metadata) -> Result<bool> {
    Ok(match metadata.len() {
        0 => File::open(path).and_then(|mut file| file.read(&mut [0])).cannot("read", path)? > 0,
        _ => host::size_is_nominal(metadata),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_splits_at_its_first_equals_sign_unless_it_is_plainly_a_path() {
        assert_eq!(Input::parse("a=b=c").unwrap(), Input::named("a", "b=c"));
        assert_eq!(Input::parse(".env=x").unwrap(), Input::named(".env", "x"));
        for path in ["a", "./a=b", "../a=b", "/a=b", r"C:\a=b", "c:/a=b", r".\a=b"] {
            assert_eq!(Input::parse(path).unwrap(), Input::new(path));
        }
    }
}
