//! Reads a triple: `MACHINE[-VENDOR]-SYSTEM[-ENVIRONMENT]`.
//!
//! Toolchains disagree on which words they leave out, so words are recognised by their spelling and not
//! by their position. A vendor can be anything, and any word can end in a version.

use std::str::FromStr;

use object::{elf, macho};

use super::table::{ARCHES, Arch, WASM32};
use super::{Coff, Elf, Format, MachO, Target, abi};
use crate::base::error::{Error, Result, fail};
use crate::model::target::advice::TargetAdvice;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// A system whose loader maps ELF images.
    Hosted,
    /// No system, or one that is linked with the program. Any other system outranks it.
    Bare,
    Windows,
    Apple(macho::Platform),
    Wasm,
    /// An ABI whose objects differ from its machine's usual ones, and is not in the table.
    OtherAbi,
    /// A C library or an ABI, which matters little or not at all to data.
    Environment,
}

const WORDS: [(Meaning, &str); 12] = [
    (
        Meaning::Hosted,
        "linux freebsd netbsd openbsd dragonfly solaris illumos haiku hurd fuchsia redox nto serenity helenos hermit \
         managarm motor lynxos l4re teeos trusty sgx switch",
    ),
    (
        Meaning::Bare,
        "none elf eabi eabihf freestanding espidf nuttx rtems vxworks zephyr solid_asp3 xous zkvm psp psx vita 3ds v5",
    ),
    (Meaning::Windows, "windows win32 mingw32 mingw64 cygwin msys uefi"),
    (Meaning::Apple(macho::PLATFORM_MACOS), "darwin macos macosx"),
    (Meaning::Apple(macho::PLATFORM_IOS), "ios"),
    (Meaning::Apple(macho::PLATFORM_MACCATALYST), "maccatalyst"),
    (Meaning::Apple(macho::PLATFORM_TVOS), "tvos"),
    (Meaning::Apple(macho::PLATFORM_WATCHOS), "watchos"),
    (Meaning::Apple(macho::PLATFORM_XROS), "visionos xros"),
    (Meaning::Wasm, "wasi wasip emscripten"),
    (Meaning::OtherAbi, "gnu_ilp32 gnuilp32 gnuabin32 muslabin32"),
    (
        Meaning::Environment,
        "unknown gnu gnueabi gnueabihf gnuabi64 gnuspe gnuasan gnullvm gnux32 gnusf gnuf32 gnuf64 musl musleabi \
         musleabihf muslabi64 muslspe muslx32 muslsf muslf32 uclibc uclibceabi uclibceabihf android androideabi ohos \
         ohoseabi mlibc newlibeabihf qnx qnx710_iosock msvc itanium cygnus sim simulator macabi threads spe softfloat \
         ilp32 ilp32f ilp32d ilp32e lp64 lp64f lp64d lp64e",
    ),
];

/// The least similarity to a known word, from 0 to 1, at which an unknown one counts as a typo.
const TYPO_SIMILARITY: f64 = 0.6;
/// Stricter, since the names of different machines are often alike.
const MACHINE_TYPO_SIMILARITY: f64 = 0.75;

struct Word<'a> {
    name: &'static str,
    meaning: Meaning,
    version: &'a str,
}

fn known_words() -> impl Iterator<Item = (Meaning, &'static str)> {
    WORDS.iter().flat_map(|(meaning, names)| names.split(' ').map(|name| (*meaning, name)))
}

impl<'a> Word<'a> {
    /// The longest known word that `text` starts with, if only a version follows. zig puts a dot
    /// before its versions, and may give a range or a name there.
    fn parse(text: &'a str) -> Option<Self> {
        let is_version = |rest: &str| rest.starts_with('.') || rest.chars().all(|c| c.is_ascii_digit() || c == '.');
        known_words()
            .filter_map(|(meaning, name)| Some(Self { name, meaning, version: text.strip_prefix(name)? }))
            .filter(|word| is_version(word.version))
            .max_by_key(|word| word.name.len())
    }

    /// `X.Y.Z` as Mach-O packs it.
    fn packed_version(&self) -> Option<u32> {
        let lowest = self.version.trim_start_matches('.').split("...").next()?;
        let mut parts = lowest.split('.').chain(["0"; 2]);
        let major: u16 = parts.next()?.parse().ok()?;
        let minor: u8 = parts.next()?.parse().ok()?;
        let patch: u8 = parts.next()?.parse().ok()?;
        Some(u32::from(major) << 16 | u32::from(minor) << 8 | u32::from(patch))
    }
}

struct Triple<'a> {
    machine: &'a str,
    words: Vec<Word<'a>>,
}

impl<'a> Triple<'a> {
    fn split(text: &'a str) -> Option<Self> {
        let mut parts = text.split('-');
        let machine = parts.next()?;
        let mut words = Vec::new();
        for (at, part) in parts.enumerate() {
            match Word::parse(part) {
                Some(word) => words.push(word),
                // An unknown second word is a vendor, unless it is the `64` of `x86-64`.
                None if at == 0 && text.matches('-').count() > 1 && !part.starts_with(|c: char| c.is_ascii_digit()) => {
                }
                None => return None,
            }
        }
        Some(Self { machine, words })
    }

    fn has(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.name == name)
    }

    fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    fn arch(&self) -> Option<&'static Arch> {
        let machine =
            if self.machine == "x86_64" && self.has_any(&["gnux32", "muslx32"]) { "x32" } else { self.machine };
        let is_other_abi = self.words.iter().any(|word| word.meaning == Meaning::OtherAbi);
        ARCHES.iter().find(|arch| arch.is_named(machine)).filter(|_| !is_other_abi)
    }

    fn format(&self, arch: &Arch) -> Option<Format> {
        let mut systems =
            self.words.iter().filter(|word| !matches!(word.meaning, Meaning::Bare | Meaning::Environment));
        let system = systems.next();
        if systems.next().is_some() {
            return None;
        }
        let is_bare = self.words.iter().any(|word| word.meaning == Meaning::Bare);
        match (system.map(|word| word.meaning), system) {
            (None | Some(Meaning::Wasm | Meaning::Hosted), _) if arch.is_named(WASM32) => Some(Format::Wasm),
            (Some(Meaning::Hosted), _) => self.elf(arch.elf?, true),
            (None, _) if is_bare => self.elf(arch.elf?, false),
            (Some(Meaning::Windows), _) if !self.has("elf") => {
                let gnu = self.has_any(&["gnu", "gnullvm", "mingw32", "mingw64", "cygwin", "cygnus", "msys"]);
                Some(Format::Coff(Coff { gnu, ..arch.coff? }))
            }
            (Some(Meaning::Apple(platform)), Some(word)) => self.apple(arch.macho?, platform, word),
            _ => None,
        }
    }

    fn elf(&self, row: Elf, hosted: bool) -> Option<Format> {
        let os_abi = if self.has("freebsd") { elf::ELFOSABI_FREEBSD } else { row.os_abi };
        // GCC for firmware writes no stack note.
        let stack_note = hosted || row.bare_stack_note;
        let small_notes = self.has_any(&["freebsd", "netbsd", "openbsd", "dragonfly"]);
        let abi = Elf { hosted, stack_note, small_notes, os_abi, ..row };
        Some(Format::Elf(Elf { flags: abi::elf_flags(&abi, self.machine, |word| self.has(word))?, ..abi }))
    }

    fn apple(&self, row: MachO, device: macho::Platform, system: &Word) -> Option<Format> {
        let platform = if self.has("macabi") {
            macho::PLATFORM_MACCATALYST
        } else if self.has_any(&["sim", "simulator"]) {
            abi::simulator_of(device)?
        } else {
            row.unmarked_platform(device)
        };
        // The number after `darwin` is the kernel's version, not that of macOS.
        let has_version = !system.version.is_empty() && system.name != "darwin";
        let version = if has_version { Some(system.packed_version()?) } else { None };
        Some(Format::MachO(row.on(platform, version)))
    }
}

fn parse(text: &str) -> Option<Target> {
    let lower = text.to_ascii_lowercase();
    let triple = Triple::split(&lower)?;
    let arch = triple.arch()?;
    Some(Target { name: text.to_owned(), is_64: arch.is_64, endian: arch.endian, format: triple.format(arch)? })
}

fn nearest<'a>(text: &str, candidates: impl Iterator<Item = &'a str>, least: f64) -> Option<&'a str> {
    let scored = candidates.map(|candidate| (strsim::normalized_damerau_levenshtein(text, candidate), candidate));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|(score, _)| *score >= least).map(|(_, candidate)| candidate)
}

/// The triple with its typos corrected. Failing that, if the machine is known, a listed triple for it.
fn suggest(text: &str) -> Option<String> {
    let text = &text.to_ascii_lowercase().replace("x86-64", "x86_64");
    let mut parts: Vec<_> = text.split('-').collect();
    let arch_named = |name: &str| ARCHES.iter().find(|arch| arch.is_named(name));
    if arch_named(parts[0]).is_none() {
        // A machine of another width is not a typo.
        let is_other_width = |name: &str| name != parts[0] && name.replace("64", "32") == parts[0].replace("64", "32");
        let names =
            ARCHES.iter().flat_map(|arch| arch.names).filter(|name| !name.ends_with('*') && !is_other_width(name));
        parts[0] = nearest(parts[0], names.copied(), MACHINE_TYPO_SIMILARITY)?;
    }
    for part in parts[1..].iter_mut().filter(|part| Word::parse(part).is_none()) {
        *part = nearest(part, known_words().map(|(_, name)| name), TYPO_SIMILARITY).unwrap_or(part);
    }
    let corrected = parts.join("-");
    if parse(&corrected).is_some() {
        return Some(corrected);
    }
    // A full triple with no typo is what the user meant, and objects for a similar one would not link.
    if parts.len() > 2 {
        return None;
    }
    nearest(&corrected, arch_named(parts[0])?.listed.split(' '), 0.0).map(str::to_owned)
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "native" {
            return Self::host();
        }
        if let Some(target) = parse(text) {
            return Ok(target);
        }
        let guess = suggest(text).map(|near| format!("; did you mean '{near}'?")).unwrap_or_default();
        fail!(Usage, advice: TargetAdvice::PickKnownTarget, "unknown target '{text}'{guess}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format(triple: &str) -> Format {
        triple.parse::<Target>().unwrap().format
    }

    #[test]
    fn every_listed_triple_parses_to_its_own_row() {
        for arch in ARCHES {
            for triple in arch.listed.split(' ') {
                assert!(parse(triple).is_some(), "{triple}");
                assert_eq!(Triple::split(triple).unwrap().arch().unwrap().names, arch.names, "{triple}");
            }
        }
    }

    #[test]
    fn each_toolchains_spelling_gives_the_same_target() {
        let groups = [
            "x86_64-unknown-linux-gnu x86_64-linux-gnu x86_64-linux x86_64-alpine-linux-musl x86_64-linux-gnu.2.28 \
             x86_64-linux.5.10...6.1-gnu amd64-pc-linux x86_64-unknown-linux-none x86_64-redhat-linux",
            "aarch64-linux-android aarch64-linux-android21 aarch64-none-linux-gnu arm64-linux",
            "arm-linux-gnueabihf arm-none-linux-gnueabihf armv7a-linux-androideabi24 armv7l-linux-musleabihf",
            "thumbv7em-none-eabihf arm-none-eabi thumb-freestanding-eabihf thumbv8m.main-none-eabi arm-zephyr-eabi",
            "x86_64-pc-windows-gnu x86_64-w64-mingw32 x86_64-windows-gnu x86_64-w64-windows-gnu x86_64-pc-cygwin",
            "i686-pc-windows-msvc x86-windows-msvc i386-pc-win32 i686-pc-windows-msvc19.33.0 i686-unknown-uefi",
            "aarch64-apple-darwin arm64-apple-macos11 arm64-apple-darwin23.4.0 aarch64-macos-none aarch64-macos.11.0",
            "aarch64-apple-ios-sim arm64-apple-ios-simulator aarch64-ios-simulator",
            "x86_64-apple-ios x86_64-apple-ios7.0-simulator",
            "riscv64gc-unknown-linux-gnu riscv64-linux-gnu riscv64a23-unknown-linux-gnu",
            "riscv32imafc-unknown-none-elf riscv32-unknown-elf-ilp32f",
            "riscv32imc-unknown-none-elf riscv32-esp-elf riscv32-freestanding-none",
            "wasm32-wasi wasm32-wasip1-threads wasm32-unknown-unknown wasm32-freestanding wasm32 wasm32v1-none",
        ];
        let mut seen = Vec::new();
        for group in groups {
            let first = format(group.split(' ').next().unwrap());
            group.split(' ').for_each(|triple| assert_eq!(format(triple), first, "{triple}"));
            assert!(!seen.contains(&first), "{group}");
            seen.push(first);
        }
    }

    #[test]
    fn a_typo_gets_a_suggestion_and_another_machine_gets_none() {
        let cases = [
            ("x86-64-linux-gnu", Some("x86_64-linux-gnu")),
            ("aarch46-linux-gnu", Some("aarch64-linux-gnu")),
            ("x86_64-pc-windows-mscv", Some("x86_64-pc-windows-msvc")),
            ("x86_64-windws-gnu", Some("x86_64-windows-gnu")),
            ("arm64-apple-darwn", Some("arm64-apple-darwin")),
            ("s390x", Some("s390x-unknown-linux-gnu")),
            ("avr-none", None),
            ("loongarch32-unknown-none", None),
            ("powerpc64-ibm-aix", None),
            ("wasm64-unknown-unknown", None),
            ("aarch64-unknown-linux-gnu_ilp32", None),
            ("i686-apple-darwin", None),
            ("", None),
        ];
        for (text, suggestion) in cases {
            assert!(parse(text).is_none(), "{text}");
            assert_eq!(suggest(text).as_deref(), suggestion, "{text}");
        }
    }
}
