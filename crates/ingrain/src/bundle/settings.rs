//! How a bundle stores its files. An update reads this back, so that it stores new files in the same way.

use ingrain_runtime::format::Header;

use super::codec;
use super::{Compression, Decoders, Encoding, IndexKind, Percent, Record, Tree, damaged, tree};
use crate::base::HAS_ALL_JOBS;
use crate::base::error::{Error, Result, fail};
use crate::base::size::{KIB, Size};
use crate::bundle::rule::{Alignment, Filter, Glob, Globs, Rule, Rules};

const ALIGN: &str = "align";
const COMPRESS: &str = "compress";
const WINDOW: &str = "window";
const MIN_SAVING: &str = "min-saving";
const COMPRESSOR: &str = "compressor";
const INCLUDE: &str = "include";
const EXCLUDE: &str = "exclude";
const ALLOW_SECRET: &str = "allow-secret";
const EXECUTABLE: &str = "executable";
/// Follows from the globs, for readers that cannot match one.
const EXECUTABLE_FILE: &str = "executable-file";

/// The smallest that zstd and Brotli have.
const MIN_WINDOW: u64 = KIB;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// Of the bundle format.
    pub version: u32,
    pub index: IndexKind,
    /// Empty for none.
    pub dictionary: Vec<u8>,
    pub align: Rules<Alignment>,
    pub compress: Rules<Compression>,
    /// A power of two.
    pub(super) window: Option<u64>,
    pub min_saving: Percent,
    /// For each compression in use, an id of the compressor that stored its files.
    pub(super) stamps: Vec<String>,
    pub filter: Filter,
    /// The files that come out executable.
    executable: Vec<Glob>,
    /// Those globs, compiled.
    executable_matcher: Globs,
    /// Only for interception.
    pub tree: Option<Tree>,
    /// All other keys, which are for the program that reads the bundle.
    others: Vec<(String, String)>,
}

impl Settings {
    pub fn new(align: &[Rule<Alignment>], compress: &[Rule<Compression>]) -> Self {
        Self {
            version: 1,
            index: IndexKind::Full,
            dictionary: Vec::new(),
            align: Rules::new(align),
            compress: Rules::new(compress),
            window: None,
            min_saving: Percent::DEFAULT_MIN_SAVING,
            stamps: Vec::new(),
            filter: Filter::default(),
            executable: Vec::new(),
            executable_matcher: Globs::default(),
            tree: None,
            others: Vec::new(),
        }
    }

    /// `table` is the key/value table of the bundle that has this header and dictionary.
    pub(super) fn parse(header: &Header, table: &[u8], dictionary: &[u8]) -> Result<Self> {
        let text = str::from_utf8(table).map_err(|_| damaged("its settings are not text"))?;
        let wrong = |error: Error| damaged(format_args!("in its settings, {error}"));
        let mut settings = Self::new(&[], &[]);
        let mut align = Vec::new();
        let mut compress = Vec::new();
        let mut executable = Vec::new();
        let mut executable_files = Vec::new();
        let mut texts = text.split_terminator('\0');
        while let (Some(key), Some(value)) = (texts.next(), texts.next()) {
            match key {
                ALIGN => align.push(value.parse().map_err(wrong)?),
                COMPRESS if !names_unknown_codec(value) => compress.push(value.parse().map_err(wrong)?),
                WINDOW => value.parse().and_then(|Size(size)| settings.set_window(size)).map_err(wrong)?,
                MIN_SAVING => settings.min_saving = value.parse().map_err(wrong)?,
                COMPRESSOR => settings.stamps.push(value.to_owned()),
                INCLUDE => settings.filter.include.push(value.parse().map_err(wrong)?),
                EXCLUDE => settings.filter.exclude.push(value.parse().map_err(wrong)?),
                ALLOW_SECRET => settings.filter.allow_secret.push(value.parse().map_err(wrong)?),
                EXECUTABLE => executable.push(value.parse().map_err(wrong)?),
                EXECUTABLE_FILE => executable_files.push(value),
                tree::SIZE_KEY => settings.tree = Some(Tree::default()),
                _ if HAS_ALL_JOBS && key.starts_with('/') => {
                    settings.tree.iter_mut().for_each(|tree| tree.parse_mark(&key[1..], value))
                }
                _ => settings.others.push((key.to_owned(), value.to_owned())),
            }
        }
        settings.set_executable(executable);
        if HAS_ALL_JOBS && let Some(tree) = &mut settings.tree {
            executable_files.retain(|path| !settings.executable_matcher.covers(path));
            executable_files.into_iter().for_each(|path| tree.add_executable(path));
        }
        Ok(Self {
            version: header.version,
            index: if header.is_compact() { IndexKind::Compact } else { IndexKind::Full },
            dictionary: dictionary.to_vec(),
            align: Rules::new(&align),
            compress: Rules::new(&compress),
            ..settings
        })
    }

    /// The key/value table for these files, with `stamps` in place of those that were parsed.
    pub(super) fn to_bytes<'a>(&self, records: &[Record], stamps: impl Iterator<Item = &'a String>) -> Result<Vec<u8>> {
        let mut pairs = Vec::new();
        pairs.extend(self.align.list.iter().map(|rule| (ALIGN, rule.to_string())));
        pairs.extend(self.compress.list.iter().map(|rule| (COMPRESS, rule.to_string())));
        pairs.extend(self.window.map(|window| (WINDOW, window.to_string())));
        if self.min_saving != Percent::DEFAULT_MIN_SAVING {
            pairs.push((MIN_SAVING, self.min_saving.to_string()));
        }
        pairs.extend(stamps.map(|stamp| (COMPRESSOR, stamp.clone())));
        let Filter { include, exclude, allow_secret } = &self.filter;
        let lists =
            [(INCLUDE, include), (EXCLUDE, exclude), (ALLOW_SECRET, allow_secret), (EXECUTABLE, &self.executable)];
        for (key, globs) in lists {
            pairs.extend(globs.iter().map(|glob| (key, glob.to_string())));
        }
        pairs.extend(self.others.iter().map(|(key, value)| (key.as_str(), value.clone())));
        // A program finds a key by reading from the start, so the lists that grow with the files come last.
        let marks;
        if HAS_ALL_JOBS && let Some(tree) = &self.tree {
            marks = tree.marks(records, |path| self.is_executable(path));
            let size: usize = marks.iter().map(|(key, value)| key.len() + value.len() + 2).sum();
            pairs.push((tree::SIZE_KEY, size.to_string()));
            pairs.extend(marks.iter().map(|(key, value)| (key.as_str(), value.clone())));
        }
        let executables = records.iter().filter(|record| self.is_executable(&record.path));
        pairs.extend(executables.map(|record| (EXECUTABLE_FILE, record.path.clone())));

        let mut bytes = Vec::new();
        for text in pairs.iter().flat_map(|(key, value)| [*key, value]) {
            if text.contains('\0') {
                fail!(Usage, "the setting '{text}' has a NUL in it");
            }
            bytes.extend(text.bytes().chain([0]));
        }
        Ok(bytes)
    }

    /// Codecs count their windows in powers of two, so `size` is rounded down to one.
    pub fn set_window(&mut self, size: u64) -> Result<()> {
        if size < MIN_WINDOW {
            fail!(Usage, "a window of {size} bytes is too small; the least is {}", Size(MIN_WINDOW));
        }
        self.window = Some(1 << size.ilog2());
        Ok(())
    }

    pub fn set_executable(&mut self, globs: Vec<Glob>) {
        self.executable_matcher = Globs::new(&globs);
        self.executable = globs;
    }

    pub fn is_executable(&self, path: &str) -> bool {
        self.executable_matcher.covers(path) || self.tree.as_ref().is_some_and(|tree| tree.executables.contains(path))
    }

    /// The first version of the format that has all of this, and every codec among `decoders`.
    pub fn lowest_version(&self, decoders: Decoders) -> u32 {
        let of_index = if self.index == IndexKind::Compact || !self.dictionary.is_empty() { 2 } else { 1 };
        self.codecs().codecs().chain(decoders.codecs()).map(|codec| codec.format_version).fold(of_index, u32::max)
    }

    pub fn alignment_of(&self, path: &str) -> u64 {
        match self.index {
            IndexKind::Full => Alignment::of(&self.align, path),
            IndexKind::Compact => self.align.choose(path).map_or(1, |alignment| alignment.0),
        }
    }

    /// An alignment for the bundle that suits every file, also those that are added later.
    pub fn widest_alignment(&self) -> u64 {
        self.align.list.iter().map(|rule| rule.value.0).fold(Alignment::DEFAULT, u64::max)
    }

    pub fn compression_of(&self, path: &str) -> Compression {
        self.compress.choose(path).copied().unwrap_or_default()
    }

    /// What a program needs in order to read any file that these rules store.
    pub fn codecs(&self) -> Decoders {
        self.compress.list.iter().map(|rule| rule.value.encoding).collect()
    }

    /// Whether a file should be stored in its compressed form.
    pub(super) fn pays(&self, size: u64, compressed_size: u64) -> bool {
        compressed_size < size && self.min_saving.is_reached(size - compressed_size, size)
    }

    /// An id of this build's compressor, for each compression that a rule names. A repack copies stored bytes only if
    /// the old bundle has the same id. There are none with a compact index, which has no hashes to match, or with a
    /// dictionary, which changes with every edit.
    pub(super) fn own_stamps(&self) -> Result<Vec<(Compression, String)>> {
        let mut stamps: Vec<(Compression, String)> = Vec::new();
        let can_lend = self.index == IndexKind::Full && self.dictionary.is_empty();
        for how in self.compress.list.iter().map(|rule| rule.value).filter(|_| can_lend) {
            if how.encoding != Encoding::None && stamps.iter().all(|(other, _)| *other != how) {
                stamps.push((how, format!("{how} {}", codec::stamp(how, self.window)?)));
            }
        }
        Ok(stamps)
    }

    /// A rule that is given again moves to the end, so that repeating an update grows nothing.
    pub fn add_compression(&mut self, rules: &[Rule<Compression>]) {
        let mut seen = std::collections::HashSet::new();
        let newest_first = self.compress.list.iter().chain(rules).rev();
        let mut all: Vec<_> = newest_first.filter(|rule| seen.insert(rule.to_string())).cloned().collect();
        all.reverse();
        self.compress = Rules::new(&all);
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.others.iter().rfind(|(other, _)| other == key).map(|(_, value)| value.as_str())
    }

    /// Replaces all values of each key that `pairs` has.
    pub fn set(&mut self, pairs: &[(String, String)]) {
        self.others.retain(|(old, _)| pairs.iter().all(|(key, _)| key != old));
        self.others.extend_from_slice(pairs);
    }
}

/// Such a rule comes from a newer ingrain. It is kept, and not applied.
fn names_unknown_codec(rule: &str) -> bool {
    let codec = rule.rsplit('=').next().and_then(|value| value.split(':').next());
    codec.is_some_and(|codec| codec.parse::<Encoding>().is_err())
}
