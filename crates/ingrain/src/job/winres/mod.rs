//! A Windows program's icon, manifest and version.
//!
//! `linkable` writes them for a linker, `program` changes them after linking, and `cargo` serves build scripts.

mod cargo;
mod files;
mod linkable;
#[cfg(feature = "update")]
mod program;

use std::path::PathBuf;

use crate::base::error::{Result, fail};
use crate::base::message::OptionName;
use crate::base::progress::Progress;
use crate::job::report::Report;
use crate::model::target::Target;

/// Writes an icon, a manifest and version information as a `.res` file or an object, or changes them in a
/// Windows program or DLL. The latter needs the `update` feature.
///
/// ```no_run
/// let mut winres = ingrain::Winres::default();
/// winres.program = Some("app.exe".into());
/// winres.icon = Some("app.ico".into());
/// winres.info.push(("FileVersion".into(), "1.2.3".into()));
/// winres.run()?;
/// # Ok::<(), ingrain::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Winres {
    /// The program or DLL to change. All that is not set here stays as it is.
    pub program: Option<PathBuf>,
    /// An `.ico` file, or a PNG. Scaling one down to 256 by 256 pixels needs the `winres` feature.
    pub icon: Option<PathBuf>,
    /// An XML manifest, which goes in unaltered.
    pub manifest: Option<PathBuf>,
    /// Keys and values of the version information, such as `ProductName`. `FileVersion` and `ProductVersion` set
    /// the numbers too. An empty value removes any other key. One that Windows does not define starts with `+`.
    pub info: Vec<(String, String)>,
    /// Only with `program`.
    pub subsystem: Option<Subsystem>,
    /// The machine that an object is for; by default the host. Not with `program`.
    pub target: Option<Target>,
    /// Says that the output will be linked into a DLL, whose manifest has another number. Not with `program`.
    pub dll: bool,
    /// With `program`: writes the result here, and leaves that as it is. Without: the `.res` file or the object,
    /// by its extension. The default is `winres.res`, or with a `target`, `winres.o` or `winres.obj`.
    pub output: Option<PathBuf>,
    /// Allows a change that breaks a signature, and removes the signature. Only with `program`.
    pub remove_signature: bool,
    /// Advanced as the job runs.
    pub progress: Progress,
}

/// Whether Windows gives a program a console.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subsystem {
    /// It gets its parent's console, or a new one.
    Console,
    /// It gets none.
    Windows,
}

impl Winres {
    /// Leaves the old file or the new one, whatever happens.
    pub fn run(&self) -> Result<Report> {
        if self.icon.is_none() && self.manifest.is_none() && self.info.is_empty() && self.subsystem.is_none() {
            let [icon, manifest, info, subsystem] = ["icon", "manifest", "info", "subsystem"].map(OptionName);
            fail!(Usage, ["there is nothing to set; give ", icon, ", ", manifest, ", ", info, " or ", subsystem]);
        }
        match &self.program {
            None => linkable::write(self),
            #[cfg(feature = "update")]
            Some(path) => program::change(self, path),
            #[cfg(not(feature = "update"))]
            Some(_) => fail!(Unsupported, "changing a program needs ingrain's `update` feature"),
        }
    }
}
