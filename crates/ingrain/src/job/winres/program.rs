//! Changes the resources and the subsystem of a linked program or DLL.

use std::path::Path;

use object::pe;

use super::{Subsystem, Winres, files, linkable};
use crate::base::error::{Result, fail};
use crate::base::message::OptionName;
use crate::format::detect::{FileType, detect};
use crate::format::pe::patcher;
use crate::io::input::Contents;
use crate::job::report::Report;
use crate::job::update::check::Intent;
use crate::job::update::original::Original;

pub(super) fn change(winres: &Winres, path: &Path) -> Result<Report> {
    check_options(winres)?;
    // Before the file is opened as any other format, whose errors and advice would not apply.
    if let Ok((Contents::Sized(file), _)) = Contents::of(path)
        && !matches!(detect(&file)?, FileType::Pe { .. })
    {
        fail!(Unsupported in path, "is not a Windows program or DLL");
    }
    let mut original = Original::open(path, winres.output.as_deref())?;
    original.container.progress = winres.progress.clone();
    original.remove_signature = winres.remove_signature;

    let mut report = Report::default();
    let settings = files::settings(winres, &original.destination, &mut report)?;
    let subsystem = winres.subsystem.map(|subsystem| match subsystem {
        Subsystem::Console => pe::IMAGE_SUBSYSTEM_WINDOWS_CUI,
        Subsystem::Windows => pe::IMAGE_SUBSYSTEM_WINDOWS_GUI,
    });
    original.container.in_file(|| {
        let draft = original.draft(false)?;
        if let Some(manifest) = &settings.manifest
            && patcher::has_code_page(&original.container.units[0].bytes)?
            && !manifest.has_code_page()?
        {
            fail!(
                Input,
                "the new manifest lacks the old one's activeCodePage, so arguments and paths would be ANSI; \
                 copy that element, or set it to Legacy"
            );
        }
        let changed = original.rewrite(|_, _, bytes| patcher::apply(bytes, &settings, subsystem).map(Some))?;
        original.commit(draft, changed, Intent::WindowsResources, report)
    })
}

fn check_options(winres: &Winres) -> Result<()> {
    if winres.target.is_some() {
        fail!(Usage, [OptionName("targets"), " is only for an object; a program has its own"]);
    }
    if winres.dll {
        fail!(Usage, "a linked file says by itself whether it is a DLL");
    }
    if let Some(path) = winres.output.as_deref().filter(|path| linkable::kind_by_extension(path).is_some()) {
        fail!(Usage in path, "would be a program; to write resources for a linker, name no program");
    }
    Ok(())
}
