//! Which files go into a bundle, and under what paths.

#[cfg(feature = "update")]
mod adding;
pub(crate) mod advice;
mod choice;
mod own;
mod sieve;
mod tree;
mod walk;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};

pub use choice::Choice;
pub(crate) use own::OwnOutputs;
use sieve::Sieve;
use tree::Sightings;
#[cfg(feature = "update")]
pub(crate) use tree::source_of_pyc;
use walk::Walker;
pub(crate) use walk::keeps_its_name;

use crate::base::HAS_ALL_JOBS;
use crate::base::error::{Cannot, ErrorKind, Result, fail};
use crate::base::message::{Message, OptionName};
use crate::base::order;
use crate::base::size::Size;
use crate::base::threads::{self, lock};
use crate::bundle::rule::{Filter, Glob, Rule, Rules, Unmatched};
use crate::bundle::{Compression, Encoding, Settings, Tree, path, secrets};
pub(crate) use crate::bundle::{Member, Origin};
use crate::io::host;
use crate::io::input::{Input, Stream, size_is_wrong};
use crate::select::advice::SelectAdvice;

/// Which of the inputs' files to take, and how to store them. Globs match the path in the bundle.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Select {
    /// If there are any, a file is taken only if it, or a folder that it lies in, matches one.
    pub include: Vec<Glob>,
    /// Files and folders to leave out, whatever `include` says.
    pub exclude: Vec<Glob>,
    /// Files to take although they look like secrets, such as `.env` or a private key. A file that is an input by
    /// itself needs none.
    pub allow_secret: Vec<Glob>,
    /// A build system made the inputs from a wildcard, so a file that is an input by itself needs `allow_secret` too.
    #[doc(hidden)]
    pub inputs_are_globbed: bool,
    /// Also keeps links, empty folders and the times that `.pyc` files need, for interception.
    #[doc(hidden)]
    pub keeps_tree: bool,
    /// A file is stored compressed only if that saves enough: see [`Storage::min_saving`](crate::Storage::min_saving).
    pub compress: Vec<Rule<Compression>>,
    /// Writes nothing, and fills [`Report::choices`](crate::Report::choices).
    pub dry_run: bool,
}

impl Select {
    fn filter(&self) -> Filter {
        Filter { include: self.include.clone(), exclude: self.exclude.clone(), allow_secret: self.allow_secret.clone() }
    }
}

#[derive(Default)]
pub(crate) struct Selection {
    /// The choice of files for the bundle to keep.
    pub filter: Filter,
    /// Sorted as a bundle's entries are.
    pub members: Vec<Member>,
    /// Only with [`Select::keeps_tree`]. It is made from `sightings`.
    pub tree: Option<Tree>,
    sightings: Sightings,
    /// The folders that were walked. Adding or removing a file in one changes the result.
    folders: Vec<PathBuf>,
    /// The paths by which the walk entered: each input, and each symbolic link found in one.
    pub entrances: Vec<PathBuf>,
    /// An optional input is absent, and any glob may be meant for it.
    lacks_an_input: bool,
    unmatched_includes: Vec<Glob>,
    pub unmatched_excludes: Vec<Glob>,
    unmatched_allowances: Vec<Glob>,
    /// Kept only for a dry run.
    left_out: Vec<Choice>,
    pub warnings: Vec<Message>,
}

/// One thread walks the folders, and cannot keep more than two others busy.
const MAX_THREADS: usize = 3;
/// Looking at this many takes less time than starting a thread.
const FEW_FILES: usize = 16;

/// A folder of which only some files are wanted, and the test of each one's path. They go at the bundle's root.
pub(crate) type FilteredFolder<'a> = (&'a Path, fn(&str) -> bool);

impl Selection {
    /// Never selects one of `outputs`.
    pub fn of(inputs: &[Input], select: &Select, outputs: &OwnOutputs) -> Result<Self> {
        Self::choose(None, inputs, select, None, outputs)
    }

    /// Also takes the wanted files of `extra`, which the inputs may name again. Every file must pass `kept` too, the
    /// filter of the build that is being updated.
    pub fn choose(
        extra: Option<FilteredFolder>,
        inputs: &[Input],
        select: &Select,
        kept: Option<&Filter>,
        outputs: &OwnOutputs,
    ) -> Result<Self> {
        Input::check_stdin_is_read_once(inputs)?;
        let walk = |walker: &mut Walker| {
            inputs.iter().try_for_each(|input| walker.add(input, inputs.len() == 1))?;
            extra.into_iter().try_for_each(|(folder, is_wanted)| walker.add_folder(folder, "", Some(is_wanted)))
        };
        let has_few_files = extra.is_none() && inputs.len() <= FEW_FILES && !inputs.iter().any(|it| it.path.is_dir());
        let threads = if has_few_files { 1 } else { threads::available(MAX_THREADS) };
        let mut selection = Self::gather(select, kept, outputs, threads, walk)?;
        let inputs = &[inputs, extra.map(|(folder, _)| Input::new(folder)).as_slice()].concat();
        if let Some(glob) = selection.unmatched_includes.first().filter(|_| !selection.lacks_an_input) {
            // To suggest a correction, walk again without `include` and see what the glob might have meant.
            let none = OwnOutputs { destinations: Vec::new(), ..*outputs };
            let everything =
                Self::gather(&Select { include: Vec::new(), ..select.clone() }, kept, &none, threads, walk);
            let everything = everything.unwrap_or_default();
            let mut paths: Vec<_> = everything.paths().collect();
            order::sort(&mut paths);
            let mut lines =
                Unmatched::explain(&[Unmatched::new(OptionName("include"), glob)], paths.into_iter(), inputs);
            fail!(Input, [lines.remove(0)]);
        }

        let by_source = |a: &Member, b: &Member| a.source_path().cmp(b.source_path());
        order::sort_by(&mut selection.members, |a, b| path::compare(&a.path, &b.path).then_with(|| by_source(a, b)));
        if extra.is_some() {
            selection.members.dedup_by(|twin, member| {
                let is_twin = twin.path == member.path && host::is_same_file(twin.source_path(), member.source_path());
                member.is_screened &= !is_twin || twin.is_screened;
                is_twin
            });
        }
        selection.filter = kept.cloned().unwrap_or_else(|| select.filter());
        order::sort(&mut selection.folders);
        selection.check_paths_differ()?;
        selection.check_unused_globs(select, inputs)?;
        secrets::check(&selection.members, &selection.entrances, select.dry_run)?;
        if HAS_ALL_JOBS && select.keeps_tree {
            selection.tree = Some(std::mem::take(&mut selection.sightings).into_tree(&selection.members)?);
        }
        Ok(selection)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.members.iter().map(|member| member.path.as_str())
    }

    /// Whether a rule that matches no file is likely a mistake. An empty bundle keeps its rules for the files that
    /// an update adds.
    pub fn shows_unused_rules(&self) -> bool {
        !self.members.is_empty() && !self.lacks_an_input
    }

    fn check_unused_globs(&mut self, select: &Select, inputs: &[Input]) -> Result<()> {
        if self.lacks_an_input {
            return Ok(());
        }
        let excludes = self.unmatched_excludes.iter().map(|glob| Unmatched::new(OptionName("exclude"), glob));
        self.warnings.extend(Unmatched::check_excludes(&excludes.collect::<Vec<_>>(), self.paths(), inputs)?);
        let allowances = self.unmatched_allowances.iter().map(|glob| Unmatched::new(OptionName("allow_secret"), glob));
        self.warnings.extend(Unmatched::explain(&allowances.collect::<Vec<_>>(), self.paths(), inputs));
        if self.shows_unused_rules() {
            self.warnings.extend(Rules::new(&select.compress).check_used(OptionName("compress"), self.paths(), inputs));
        }
        Ok(())
    }

    /// One thread walks the folders while the others `stat` the files, which takes about as long.
    fn gather(
        select: &Select,
        kept: Option<&Filter>,
        outputs: &OwnOutputs,
        threads: usize,
        walk: impl FnOnce(&mut Walker) -> Result<()> + Send,
    ) -> Result<Self> {
        let (sender, batches) = mpsc::channel();
        let (filter, kept) = (select.filter(), kept.cloned().unwrap_or_default());
        let walk =
            Mutex::new(Some((walk, Walker::new(select, Sieve::new(&filter), Sieve::new(&kept), outputs, sender))));
        let selection = Mutex::new(Self::default());
        threads::share(batches.into_iter(), threads, |batches| -> Result<()> {
            let unstarted = lock(&walk).take();
            if let Some((walk, mut walker)) = unstarted {
                walk(&mut walker)?;
                let found = walker.finish();
                lock(&selection).absorb(found);
            }
            for members in batches {
                let measured = Self::measure(members, outputs)?;
                lock(&selection).absorb(measured);
            }
            Ok(())
        })?;
        Ok(std::mem::take(&mut lock(&selection)))
    }

    fn measure(members: Vec<Member>, outputs: &OwnOutputs) -> Result<Self> {
        let mut measured = Self::default();
        for mut member in members {
            if let Origin::File(source) = &mut member.origin {
                let metadata = fs::metadata(source.path()).cannot("read", source.path())?;
                source.stamp(&metadata);

                if outputs.contains(source.path(), host::identity(source.path(), &metadata))? {
                    measured.left_out.push(Choice::left_out(member.path, "an output of this command"));
                    continue;
                }
                if size_is_wrong(source.path(), &metadata)? {
                    member.origin = Origin::Stream(Stream::at(source.path()));
                }
            }
            measured.members.push(member);
        }
        Ok(measured)
    }

    fn absorb(&mut self, mut other: Self) {
        self.members.append(&mut other.members);
        self.lacks_an_input |= other.lacks_an_input;
        self.sightings.append(&mut other.sightings);
        self.folders.append(&mut other.folders);
        self.entrances.append(&mut other.entrances);
        self.unmatched_includes.append(&mut other.unmatched_includes);
        self.unmatched_excludes.append(&mut other.unmatched_excludes);
        self.unmatched_allowances.append(&mut other.unmatched_allowances);
        self.left_out.append(&mut other.left_out);
    }

    fn check_paths_differ(&self) -> Result<()> {
        let Some((first, second)) = path::find_clash(&self.members, |member| &member.path) else { return Ok(()) };
        let path = &first.path;
        let [a, b] = [first, second].map(|member| member.source_path().display());
        if *path == second.path {
            fail!(Conflict, advice: SelectAdvice::MountElsewhere, "{a} and {b} would both be '{path}' in the bundle");
        }
        let message = format!("would be the file '{path}' in the bundle, where {b} needs a folder");
        Err(ErrorKind::Conflict.because(message).advising(SelectAdvice::MountElsewhere).in_file(first.source_path()))
    }

    /// Everything that was found, in the order of the paths.
    pub fn choices(&self, settings: &Settings) -> Vec<Choice> {
        let taken = self.members.iter().map(|member| {
            let mut reason = format!("from {}", member.source_path().display());
            if let Origin::File(source) = &member.origin {
                reason += &format!(", {}", Size(source.len()));
            }
            reason += &format!(", aligned to {}", settings.alignment_of(&member.path));
            let compression = settings.compression_of(&member.path);
            if compression.encoding != Encoding::None {
                reason += &format!(", {compression} if smaller by {}%", settings.min_saving);
            }
            Choice::taken(member.path.clone(), reason)
        });
        let mut choices: Vec<_> = taken.chain(self.left_out.iter().cloned()).collect();
        order::sort_by(&mut choices, |a, b| a.path.cmp(&b.path));
        choices
    }

    pub fn into_dependencies(self) -> impl Iterator<Item = PathBuf> {
        let files = self.members.into_iter().filter_map(|member| match member.origin {
            Origin::File(source) => Some(source.into_path()),
            Origin::Stream(_) => None,
        });
        // Make would take a bare `assets` for a program to be linked from `assets.o`.
        self.folders.into_iter().map(|folder| folder.join(".")).chain(files)
    }
}
