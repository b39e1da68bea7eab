//! Applies the globs of one job, and those that a bundle kept from its build.

use crate::base::message::{Message, OptionName, message};
use crate::bundle::rule::{Filter, Glob, Globs};

pub(super) struct Sieve<'a> {
    pub include: Tally<'a>,
    pub exclude: Tally<'a>,
    pub allow_secret: Tally<'a>,
}

/// Why a path is left out.
pub(super) enum Rejection<'a> {
    Excluded(&'a Glob),
    NotIncluded,
}

impl Rejection<'_> {
    pub fn message(&self) -> Message {
        match self {
            Self::Excluded(glob) => message!("excluded by '{glob}'"),
            Self::NotIncluded => message!(["matches no ", OptionName("include")]),
        }
    }
}

impl<'a> Sieve<'a> {
    pub fn new(filter: &'a Filter) -> Self {
        let [include, exclude, allow_secret] =
            [&filter.include, &filter.exclude, &filter.allow_secret].map(|globs| Tally::new(globs));
        Self { include, exclude, allow_secret }
    }

    /// A folder that matches no `include` may yet hold files that do.
    pub fn reject_folder(&mut self, path: &str) -> Option<Rejection<'a>> {
        self.exclude.first_match(path).map(Rejection::Excluded)
    }

    pub fn reject_file(&mut self, path: &str) -> Option<Rejection<'a>> {
        let is_included = self.include.list.is_empty() || self.include.first_match(path).is_some();
        self.reject_folder(path).or((!is_included).then_some(Rejection::NotIncluded))
    }

    /// A glob for files in an excluded folder had no chance to match. They are left out anyway.
    pub fn unmatched_excludes(&self) -> Vec<Glob> {
        let Tally { globs, has_matched, .. } = &self.exclude;
        let mut unmatched = self.exclude.unmatched();
        unmatched.retain(|glob| !globs.covering(glob.folder()).into_iter().any(|at| has_matched[at]));
        unmatched
    }
}

/// The globs of one option, and which of them have matched so far.
pub(super) struct Tally<'a> {
    list: &'a [Glob],
    globs: Globs,
    has_matched: Vec<bool>,
}

impl<'a> Tally<'a> {
    fn new(list: &'a [Glob]) -> Self {
        Self { list, globs: Globs::new(list), has_matched: vec![false; list.len()] }
    }

    pub fn first_match(&mut self, path: &str) -> Option<&'a Glob> {
        let matches = self.globs.covering(path);
        matches.iter().for_each(|&at| self.has_matched[at] = true);
        matches.first().map(|&at| &self.list[at])
    }

    pub fn unmatched(&self) -> Vec<Glob> {
        self.list.iter().zip(&self.has_matched).filter(|(_, has)| !**has).map(|(glob, _)| glob.clone()).collect()
    }
}
