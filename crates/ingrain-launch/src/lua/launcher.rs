//! The launcher that a Lua program starts from: the built-in one, one that is compiled now, or the user's.

use std::path::{Path, PathBuf};

use ingrain::toolkit::{System, Template};
use ingrain::{Result, Target};

use crate::platform::Platform;
use crate::recipe::Observer;

/// Where the launcher comes from.
#[derive(Clone, Debug)]
pub enum Launcher {
    /// Lua 5.4. With every field empty it is the built-in launcher, and otherwise it is compiled.
    Own {
        /// The system to run on, by default this one. Two macOS targets make a fat file.
        targets: Vec<Target>,
        /// The command of a compiler that takes GCC's flags.
        cc: Option<String>,
        /// C modules to link in, each as `NAME=FILE,...`.
        modules: Vec<String>,
    },
    /// A build of the `ingrain_launcher.c` that [`ingrain::write_runtime`] writes.
    File(PathBuf),
}

impl Default for Launcher {
    fn default() -> Self {
        Self::Own { targets: Vec::new(), cc: None, modules: Vec::new() }
    }
}

impl Launcher {
    /// Whether the program's name follows the rules of Windows. With the user's launcher it does only on Windows.
    pub(super) fn is_named_for_windows(&self) -> Result<bool> {
        let is_windows = |target: &Target| target.system() == Some(System::Windows);
        Ok(match self {
            Self::Own { targets, .. } => Platform::of(targets)?[0].system == System::Windows,
            Self::File(path) => {
                cfg!(windows) && path.is_file() && Target::like(path).is_ok_and(|all| all.iter().any(is_windows))
            }
        })
    }

    pub(super) fn open(&self, output: &Path, observer: Observer) -> Result<Template> {
        match self {
            Self::File(path) => Template::open(path, output),
            #[cfg(feature = "lua")]
            Self::Own { targets, cc: None, modules } if targets.is_empty() && modules.is_empty() => {
                Template::in_memory(include_bytes!(concat!(env!("OUT_DIR"), "/launcher.exe")), output)
            }
            #[cfg(feature = "lua")]
            Self::Own { targets, cc, modules } => {
                Template::in_memory(&compile(targets, cc.as_deref(), modules, output, observer)?, output)
            }
            #[cfg(not(feature = "lua"))]
            Self::Own { .. } => {
                let _ = observer;
                ingrain::fail!(Unsupported, "this ingrain was built without Lua, and has no launcher of its own")
            }
        }
    }
}

#[cfg(feature = "lua")]
fn compile(
    targets: &[Target],
    cc: Option<&str>,
    modules: &[String],
    output: &Path,
    observer: Observer,
) -> Result<Vec<u8>> {
    use ingrain::toolkit::{is_same_file, join_slices};

    use crate::cache::Cache;
    use crate::compiler::Compiler;

    static SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lua_sources.rs"));

    let modules = super::modules::Modules::parse(modules)?;
    if modules.files().any(|file| is_same_file(file, output)) {
        ingrain::fail!(Conflict, "{}: is an input too; name another output", output.display());
    }
    let cache = Cache::open()?;
    let all: Vec<_> = Platform::of(targets)?.into_iter().map(|platform| platform.target).collect();
    join_slices(&all, |target| {
        let compiler = Compiler::choose(cc, Platform::of_one(target)?, !targets.is_empty(), &cache)?;
        modules.recipe(SOURCES, &compiler)?.build(&compiler, &cache, observer)
    })
}
