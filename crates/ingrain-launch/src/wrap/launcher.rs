//! The stub and the interception library for a program: built in for this machine's glibc, and otherwise compiled.

use ingrain::{Result, Target, fail};
use object::pe;

use super::binary::Binary;
use super::program::{Kind, Program};
use super::recipe::{self, MACHINES, OLDEST_GLIBC};
use super::search::musl_machine;
use crate::cache::Cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::recipe::{Observer, Recipe};

/// Both are empty unless this crate was built for Linux on one of [`MACHINES`].
const STUB: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/wrap-stub"));
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/wrap-library"));

pub struct Launcher {
    pub stub: Vec<u8>,
    /// Only for a dynamic Linux program.
    pub library: Option<Vec<u8>>,
}

impl Launcher {
    pub fn for_program(program: &Program, cc: Option<&str>, observer: Observer) -> Result<Self> {
        let name = program.source.display();
        if ingrain_runtime::sources::text("ingrain_zstd.c").is_none() {
            fail!(Unsupported, "this ingrain was built with the system's libzstd, and so has no decoder for a stub");
        }
        let compile = |platform: Platform, recipe: &dyn Fn(&Compiler) -> Recipe<'static>| {
            let cache = Cache::open()?;
            let compiler = Compiler::choose(cc, platform, true, &cache)?;
            recipe(&compiler).build(&compiler, &cache, observer)
        };
        let elf = match &program.kind {
            Kind::Linux(elf) => elf,
            Kind::Windows(pe) => {
                let Some(platform) = windows_platform(pe.machine)? else {
                    fail!(Unsupported, "{name}: is for a machine that Windows no longer runs on")
                };
                return Ok(Self { stub: compile(platform, &recipe::unpacking_stub)?, library: None });
            }
        };

        let like = Target::like(&program.source)?.remove(0).to_string();
        let machine = MACHINES.into_iter().find(|machine| elf.machine.0 && !elf.machine.1 && like.starts_with(machine));
        let (Some(machine), interpreter) = (machine, elf.interpreter.as_deref()) else {
            if elf.interpreter.is_some() {
                fail!(Unsupported, "{name}: is for {like}; a dynamic program must be for {}", MACHINES.join(", "));
            }
            let stub = compile(Platform::of_one(&like.parse()?)?, &recipe::unpacking_stub)?;
            return Ok(Self { stub, library: None });
        };
        let is_musl = interpreter.and_then(musl_machine).is_some();
        let libc = if is_musl { "musl" } else { "gnu" };
        let mut platform = Platform::of_one(&format!("{machine}-linux-{libc}").parse()?)?;
        let version = if is_musl { String::new() } else { format!(".{}.{}", OLDEST_GLIBC.0, OLDEST_GLIBC.1) };
        platform.zig_triple = Some(format!("{machine}-linux-{libc}{version}"));

        let is_native = cc.is_none() && machine == std::env::consts::ARCH;
        let get = |built_in: &[u8], can_serve: bool, recipe: fn() -> Recipe<'static>| match built_in {
            [_, ..] if is_native && can_serve => Ok(built_in.to_vec()),
            _ => compile(platform.clone(), &|_| recipe()),
        };
        let library = interpreter.map(|_| get(LIBRARY, !is_musl, recipe::library)).transpose()?;
        let stub = get(STUB, true, recipe::loading_stub)?;
        if Binary::of_bytes(&stub).into_elf().is_none_or(|stub| stub.interpreter.is_some()) {
            fail!(Unsupported, "the compiler cannot link a static PIE, as the launcher must be");
        }
        Ok(Self { stub, library })
    }
}

fn windows_platform(machine: u16) -> Result<Option<Platform>> {
    let machines = [
        (pe::IMAGE_FILE_MACHINE_AMD64, "x86_64", "x86_64"),
        (pe::IMAGE_FILE_MACHINE_ARM64, "aarch64", "aarch64"),
        (pe::IMAGE_FILE_MACHINE_I386, "i686", "x86"),
    ];
    let Some((_, name, zigs_name)) = machines.iter().find(|(known, ..)| known.0 == machine) else { return Ok(None) };
    let platform = Platform::of_one(&format!("{name}-windows-gnu").parse()?)?;
    Ok(Some(Platform { zig_triple: Some(format!("{zigs_name}-windows-gnu")), ..platform }))
}
