//! The program that is to be wrapped, and what is refused.

use std::fs::{self, File, Metadata};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use ingrain::toolkit::Cannot;
use ingrain::{Input, Result, fail};

use super::advice::WrapAdvice;
use super::binary::{Binary, Elf, Pe};
use super::disk::{Disk, name_of};

pub struct Program {
    pub source: PathBuf,
    pub kind: Kind,
}

pub enum Kind {
    Linux(Elf),
    Windows(Pe),
}

impl Program {
    pub fn read(input: &Input, disk: &Disk) -> Result<Self> {
        let (source, typed) = (disk.locate(&input.path)?, input.path.display());
        if let (false, true, Ok(found)) = (source.exists(), disk.is_this_machine(), which::which(&source)) {
            fail!(NotFound, "{typed}: there is no such file here; give its path, as {}", found.display());
        }
        let metadata = fs::metadata(&source).cannot("read", &source)?;
        if !metadata.is_file() {
            fail!(Input, "{typed}: is not a file; name the program first, and its folders after it");
        } else if is_setuid(&metadata) {
            fail!(Unsupported, "{typed}: is setuid or setgid, and a wrapped program cannot take those rights");
        } else if has_capabilities(&source) {
            fail!(Unsupported, "{typed}: has file capabilities, and a wrapped program cannot take those rights");
        }
        let kind = match Binary::read(&source)? {
            Binary::Elf(Elf { is_library: true, .. }) | Binary::Pe(Pe { is_library: true, .. }) => {
                fail!(Unsupported, "{typed}: is a library, and not a program")
            }
            Binary::Elf(elf) if elf.is_for_linux && elf.interpreter.as_deref().is_none_or(is_linux_loader) => {
                Kind::Linux(elf)
            }
            Binary::Elf(_) => fail!(Unsupported, "{typed}: is not for Linux with glibc or musl"),
            Binary::Pe(pe) => Kind::Windows(pe),
            Binary::MachO => {
                let reason = "macOS runs only signed code from files of its own, for which it has app bundles";
                fail!(Unsupported, "{typed}: is a Mach-O program, which cannot be wrapped: {reason}")
            }
            Binary::Other => match interpreter_of_script(&source) {
                Some(interpreter) => {
                    let advice = WrapAdvice::WrapInterpreter { interpreter, script: typed.to_string() };
                    fail!(Unsupported, advice: advice, "{typed}: is a script")
                }
                None => fail!(Unsupported, "{typed}: is not a Linux or Windows program"),
            },
        };
        Ok(Self { source, kind })
    }

    pub fn is_for_windows(&self) -> bool {
        matches!(self.kind, Kind::Windows(_))
    }

    /// What kind of program it is, if its calls cannot be intercepted.
    pub fn why_unpacked(&self) -> Option<&'static str> {
        match &self.kind {
            Kind::Windows(_) => Some("a Windows program"),
            Kind::Linux(elf) if elf.is_go => Some("a Go program"),
            Kind::Linux(elf) => elf.interpreter.is_none().then_some("a static program"),
        }
    }
}

fn is_linux_loader(path: &str) -> bool {
    ["ld-linux", "ld-musl", "ld64.so", "ld.so.1"].iter().any(|start| name_of(path).starts_with(start))
}

fn interpreter_of_script(path: &Path) -> Option<String> {
    let line = BufReader::new(File::open(path).ok()?.take(256)).lines().next()?.ok()?;
    let mut words = line.strip_prefix("#!")?.split_whitespace();
    let first = words.next()?;
    let named = words.find(|word| !word.starts_with('-')).filter(|_| name_of(first) == "env");
    Some(named.map_or(first.to_owned(), |name| format!("\"$(command -v {name})\"")))
}

#[cfg(target_os = "linux")]
fn has_capabilities(path: &Path) -> bool {
    let Ok(path) = std::ffi::CString::new(path.as_os_str().as_encoded_bytes()) else { return false };
    // SAFETY: both texts end in a NUL, and with a size of 0 nothing is written.
    unsafe { libc::getxattr(path.as_ptr(), c"security.capability".as_ptr(), std::ptr::null_mut(), 0) > 0 }
}

#[cfg(not(target_os = "linux"))]
fn has_capabilities(_: &Path) -> bool {
    false
}

pub fn is_setuid(metadata: &Metadata) -> bool {
    mode(metadata).is_some_and(|mode| mode & 0o4000 != 0 || mode & 0o2010 == 0o2010)
}

#[cfg(unix)]
pub fn mode(metadata: &Metadata) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(metadata))
}

/// Files have no modes here.
#[cfg(not(unix))]
pub fn mode(_: &Metadata) -> Option<u32> {
    None
}
