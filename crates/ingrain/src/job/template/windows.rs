//! What Windows reads from a launcher before it runs: its manifest, icons, version and subsystem.

use std::path::Path;

use super::Template;
use crate::base::error::Result;
use crate::format::detect::{FileType, detect};
use crate::format::pe::patcher;
use crate::format::pe::winres::{Info, Manifest, Settings};
use crate::io::plan::View;
use crate::job::container::{self, Container};

/// Without `asInvoker`, Windows asks for an administrator to run a 32-bit program with "setup" in its name.
const MANIFEST: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">
  <application xmlns="urn:schemas-microsoft-com:asm.v3">
    <windowsSettings>
      <activeCodePage xmlns="http://schemas.microsoft.com/SMI/2019/WindowsSettings">UTF-8</activeCodePage>
    </windowsSettings>
  </application>
  <trustInfo xmlns="urn:schemas-microsoft-com:asm.v3">
    <security><requestedPrivileges><requestedExecutionLevel level="asInvoker"/></requestedPrivileges></security>
  </trustInfo>
</assembly>
"#;

impl Template {
    /// Makes a Windows program take all text as UTF-8, unless its manifest chooses a code page. Our manifest takes the
    /// place of any other, such as MinGW's default.
    ///
    /// Portable C calls the ANSI functions of Windows. From Windows 10 1903, a manifest can make their code
    /// page UTF-8: for arguments, paths and the environment alike.
    pub fn use_utf8(&mut self) -> Result<()> {
        let own = &self.0.container;
        let [unit] = &own.units[..] else { return Ok(()) };
        let is_for_windows = matches!(detect(&unit.bytes)?, FileType::Pe { .. });
        if is_for_windows && !own.in_file(|| patcher::has_code_page(&unit.bytes))? {
            let manifest = Manifest::parse(&View::from(MANIFEST.as_bytes().to_vec()))?;
            let settings = Settings { icon: None, manifest: Some(manifest), info: Info::new(&[])? };
            own.in_file(|| self.0.check_is_unsigned())?;
            let changed = own.in_file(|| patcher::apply(&unit.bytes, &settings, None)?.finish())?;
            self.0.container = Container::of(&own.path, changed)?;
        }
        Ok(())
    }

    /// Copies the icons, version, manifest and subsystem of another Windows program.
    pub fn take_after(&mut self, program: &Path) -> Result<()> {
        let model = container::open_whole(program)?;
        let own = &self.0.container;
        let changed = patcher::likeness::apply(&own.units[0].bytes, &model).map_err(|error| error.in_file(program))?;
        self.0.container = Container::of(&own.path, changed.finish()?)?;
        Ok(())
    }
}
