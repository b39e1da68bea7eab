//! A change to a bundle, before anything is stored. Here the maker of a program chooses and converts its files.

use std::io::Read;
use std::path::Path;
use std::sync::Mutex;
use std::{fs, slice};

use super::original::Original;
use super::{Update, remount};
use crate::base::error::{Cannot, Result};
use crate::base::message::{Message, OptionName};
use crate::base::threads::{self, lock};
use crate::bundle::rule::{Glob, Unmatched};
use crate::bundle::{Bundle, Decoders, Encoding, Tree, path, secrets};
use crate::io::input::Input;
use crate::io::output::StandIns;
use crate::job::container::Found;
use crate::job::linkage::Linkage;
use crate::job::outputs::earlier;
use crate::model::target::Target;
use crate::select::{FilteredFolder, Member, Origin, Selection};

/// The fewest files to convert for which starting a thread saves time.
const FILES_PER_THREAD: usize = 16;
const MAX_THREADS: usize = 4;
const MAX_MARK_SIZE: u64 = 256;

/// The key of a setting that names the crate whose rules the bundle's files must follow.
pub const MAKER: &str = "maker";

/// The old bundle, the program around it, and the files that are to go in.
pub struct Edit<'a> {
    pub(super) update: &'a Update,
    pub(super) original: &'a Original,
    pub(super) found: &'a [Found],
    pub(super) old: Bundle,
    pub(super) selection: Selection,
    /// Files that stay when the bundle is cleared.
    pub kept: Vec<&'static str>,
    /// Keys and values for the bundle's table. They replace all values that those keys had.
    pub settings: Vec<(String, String)>,
    /// The converted files.
    pub(super) stand_ins: StandIns,
}

/// A file that is to go in.
#[derive(Clone, Copy)]
pub struct NewFile<'a> {
    /// Its path in the bundle.
    pub path: &'a str,
    /// Where it is read from.
    pub source: &'a Path,
}

impl<'a> From<&'a Member> for NewFile<'a> {
    fn from(member: &'a Member) -> Self {
        Self { path: &member.path, source: member.source_path().strip_prefix(".").unwrap_or(member.source_path()) }
    }
}

/// The program.
impl<'a> Edit<'a> {
    pub(crate) fn open(update: &'a Update, original: &'a Original, found: &'a [Found]) -> Result<Self> {
        let old = Bundle::open(&found[0].bytes)?;
        let (selection, kept, settings, stand_ins) = Default::default();
        Ok(Self { update, original, found, old, selection, kept, settings, stand_ins })
    }

    /// The path for errors about the program.
    pub fn program(&self) -> &Path {
        &self.original.container.path
    }

    /// The target of each slice.
    pub fn targets(&self) -> Vec<Target> {
        self.original.container.units.iter().filter_map(|unit| Target::of_file(&unit.bytes).ok().flatten()).collect()
    }

    /// What the first slice exports and imports.
    pub fn linkage(&self) -> Result<Linkage> {
        Linkage::of(&self.original.container.units[self.found[0].unit].bytes)
    }

    /// The C string that follows `mark` in the first slice. The bundle is not searched: it may hold other programs.
    pub fn text_after(&self, mark: &str) -> Result<Option<String>> {
        let Some(payload) = self.found[0].site.as_ref().map(|site| site.payload()) else { return Ok(None) };
        let image = &self.original.container.units[self.found[0].unit].bytes;
        for span in [0..payload.start, payload.end..image.len()] {
            let Some(at) = image.find(span.clone(), mark.as_bytes())? else { continue };
            let text = image.read(at, MAX_MARK_SIZE.min(span.end - at))?;
            return Ok(String::from_utf8_lossy(&text[mark.len()..]).split('\0').next().map(str::to_owned));
        }
        Ok(None)
    }

    /// A codec that the update asks for and the program cannot decompress, the linker flag of a C library for it, and
    /// a codec that the program does have.
    pub fn missing_decoder(&self) -> Option<(Encoding, Option<&'static str>, Option<&'static str>)> {
        let mut all = self.found.iter().filter_map(|found| Some(Decoders(found.site.as_ref()?.anchor.decoders)));
        all.find_map(|decoders| {
            let missing = decoders.first_missing(&self.update.select.compress)?;
            let library = missing.codec().and_then(|codec| Some(codec.c_decoder.as_ref()?.link_flag));
            Some((missing, library, decoders.c_decoders().next().map(|(codec, _)| codec.name)))
        })
    }
}

/// The old bundle.
impl Edit<'_> {
    /// The value of one of the old bundle's settings.
    pub fn old_setting(&self, key: &str) -> Option<&str> {
        self.old.settings.get(key)
    }

    /// The contents of one of the old bundle's files, unless the file is absent or damaged.
    pub fn old_contents(&self, path: &str) -> Option<Vec<u8>> {
        let mut contents = Vec::new();
        let take = |chunk: &[u8]| {
            contents.extend_from_slice(chunk);
            Ok(())
        };
        self.old.read(self.old.find(path)?, take).ok().map(|()| contents)
    }

    /// Whether the old bundle has a folder of this path.
    pub fn had_folder(&self, path: &str) -> bool {
        !self.old.under(path).is_empty()
    }

    /// Whether the update takes this file out, and puts none in its place.
    pub fn takes_away(&self, file: &str) -> bool {
        let covers = |typed: &String| path::normalize(typed).is_ok_and(|gone| Path::new(file).starts_with(gone));
        (self.update.clear || self.update.remove.iter().any(covers)) && self.files().all(|new| new.path != file)
    }
}

/// The new files.
impl Edit<'_> {
    /// Chooses the new files: those of the inputs, and the wanted ones in `extra`. Without such a folder, the old
    /// bundle's choice of files applies too, unless the update replaces it.
    pub fn select(&mut self, inputs: &[Input], extra: Option<FilteredFolder>) -> Result<()> {
        let outputs = earlier::own_outputs([&self.original.destination]);
        let mut select = self.update.select.clone();
        select.keeps_tree |= self.old.settings.tree.is_some();
        let kept = (extra.is_none() && !self.update.reselect).then_some(&self.old.settings.filter);
        self.selection = Selection::choose(extra, inputs, &select, kept, &outputs)?;
        kept.map_or(Ok(()), |_| remount::check(&self.old, &self.selection.members, inputs))
    }

    /// The new files' links, folders and modes. Call it after [`Edit::select`].
    pub fn tree(&mut self) -> &mut Tree {
        self.selection.tree.get_or_insert_default()
    }

    /// The new files, in the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = NewFile<'_>> {
        self.selection.members.iter().map(NewFile::from)
    }

    /// Gives a file another path, unless a new file has that one already.
    pub fn rename(&mut self, from: &str, to: &str) {
        let members = &mut self.selection.members;
        if members.iter().all(|member| member.path != to) {
            members.iter_mut().filter(|member| member.path == from).for_each(|member| member.path = to.into());
            members.sort_by(|a, b| path::compare(&a.path, &b.path));
        }
    }

    /// Adds to the report. Call it after [`Edit::select`].
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = Message>) {
        self.selection.warnings.extend(warnings);
    }

    /// Warns of each glob of an option that matches none of the files that the option is about.
    pub fn warn_of_unused(&mut self, option: OptionName, globs: &[Glob], inputs: &[Input], is_about: fn(&str) -> bool) {
        let paths = || self.selection.paths().filter(|path| is_about(path));
        self.warn(Unmatched::explain(&Unmatched::among(option, globs, paths()), paths(), inputs));
    }

    /// Gives `convert` the contents of each chosen file, and stores what it returns, if anything, in their place.
    /// The error is that of the first such file, whichever thread meets one first. A dry run converts nothing.
    pub fn convert(
        &mut self,
        is_chosen: impl Fn(&str) -> bool,
        convert: impl Fn(NewFile, &[u8]) -> Result<Option<Vec<u8>>> + Sync,
    ) -> Result<()> {
        let members = self.selection.members.iter_mut().filter(|member| is_chosen(&member.path));
        let members: Vec<_> = members.filter(|_| !self.update.select.dry_run).collect();
        let count = threads::available((members.len() / FILES_PER_THREAD).min(MAX_THREADS));
        let (stand_ins, errors) = (Mutex::new(&mut self.stand_ins), Mutex::new(Vec::new()));
        let convert_one = |member: &mut Member| {
            let contents = read(member)?;
            // A stream can be read only once, so its contents are stored from here.
            let is_stream = matches!(member.origin, Origin::Stream(_));
            if let Some(converted) = convert((&*member).into(), &contents)?.or(is_stream.then_some(contents)) {
                // The writer looks for secrets in what it stores, and would not know one in another form.
                secrets::check(slice::from_ref(member), &[], true)?;
                member.origin = Origin::File(lock(&stand_ins).add(member.source_path(), &converted)?);
            }
            Ok(())
        };
        let _ = threads::share(members.into_iter().enumerate(), count, |mut members| {
            let keep = |position, error| lock(&errors).push((position, error));
            (&mut members).try_for_each(|(position, member)| convert_one(member).map_err(|error| keep(position, error)))
        });
        lock(&errors).drain(..).min_by_key(|(position, _)| *position).map_or(Ok(()), |(_, error)| Err(error))
    }
}

fn read(member: &Member) -> Result<Vec<u8>> {
    let path = member.source_path();
    let Origin::Stream(stream) = &member.origin else { return fs::read(path).cannot("read", path) };
    let mut contents = Vec::new();
    stream.open()?.read_to_end(&mut contents).cannot("read", path)?;
    Ok(contents)
}
