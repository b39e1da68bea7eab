//! Finds the files that the inputs name, following symbolic links, and applies the globs.

use std::fs;
use std::path::Path;
use std::sync::mpsc::Sender;

use walkdir::WalkDir;

use super::sieve::{Rejection, Sieve};
use super::tree::Sighting;
use super::{Choice, Member, Origin, OwnOutputs, Select, Selection};
use crate::base::error::{Cannot, Error, ErrorKind, Result, fail};
use crate::base::message::{Message, message};
use crate::bundle::{MAX_FILES, path};
use crate::io::host;
use crate::io::input::{Contents, Input, Stream};
use crate::io::source::Source;
use crate::select::advice::SelectAdvice;

/// Symbolic links can multiply a few empty folders into billions, which no limit on files would stop.
const MAX_FOLDERS: usize = MAX_FILES;
/// How many files go to a measuring thread at once.
const FILES_PER_BATCH: usize = 256;

type Reject<'a> = fn(&mut Sieve<'a>, &str) -> Option<Rejection<'a>>;

pub(super) struct Walker<'a> {
    select: &'a Select,
    outputs: &'a OwnOutputs<'a>,
    sieve: Sieve<'a>,
    /// The globs of the build that is being updated.
    kept: Sieve<'a>,
    /// Why `kept` last left out a path of the current input.
    kept_out: Option<Rejection<'a>>,
    /// Its members are those that have not gone to `batches` yet.
    found: Selection,
    file_count: usize,
    batches: Sender<Vec<Member>>,
}

impl<'a> Walker<'a> {
    pub fn new(
        select: &'a Select,
        sieve: Sieve<'a>,
        kept: Sieve<'a>,
        outputs: &'a OwnOutputs<'a>,
        batches: Sender<Vec<Member>>,
    ) -> Self {
        Self { select, outputs, sieve, kept, kept_out: None, found: Selection::default(), file_count: 0, batches }
    }

    /// An input that the kept globs leave out whole is refused: skipping it and taking it could both be wrong.
    pub fn add(&mut self, input: &Input, is_only_input: bool) -> Result<()> {
        let count_before = self.file_count;
        self.add_input(input, is_only_input)?;
        let Some(why) = self.kept_out.take().filter(|_| self.file_count == count_before) else { return Ok(()) };
        Err(Error::new(ErrorKind::Input, when_packed(&why)).advising(SelectAdvice::Reselect).in_file(&input.path))
    }

    fn add_input(&mut self, input: &Input, is_only_input: bool) -> Result<()> {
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
        // One of several bare names may come from the shell's wildcard, and is then no request to overrule the build.
        let overrules_build = is_only_input || input.name.is_some();
        if !self.passes(&path, "", Sieve::reject_file, overrules_build) {
            return Ok(());
        }
        if self.select.keeps_tree && matches!(origin, Origin::File(_)) {
            self.found.sightings.inputs.push(Sighting { path: path.clone(), source: from.clone() });
            if from.is_symlink() {
                self.note_link(&path, from, false);
            }
        }
        self.take(Member { path, origin, is_screened: self.select.inputs_are_globbed })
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
        Selection {
            unmatched_includes: self.sieve.include.unmatched(),
            unmatched_excludes: self.sieve.unmatched_excludes(),
            unmatched_allowances: self.sieve.allow_secret.unmatched(),
            ..self.found
        }
    }

    /// With a filter, the user did not name the folder, and only some of its files are wanted.
    pub fn add_folder(&mut self, root: &Path, mount: &str, filter: Option<fn(&str) -> bool>) -> Result<()> {
        if self.select.keeps_tree {
            self.found.sightings.inputs.push(Sighting { path: mount.to_owned(), source: root.to_owned() });
        }
        let mut entries = WalkDir::new(root).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let from = entry.as_ref().map_or_else(|error| error.path().unwrap_or(root), |entry| entry.path());
            let (path, is_text) = path_in_bundle(from, root, mount);
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if !self.enters(entry.path(), &path)? {
                        entries.skip_current_dir();
                    } else if entry.depth() == 0 || entry.path_is_symlink() {
                        if entry.depth() > 0 {
                            self.note_link(&path, entry.path(), false);
                        }
                        self.found.entrances.push(entry.into_path());
                    }
                }
                // A symlink loop leads to files that the walk reaches anyway, so skip it.
                Err(error) if filter.is_some() && error.loop_ancestor().is_some() => {}
                Err(ref error) if self.select.keeps_tree && is_text && error.loop_ancestor().is_some() => {
                    if self.passes(&path, "/", Sieve::reject_folder, false) {
                        self.note_link(&path, from, true);
                    }
                }
                // A folder that cannot be read may hold files that `include` asks for.
                Err(error) if from.is_dir() => {
                    if self.passes(&path, "/", Sieve::reject_folder, false) {
                        return Err(fault(error, root));
                    }
                }
                _ if filter.is_some_and(|is_wanted| !is_wanted(&path))
                    || !self.passes(&path, "", Sieve::reject_file, false) => {}
                Err(error) => return Err(fault(error, root)),
                Ok(_) if !is_text => return Err(not_text(from)),
                Ok(entry) if entry.file_type().is_file() => {
                    if entry.path_is_symlink() {
                        self.note_link(&path, entry.path(), false);
                        self.found.entrances.push(entry.path().to_owned());
                    }
                    let origin = Origin::File(Source::unstamped(entry.into_path()));
                    self.take(Member { path, origin, is_screened: true })?;
                }
                Ok(_) => {
                    fail!(Input in from, advice: SelectAdvice::Exclude, "is a device, FIFO or socket, and not a file");
                }
            }
        }
        Ok(())
    }

    fn enters(&mut self, from: &Path, path: &str) -> Result<bool> {
        if !self.passes(path, "/", Sieve::reject_folder, false) {
            return Ok(false);
        }
        path::check_limits(path).map_err(|error| error.in_file(from))?;
        if self.found.folders.len() == MAX_FOLDERS {
            fail!(Limit, "the inputs hold more than {MAX_FOLDERS} folders, which is the limit");
        }
        let is_kept = self.select.keeps_tree && self.note_folder(path, from);
        if self.select.dry_run && fs::read_dir(from).is_ok_and(|mut entries| entries.next().is_none()) {
            self.found.left_out.push(match is_kept {
                true => Choice::taken(format!("{path}/"), "an empty folder".into()),
                false => Choice::left_out(format!("{path}/"), message!("an empty folder; only files are stored")),
            });
        }
        self.found.folders.push(from.to_owned());
        Ok(true)
    }

    /// Returns whether the folder is kept even if it is empty. The globs decide that as they do for a file.
    fn note_folder(&mut self, path: &str, source: &Path) -> bool {
        let is_wanted = [&mut self.sieve, &mut self.kept].into_iter().all(|sieve| sieve.reject_file(path).is_none());
        self.found.sightings.folders.push((Sighting { path: path.to_owned(), source: source.to_owned() }, is_wanted));
        is_wanted
    }

    fn note_link(&mut self, path: &str, source: &Path, is_loop: bool) {
        if self.select.keeps_tree {
            self.found.sightings.links.push((Sighting { path: path.to_owned(), source: source.to_owned() }, is_loop));
        }
    }

    /// Whether `reject` accepts the path in both sieves. A dry run shows it with `suffix`.
    fn passes(&mut self, path: &str, suffix: &str, reject: Reject<'a>, overrules_build: bool) -> bool {
        let own = reject(&mut self.sieve, path);
        let kept = reject(&mut self.kept, path).filter(|_| own.is_none() && !overrules_build);
        if self.select.dry_run
            && let Some(reason) = own.as_ref().map(Rejection::message).or(kept.as_ref().map(when_packed))
        {
            self.leave_out([path, suffix].concat(), reason);
        }
        let passes = own.is_none() && kept.is_none();
        self.kept_out = kept.or(self.kept_out.take());
        passes
    }

    fn take(&mut self, mut member: Member) -> Result<()> {
        for sieve in [&mut self.sieve, &mut self.kept] {
            member.is_screened &= sieve.allow_secret.first_match(&member.path).is_none();
        }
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

fn when_packed(rejection: &Rejection) -> Message {
    rejection.message().then(" when the bundle was packed")
}

/// Whether a file goes in the folder `mount` under its own name, and not at that very path.
pub(crate) fn keeps_its_name(input: &Input, mount: &str) -> bool {
    mount.is_empty() || input.name.as_ref().is_some_and(|name| name.ends_with('/'))
}

/// Also says whether the name was UTF-8. If not, the path serves only to be matched by globs.
fn path_in_bundle(from: &Path, root: &Path, mount: &str) -> (String, bool) {
    let rest = from.strip_prefix(root).unwrap_or(from);
    let text = rest.to_string_lossy();
    (path::join(mount, &host::with_slashes(&text)), rest.to_str().is_some())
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
