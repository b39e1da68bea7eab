//! Adds data to a program that was not linked with any, by postject's conventions.

pub(crate) mod advice;
mod node;

use std::path::PathBuf;

use super::update::check::Intent;
use super::update::original::Original;
use crate::base::error::{Result, fail};
use crate::base::message::{Message, OptionName, message};
use crate::base::progress::Progress;
use crate::format::common::image::{Change, Image, Injection, Site};
use crate::format::common::spans::subtract;
use crate::format::detect::{FileType, detect};
use crate::io::plan::View;
use crate::job::inject::advice::InjectAdvice;
use crate::job::report::Report;

const POSTJECT_SEGMENT: &str = "__POSTJECT";
const MAX_NAME_LEN: usize = 1024;

/// Adds one named run of bytes to any ELF, PE or Mach-O program, where postject's reader finds it.
/// This is how a Node single-executable application gets its script.
///
/// ```no_run
/// let mut inject = ingrain::Inject::new("app", "NODE_SEA_BLOB", "sea.blob");
/// inject.fuse = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2".into();
/// inject.macho_segment = "NODE_SEA".into();
/// inject.run()?;
/// # Ok::<(), ingrain::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inject {
    /// The program or library.
    pub file: PathBuf,
    /// The name by which the program looks for the data.
    pub name: String,
    /// The file to add; `-` is standard input.
    pub data: PathBuf,
    /// The text that the program holds once, followed by `:0`. That becomes `:1`.
    pub fuse: String,
    /// The segment that the data goes in, on Mach-O.
    pub macho_segment: String,
    /// Replaces data of the same name.
    pub overwrite: bool,
    /// Writes the result here, and leaves `file` as it is.
    pub output: Option<PathBuf>,
    /// Allows a change that breaks a signature, and removes the signature. A Mach-O file gets an ad hoc
    /// one instead, with no entitlements and no hardened runtime.
    pub remove_signature: bool,
    /// Advanced as the job runs.
    pub progress: Progress,
}

impl Inject {
    /// With postject's own fuse and segment.
    pub fn new(file: impl Into<PathBuf>, name: impl Into<String>, data: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            name: name.into(),
            data: data.into(),
            // In two parts, so that ingrain itself holds no fuse.
            fuse: ["POSTJECT_SENTINEL", "fce680ab2cc467b6e072b8b5df1996b2"].join("_"),
            macho_segment: POSTJECT_SEGMENT.into(),
            overwrite: false,
            output: None,
            remove_signature: false,
            progress: Progress::default(),
        }
    }

    /// Leaves the old program or the new one, whatever happens.
    pub fn run(&self) -> Result<Report> {
        for (what, text) in [("name", &self.name), ("fuse", &self.fuse), ("segment", &self.macho_segment)] {
            if text.is_empty() || text.len() > MAX_NAME_LEN || text.contains('\0') {
                fail!(Usage, "the {what} must have 1 to {MAX_NAME_LEN} bytes, and no NUL");
            }
        }
        let mut original = Original::open(&self.file, self.output.as_deref())?;
        original.container.progress = self.progress.clone();
        original.remove_signature = self.remove_signature;
        original.container.in_file(|| {
            let draft = original.draft(false)?;
            let data = original.input(&self.data, &draft)?;
            let changed = original.rewrite(|_, image, bytes| {
                let mut edited = bytes.clone();
                edited.overwrite(self.find_fuse(image, bytes)?, vec![b'1'])?;
                node::check(self, &data, image, bytes)?;
                let Self { name, macho_segment, overwrite, .. } = self;
                let injection = Injection { name, data: data.clone(), macho_segment, overwrite: *overwrite };
                image.rewrite(edited, Change::Inject(injection)).map(Some)
            })?;
            let mut warnings = Vec::new();
            for unit in &original.container.units {
                warnings.extend(self.unused_segment(&unit.bytes)?);
            }
            warnings.dedup_by_key(|warning| warning.to_string());
            let mut report = Report::default();
            report.warn(warnings);
            original.commit(draft, changed, Intent::Injection(data), report)
        })
    }

    /// A warning, if a segment was named for a format that has none. Node's gets no warning, so that one
    /// command builds its programs for every system.
    fn unused_segment(&self, bytes: &View) -> Result<Option<Message>> {
        let is_named = ![POSTJECT_SEGMENT, node::SEGMENT].contains(&self.macho_segment.as_str());
        let is_unused = is_named && !matches!(detect(bytes)?, FileType::MachO { .. });
        let fact = format!(" has no effect: {} is not Mach-O", self.file.display());
        Ok(is_unused.then(|| message!([OptionName("macho_segment"), fact])))
    }

    /// The offset of the digit. Data that was put in earlier may hold the text too, and does not count.
    fn find_fuse(&self, image: &dyn Image, bytes: &View) -> Result<u64> {
        let injected = image.injected()?.into_iter().map(|part| part.span);
        let own = subtract(Some(0..bytes.len()), injected.chain(image.marked_sites()?.iter().map(Site::payload)));
        let fuse = &self.fuse;
        let end = match bytes.find_all(&own, fuse.as_bytes(), 2)?[..] {
            [only] => only + fuse.len() as u64,
            [] => fail!(NotFound, advice: InjectAdvice::GiveOwnFuse, "does not hold the fuse '{fuse}'"),
            _ => fail!(Conflict, "holds the fuse '{fuse}' more than once, so ingrain cannot tell which one it reads"),
        };
        match bytes.read(end, (bytes.len() - end).min(2))?[..] {
            [b':', b'0' | b'1'] => Ok(end + 1),
            _ => fail!(NotFound, advice: InjectAdvice::GiveWholeFuse, "holds '{fuse}', but no ':0' follows it"),
        }
    }
}
