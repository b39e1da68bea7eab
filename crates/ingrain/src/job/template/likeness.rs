//! Gives a Windows launcher the look of the program that it stands for.

use std::path::Path;

use super::Template;
use crate::base::error::Result;
use crate::format::pe::patcher;
use crate::job::container::{self, Container};

impl Template {
    /// Copies the icons, version, manifest and subsystem of another Windows program.
    pub fn take_after(&mut self, program: &Path) -> Result<()> {
        let (file, metadata) = container::open_file(program)?;
        let model = container::whole(program, file, &metadata);
        let own = &self.0.container;
        let changed = patcher::likeness::apply(&own.units[0].bytes, &model).map_err(|error| error.in_file(program))?;
        self.0.container = Container::of(&own.path, changed.finish()?)?;
        Ok(())
    }
}
