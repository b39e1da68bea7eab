//! Runs the C compiler for one platform.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use ingrain::toolkit::{Cannot, System};
use ingrain::{OptionName, Result, fail};

use crate::cache::Key;
use crate::platform::Platform;
use crate::zig;

pub const CC: OptionName = OptionName("cc");
pub const TARGET: OptionName = OptionName("target");

/// Where GCC, clang and zig also look for headers and libraries.
const VARIABLES: [&str; 6] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "SDKROOT", "ZIG_LIBC"];
const COMPILE_FLAGS: [&str; 4] = ["-O2", "-g0", "-ffunction-sections", "-fdata-sections"];

/// A C compiler, and the platform that it compiles for. It takes GCC's flags, unless it is Cargo's and is MSVC.
pub struct Compiler {
    pub platform: Platform,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// For zig, how many of the arguments come before its `cc`.
    pub zig_cc_at: Option<usize>,
    pub origin: Origin,
    /// Empty if Zstandard is the system's shared library.
    pub zstd_licence: String,
    /// Refuses an object for another machine. Cargo's compiler needs no check, since it is for Cargo's own target.
    pub check_object: Option<fn(&Path, &Self) -> Result<()>>,
}

/// Who chose the compiler, which decides how much of its work can be cached.
pub enum Origin {
    /// zig with none of the user's flags. All headers and libraries are its own.
    OwnZig,
    /// The user's or the machine's compiler, whose headers and libraries may change at any time.
    Machine,
    /// Cargo's, for a built-in launcher. Its arguments hold the level of optimisation.
    #[allow(dead_code, reason = "only the build script has this compiler")]
    Cargo { is_msvc: bool, environment: Vec<(OsString, OsString)>, zstd_library: OsString, c_licence: Option<PathBuf> },
}

impl Compiler {
    pub fn is_zig(&self) -> bool {
        self.zig_cc_at.is_some()
    }

    pub fn is_msvc(&self) -> bool {
        matches!(self.origin, Origin::Cargo { is_msvc: true, .. })
    }

    pub fn name(&self) -> String {
        if self.is_zig() { "zig".into() } else { self.program.file_stem().unwrap_or_default().display().to_string() }
    }

    /// The flags that link a small program, with the same bytes each time.
    pub fn program_flags(&self) -> &'static [&'static str] {
        match self.platform.system {
            _ if self.is_msvc() => &[],
            System::StaticLinux => &["-s", "-Wl,--gc-sections", "-static"],
            System::Linux => &["-s", "-Wl,--gc-sections"],
            System::OtherUnix => &["-s"],
            // Each linker has its own flag to leave the time out.
            System::Windows if self.is_zig() => &["-s", "-Wl,--gc-sections", "-Wl,/Brepro"],
            System::Windows => &["-s", "-Wl,--gc-sections,--no-insert-timestamp"],
            System::MacOs => &["-Wl,-x,-dead_strip,-headerpad,0x400"],
        }
    }

    /// The start of the key of all that this compiler makes.
    pub fn key(&self) -> Key {
        let mut key = Key::default();
        key.add(format!("{:?}", (env!("CARGO_PKG_VERSION"), COMPILE_FLAGS, &self.platform.target, &self.arguments)));
        key.add_stamp(&self.program);
        // A word may name the real compiler, after a wrapper such as ccache, or a file of flags.
        let words = self.arguments.iter().filter(|_| !matches!(self.origin, Origin::OwnZig));
        for name in words.filter_map(|word| word.rsplit(['=', '@']).next()).filter(|name| !name.starts_with('-')) {
            let path = which::which(name).unwrap_or_else(|_| name.into());
            path.is_file().then(|| key.add_stamp(&path));
        }
        VARIABLES.iter().for_each(|name| key.add(env::var_os(name).unwrap_or_default().as_encoded_bytes()));
        key
    }

    /// The name and licence of a C library that this compiler links statically, if it is known to.
    pub fn c_library_notice(&self) -> Result<Option<(&'static str, String)>> {
        let in_zig = |cc_at, file: &str| {
            let Some(folder) = zig::library_folder(Command::new(&self.program).args(&self.arguments[..cc_at])) else {
                let zig = self.program.display();
                fail!(
                    NotFound,
                    "{zig}: cannot find its library folder, which has the licence of libc; name it in ZIG_LIB_DIR"
                )
            };
            Ok(folder.join(file))
        };
        let (name, path) = match (&self.origin, self.zig_cc_at, self.platform.system) {
            (Origin::Cargo { c_licence: Some(path), .. }, ..) => ("The C library", path.clone()),
            (_, Some(cc_at), System::StaticLinux) => ("musl", in_zig(cc_at, "libc/musl/COPYRIGHT")?),
            (_, Some(cc_at), System::Windows) => ("mingw-w64", in_zig(cc_at, "libc/mingw/COPYING")?),
            _ => return Ok(None),
        };
        Ok(Some((name, fs::read_to_string(&path).cannot("read", &path)?)))
    }

    /// Prints the source with its headers and macros, and with no paths.
    pub fn preprocess(&self, flags: &[OsString], source: &Path) -> Result<Output> {
        self.run(self.compilation(flags).args(["-E", "-P", "-dD"]).arg(as_argument(source)))
    }

    pub fn compile(&self, flags: &[OsString], source: &Path, object: &Path) -> Result<Output> {
        self.run(self.compilation(flags).arg("-c").arg(as_argument(source)).args(self.output_flag("-Fo", object)))
    }

    pub fn link(&self, objects: &[PathBuf], flags: &[OsString], output: &Path) -> Result<Output> {
        let mut command = self.command();
        command.args(self.output_flag("-Fe", output)).args(objects.iter().map(|path| as_argument(path))).args(flags);
        self.run(command.args(self.arguments.iter().filter(|word| is_library(word))))
    }

    fn compilation(&self, flags: &[OsString]) -> Command {
        let mut command = self.command();
        command.args(COMPILE_FLAGS.iter().filter(|_| !matches!(self.origin, Origin::Cargo { .. })));
        command.args(flags.iter().filter(|flag| !(self.is_msvc() && flag.as_encoded_bytes().starts_with(b"-f"))));
        command
    }

    fn output_flag(&self, msvc_flag: &str, path: &Path) -> Vec<OsString> {
        let joined = [msvc_flag.as_ref(), path.as_os_str()].into_iter().collect();
        if self.is_msvc() { vec![joined] } else { vec!["-o".into(), path.into()] }
    }

    /// It runs in the user's folder, so that relative paths in their flags hold.
    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.arguments.iter().filter(|word| !is_library(word))).stdin(Stdio::null());
        if let Origin::Cargo { environment, .. } = &self.origin {
            command.envs(environment.iter().cloned());
        }
        #[cfg(unix)]
        unblock_signals(&mut command);
        command
    }

    fn run(&self, command: &mut Command) -> Result<Output> {
        command.output().cannot("start", &self.program)
    }
}

/// A library must follow the objects that use it, and means nothing to a compilation.
fn is_library(word: &str) -> bool {
    word.starts_with("-l")
}

/// A compiler would take a path that starts with `@` for a file of arguments.
fn as_argument(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with('@') { Path::new(".").join(path) } else { path.into() }
}

/// The caller may block signals to wait for them. A compiler would inherit that, and go on after Ctrl-C.
#[cfg(unix)]
fn unblock_signals(command: &mut Command) {
    // SAFETY: a signal set is plain integers. Both calls are async-signal-safe, and allocate nothing.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            let mut none = std::mem::zeroed();
            libc::sigemptyset(&mut none);
            libc::pthread_sigmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
            Ok(())
        })
    };
}
