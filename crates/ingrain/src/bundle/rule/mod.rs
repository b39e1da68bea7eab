//! Globs, and options that apply to the files that match one.

mod filter;
mod unmatched;

use std::fmt::{self, Display};
use std::str::FromStr;

pub(crate) use filter::Filter;
use ingrain_runtime::glob;
pub(crate) use ingrain_runtime::glob::Globs;
pub(crate) use unmatched::Unmatched;

use crate::base::error::{Error, Result, fail};
use crate::base::message::{Message, OptionName, message};
use crate::base::size::Size;
use crate::io::input::Input;

/// A pattern for paths. `*` stops at `/` and `**` does not; one with no `/` matches at any depth.
/// One that matches a folder applies to all that lies in it.
#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    parsed: glob::Glob,
}

impl Glob {
    /// Its text up to the last component.
    pub(crate) fn folder(&self) -> &str {
        let text = self.text.trim_start_matches("./").trim_matches('/');
        text.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

impl AsRef<glob::Glob> for Glob {
    fn as_ref(&self) -> &glob::Glob {
        &self.parsed
    }
}

impl FromStr for Glob {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(parsed) => Ok(Self { text: text.to_owned(), parsed }),
            Err(reason) => fail!(Usage, "'{text}' is not a glob: {reason}"),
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
    /// A value for every file.
    pub fn all(value: T) -> Self {
        Self { glob: None, value }
    }

    /// A value for the files that match `glob`, or lie in a folder that does.
    pub fn matching(glob: Glob, value: T) -> Self {
        Self { glob: Some(glob), value }
    }
}

/// The rules that one option gave, in order.
#[derive(Clone, Debug)]
pub(crate) struct Rules<T> {
    pub list: Vec<Rule<T>>,
    globs: Globs,
    /// For each of `globs`, the position of its rule.
    positions: Vec<usize>,
    /// The position of the last rule with no glob.
    fallback: Option<usize>,
}

impl<T: Clone + Display> Rules<T> {
    pub fn new(list: &[Rule<T>]) -> Self {
        Self {
            list: list.to_vec(),
            globs: Globs::new(list.iter().filter_map(|rule| rule.glob.as_ref())),
            positions: (0..list.len()).filter(|&at| list[at].glob.is_some()).collect(),
            fallback: list.iter().rposition(|rule| rule.glob.is_none()),
        }
    }

    fn covering(&self, path: &str) -> Vec<usize> {
        self.globs.covering(path).into_iter().map(|at| self.positions[at]).collect()
    }

    pub fn choose(&self, path: &str) -> Option<&T> {
        self.winner(&self.covering(path)).map(|at| &self.list[at].value)
    }

    fn winner(&self, matches: &[usize]) -> Option<usize> {
        matches.last().copied().max(self.fallback)
    }

    /// A warning for each glob that decides nothing for `paths`, which are the files that `inputs` gave.
    pub fn check_used<'p>(
        &self,
        option: OptionName,
        paths: impl Iterator<Item = &'p str> + Clone,
        inputs: &[Input],
    ) -> Vec<Message> {
        let mut is_used: Vec<_> = self.list.iter().map(|rule| rule.glob.is_none()).collect();
        let mut unused = is_used.iter().filter(|is_used| !**is_used).count();
        let mut beaten_by = vec![None; self.list.len()];
        for path in paths.clone() {
            if unused == 0 {
                break;
            }
            let matches = self.covering(path);
            let Some(winner) = self.winner(&matches) else { continue };
            matches.into_iter().for_each(|at| beaten_by[at] = Some(&self.list[winner]));
            unused -= usize::from(!std::mem::replace(&mut is_used[winner], true));
        }

        let mut warnings = Vec::new();
        let mut unmatched = Vec::new();
        for (at, rule) in self.list.iter().enumerate().filter(|(at, _)| !is_used[*at]) {
            let argument = message!([option, format!(" '{rule}'")]);
            match beaten_by[at] {
                // The files get what was asked for.
                Some(later) if later.value.to_string() == rule.value.to_string() => {}
                Some(later) => {
                    let rest = format!(" has no effect, since the last match wins; put it after '{later}'");
                    warnings.push(argument.then(rest));
                }
                None => unmatched.extend(rule.glob.as_ref().map(|glob| Unmatched { glob, argument })),
            }
        }
        warnings.extend(Unmatched::explain(&unmatched, paths, inputs));
        warnings
    }
}

impl<T: FromStr<Err = Error>> FromStr for Rule<T> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.rsplit_once('=') {
            Some((glob, value)) => Self::matching(glob.parse()?, value.parse()?),
            None => Self::all(text.parse()?),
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

    /// Fails if `bytes` is not a power of two.
    pub fn new(bytes: u64) -> Result<Self> {
        if !bytes.is_power_of_two() {
            fail!(Usage, "the alignment {bytes} is not a power of two");
        }
        Ok(Self(bytes))
    }

    /// The alignment that `rules` give the file at `path`.
    pub(crate) fn of(rules: &Rules<Self>, path: &str) -> u64 {
        rules.choose(path).map_or(Self::DEFAULT, |alignment| alignment.0)
    }
}

impl FromStr for Alignment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().and_then(|Size(bytes)| Self::new(bytes))
    }
}

impl Display for Alignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
