//! Refuses the outputs whose writers are left out, so that a build script compiles sooner.

use crate::base::error::{Result, fail};
use crate::io::plan::Plan;
use crate::model::module::Module;
use crate::model::target::{Coff, Target};

fn refuse<T>(output: &str) -> Result<T> {
    fail!(Unsupported, "writing {output} needs ingrain's `update` feature")
}

pub(crate) mod c {
    use super::{Module, Plan, Result, refuse};

    const OUTPUT: &str = "C source";

    pub(crate) fn check(_: &Module) -> Result<Plan> {
        refuse(OUTPUT)
    }

    pub(crate) fn write(_: &Module, _: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        refuse(OUTPUT)
    }
}

pub(crate) mod link {
    use std::path::Path;

    use super::{Coff, Module, Plan, Result, Target, refuse};

    const OUTPUT: &str = "a shared library";

    pub(crate) fn check(_: &Path, _: &Target) -> Result<()> {
        refuse(OUTPUT)
    }

    pub(crate) fn plan(_: Module, _: &Target, _: Option<&str>) -> Result<Plan> {
        refuse(OUTPUT)
    }

    pub(crate) fn import_library(_: &Module, _: &Target, _: &Coff, _: Option<&str>) -> Result<Plan> {
        refuse(OUTPUT)
    }
}
