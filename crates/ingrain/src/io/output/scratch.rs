//! Files that live only as long as a job, and stand in for its inputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::TempDir;

use crate::base::error::{Cannot, Result};
use crate::io::source::Source;

/// The files go when this is dropped.
#[derive(Default)]
pub(crate) struct StandIns {
    folder: Option<TempDir>,
    /// The input that each file stands in for.
    inputs: HashMap<PathBuf, PathBuf>,
}

impl StandIns {
    pub fn add(&mut self, input: &Path, contents: &[u8]) -> Result<Source> {
        let folder = self.folder.take().map_or_else(|| TempDir::with_prefix("ingrain-converted-"), Ok);
        let folder = self.folder.insert(folder.cannot("write in", env::temp_dir())?);
        let path = folder.path().join(self.inputs.len().to_string());
        let mut source = Source::unstamped(path.clone());
        source.stamp(&fs::write(&path, contents).and_then(|()| fs::metadata(&path)).cannot("write", &path)?);
        self.inputs.insert(path, input.to_owned());
        Ok(source)
    }

    /// The input that `path` stands in for, or else `path` itself.
    pub fn input_of(&self, path: PathBuf) -> PathBuf {
        self.inputs.get(&path).cloned().unwrap_or(path)
    }
}
