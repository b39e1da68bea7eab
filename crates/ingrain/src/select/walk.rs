//! Finds the files that the inputs name, following symbolic links, and applies the globs.

use std::fs;
use std::path::Path;
use std::sync::mpsc::Sender;

use walkdir::WalkDir;

use super::{Choice, Member, Origin, OwnOutputs, Select, Selection};
use crate::base::error::{Cannot, Error, ErrorKind, Result, fail};
use crate::base::message::{Message, OptionName, message};
use crate::bundle::rule::{Glob, Globs};
use crate::bundle::{MAX_FILES, path};
use crate::io::host;
use crate::io::input::{Contents, Input, Stream};
use crate::io::source::Source;
use crate::select::advice::SelectAdvice;

/// Symbolic links can multiply a few empty folders into billions, which no limit on files would stop.
const MAX_FOLDERS: usize = MAX_FILES;
/// How many files go to a measuring thread at once.
const FILES_PER_BATCH: usize = 256;

pub(super) struct Walker<'a> {
    select: &'a Select,
    outputs: &'a OwnOutputs<'a>,
    include: Tally<'a>,
    exclude: Tally<'a>,
    /// Its members are those that have not gone to `batches` yet.
    found: Selection,
    file_count: usize,
    batches: Sender<Vec<Member>>,
}

/// The globs of one option, and which of them have matched so far.
struct Tally<'a> {
    list: &'a [Glob],
    globs: Globs,
    has_matched: Vec<bool>,
}

impl<'a> Tally<'a> {
    fn new(list: &'a [Glob]) -> Self {
        Self { list, globs: Globs::new(list), has_matched: vec![false; list.len()] }
    }

    fn first_match(&mut self, path: &str) -> Option<&'a Glob> {
        let matches = self.globs.covering(path);
        matches.iter().for_each(|&at| self.has_matched[at] = true);
        matches.first().map(|&at| &self.list[at])
    }

    fn unmatched(&self) -> Vec<Glob> {
        self.list.iter().zip(&self.has_matched).filter(|(_, has)| !**has).map(|(glob, _)| glob.clone()).collect()
    }
}

impl<'a> Walker<'a> {
    pub fn new(select: &'a Select, outputs: &'a OwnOutputs<'a>, batches: Sender<Vec<Member>>) -> Self {
        let include = Tally::new(&select.include);
        let exclude = Tally::new(&select.exclude);
        Self { select, outputs, include, exclude, found: Selection::default(), file_count: 0, batches }
    }

    pub fn add(&mut self, input: &Input) -> Result<()> {
        let from = &input.path;
        let mount = path::normalize(input.name.as_deref().unwrap_or_default())?;
        if input.awaited_in().is_some() {
            self.await_input(input);
            return Ok(());
        }
        let metadata = (!input.is_stdin()).then(|| fs::metadata(from).cannot("read", from)).transpose()?;
        if metadata.as_ref().is_some_and(fs::Metadata::is_dir) {
            return self.add_folder(from, &mount, None);
        }

        let path = match from.file_name() {
            _ if !keeps_its_name(input, &mount) => mount,
            Some(name) if !input.is_stdin() => path::join(&mount, name.to_str().ok_or_else(|| not_text(from))?),
            _ => fail!(Usage, advice: SelectAdvice::MountInput { input: from.clone() }, "standard input has no name"),
        };
        let origin = match metadata.filter(fs::Metadata::is_file) {
            Some(metadata) => {
                self.outputs.spare(from, host::identity(from, &metadata))?;
                self.found.entrances.push(from.clone());
                Origin::File(Source::unstamped(from.clone()))
            }
            None => {
                // Standard input may be redirected from a file.
                if let (_, id @ Some(_)) = Contents::of(from)? {
                    self.outputs.spare(from, id)?;
                }
                Origin::Stream(Stream::at(from))
            }
        };
        if self.takes(&path) { self.take(Member { path, origin }) } else { Ok(()) }
    }

    fn await_input(&mut self, input: &Input) {
        self.found.lacks_an_input = true;
        self.found.folders.extend(input.awaited_in().map(Path::to_owned));
        self.found.entrances.push(input.path.clone());
        // A link whose target is missing leads somewhere once the target's folder changes.
        if let Ok(target) = fs::read_link(&input.path) {
            let target = Input::new(input.path.with_file_name(target)).to_optional();
            self.found.folders.extend(target.awaited_in().map(Path::to_owned));
        }
        self.leave_out(input.path.to_string_lossy(), message!("an optional input that does not exist"));
    }

    /// Sends the last files on, and returns everything else that was found.
    pub fn finish(mut self) -> Selection {
        self.send_batch();
        let unmatched_includes = self.include.unmatched();
        let mut unmatched_excludes = self.exclude.unmatched();
        // A glob for files in an excluded folder had no chance to match. They are left out anyway.
        unmatched_excludes.retain(|glob| {
            let excluders = self.exclude.globs.covering(glob.folder());
            !excluders.into_iter().any(|at| self.exclude.has_matched[at])
        });
        Selection { unmatched_includes, unmatched_excludes, ..self.found }
    }

    /// With a filter, the user did not name the folder, and only some of its files are wanted.
    pub fn add_folder(&mut self, root: &Path, mount: &str, filter: Option<fn(&str) -> bool>) -> Result<()> {
        let mut entries = WalkDir::new(root).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let from = entry.as_ref().map_or_else(|error| error.path().unwrap_or(root), |entry| entry.path());
            let (path, is_text) = path_in_bundle(from, root, mount);
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if !self.enters(entry.path(), path)? {
                        entries.skip_current_dir();
                    } else if entry.depth() == 0 || entry.path_is_symlink() {
                        self.found.entrances.push(entry.into_path());
                    }
                }
                // All that lies behind a loop is found by its own path.
                Err(error) if filter.is_some() && error.loop_ancestor().is_some() => {}
                // A folder that cannot be read may hold files that `include` asks for.
                Err(error) if from.is_dir() && self.exclude.first_match(&path).is_none() => {
                    return Err(fault(error, root));
                }
                _ if filter.is_some_and(|is_wanted| !is_wanted(&path)) || !self.takes(&path) => {}
                Err(error) => return Err(fault(error, root)),
                Ok(_) if !is_text => return Err(not_text(from)),
                Ok(entry) if entry.file_type().is_file() => {
                    self.found.entrances.extend(entry.path_is_symlink().then(|| entry.path().to_owned()));
                    self.take(Member { path, origin: Origin::File(Source::unstamped(entry.into_path())) })?;
                }
                Ok(_) => {
                    let error = ErrorKind::Input.because("is a device, FIFO or socket, and not a file");
                    return Err(error.advising(SelectAdvice::Exclude).in_file(from));
                }
            }
        }
        Ok(())
    }

    fn enters(&mut self, from: &Path, path: String) -> Result<bool> {
        if let Some(glob) = self.exclude.first_match(&path) {
            self.leave_out(path + "/", message!("excluded by '{glob}'"));
            return Ok(false);
        }
        path::check_limits(&path).map_err(|error| error.in_file(from))?;
        if self.found.folders.len() == MAX_FOLDERS {
            fail!(Limit, "the inputs hold more than {MAX_FOLDERS} folders, which is the limit");
        }
        if self.select.dry_run && fs::read_dir(from).is_ok_and(|mut entries| entries.next().is_none()) {
            self.leave_out(path + "/", message!("an empty folder; only files are stored"));
        }
        self.found.folders.push(from.to_owned());
        Ok(true)
    }

    fn takes(&mut self, path: &str) -> bool {
        let is_included = self.include.list.is_empty() || self.include.first_match(path).is_some();
        match self.exclude.first_match(path) {
            None if is_included => return true,
            _ if !self.select.dry_run => {}
            Some(glob) => self.leave_out(path, message!("excluded by '{glob}'")),
            None => self.leave_out(path, message!(["matches no ", OptionName::Include])),
        }
        false
    }

    fn take(&mut self, member: Member) -> Result<()> {
        path::check_limits(&member.path).map_err(|error| error.in_file(member.source_path()))?;
        if self.file_count == MAX_FILES {
            fail!(Limit, "the inputs hold more than {MAX_FILES} files, which is the limit for one bundle");
        }
        self.file_count += 1;
        self.found.members.push(member);
        if self.found.members.len() == FILES_PER_BATCH {
            self.send_batch();
        }
        Ok(())
    }

    fn send_batch(&mut self) {
        // A closed channel means that a worker failed, and it reports the error.
        let _ = self.batches.send(std::mem::take(&mut self.found.members));
    }

    fn leave_out(&mut self, path: impl Into<String>, reason: Message) {
        if self.select.dry_run {
            self.found.left_out.push(Choice::left_out(path, reason));
        }
    }
}

/// Whether a file goes in the folder `mount` under its own name, and not at that very path.
pub(crate) fn keeps_its_name(input: &Input, mount: &str) -> bool {
    mount.is_empty() || input.name.as_ref().is_some_and(|name| name.ends_with('/'))
}

/// Also says whether the name was UTF-8. If not, the path serves only to be matched by globs.
fn path_in_bundle(from: &Path, root: &Path, mount: &str) -> (String, bool) {
    let rest = from.strip_prefix(root).unwrap_or(from);
    let text = rest.to_string_lossy();
    let text = if cfg!(windows) { text.replace('\\', "/").into() } else { text };
    (path::join(mount, &text), rest.to_str().is_some())
}

fn not_text(from: &Path) -> Error {
    ErrorKind::Input.because("the name is not UTF-8").advising(SelectAdvice::RenameOrExclude).in_file(from)
}

fn fault(error: walkdir::Error, root: &Path) -> Error {
    let from = error.path().unwrap_or(root).to_owned();
    let message = match (error.loop_ancestor(), error.io_error(), fs::read_link(&from)) {
        (Some(ancestor), ..) => format!("is a link that loops back to {}", ancestor.display()),
        (_, Some(cause), Ok(target)) => format!("is a link to {}, which cannot be read: {cause}", target.display()),
        (_, Some(cause), _) => format!("cannot read: {cause}"),
        _ => error.to_string(),
    };
    ErrorKind::Input.because(message).advising(SelectAdvice::Exclude).in_file(from)
}
