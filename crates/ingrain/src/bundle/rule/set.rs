//! Many globs as one automaton, so that a path costs the same however many there are.
//!
//! `GlobSet` would try the globs that share an extension one by one, and limits the automaton's size.

use regex_automata::meta::Regex;
use regex_automata::{Input, MatchKind, PatternSet};

use super::{Glob, syntax};
use crate::base::error::{ErrorKind, Result};
use crate::bundle::path;

/// An upper bound. The lazy DFA takes only what the paths lead it to build.
const CACHE_SIZE: usize = 32 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Globs {
    /// Those with no `/`, which are tried on each component of a path.
    names: Option<Automaton>,
    /// The others, which are tried on the path and on each of its folders.
    paths: Option<Automaton>,
}

#[derive(Clone, Debug)]
struct Automaton {
    regex: Regex,
    /// For each of its patterns, the position among all the globs.
    positions: Vec<usize>,
}

impl Globs {
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a Glob>) -> Result<Self> {
        Self::numbered(globs.into_iter().enumerate())
    }

    pub(super) fn numbered<'a>(globs: impl Iterator<Item = (usize, &'a Glob)>) -> Result<Self> {
        let (paths, names) = globs.partition(|(_, glob)| glob.is_rooted);
        Ok(Self { names: Automaton::new(names)?, paths: Automaton::new(paths)? })
    }

    /// The position of each glob that matches the path, or a folder that it lies in. In order.
    pub fn covering(&self, path: &str) -> Vec<usize> {
        let mut found = Vec::new();
        if let Some(names) = &self.names {
            names.search(path.split('/'), &mut found);
        }
        if let Some(paths) = &self.paths {
            paths.search(path::folders(path).chain([path]), &mut found);
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl Automaton {
    fn new(globs: Vec<(usize, &Glob)>) -> Result<Option<Self>> {
        if globs.is_empty() {
            return Ok(None);
        }
        let config = Regex::config()
            .match_kind(MatchKind::All)
            .utf8_empty(false)
            .auto_prefilter(false)
            .nfa_size_limit(None)
            .hybrid_cache_capacity(CACHE_SIZE);
        let (positions, patterns): (Vec<_>, Vec<_>) = globs.into_iter().map(|(at, glob)| (at, &glob.regex)).unzip();
        let regex = Regex::builder().syntax(syntax()).configure(config).build_many(&patterns);
        let regex = regex.map_err(|error| ErrorKind::Limit.because(format_args!("cannot use these globs: {error}")))?;
        Ok(Some(Self { regex, positions }))
    }

    fn search<'a>(&self, texts: impl Iterator<Item = &'a str>, found: &mut Vec<usize>) {
        // `embed` matches paths as typed, in which `..` and the root are no names.
        let texts = texts.filter(|text| !matches!(text.rsplit('/').next(), Some("" | "." | "..")));
        for text in texts.filter(|text| self.regex.is_match(text)) {
            let mut matches = PatternSet::new(self.positions.len());
            self.regex.which_overlapping_matches(&Input::new(text), &mut matches);
            found.extend(matches.iter().take(matches.len()).map(|pattern| self.positions[pattern.as_usize()]));
        }
    }
}
