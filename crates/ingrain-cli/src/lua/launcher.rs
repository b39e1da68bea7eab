//! Compiles a launcher, for another system or with C modules, unless the cache has it.
//!
//! The objects that all launchers of a target share are cached too, so that a change to a module compiles only the
//! modules and `ingrain_launcher.c`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use ingrain::{Input, LuaPlatform, LuaSystem, Pack, Target, printable, threads};

use super::cache::{Cache, Key};
use super::compiler::Compiler;
use super::depfile;
use super::modules::Modules;
use super::sources::{self, read_file, write_file};
use crate::{messages, progress_bar};

const COMPILE_FLAGS: [&str; 4] = ["-O2", "-g0", "-ffunction-sections", "-fdata-sections"];
/// Only Lua's functions are exported. The linker may then drop any other that is unused.
const HIDDEN: &str = "-fvisibility=hidden";
/// Zstandard has several versions of its inner loops, which pay off only for files far larger than scripts.
const SMALL_ZSTD: [&str; 4] =
    [HIDDEN, "-DDYNAMIC_BMI2=0", "-DHUF_FORCE_DECOMPRESS_X1", "-DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT"];

/// With no target, it is for this machine. Several give a fat file.
pub fn build(targets: &[Target], cc: Option<&str>, modules: &Modules) -> Result<Vec<u8>> {
    let is_cross = !targets.is_empty();
    let platforms = LuaPlatform::of(&if is_cross { targets.to_vec() } else { vec![Target::host()?] })?;
    let cache = Cache::open()?;
    let mut launchers = Vec::new();
    for platform in platforms {
        let compiler = Compiler::choose(cc, &platform, is_cross, &cache)?;
        let launcher = Recipe { platform: &platform, compiler, modules, cache: &cache }.launcher()?;
        launchers.push((platform, launcher));
    }
    Ok(LuaPlatform::join(&launchers)?)
}

struct Recipe<'a> {
    platform: &'a LuaPlatform,
    compiler: Compiler,
    modules: &'a Modules,
    cache: &'a Cache,
}

/// One run of the compiler.
struct Unit {
    source: PathBuf,
    flags: Vec<OsString>,
    object: PathBuf,
    is_module: bool,
}

impl Recipe<'_> {
    fn launcher(&self) -> Result<Vec<u8>> {
        let shared_key = self.shared_key();
        let key = self.key(&shared_key)?;
        if let Some(launcher) = self.cache.get(&key).and_then(|mut parts| parts.pop()) {
            return Ok(launcher);
        }
        self.modules.check_objects(&self.platform.target)?;
        let work = self.cache.work_folder()?;
        let work = work.path();
        let (target, compiler) = (&self.platform.target, self.compiler.name());
        messages::say(&format!("compiling the launcher for {target} with {compiler}; later builds will reuse it"));
        sources::write(work)?;
        self.pack_notices(work)?;

        let (own, shared) = (self.own_units(work)?, self.shared_units(work));
        let cached = self.cache.get(&shared_key).filter(|objects| objects.len() == shared.len());
        let bar = progress_bar::for_steps(own.len() + if cached.is_some() { 0 } else { shared.len() } + 1);
        // These come first, since they show a wrong compiler or module soonest.
        self.compile(&own, &bar)?;
        self.check_machine(&own[0].object)?;
        if let Some(objects) = cached {
            shared.iter().zip(objects).try_for_each(|(unit, object)| write_file(&unit.object, object))?;
        } else {
            self.compile(&shared, &bar)?;
            let objects: Vec<_> = shared.iter().map(|unit| read_file(&unit.object)).collect::<Result<_>>()?;
            self.cache.put(&shared_key, &objects, &[])?;
        }
        let launcher = self.link(work, own.iter().chain(&shared), &bar)?;
        self.cache.put(&key, slice::from_ref(&launcher), &headers_of(&own, work)?)?;
        Ok(launcher)
    }

    /// The flags are in this file, so its text stands for them.
    fn shared_key(&self) -> Key {
        let mut key = Key::default();
        sources::texts().chain([include_str!("launcher.rs"), env!("CARGO_PKG_VERSION")]).for_each(|text| key.add(text));
        key.add(self.bundle_triple());
        self.compiler.add_to(&mut key);
        key
    }

    fn key(&self, shared_key: &Key) -> Result<Key> {
        let mut key = shared_key.clone();
        let Modules { sources, objects, link_flags, .. } = self.modules;
        key.add(format!("{:?}", (self.modules.functions().collect::<Vec<_>>(), sources, objects, link_flags)));
        self.modules.files().chain(&self.modules.libraries()).try_for_each(|path| key.add_contents(path))?;
        Ok(key)
    }

    /// zig links for Windows as MinGW does, whatever the user's triple says.
    fn bundle_triple(&self) -> String {
        self.platform.zig_triple.clone().unwrap_or_else(|| self.platform.target.to_string())
    }

    /// Writes `scripts.o` and its header.
    fn pack_notices(&self, work: &Path) -> Result<()> {
        let mut notices = sources::NOTICES.to_owned();
        let c_library = match self.platform.system {
            LuaSystem::StaticLinux => Some(("musl", "libc/musl/COPYRIGHT")),
            LuaSystem::Windows => Some(("mingw-w64", "libc/mingw/COPYING")),
            _ => None,
        };
        if let Some((name, file)) = c_library
            && let Some(folder) = self.compiler.zig_library_folder()
        {
            let notice = read_file(&folder.join(file))?;
            notices += &format!("\n==== {name} ====\n\n{}", String::from_utf8_lossy(&notice));
        }
        let path = work.join("LICENSE-NOTICES.txt");
        write_file(&path, notices)?;

        let mut pack = Pack::default();
        pack.inputs = vec![Input::new(path)];
        pack.reading.decoders = Some(if sources::has_zstd() { "zstd" } else { "none" }.parse()?);
        pack.reading.standalone = sources::has_zstd();
        pack.output.path = Some(work.join("scripts.o"));
        pack.output.targets = vec![self.bundle_triple().parse()?];
        Ok(pack.run().map(drop)?)
    }

    /// The launcher's own source, and then the modules'.
    fn own_units(&self, work: &Path) -> Result<Vec<Unit>> {
        let list: String =
            self.modules.functions().map(|(name, function)| format!(" MODULE(\"{name}\", {function})")).collect();
        let main = work.join("main.c");
        write_file(&main, format!("#define INGRAIN_LUA_MODULES{list}\n#include \"ingrain_launcher.c\"\n"))?;
        let lua = [OsString::from("-I"), work.join("lua").into(), HIDDEN.into()];
        let flags = lua.iter().cloned().chain(["-DINGRAIN_LUA_UNPACK".into()]).collect();
        let mut units = vec![Unit { source: main, flags, object: work.join("main.o"), is_module: false }];
        for (position, (source, flags)) in self.modules.sources.iter().enumerate() {
            let object = work.join(format!("module{position}.o"));
            let depfile = ["-MD".into(), "-MF".into(), object.with_extension("d").into()];
            let flags = lua.iter().cloned().chain(depfile).chain(flags.iter().map(OsString::from)).collect();
            units.push(Unit { source: source.clone(), flags, object, is_module: true });
        }
        Ok(units)
    }

    fn shared_units(&self, work: &Path) -> Vec<Unit> {
        let unit = |source: PathBuf, flags: &[&str]| {
            let flags = flags.iter().map(OsString::from).collect();
            Unit { object: source.with_extension("o"), source, flags, is_module: false }
        };
        let (system, ours): (_, &[_]) = match self.platform.system {
            LuaSystem::StaticLinux => ("-DLUA_USE_LINUX", &["ingrain_fs.c", "no_dlopen.c"]),
            LuaSystem::Linux | LuaSystem::OtherUnix => ("-DLUA_USE_LINUX", &["ingrain_fs.c"]),
            LuaSystem::Windows => ("-DLUA_BUILD_AS_DLL", &["ingrain_fs.c"]),
            LuaSystem::MacOs => ("-DLUA_USE_MACOSX", &["ingrain_fs.c"]),
        };
        let zstd = sources::has_zstd().then(|| unit(work.join("ingrain_zstd.c"), &SMALL_ZSTD));
        let lua = sources::LUA.iter().map(|(name, _)| name).filter(|name| name.ends_with(".c"));
        let lua = lua.map(|name| unit(work.join("lua").join(name), &[system, "-DLUA_COMPAT_5_3"]));
        zstd.into_iter().chain(ours.iter().map(|name| unit(work.join(name), &[HIDDEN]))).chain(lua).collect()
    }

    /// Stops at the first failure.
    fn compile(&self, units: &[Unit], bar: &ProgressBar) -> Result<()> {
        threads::share(units.iter(), threads::available(units.len()), |units| {
            for unit in units {
                self.compile_one(unit, bar)?;
            }
            Ok(())
        })
    }

    fn compile_one(&self, unit: &Unit, bar: &ProgressBar) -> Result<()> {
        let mut arguments: Vec<OsString> = COMPILE_FLAGS.map(OsString::from).into();
        arguments.extend(unit.flags.iter().cloned());
        arguments.extend(["-c".into(), as_argument(&unit.source), "-o".into(), unit.object.clone().into()]);
        let outcome = self.compiler.run(&arguments)?;
        // Warnings about our sources or Lua's are nothing that the user could act on.
        if unit.is_module || !outcome.succeeded {
            show(&outcome.messages, bar);
        }
        let source = if unit.is_module { &unit.source } else { Path::new("the launcher") };
        let (compiler, target) = (self.compiler.name(), &self.platform.target);
        ensure!(outcome.succeeded, "{}: {compiler} cannot compile it for {target}", source.display());
        bar.inc(1);
        Ok(())
    }

    fn check_machine(&self, object: &Path) -> Result<()> {
        let (compiler, target) = (self.compiler.name(), &self.platform.target);
        ensure!(object.exists(), "{compiler} wrote no object; --cc takes a C compiler with GCC's flags");
        // With LTO the object is bitcode, and names no machine that ingrain can read.
        match Target::like(object).ok().and_then(|targets| targets.into_iter().next()) {
            Some(own) if !own.has_machine_of(target) => {
                let kind = own.description();
                bail!("{compiler} compiles for {own} ({kind}), and not for {target}; make --cc and --target agree")
            }
            _ => Ok(()),
        }
    }

    fn link<'a>(&self, work: &Path, units: impl Iterator<Item = &'a Unit>, bar: &ProgressBar) -> Result<Vec<u8>> {
        // Windows compilers would add the extension.
        let output = work.join("launcher.exe");
        let mut arguments = vec!["-o".into(), output.clone().into(), work.join("scripts.o").into()];
        arguments.extend(units.map(|unit| OsString::from(&unit.object)));
        arguments.extend(self.modules.objects.iter().map(|path| as_argument(path)));
        arguments.extend(self.modules.link_flags.iter().map(OsString::from));
        // A C module that is loaded takes Lua's functions from the program.
        let flags: &[&str] = match self.platform.system {
            LuaSystem::StaticLinux => &["-s", "-Wl,--gc-sections", "-static", "-lm"],
            LuaSystem::Linux => &["-s", "-Wl,--gc-sections", "-rdynamic", "-lm", "-ldl"],
            LuaSystem::OtherUnix => &["-s", "-rdynamic", "-lm"],
            // Each linker has its own flag to leave the time out.
            LuaSystem::Windows if self.compiler.is_zig() => &["-s", "-Wl,--gc-sections", "-Wl,/Brepro"],
            LuaSystem::Windows => &["-s", "-Wl,--gc-sections,--no-insert-timestamp"],
            LuaSystem::MacOs => &["-Wl,-x,-dead_strip,-headerpad,0x400", "-rdynamic"],
        };
        arguments.extend(flags.iter().map(OsString::from));
        // Other systems have sockets in their C library. A DLL that nothing calls is not imported.
        if self.platform.system == LuaSystem::Windows && !self.modules.is_empty() {
            arguments.push("-lws2_32".into());
        }
        if self.modules.has_cxx() {
            let has_llvms = self.compiler.is_zig() || self.platform.system == LuaSystem::MacOs;
            arguments.push(if has_llvms { "-lc++" } else { "-lstdc++" }.into());
        }
        bar.set_message("linking");
        let outcome = self.compiler.run(&arguments)?;
        if outcome.succeeded {
            return read_file(&output);
        }
        show(&outcome.messages, bar);
        let is_missing = |function: &str| {
            let mut lines = outcome.messages.lines().filter(|line| line.contains("undefined"));
            lines.any(|line| line.trim_end_matches(['\'', '"']).ends_with(function))
        };
        match self.modules.functions().find(|(_, function)| is_missing(function)) {
            Some((name, function)) => bail!("--module {name}: none of its files defines {function}"),
            None => {
                let hint = "; a module's objects must be compiled for Lua 5.4, and for this target's C library";
                let hint = if self.modules.objects.is_empty() { "" } else { hint };
                bail!("{} cannot link the launcher for {}{hint}", self.compiler.name(), self.platform.target)
            }
        }
    }
}

/// A compiler would take a path that starts with `@` for a file of arguments.
fn as_argument(path: &Path) -> OsString {
    if path.to_string_lossy().starts_with('@') { Path::new(".").join(path).into() } else { path.into() }
}

/// What the modules include, but for Lua's headers.
fn headers_of(units: &[Unit], work: &Path) -> Result<Vec<PathBuf>> {
    let mut headers = Vec::new();
    for unit in units.iter().filter(|unit| unit.is_module) {
        let rule = read_file(&unit.object.with_extension("d")).context("the compiler ignores -MD")?;
        headers.extend(depfile::prerequisites(&String::from_utf8_lossy(&rule)));
    }
    // A compiler may spell the folder's path in its own way.
    let name = work.file_name().unwrap_or_default();
    headers.retain(|header| header.iter().all(|part| part != name));
    headers.sort();
    headers.dedup();
    Ok(headers)
}

fn show(messages: &str, bar: &ProgressBar) {
    let print = || messages.lines().try_for_each(|line| writeln!(io::stderr(), "{}", printable(line)));
    let _nowhere_to_report_it = bar.suspend(print);
}
