//! A new program that is a copy of another, with other files in its bundle.

mod windows;

use std::fs;
use std::path::{self, Path, PathBuf};

use crate::base::error::{Cannot, ErrorKind, Result};
use crate::io::{host, output};
use crate::job::container::ItemKind;
use crate::job::report::Report;
use crate::job::update::edit::Edit;
use crate::job::update::original::Original;
use crate::job::update::{Update, bundle};

/// The program to copy, and where the copy goes.
pub struct Template(Original);

impl Template {
    /// `output` may not be the template itself.
    pub fn open(path: &Path, output: &Path) -> Result<Self> {
        let mut original = Original::open(path, Some(output))?;
        original.destination.spare(path, host::identity(path, &fs::metadata(path).cannot("read", path)?))?;
        original.mode = output::PROGRAM;
        Ok(Self(original))
    }

    /// Errors name the output, since the template has no path.
    pub fn in_memory(program: &[u8], output: &Path) -> Result<Self> {
        Original::in_memory(output, program, output).map(Self)
    }

    /// Windows starts no program that has no extension, so such a name gets `.exe`, as from a linker.
    pub fn name_on_windows(output: &Path) -> PathBuf {
        let needs_extension = output.extension().is_none()
            && output != Path::new("-")
            && !output.to_string_lossy().ends_with(path::is_separator)
            && !host::names_a_stream(output)
            && fs::metadata(output).ok().is_none_or(|found| found.is_file() || found.is_dir());
        if needs_extension { output.with_extension("exe") } else { output.to_owned() }
    }

    /// Writes the copy, with the files that `prepare` selects. Returns `None` if the template is not a program with
    /// the bundle that `update` names.
    pub fn fill(mut self, update: &Update, prepare: impl FnOnce(&mut Edit) -> Result<()>) -> Result<Option<Report>> {
        self.0.container.progress = update.progress.clone();
        let container = &self.0.container;
        let found = match container.in_file(|| update.choose(&self.0)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Ok(found) if found[0].kind != ItemKind::Bundle || found[0].site.is_none() => return Ok(None),
            found => found?,
        };
        let mut edit = container.in_file(|| Edit::open(update, &self.0, &found))?;
        prepare(&mut edit)?;
        container.in_file(|| bundle::store(edit)).map(Some)
    }
}
