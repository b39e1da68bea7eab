//! The ways to link `program.c`, and the foreign tools that then work on it.

use crate::support::Scratch;

pub struct Platform {
    pub name: String,
    pub needs: String,
    pub target: &'static str,
    /// The name of the linked file.
    pub program: &'static str,
    /// Links `program.o` and the data as `program`.
    link: String,
    compiler_flags: &'static str,
    /// Each takes the file that it changes as its last argument.
    pub tools: &'static [&'static str],
}

const OBJECTS: &str = "program.o docs.o site.o fixed.o resources.o";

const ELF_TOOLS: [&str; 17] = [
    "strip",
    "strip --strip-debug",
    "strip-current",
    "llvm-strip-19",
    "eu-strip",
    "objcopy",
    "objcopy --remove-section .comment",
    "objcopy --add-section .extra=fixed.h",
    "llvm-objcopy-19",
    "llvm-objcopy-19 --strip-sections",
    "patchelf --set-rpath /some/folder/that/has/a/rather/long/name",
    "patchelf-0.17 --set-rpath /another/folder/that/has/an/even/longer/name/than/that",
    "patchelf-current --set-rpath /a/third/folder/whose/name/is/the/longest/of/all/the/three/here",
    "patchelf-current --add-needed libdl.so.2",
    "patchelf --remove-rpath",
    "patchelf --add-needed libm.so.6",
    "patchelf --set-interpreter /lib64/../lib64/../lib64/ld-linux-x86-64.so.2",
];

const PE_TOOLS: [&str; 6] = [
    "x86_64-w64-mingw32-strip",
    "x86_64-w64-mingw32-strip --strip-debug",
    "x86_64-w64-mingw32-objcopy",
    "llvm-strip-19",
    "llvm-objcopy-19",
    "sh sign.sh",
];

pub fn all() -> Vec<Platform> {
    let mut platforms = Vec::new();
    for (linker, program) in [("bfd", "ld.bfd"), ("gold", "ld.gold"), ("lld", "ld.lld-19"), ("mold", "mold")] {
        // Folding makes equal payloads one.
        let fold = if linker == "bfd" { "" } else { "-Wl,--icf=all" };
        platforms.push(elf(&format!("{linker}_pie"), program, &format!("-fuse-ld={linker} -pie {fold}")));
        platforms.push(elf(&format!("{linker}_no_pie"), program, &format!("-fuse-ld={linker} -no-pie")));
    }
    platforms.push(elf("bfd_static", "links:cc,-static,-lz", "-fuse-ld=bfd -static"));
    platforms.push(elf("lld_static_pie", "ld.lld-19 links:cc,-static,-lz", "-fuse-ld=lld -static-pie"));
    platforms.push(elf("current_bfd_pie", "ld-current", "--ld-path=$(command -v ld-current) -pie"));
    platforms.push(elf("current_mold_no_pie", "mold-current", "--ld-path=$(command -v mold-current) -no-pie"));
    let (gnu, msvc) = ("x86_64-pc-windows-gnu", "x86_64-pc-windows-msvc");
    platforms.push(pe("bfd", gnu, "x86_64-w64-mingw32-ld -e start -o app.exe"));
    platforms.push(pe("lld_mingw", gnu, "ld.lld-19 -m i386pep -e start -o app.exe"));
    platforms.push(pe("lld_link", msvc, "lld-link-19 /nodefaultlib /entry:start /subsystem:console /out:app.exe"));
    platforms
}

fn elf(name: &str, linker: &str, flags: &str) -> Platform {
    Platform {
        name: format!("elf_{name}"),
        needs: format!(
            "host:linux-x86_64 clang-19 {linker} /usr/include/zlib.h llvm-objcopy-19 llvm-strip-19 eu-strip patchelf \
             strip-current patchelf-0.17 patchelf-current"
        ),
        target: "x86_64-linux-gnu",
        program: "app",
        link: format!("clang-19 {flags} -Wl,--build-id {OBJECTS} -lz -o app"),
        compiler_flags: "-fPIE",
        tools: &ELF_TOOLS,
    }
}

fn pe(name: &str, target: &'static str, linker: &str) -> Platform {
    Platform {
        name: format!("pe_{name}"),
        needs: format!(
            "host:linux-x86_64 clang-19 ld.lld-19 lld-link-19 llvm-objcopy-19 llvm-strip-19 x86_64-w64-mingw32-ld \
             wine openssl osslsigncode {KERNEL32}"
        ),
        target,
        program: "app.exe",
        link: format!("{linker} {OBJECTS} {KERNEL32}"),
        compiler_flags: "-ffreestanding",
        tools: &PE_TOOLS,
    }
}

const KERNEL32: &str = "/usr/x86_64-w64-mingw32/lib/libkernel32.a";

impl Platform {
    pub fn is_elf(&self) -> bool {
        self.target.contains("linux")
    }

    pub fn link_script(&self, align: u32) -> String {
        let Self { target, compiler_flags, link, .. } = self;
        format!("clang-19 --target={target} {compiler_flags} -g -DALIGN={align} -c program.c -o program.o\n{link}")
    }

    /// What `program` prints, or how it failed.
    pub fn run(&self, dir: &Scratch, program: &str) -> Result<Vec<u8>, String> {
        let (status, output, errors) = if self.is_elf() {
            let output = dir.try_sh(&format!("ulimit -c 0; ./{program}"));
            (output.status.code(), output.stdout, String::from_utf8_lossy(&output.stderr).into_owned())
        } else {
            dir.try_wine(program)
        };
        if status == Some(0) { Ok(output) } else { Err(format!("the program exits with {status:?}: {errors}")) }
    }
}
