//! Replacements for parts of a file. They are applied in one pass, since there can be one for each resource.

use crate::base::error::{Result, fail};
use crate::io::plan::{Plan, View};

/// Each with its offset in the old file.
#[derive(Default)]
pub(crate) struct Patches(Vec<(u64, Plan)>);

impl Patches {
    pub fn add(&mut self, offset: u64, bytes: impl Into<Plan>) {
        self.0.push((offset, bytes.into()));
    }

    pub fn apply(mut self, file: &View) -> Result<Plan> {
        self.0.retain(|(_, bytes)| bytes.len() > 0);
        self.0.sort_by_key(|(offset, _)| *offset);
        let mut patched = Plan::default();
        for (offset, bytes) in self.0.into_iter().chain([(file.len(), Plan::default())]) {
            let Some(unchanged) = offset.checked_sub(patched.len()) else {
                fail!(Unsupported, "its layout is not understood: two parts overlap at {offset:#x}");
            };
            patched.append(file.slice(patched.len(), unchanged)?)?;
            patched.append(bytes)?;
        }
        Ok(patched)
    }
}
