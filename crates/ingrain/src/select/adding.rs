//! Files that a job adds to the user's, such as the libraries that a program needs.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Member, Origin, OwnOutputs, Select, Selection};
use crate::base::error::Result;
use crate::bundle::path;
use crate::bundle::rule::{Glob, Globs};
use crate::io::input::Input;

impl Selection {
    /// Adds the files that `exclude` does not match, at paths that have no file yet.
    pub fn add(&mut self, inputs: &[Input], exclude: &[Glob], outputs: &OwnOutputs) -> Result<()> {
        let mut added = Self::of(inputs, &Select::default(), outputs)?;
        let globs = Globs::new(exclude);
        let mut matched = HashSet::new();
        added.members.retain(|member| {
            let matches = globs.covering(&member.path);
            matched.extend(matches.iter().map(|&at| exclude[at].to_string()));
            matches.is_empty()
        });
        self.unmatched_excludes.retain(|glob| !matched.contains(&glob.to_string()));
        let has = |members: &[Member], path: &str| members.binary_search_by(|it| path::compare(&it.path, path)).is_ok();
        added.members.retain(|member| !has(&self.members, &member.path));
        self.left_out.retain(|choice| !has(&added.members, &choice.path));
        self.absorb(added);
        self.members.sort_unstable_by(|a, b| path::compare(&a.path, &b.path));
        self.check_paths_differ()
    }

    /// Forgets that these paths were left out, and the globs that did it, which were the job's and not the user's.
    pub fn forget_excludes(&mut self, paths: &[String], users: &Select) {
        self.left_out.retain(|choice| !paths.iter().any(|path| path == choice.path.trim_end_matches('/')));
        self.unmatched_excludes.retain(|glob| users.exclude.iter().any(|own| own.to_string() == glob.to_string()));
        self.filter = users.filter();
    }

    /// Judges the user's globs again, now that all files are in.
    pub fn warn_afresh(&mut self, select: &Select) -> Result<()> {
        self.warnings.clear();
        self.check_unused_globs(select, &[])
    }

    /// As [`Selection::into_dependencies`].
    pub fn dependencies(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.members.iter().filter(|member| matches!(member.origin, Origin::File(_)));
        self.folders.iter().map(|folder| folder.join(".")).chain(files.map(|member| member.source_path().to_owned()))
    }
}
