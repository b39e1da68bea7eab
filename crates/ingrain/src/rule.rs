//! Globs, and options that apply to the files that match one.

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};

use crate::error::{Error, Result, fail};
use crate::size::Size;

/// A pattern for paths. `*` stops at `/` and `**` does not; one with no `/` matches at any depth.
/// One that matches a folder applies to all that lies in it.
#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    matcher: GlobMatcher,
}

impl Glob {
    /// Whether it matches the path, or a folder that the path lies in.
    pub(crate) fn covers(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().ancestors().any(|path| path.file_name().is_some() && self.matcher.is_match(path))
    }
}

impl FromStr for Glob {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bare = text.trim_end_matches('/');
        let pattern = match bare.strip_prefix("./").or(bare.strip_prefix('/')) {
            Some(rooted) => rooted.to_owned(),
            None if bare.contains('/') => bare.to_owned(),
            None => format!("**/{bare}"),
        };
        match GlobBuilder::new(&pattern).literal_separator(true).backslash_escape(true).build() {
            Ok(_) if bare.is_empty() => fail!(Usage, "the glob '{text}' is empty"),
            Ok(glob) => Ok(Self { text: text.to_owned(), matcher: glob.compile_matcher() }),
            Err(error) => fail!(Usage, "'{text}' is not a glob: {}", error.kind()),
        }
    }
}

impl Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// A value for all files, or for those that match a glob. It parses from `[GLOB=]VALUE`. Of several
/// rules, the last that matches wins.
#[derive(Clone, Debug)]
pub struct Rule<T> {
    glob: Option<Glob>,
    pub(crate) value: T,
}

impl<T> Rule<T> {
    pub(crate) fn choose(rules: &[Self], path: impl AsRef<Path>) -> Option<&T> {
        let applies = |rule: &&Self| rule.glob.as_ref().is_none_or(|glob| glob.covers(&path));
        rules.iter().rfind(applies).map(|rule| &rule.value)
    }
}

impl<T: FromStr<Err = Error>> FromStr for Rule<T> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.rsplit_once('=') {
            Some((glob, value)) => Self { glob: Some(glob.parse()?), value: value.parse()? },
            None => Self { glob: None, value: text.parse()? },
        })
    }
}

impl<T: Display> Display for Rule<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.glob {
            Some(glob) => write!(f, "{glob}={}", self.value),
            None => self.value.fmt(f),
        }
    }
}

/// A power of two, which parses like a [`Size`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignment(pub(crate) u64);

impl Alignment {
    /// Enough for any C type, and for SSE and NEON loads.
    pub(crate) const DEFAULT: u64 = 16;

    /// The alignment that `rules` give the file at `path`.
    pub(crate) fn of(rules: &[Rule<Self>], path: impl AsRef<Path>) -> u64 {
        Rule::choose(rules, path).map_or(Self::DEFAULT, |alignment| alignment.0)
    }
}

impl FromStr for Alignment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse()? {
            Size(bytes) if bytes.is_power_of_two() => Ok(Self(bytes)),
            _ => fail!(Usage, "the alignment {text} is not a power of two"),
        }
    }
}

impl Display for Alignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
