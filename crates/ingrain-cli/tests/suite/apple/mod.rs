//! Mach-O: linked by lld and by Apple's ld64, and run under Unicorn.

mod inject;
mod objects;
mod signature;
mod update;

use crate::support::{Scratch, Suite, noise};

pub fn register(suite: &mut Suite) {
    objects::register(suite);
    update::register(suite);
    inject::register(suite);
    signature::register(suite);
}

/// What the names of Apple's own tools start with.
const CCTOOLS: &str = "arm64-apple-darwin20.0.0";
const NEEDS: &str = "host:linux clang-19 ld64.lld-19 llvm-nm-19 llvm-objcopy-19 llvm-objdump-19 llvm-strip-19 \
    arm64-apple-darwin20.0.0-ld arm64-apple-darwin20.0.0-codesign_allocate arm64-apple-darwin20.0.0-lipo \
    arm64-apple-darwin20.0.0-strip sigtool-codesign python:unicorn python:lief";

const BOTH_TARGETS: &str = "--target x86_64-apple-macos11 --target arm64-apple-macos11";

/// One way to build a program.
#[derive(Clone, Copy)]
struct Toolchain {
    arch: &'static str,
    linker: &'static str,
}

const LLD_ARM: Toolchain = Toolchain { arch: "arm64", linker: "lld" };
const LLD_X86: Toolchain = Toolchain { arch: "x86_64", linker: "lld" };
const LD64_ARM: Toolchain = Toolchain { arch: "arm64", linker: "ld64" };
const LD64_X86: Toolchain = Toolchain { arch: "x86_64", linker: "ld64" };
const ALL: &[Toolchain] = &[LLD_ARM, LLD_X86, LD64_ARM, LD64_X86];
/// Both machines and both linkers, for what does not depend on their pairing.
const CROSSED: &[Toolchain] = &[LLD_X86, LD64_ARM];

/// Adds each function as a case for each toolchain.
macro_rules! matrix {
    ($suite:expr, $toolchains:expr => $($case:ident),+ $(,)?) => {
        for &toolchain in $toolchains {
            $(
                let name = format!("{}::{}::{}_{}", module_path!(), stringify!($case), toolchain.linker, toolchain.arch);
                $suite.add(&name, super::NEEDS, move |dir| $case(dir, toolchain));
            )+
        }
    };
}
use matrix;

impl Toolchain {
    fn target(self) -> String {
        format!("{}-apple-macos11", self.arch)
    }

    /// Runs `ingrain embed` or `ingrain pack` for this machine.
    fn ingrain(self, dir: &Scratch, arguments: &str) {
        dir.sh(&format!("ingrain {arguments} --target {}", self.target()));
    }

    /// Makes `main.o`, whose `main` runs `body` and can use all the headers in the folder.
    fn compile(self, dir: &Scratch, body: &str) {
        compile(dir, &self.target(), body);
    }

    fn link(self, dir: &Scratch, arguments: &str) {
        self.link_for(dir, "macos 11.0 11.0", arguments);
    }

    fn link_for(self, dir: &Scratch, platform: &str, arguments: &str) {
        let linker = if self.linker == "lld" { "ld64.lld-19".into() } else { format!("{CCTOOLS}-ld -Z") };
        let (arch, sdk) = (self.arch, support_file(""));
        dir.sh(&format!(
            "{linker} -fatal_warnings -arch {arch} -platform_version {platform} -L{sdk} -lSystem {arguments}"
        ));
    }
}

fn compile(dir: &Scratch, target: &str, body: &str) {
    let headers = dir.snapshot().into_keys().filter_map(|name| name.into_string().ok());
    let includes: String =
        headers.filter(|name| name.ends_with(".h")).map(|name| format!("#include \"{name}\"\n")).collect();
    let main = include_str!("main.c").replace("/* headers */", &includes).replace("/* body */", &format!("{body};"));
    dir.write("main.c", main);
    let flags = "-O1 -Wall -Werror -ffreestanding -nostdlibinc -fno-stack-protector";
    dir.sh(&format!("clang-19 --target={target} {flags} -include {} -c main.c", support_file("prelude.h")));
}

/// The path of a file beside this one, quoted for the shell.
fn support_file(name: &str) -> String {
    format!("'{}/tests/suite/apple/{name}'", env!("CARGO_MANIFEST_DIR"))
}

/// Checks that the program, followed by any libraries that it needs, can be signed, prints these files and returns 0.
#[track_caller]
fn assert_prints(dir: &Scratch, program: &str, files: &str) {
    program.split_whitespace().for_each(|file| assert_can_be_signed(dir, file));
    let printed = dir.with_lief(&format!("apple/run.py {program}"));
    let expected: Vec<u8> = files.split_whitespace().flat_map(|name| dir.read(name)).collect();
    assert!(printed == expected, "{program} printed {} bytes, not the {} of {files}", printed.len(), expected.len());
}

/// Lets LIEF, LLVM, Apple's `codesign_allocate` and `check.py` judge a changed program, and returns what
/// the last says of it.
#[track_caller]
pub fn judge(dir: &Scratch, program: &str) -> String {
    assert_can_be_signed(dir, program);
    let tables = "--private-headers --syms --rebase --bind --lazy-bind --exports-trie --chained-fixups";
    dir.sh(&format!("llvm-objdump-19 --macho {tables} {program}"));
    String::from_utf8(dir.with_lief(&format!("apple/check.py {program}"))).unwrap()
}

/// `codesign` runs this to make room for a signature. It refuses a file whose tables are out of order.
#[track_caller]
fn assert_can_be_signed(dir: &Scratch, program: &str) {
    dir.sh(&format!(
        "archs=$({CCTOOLS}-lipo -archs {program})
         {CCTOOLS}-codesign_allocate -i {program} $(printf -- '-a %s 65536 ' $archs) -o allocated"
    ));
}

/// Checks that a program still works after LLVM's `strip` and after Apple's, which refuses a
/// `__LINKEDIT` that is out of order.
#[track_caller]
fn assert_survives_strip(dir: &Scratch, program: &str, files: &str) {
    dir.sh(&format!("llvm-strip-19 {program} -o llvm-stripped"));
    // It says that it breaks the signature, and this port of it that it makes another.
    dir.sh(&format!(
        "{CCTOOLS}-strip {program} -o stripped 2>&1 | sed -E '/(fake|invalidate the code) signature/d' >&2"
    ));
    assert_prints(dir, "llvm-stripped", files);
    assert_prints(dir, "stripped", files);
}

/// The position of the first load command of this kind.
fn find_command(program: &[u8], kind: u32) -> usize {
    let mut commands = std::iter::successors(Some(32), |&at| Some(at + word(program, at + 4) as usize));
    commands.find(|&at| word(program, at) == kind).unwrap()
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())
}

/// Writes files of noise, each with contents of its own.
fn write_noise(dir: &Scratch, files: &[(&str, usize)]) {
    for &(name, len) in files {
        let seed = name.bytes().fold(len as u64, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
        dir.write(name, noise(seed, len));
    }
}

/// Whether `file` holds the start, the middle or the end of `part`.
fn holds_any_of(dir: &Scratch, file: &str, part: &str) -> bool {
    let (file, part) = (dir.read(file), dir.read(part));
    let samples = [0, part.len() / 2, part.len() - 16].map(|at| &part[at..at + 16]);
    file.windows(16).any(|window| samples.contains(&window))
}
