//! Which files go into a bundle, and under what paths.

mod walk;

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};

use walk::Walker;

use crate::bundle::{Compression, Encoding, Settings, path};
use crate::error::{Cannot, ErrorKind, Result, fail};
use crate::input::{Input, Stream, size_is_wrong};
use crate::output::Destination;
use crate::rule::{Glob, Rule};
use crate::size::Size;
use crate::source::Source;
use crate::text::printable;
use crate::{host, threads};

/// Which of the inputs' files to take, and how to store them. Globs match the path in the bundle.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Select {
    /// If there are any, a file is taken only if it, or a folder that it lies in, matches one.
    pub include: Vec<Glob>,
    /// Files and folders to leave out, whatever `include` says.
    pub exclude: Vec<Glob>,
    /// A file is stored compressed only if that makes it smaller.
    pub compress: Vec<Rule<Compression>>,
    /// Writes nothing, and fills [`Report::choices`](crate::Report::choices).
    pub dry_run: bool,
}

/// What a job would do with one file or folder. It displays as one line that is safe on a terminal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The path in the bundle. A folder's ends in `/`.
    pub path: String,
    /// Whether it goes in.
    pub is_taken: bool,
    /// Where it comes from and how it is stored, or why it is left out.
    pub reason: String,
}

impl Choice {
    pub(crate) fn left_out(path: impl Into<String>, reason: impl Display) -> Self {
        Self { path: path.into(), is_taken: false, reason: reason.to_string() }
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.is_taken { "in " } else { "out" };
        write!(f, "{verdict} {}  ({})", printable(&self.path), printable(&self.reason))
    }
}

/// A file on its way into a bundle.
pub(crate) struct Member {
    pub path: String,
    pub origin: Origin,
}

pub(crate) enum Origin {
    File(Source),
    Stream(Stream),
}

impl Member {
    /// 0 where it is not known yet.
    pub fn len(&self) -> u64 {
        if let Origin::File(source) = &self.origin { source.len() } else { 0 }
    }

    pub fn source_path(&self) -> &Path {
        match &self.origin {
            Origin::File(source) => source.path(),
            Origin::Stream(stream) => stream.path(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Selection {
    /// Sorted as a bundle's entries are.
    pub members: Vec<Member>,
    /// A file that is added to one of these, or removed, changes the result.
    folders: Vec<PathBuf>,
    /// Kept only for a dry run.
    left_out: Vec<Choice>,
    pub warnings: Vec<String>,
}

/// How many files one thread looks at in a row.
const FILES_PER_STEP: usize = 256;
const MAX_THREADS: usize = 4;

pub(crate) fn is_lua(path: &str) -> bool {
    path.ends_with(".lua")
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || matches!([a, b].map(fs::canonicalize), [Ok(a), Ok(b)] if a == b)
}

impl Selection {
    /// Never selects one of `outputs`.
    pub fn of(inputs: &[Input], select: &Select, outputs: &[&Destination]) -> Result<Self> {
        Self::with_scripts(None, inputs, select, outputs)
    }

    /// Also takes the `.lua` files under the folder `scripts`, which the inputs may name again.
    pub fn with_scripts(
        scripts: Option<&Path>,
        inputs: &[Input],
        select: &Select,
        outputs: &[&Destination],
    ) -> Result<Self> {
        Input::check_stdin_is_read_once(inputs)?;
        let mut walker = Walker::new(select, outputs);
        inputs.iter().try_for_each(|input| walker.add(input))?;
        scripts.into_iter().try_for_each(|folder| walker.add_scripts(folder))?;
        let mut selection = walker.finish()?;
        selection.measure(outputs)?;

        selection.members.sort_unstable_by(|a, b| path::compare(&a.path, &b.path));
        if scripts.is_some() {
            selection.members.dedup_by(|a, b| a.path == b.path && is_same_file(a.source_path(), b.source_path()));
        }
        selection.folders.sort_unstable();
        selection.check_paths_differ()?;
        let is_git = |folder: &&str| *folder == ".git" || folder.ends_with("/.git");
        let suspects = selection.members.iter().filter(|member| member.path.contains(".git/"));
        if let Some(folder) = suspects.flat_map(|member| path::folders(&member.path)).find(is_git) {
            let folder = printable(folder);
            selection.warnings.push(format!("{folder} holds a Git history; --exclude .git leaves it out"));
        }
        Ok(selection)
    }

    /// Learns each file's size, which the walk does not: that is most of its time, and threads can share it.
    fn measure(&mut self, outputs: &[&Destination]) -> Result<()> {
        let threads = threads::available((self.members.len() / FILES_PER_STEP).min(MAX_THREADS));
        let own_outputs = std::sync::Mutex::new(Vec::new());
        threads::share(self.members.chunks_mut(FILES_PER_STEP), threads, |steps| {
            for member in steps.flatten() {
                let Origin::File(source) = &mut member.origin else { continue };
                let metadata = fs::metadata(source.path()).cannot("read", source.path())?;
                source.stamp(&metadata);
                if outputs.iter().any(|output| output.replaces(source.path(), host::file_id(&metadata))) {
                    let path = std::mem::take(&mut member.path);
                    threads::lock(&own_outputs).push(Choice::left_out(path, "an output of this command"));
                } else if size_is_wrong(source.path(), &metadata)? {
                    member.origin = Origin::Stream(Stream::at(source.path()));
                }
            }
            Ok(())
        })?;
        self.members.retain(|member| !member.path.is_empty());
        self.left_out.append(&mut threads::lock(&own_outputs));
        Ok(())
    }

    fn check_paths_differ(&self) -> Result<()> {
        let Some((first, second)) = path::find_clash(&self.members, |member| &member.path) else { return Ok(()) };
        let (path, a, b) = (&first.path, first.source_path().display(), second.source_path().display());
        let way_out = "give one another place, as in PATH=INPUT";
        if *path == second.path {
            fail!(Conflict, "{a} and {b} would both be '{path}' in the bundle; {way_out}");
        }
        let message = format!("would be the file '{path}' in the bundle, where {b} needs a folder; {way_out}");
        Err(ErrorKind::Conflict.because(message).in_file(first.source_path()))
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
                reason += &format!(", {compression} if smaller");
            }
            Choice { path: member.path.clone(), is_taken: true, reason }
        });
        let mut choices: Vec<_> = taken.chain(self.left_out.iter().cloned()).collect();
        choices.sort_by(|a, b| a.path.cmp(&b.path));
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
