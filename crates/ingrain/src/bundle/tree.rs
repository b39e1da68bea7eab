//! What a bundle for interception keeps beyond its files: links, empty folders, modes and a few times.
//!
//! The index still holds a copy of all that lies behind a link, for readers that know only files.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Record, path};
use crate::base::order;

/// The setting that gives the size of the marks, which follow it.
pub(super) const SIZE_KEY: &str = "tree";

/// As in Linux.
const MAX_LINKS: usize = 40;
/// 1980, since zip files hold no earlier time.
const FIRST_STALE_TIME: u32 = 315_619_200;

/// All paths are those in the bundle.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Each link's target, as `readlink` gives it.
    pub links: BTreeMap<String, String>,
    /// Folders that exist even if they hold no file.
    pub(crate) folders: HashSet<String>,
    closed: HashSet<String>,
    /// Beside those that the bundle's globs match.
    pub(crate) executables: HashSet<String>,
    pub(crate) times: HashMap<String, Time>,
}

/// The time of a source file that has been compiled to a `.pyc` file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Time {
    /// The seconds that a `.pyc` file expects.
    Expected(u32),
    /// The same, from an old bundle. It holds only for the contents whose hash starts with `contents`.
    Kept { seconds: u32, contents: u32 },
    /// Any time that no `.pyc` file expects.
    Stale,
}

impl Tree {
    /// An absolute target starts from the root folder that the program sees. The path needs no file.
    pub fn add_link(&mut self, path: &str, target: &str) {
        self.links.insert(path.to_owned(), target.to_owned());
    }

    /// Makes a file executable, whatever the bundle's globs say.
    pub fn add_executable(&mut self, path: &str) {
        self.executables.insert(path.to_owned());
    }

    /// Makes a folder show only packed files, and refuse writes.
    pub fn close(&mut self, folder: &str) {
        self.closed.insert(folder.to_owned());
    }

    /// What `other` says of a path replaces what this tree said.
    #[cfg(feature = "update")]
    pub(crate) fn merge(&mut self, other: Self) {
        self.links.extend(other.links);
        self.folders.extend(other.folders);
        self.closed.extend(other.closed);
        self.executables.extend(other.executables);
        self.times.extend(other.times);
    }

    /// The outermost link that `path` is, or leads through.
    pub(crate) fn link_on<'a>(&self, path: &'a str) -> Option<&'a str> {
        path::folders(path).chain([path]).find(|start| self.links.contains_key(*start))
    }

    /// The path with no link in it. `None` if it leaves the bundle, or goes round in a loop.
    pub fn resolve(&self, path: &str) -> Option<String> {
        let mut steps: Vec<_> = path.rsplit('/').collect();
        let (mut resolved, mut links_passed) = (String::new(), 0);
        while let Some(step) = steps.pop() {
            let next = match step {
                "" | "." => continue,
                ".." if resolved.is_empty() => return None,
                ".." => path::folders(&resolved).last().unwrap_or_default().to_owned(),
                name => path::join(&resolved, name),
            };
            match self.links.get(&next) {
                None => resolved = next,
                Some(target) if target.starts_with('/') || links_passed == MAX_LINKS => return None,
                Some(target) => {
                    links_passed += 1;
                    steps.extend(target.rsplit('/'));
                }
            }
        }
        Some(resolved)
    }

    /// Takes in one mark. One that is not understood is dropped.
    pub(super) fn parse_mark(&mut self, path: &str, value: &str) {
        let time = |text: &str| {
            let (seconds, contents) = text.split_once(' ')?;
            Some(Time::Kept { seconds: seconds.parse().ok()?, contents: contents.parse().ok()? })
        };
        match value.trim_start_matches('x').split_at_checked(1) {
            _ if !path::is_valid(path) => {}
            Some(("l", target)) if !target.is_empty() => self.add_link(path, target),
            Some(("d", "")) => _ = self.folders.insert(path.to_owned()),
            Some(("c", "")) => self.close(path),
            Some(("t", text)) => self.times.extend(time(text).map(|time| (path.to_owned(), time))),
            _ => {}
        }
    }

    /// The marks for these files, as keys and values, in the order in which the C runtime searches them.
    pub(super) fn marks(&self, records: &[Record], is_executable: impl Fn(&str) -> bool) -> Vec<(String, String)> {
        let mut marks = self.file_marks(records, is_executable);
        let others = self.links.keys().chain(&self.folders).map(String::as_str);
        let holders: HashSet<_> =
            records.iter().map(|record| &*record.path).chain(others).flat_map(path::folders).collect();
        let is_free = |folder: &&String| !folder.is_empty() && find(records, folder).is_none();
        let empty = self.folders.iter().filter(is_free).filter(|folder| !holders.contains(folder.as_str()));
        marks.extend(empty.map(|folder| (folder.clone(), "d".into())));
        marks.extend(self.closed.iter().filter(is_free).map(|folder| (folder.clone(), "c".into())));
        marks.extend(self.links.iter().map(|(link, target)| (link.clone(), format!("l{target}"))));

        let is_behind_link = |path: &str| self.link_on(path).is_some_and(|link| link != path);
        let mut marks: Vec<_> = marks.into_iter().filter(|(path, _)| !is_behind_link(path)).collect();
        order::sort_by(&mut marks, |(a, _), (b, _)| a.split('/').cmp(b.split('/')));
        marks.into_iter().map(|(path, value)| (format!("/{path}"), value)).collect()
    }

    /// What is said of a link, or of a file behind one, holds for the file that it leads to.
    fn file_marks(&self, records: &[Record], is_executable: impl Fn(&str) -> bool) -> HashMap<String, String> {
        let target_of = |path: &str| find(records, &self.resolve(path)?);
        let executables = records.iter().filter(|record| is_executable(&record.path));
        let mut marks: HashMap<_, _> =
            executables.filter_map(|record| Some((target_of(&record.path)?.path.clone(), "x".to_owned()))).collect();
        let mut times = HashMap::new();
        for (record, time) in self.times.iter().filter_map(|(path, time)| Some((target_of(path)?, *time))) {
            let hash = u32::from_le_bytes(std::array::from_fn(|at| record.stored.hash[at]));
            let expected = match time {
                Time::Expected(seconds) => Some(seconds),
                Time::Kept { seconds, contents } => (contents == hash).then_some(seconds),
                Time::Stale => None,
            };
            let (best, _) = times.entry(&record.path).or_insert((None, hash));
            *best = expected.max(*best);
        }
        for (path, (expected, hash)) in times {
            // A stale time follows the contents, or a `.pyc` file that Python has put on the disk would outlive an edit.
            let seconds = expected.unwrap_or(FIRST_STALE_TIME + (hash >> 3));
            marks.entry(path.clone()).or_default().push_str(&format!("t{seconds} {hash}"));
        }
        marks
    }
}

fn find<'a>(records: &'a [Record], path: &str) -> Option<&'a Record> {
    records.binary_search_by(|record| path::compare(&record.path, path)).ok().map(|at| &records[at])
}
