//! Refuses a module that its target cannot hold.

use crate::base::error::{Result, fail};
use crate::base::size::{Size, add};
use crate::model::module::Module;
use crate::model::target::Target;

pub(crate) fn check_size(module: &Module, target: &Target) -> Result<()> {
    let size = module.sections.iter().try_fold(0, |size, section| add(size, section.contents.len()))?;
    if size > target.max_size() {
        let size = Size(size);
        let limit = Size(target.max_size());
        fail!(Limit, "{size:#} of data is more than a program for {target} can hold; the limit is {limit:#}");
    }
    Ok(())
}

/// Refuses an alignment that the format's linkers would not honour.
pub(crate) fn check_alignment(module: &Module, target: &Target, limit: u64) -> Result<()> {
    match module.sections.iter().find(|section| section.align > limit) {
        Some(section) => {
            fail!(Limit, "{} cannot be aligned to {} for {target}; the limit is {limit}", section.name, section.align)
        }
        None => Ok(()),
    }
}
