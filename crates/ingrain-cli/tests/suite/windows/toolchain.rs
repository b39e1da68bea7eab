//! The ways to link a Windows program. Only x86-64 runs here; the others are linked and inspected.

use crate::support::Scratch;

#[derive(Clone, Copy, PartialEq)]
pub enum Linker {
    Bfd,
    LldMinGw,
    LldLink,
}

#[derive(Clone, Copy)]
pub struct Toolchain {
    pub arch: &'static str,
    pub linker: Linker,
}

pub const BFD: Toolchain = Toolchain { arch: "x86_64", linker: Linker::Bfd };
pub const LLD_LINK: Toolchain = Toolchain { arch: "x86_64", linker: Linker::LldLink };
pub const RUN: [Toolchain; 3] = [BFD, Toolchain { arch: "x86_64", linker: Linker::LldMinGw }, LLD_LINK];
pub const LINKED: [Toolchain; 5] = [
    Toolchain { arch: "i686", linker: Linker::Bfd },
    Toolchain { arch: "i686", linker: Linker::LldMinGw },
    Toolchain { arch: "i686", linker: Linker::LldLink },
    Toolchain { arch: "aarch64", linker: Linker::LldMinGw },
    Toolchain { arch: "aarch64", linker: Linker::LldLink },
];

/// The functions of kernel32.dll that the test programs call, with their numbers of arguments.
const KERNEL32: [(&str, usize); 5] =
    [("GetStdHandle", 1), ("WriteFile", 5), ("ExitProcess", 1), ("FindResourceA", 3), ("SizeofResource", 2)];

impl Toolchain {
    pub fn name(self) -> String {
        format!("{}_{}", self.arch, self.pick(["bfd", "lld_mingw", "lld_link"]))
    }

    pub fn triple(self) -> String {
        format!("{}-pc-windows-{}", self.arch, self.pick(["gnu", "gnu", "msvc"]))
    }

    /// Of three things, the one for this linker.
    pub fn pick<T: Copy>(self, choices: [T; 3]) -> T {
        choices[self.linker as usize]
    }

    pub fn embed(self, dir: &Scratch, arguments: &str) {
        dir.sh(&format!("ingrain embed --target {} {arguments}", self.triple()));
    }

    /// Compiles `main.c` to `main.o`, and makes `kernel32.lib`.
    pub fn compile(self, dir: &Scratch, flags: &str) {
        let is_32 = self.arch == "i686";
        let decorate = |(name, count)| if is_32 { format!("{name}@{}\n", 4 * count) } else { format!("{name}\n") };
        dir.write("kernel32.def", format!("LIBRARY kernel32.dll\nEXPORTS\n{}", KERNEL32.map(decorate).concat()));
        let machine = self.by_arch(["i386:x86-64", "i386", "arm64"]);
        dir.sh(&format!(
            "llvm-dlltool-19 -k -m {machine} -d kernel32.def -l kernel32.lib
             clang-19 --target={} -ffreestanding -O1 -Wall -Werror {flags} -c main.c -o main.o",
            self.triple()
        ));
    }

    /// The command that links `inputs` as the program or DLL `output`, dropping what is unused.
    pub fn link(self, inputs: &str, output: &str) -> String {
        let is_dll = output.ends_with(".dll");
        let emulation = self.by_arch(["i386pep", "i386pe", "arm64pe"]);
        let (entry, safe) = if self.arch == "i686" { ("_start", "/safeseh") } else { ("start", "") };
        if self.linker == Linker::LldLink {
            let kind = if is_dll { "/dll /noentry" } else { "/entry:start /subsystem:console" };
            return format!("lld-link-19 /WX /nodefaultlib /opt:ref {safe} {kind} {inputs} /out:{output}");
        }
        let (program, no_entry) = match self.linker {
            Linker::Bfd => (format!("{}-w64-mingw32-ld --fatal-warnings", self.arch), "-e 0"),
            _ => ("ld.lld-19 -Xlink=-WX".to_owned(), "-Xlink=-noentry --entry="),
        };
        let library = format!("-shared {no_entry} --out-implib {output}.a");
        let kind = if is_dll { library } else { format!("-e {entry}") };
        format!("{program} -m {emulation} --gc-sections {kind} {inputs} -o {output}")
    }

    /// Makes `app.exe`, which prints the named resources of `data.h` one after another.
    pub fn link_printer(self, dir: &Scratch, names: &[&str], flags: &str, inputs: &str) {
        let prints: String = names.iter().map(|name| format!("    print({name}, {name}_size);\n")).collect();
        dir.write("main.c", include_str!("print.c").replace("    /* resources */\n", &prints));
        self.compile(dir, &format!("-DALIGN=16 -Wno-macro-redefined -Wno-unused-function {flags}"));
        dir.sh(&self.link(&format!("main.o {inputs} kernel32.lib"), "app.exe"));
    }

    fn by_arch(self, choices: [&'static str; 3]) -> &'static str {
        choices[["x86_64", "i686", "aarch64"].iter().position(|arch| *arch == self.arch).unwrap()]
    }
}
