//! Chooses the C compiler for a launcher that is not built in.

use std::path::{Path, PathBuf};

use ingrain::{Result, fail};

use crate::cache::Cache;
use crate::compiler::{CC, Compiler, Origin};
use crate::platform::Platform;
use crate::{machine, zig};

impl Compiler {
    /// `command` is the user's choice. A build for this machine prefers its own compiler, which has its libraries.
    pub fn choose(command: Option<&str>, platform: Platform, is_cross: bool, cache: &Cache) -> Result<Self> {
        let target = &platform.target;
        let own = || ["cc", "gcc", "clang"].into_iter().find_map(|name| which::which(name).ok());
        let (origin, (program, mut arguments, zig_cc_at)) = if let Some(command) = command {
            (Origin::Machine, parse(command)?)
        } else if let Some(program) = (!is_cross).then(own).flatten() {
            (Origin::Machine, (program, Vec::new(), None))
        } else if platform.zig_triple.is_none() {
            let fact = "ingrain builds with zig only for x86-64 and aarch64 Linux, Windows and macOS";
            fail!(Unsupported, [format!("{fact}; name a C compiler for {target} with "), CC]);
        } else if let Some(zig) = zig::find(cache) {
            (Origin::OwnZig, (zig, vec!["cc".into()], Some(0)))
        } else {
            fail!(NotFound, "building for {target} needs a C compiler; `pip install ziglang` installs one");
        };
        if zig_cc_at.is_none() && target.to_string().contains("gnu.") {
            let fact = format!("only zig can link for the version of glibc in {target}; leave that out, or ");
            fail!(Unsupported, [fact, CC]);
        }
        let has_target = arguments.iter().any(|word| word == "-target" || word.starts_with("--target"));
        if let Some(triple) = platform.zig_triple.clone().filter(|_| zig_cc_at.is_some() && !has_target) {
            arguments.extend(["-target".into(), triple]);
        }
        let zstd_licence = include_str!(concat!(env!("OUT_DIR"), "/zstd-licence.txt")).into();
        Ok(Self {
            platform,
            program,
            arguments,
            zig_cc_at,
            origin,
            zstd_licence,
            check_object: Some(machine::check_compiled),
        })
    }
}

/// The program, its arguments, and for zig the position of `cc` among those.
fn parse(command: &str) -> Result<(PathBuf, Vec<String>, Option<usize>)> {
    // A backslash is no escape in a Windows path.
    let text = if cfg!(windows) { command.replace('\\', "\\\\") } else { command.to_owned() };
    let Some(words) = shlex::split(&text) else { fail!(Input, [CC, " has a quote that is not closed"]) };
    let Some((name, arguments)) = words.split_first() else { fail!(Input, [CC, " names no program"]) };
    let Ok(program) = which::which(name) else {
        fail!(NotFound, [format!("{name}: there is no such program, for "), CC])
    };
    let is_zig = |word: &str| Path::new(word).file_stem().is_some_and(|stem| stem.to_string_lossy().contains("zig"));
    Ok((program, arguments.to_vec(), words.windows(2).position(|pair| is_zig(&pair[0]) && pair[1] == "cc")))
}
