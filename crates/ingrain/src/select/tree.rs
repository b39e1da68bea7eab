//! Finds which of the links, folders and times that a walk met must be kept.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::advice::SelectAdvice;
use super::{Member, Origin};
use crate::base::error::{Cannot, ErrorKind, Result};
use crate::base::order;
use crate::bundle::{Time, Tree, path};
use crate::io::host;

/// Something on the disk, and its path in the bundle.
pub(super) struct Sighting {
    pub path: String,
    pub source: PathBuf,
}

/// What a walk met beside files.
#[derive(Default)]
pub(super) struct Sightings {
    pub inputs: Vec<Sighting>,
    /// Each with whether it is wanted even if it is empty.
    pub folders: Vec<(Sighting, bool)>,
    /// Each with whether it leads to a folder above it, which the walk did not enter again.
    pub links: Vec<(Sighting, bool)>,
}

impl Sightings {
    pub fn append(&mut self, other: &mut Self) {
        self.inputs.append(&mut other.inputs);
        self.folders.append(&mut other.folders);
        self.links.append(&mut other.links);
    }

    /// `members` are sorted. A link is kept if its target is packed too. The walk has followed all links.
    pub fn into_tree(mut self, members: &[Member]) -> Result<Tree> {
        let mut tree = Tree::default();
        let folders: HashMap<_, _> =
            self.folders.iter().map(|(it, _)| (it.path.as_str(), it.source.as_path())).collect();
        let source_of = |path: &str| find(members, path).map(Member::source_path).or(folders.get(path).copied());
        let inputs = if self.links.is_empty() { HashMap::new() } else { by_real_path(&self.inputs) };
        // Outer links come first.
        order::sort_by(&mut self.links, |(a, _), (b, _)| a.path.cmp(&b.path));
        let is_followed = |path: &str| self.links.binary_search_by(|(link, _)| link.path.as_str().cmp(path)).is_ok();
        for (link, is_loop) in &self.links {
            if tree.link_on(&link.path).is_some() {
                continue;
            }
            // A link to a folder above the input would pack all that lies there, and only its loop tells.
            let has_left_input = *is_loop && path::folders(&link.path).any(is_followed);
            match target_in_bundle(link, &inputs, source_of).filter(|_| !has_left_input) {
                Some(target) => tree.add_link(&link.path, &target),
                None if *is_loop => {
                    let error = ErrorKind::Input.because("is a link that loops back to a folder outside the inputs");
                    return Err(error.advising(SelectAdvice::Exclude).in_file(&link.source));
                }
                None => {}
            }
        }
        tree.folders.extend(self.folders.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(it, _)| it.path));
        add_source_times(&mut tree, members)?;
        Ok(tree)
    }
}

fn find<'a>(members: &'a [Member], path: &str) -> Option<&'a Member> {
    members.binary_search_by(|member| path::compare(&member.path, path)).ok().map(|at| &members[at])
}

/// An input that is a link to a file is left out, or two such links could be given each other as targets.
fn by_real_path(inputs: &[Sighting]) -> HashMap<PathBuf, &str> {
    let inputs = inputs.iter().filter(|input| input.source.is_dir() || !input.source.is_symlink());
    inputs.filter_map(|input| Some((input.source.canonicalize().ok()?, input.path.as_str()))).collect()
}

/// The link's own text, if that leads to the same file in the bundle. Otherwise a relative path that does.
fn target_in_bundle<'a>(
    link: &Sighting,
    inputs: &HashMap<PathBuf, &str>,
    source_of: impl Fn(&str) -> Option<&'a Path>,
) -> Option<String> {
    let real = link.source.canonicalize().ok()?;
    let holds_target = |path: &String| {
        *path != link.path && source_of(path).and_then(|source| source.canonicalize().ok()).as_ref() == Some(&real)
    };
    let folder = path::folders(&link.path).last().unwrap_or_default();
    let text = fs::read_link(&link.source).ok()?;
    if follow_plainly(folder, &text).as_ref().is_some_and(holds_target) {
        return text.to_str().map(|text| host::with_slashes(text).into_owned());
    }
    let in_input =
        |top: &Path| Some(path::join(inputs.get(top)?, &host::with_slashes(real.strip_prefix(top).ok()?.to_str()?)));
    real.ancestors().filter_map(in_input).find(holds_target).map(|target| relative_path(folder, &target))
}

/// `None` if the text leaves the bundle, or has `..` after a name, which may be a link.
fn follow_plainly(folder: &str, text: &Path) -> Option<String> {
    let mut parts: Vec<_> = folder.split('/').filter(|part| !part.is_empty()).collect();
    let mut has_name = false;
    for step in text.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if !has_name => _ = parts.pop()?,
            Component::Normal(name) => {
                has_name = true;
                parts.push(name.to_str()?);
            }
            _ => return None,
        }
    }
    Some(parts.join("/"))
}

fn relative_path(folder: &str, target: &str) -> String {
    let [from, to] = [folder, target].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let steps: Vec<_> = from[shared..].iter().map(|_| "..").chain(to[shared..].iter().copied()).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}

/// A source's time is kept only if a packed `.pyc` file holds it already. So the clock changes no output.
fn add_source_times(tree: &mut Tree, members: &[Member]) -> Result<()> {
    for compiled in members.iter().filter(|member| matches!(member.origin, Origin::File(_))) {
        let Some(source) = source_of_pyc(&compiled.path).and_then(|path| find(members, &path)) else { continue };
        let Some(expected) = time_in_pyc(compiled.source_path())? else { continue };
        let modified = fs::metadata(source.source_path()).and_then(|metadata| metadata.modified());
        let modified = modified.cannot("read", source.source_path())?.duration_since(UNIX_EPOCH);
        // Python keeps the low 32 bits.
        let seconds = modified.ok().map(|time| time.as_secs() as u32).filter(|seconds| *seconds == expected);
        let time = tree.times.entry(source.path.clone()).or_insert(Time::Stale);
        *time = seconds.map_or(*time, Time::Expected);
    }
    Ok(())
}

/// `a/__pycache__/b.cpython-311.pyc` and Python 2's `a/b.pyc` are both made from `a/b.py`.
pub(crate) fn source_of_pyc(path: &str) -> Option<String> {
    let stem = path.strip_suffix(".pyc")?;
    let (folder, name) = stem.rsplit_once('/').unwrap_or(("", stem));
    Some(match folder.strip_suffix("__pycache__") {
        Some(above) => format!("{above}{}.py", name.split('.').next()?),
        None => format!("{stem}.py"),
    })
}

/// The word after the magic number is the time until Python 3.6. Since PEP 552 it holds flags, and the next word is the
/// time. `None` for a file that holds a hash of its source instead.
fn time_in_pyc(path: &Path) -> Result<Option<u32>> {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(12).read_to_end(&mut head)).cannot("read", path)?;
    Ok(match head.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect::<Vec<_>>()[..] {
        [_, 0, time] | [_, time @ (4..), _] => Some(time),
        _ => None,
    })
}
