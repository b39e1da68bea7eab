//! Fills a bundle in steps, for a job that reads the user's files to learn which others they need.

use std::fs;
use std::path::{Path, PathBuf};

use super::edit::Edit;
use crate::base::error::Result;
use crate::bundle::rule::Glob;
use crate::bundle::{Decoders, dictionary};
use crate::io::host;
use crate::io::input::Input;
use crate::io::output::{self, Destination, Finished};
use crate::job::outputs::{depfile, earlier, links};
use crate::select::Selection;

/// A Make rule that is written, and waits for its output.
pub struct PendingRule {
    rule: Finished,
    output: Destination,
}

impl PendingRule {
    /// Gives the rule its name. Call it once the output has its own.
    pub fn commit(self) -> Result<()> {
        output::commit([self.rule])?;
        // A rename touches its folder. If that is an input, Make would find it newer than the output.
        let _ = self.output.touch();
        Ok(())
    }
}

impl Edit<'_> {
    /// As [`Edit::select`], but it keeps links and empty folders. It passes over the paths in `unfollowed`, and over
    /// the `depfile` of an earlier run.
    pub fn select_tree(&mut self, inputs: &[Input], unfollowed: &[String], depfile: Option<&Path>) -> Result<()> {
        let literal =
            |path: &String| path.chars().flat_map(|letter| ['\\', letter]).collect::<String>().replace("\\/", "/");
        let mut select = self.update.select.clone();
        select.keeps_tree = true;
        for path in unfollowed {
            select.exclude.push(format!("/{}", literal(path)).parse()?);
        }
        let depfile = depfile.map(Destination::of).transpose()?;
        let outputs = earlier::own_outputs([&self.original.destination].into_iter().chain(&depfile));
        self.selection = Selection::of(inputs, &select, &outputs)?;
        self.selection.forget_excludes(unfollowed, &self.update.select);
        Ok(())
    }

    /// Adds files at paths that have none yet. `include` does not apply to them, and `exclude` only if `are_optional`.
    /// It replaces the warnings so far.
    pub fn add(&mut self, inputs: &[Input], are_optional: bool) -> Result<()> {
        let select = &self.update.select;
        let exclude: &[Glob] = if are_optional { &select.exclude } else { &[] };
        self.selection.add(inputs, exclude, &earlier::own_outputs([&self.original.destination]))?;
        self.selection.warn_afresh(select)
    }

    /// Trains a dictionary on the new files, for a bundle that keeps none of its old ones. Returns whether there were
    /// enough.
    pub fn train_dictionary(&mut self) -> Result<bool> {
        let mut settings = self.old.settings.clone();
        settings.add_compression(&self.update.select.compress);
        settings.dictionary = dictionary::train(&self.selection.members, &settings)?;
        self.old.settings.version = settings.lowest_version(Decoders(0));
        self.old.settings.dictionary = settings.dictionary;
        Ok(!self.old.settings.dictionary.is_empty())
    }

    /// Writes the rule for the new files, but for those under `scratch`. `reached_by` are more paths that led to
    /// inputs, and `more` are other files that the output depends on.
    pub fn write_rule(
        &self,
        path: &Path,
        scratch: &Path,
        reached_by: &[PathBuf],
        more: &[PathBuf],
    ) -> Result<PendingRule> {
        let (destination, output) = (Destination::of(path)?, self.original.destination.clone());
        if destination.is_same(&output) {
            crate::fail!(Usage, "{}: is named for two outputs; give each its own file", path.display());
        }
        let mut inputs: Vec<_> = self.selection.dependencies().filter(|input| !input.starts_with(scratch)).collect();
        inputs.extend(more.iter().filter(|input| input.is_file()).cloned());
        for (input, metadata) in inputs.iter().filter_map(|input| Some((input, fs::metadata(input).ok()?))) {
            destination.spare(input, host::identity(input, &metadata))?;
        }
        let links = links::on_the_way_to([&self.selection.entrances, reached_by].concat());
        inputs.extend(links.iter().map(|link| links::folder_of(link).join(".")));
        let rule = Finished::new(destination, depfile::rule(&output, &inputs).into(), &self.update.progress)?;
        Ok(PendingRule { rule, output })
    }

    /// The path of each file in the old bundle.
    pub fn old_paths(&self) -> impl Iterator<Item = &str> {
        self.old.records.iter().map(|record| record.path.as_str())
    }

    /// The first bytes of one of the old bundle's files.
    pub fn old_start(&self, path: &str) -> Option<[u8; 20]> {
        let mut start = None;
        let take = |chunk: &[u8]| {
            start = chunk.first_chunk().copied();
            // An error is the only way to stop the reading.
            crate::fail!(Limit, "enough")
        };
        let _ = self.old.read(self.old.find(path)?, take);
        start
    }
}
