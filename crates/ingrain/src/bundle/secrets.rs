//! Refuses files that look like secrets. Names are checked before any work, and contents as the writer reads them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use ingrain_runtime::{glob, secrets};

use super::{CHUNK, Member, Origin};
use crate::base::advice::Advice;
use crate::base::error::{Result, fail};
use crate::base::order;

/// Leave out each secret, or allow it.
#[derive(Clone, Debug)]
pub struct SecretAdvice {
    /// A glob for the first one.
    pub glob: String,
}

impl Advice for SecretAdvice {}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Secret {
    /// In the bundle. It may be a folder.
    path: String,
    source: PathBuf,
    holds: &'static str,
}

impl Secret {
    fn by_name(member: &Member) -> Option<Self> {
        let (path, holds) = secrets::by_name(&member.path).filter(|_| member.is_screened)?;
        let source = member.source_path();
        let depth_below = member.path[path.len()..].matches('/').count();
        // The name may come from where an input is mounted.
        let folder = source.ancestors().nth(depth_below).filter(|it| it.file_name() == Path::new(path).file_name());
        Some(Self { path: path.to_owned(), source: folder.unwrap_or(source).to_owned(), holds })
    }

    /// For a member that is one of `links`, or lies in one.
    fn by_link(member: &Member, links: &HashMap<&Path, &'static str>) -> Option<Self> {
        if links.is_empty() || !member.is_screened {
            return None;
        }
        let mut sources = member.source_path().ancestors().zip(Path::new(&member.path).ancestors());
        sources.find_map(|(source, path)| {
            let holds = links.get(source)?;
            let path = path.to_str().filter(|path| !path.is_empty())?;
            Some(Self { path: path.to_owned(), source: source.to_owned(), holds })
        })
    }

    pub fn by_contents(member: &Member, contents: &[u8]) -> Option<Self> {
        let holds = member.is_screened.then(|| secrets::by_contents(&member.path, contents))??;
        (!is_published(member)).then(|| Self { path: member.path.clone(), source: member.source_path().into(), holds })
    }

    fn by_reading(member: &Member) -> Result<Option<Self>> {
        let Origin::File(source) = &member.origin else { return Ok(None) };
        if !member.is_screened || source.len() > CHUNK {
            return Ok(None);
        }
        let mut contents = vec![0; source.len() as usize];
        source.open()?.read_at(0, &mut contents)?;
        Ok(Self::by_contents(member, &contents))
    }
}

/// Some software installs keys that everyone has: Python packages for their tests, and CMake among its templates.
fn is_published(member: &Member) -> bool {
    let is_test_package =
        |folder: &Path| (folder.ends_with("test") || folder.ends_with("tests")) && folder.join("__init__.py").is_file();
    let source = member.source_path();
    let depth = member.path.split('/').count();
    source.ends_with("Windows/Windows_TemporaryKey.pfx") || source.ancestors().skip(1).take(depth).any(is_test_package)
}

/// What the secret holds that `link` leads to or into. The folders that hold the link too do not count.
fn behind(link: &Path) -> Option<&'static str> {
    let holds = |name: Component| Some(secrets::by_name(name.as_os_str().to_str()?)?.1);
    let target = fs::canonicalize(link).ok().filter(|target| target.components().any(|name| holds(name).is_some()))?;
    let folder = fs::canonicalize(std::path::absolute(link).ok()?.parent()?).ok()?;
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    target.components().skip(shared).find_map(holds)
}

/// Checks the names of `members`, and of where `links` lead.
///
/// If one fails, or with `is_dry_run`, no writer will read the files. Then this does, to name every secret at once.
pub(crate) fn check(members: &[Member], links: &[PathBuf], is_dry_run: bool) -> Result<()> {
    let exempt: HashSet<_> =
        members.iter().filter(|it| !it.is_screened).map(|it| it.source_path().as_os_str()).collect();
    let links = links.iter().filter(|link| !exempt.contains(link.as_os_str()) && link.is_symlink());
    let links: HashMap<_, _> = links.filter_map(|link| Some((link.as_path(), behind(link)?))).collect();
    let by_name = |member: &Member| Secret::by_name(member).or_else(|| Secret::by_link(member, &links));
    if !is_dry_run && members.iter().all(|member| by_name(member).is_none()) {
        return Ok(());
    }
    let find = |member| by_name(member).map(Ok).or_else(|| Secret::by_reading(member).transpose());
    refuse(members.iter().filter_map(find).collect::<Result<_>>()?)
}

/// Succeeds only if there are none.
pub(super) fn refuse(mut secrets: Vec<Secret>) -> Result<()> {
    order::sort(&mut secrets);
    secrets.dedup();
    let Some(first) = secrets.first() else { return Ok(()) };
    let advice = SecretAdvice { glob: format!("/{}", glob::escape(&first.path)) };
    let list: Vec<_> = secrets.iter().map(|secret| format!("{} ({})", secret.source.display(), secret.holds)).collect();
    let what = if list.len() == 1 { "looks like a secret" } else { "look like secrets" };
    fail!(Input, advice: advice, "{} {what}, which anyone with the output could read", list.join(", "));
}
