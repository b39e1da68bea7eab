//! Makes a Windows program take all text as UTF-8.
//!
//! Portable C calls the ANSI functions of Windows. From Windows 10 1903, a manifest can make their code
//! page UTF-8: for arguments, paths and the environment alike.

use crate::base::error::Result;
use crate::format::detect::{FileType, detect};
use crate::format::pe::patcher;
use crate::format::pe::winres::{Info, Manifest, Settings};
use crate::io::plan::View;
use crate::job::container::Container;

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

/// Whether the program is for Windows, and no manifest of its own chooses a code page.
pub(super) fn lacks_manifest(program: &Container) -> Result<bool> {
    let [unit] = &program.units[..] else { return Ok(false) };
    Ok(matches!(detect(&unit.bytes)?, FileType::Pe { .. }) && !patcher::has_code_page(&unit.bytes)?)
}

/// Our manifest takes the place of any other, such as MinGW's default.
pub(super) fn with_manifest(program: &Container) -> Result<Container> {
    let manifest = Manifest::parse(&View::from(MANIFEST.as_bytes().to_vec()))?;
    let settings = Settings { icon: None, manifest: Some(manifest), info: Info::new(&[])? };
    Container::of(&program.path, patcher::apply(&program.units[0].bytes, &settings, None)?.finish()?)
}
