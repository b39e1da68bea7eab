//! The ways to link and run a program, one row each.

#[derive(Clone)]
pub struct Toolchain {
    pub name: String,
    pub needs: String,
    /// For `--target`.
    pub target: String,
    /// Compiles and links.
    pub cc: String,
    /// Goes before the program's path.
    pub run: String,
    /// GNU strip for this machine.
    pub strip: String,
}

impl Toolchain {
    /// llvm-strip cannot read a static program from GNU ld 2.40 even as linked, so eu-strip stands in.
    pub fn other_strip(&self) -> &str {
        if self.name == "bfd_static" { "eu-strip" } else { "llvm-strip-19" }
    }
}

pub const HOST: &str = "host:linux-x86_64 cc clang-19 llvm-strip-19 llvm-objcopy-19 eu-elflint eu-strip";
const LINKERS: [(&str, &str); 4] = [("bfd", "ld.bfd"), ("gold", "ld.gold"), ("lld", "ld.lld-19"), ("mold", "mold")];
const KINDS: [(&str, &str); 4] =
    [("pie", "-fPIE -pie"), ("no_pie", "-fno-pic -no-pie"), ("static", "-static"), ("static_pie", "-static-pie")];

/// The triple, qemu's name for it, and the compiler's flags.
const MACHINES: [(&str, &str, &str); 9] = [
    ("i686-linux-gnu", "i386", ""),
    ("aarch64-linux-gnu", "aarch64", ""),
    ("arm-linux-gnueabihf", "arm", ""),
    ("riscv64-linux-gnu", "riscv64", ""),
    ("powerpc-linux-gnu", "ppc", "-msecure-plt -static-libgcc"),
    ("powerpc64le-linux-gnu", "ppc64le", ""),
    ("s390x-linux-gnu", "s390x", ""),
    ("mips-linux-gnu", "mips", ""),
    ("sparc64-linux-gnu", "sparc64", ""),
];

fn native(name: String, needs: &str, cc: String) -> Toolchain {
    let static_glibc = if cc.starts_with("clang") && cc.contains("-static") { "links:cc,-static" } else { "" };
    let (needs, target) = (format!("{HOST} {needs} {static_glibc}"), "x86_64-linux-gnu".into());
    Toolchain { name, needs, target, cc, run: String::new(), strip: "strip".into() }
}

/// x86-64 with glibc and each linker, for those of `kinds` that it can make.
pub fn glibc(kinds: &[&str]) -> Vec<Toolchain> {
    let mut toolchains = Vec::new();
    for (linker, program) in LINKERS {
        for (kind, flags) in KINDS.into_iter().filter(|(kind, _)| kinds.contains(kind)) {
            let cc = format!("clang-19 -Wall -fuse-ld={linker} -Wl,--build-id -Qunused-arguments {flags}");
            toolchains.extend(
                ((linker, kind) != ("gold", "static_pie")).then(|| native(format!("{linker}_{kind}"), program, cc)),
            );
        }
    }
    toolchains
}

/// The same with the newest GNU ld and mold, which lay out notes in other ways than Debian's.
pub fn current(kinds: &[&str]) -> Vec<Toolchain> {
    let mut toolchains = Vec::new();
    for (linker, program) in [("bfd", "ld-current"), ("mold", "mold-current")] {
        for (kind, flags) in KINDS.into_iter().filter(|(kind, _)| kinds.contains(kind)) {
            let cc = format!("clang-19 --ld-path={program} -Wl,--build-id -Qunused-arguments {flags}");
            let tools = native(format!("current_{linker}_{kind}"), &format!("{program} strip-current"), cc);
            toolchains.push(Toolchain { strip: "strip-current".into(), ..tools });
        }
    }
    toolchains
}

pub fn musl() -> Toolchain {
    native("musl".into(), "musl-gcc", "musl-gcc".into())
}

pub fn static_musl(linker: &str) -> Toolchain {
    let (_, program) = LINKERS.into_iter().find(|(name, _)| *name == linker).unwrap();
    // gcc knows lld by one name only, and musl-gcc asks for an interpreter even in a static link.
    let find = format!("mkdir -p bin && ln -sf \"$(command -v {program})\" bin/ld");
    let cc = format!("{find} && musl-gcc -Bbin -static -Wl,--no-dynamic-linker");
    let cc = if linker == "gold" { cc.replace(" -Wl,--no-dynamic-linker", "") } else { cc };
    native(format!("{linker}_static_musl"), &format!("musl-gcc {program}"), cc)
}

/// Each other machine under qemu, with GNU ld or lld.
pub fn cross(linker: &str) -> Vec<Toolchain> {
    let toolchain = |(triple, qemu, flags): (&str, &str, &str)| {
        let lld = if linker == "lld" { "ld.lld-19" } else { "" };
        Toolchain {
            name: format!("{qemu}_{linker}"),
            needs: format!("{HOST} {lld} {triple}-ld qemu-{qemu} links:clang-19,--target={triple}"),
            target: triple.into(),
            cc: format!("clang-19 --target={triple} -fuse-ld={linker} -fPIE -pie -Wl,-z,noexecstack {flags}"),
            run: format!("qemu-{qemu} -L /usr/{triple} -E LD_LIBRARY_PATH=/usr/{triple}/lib"),
            strip: format!("{triple}-strip"),
        }
    };
    // lld cannot link a whole program for SPARC.
    MACHINES.into_iter().filter(|(_, qemu, _)| (linker, *qemu) != ("lld", "sparc64")).map(toolchain).collect()
}

pub fn all() -> Vec<Toolchain> {
    let kinds = KINDS.map(|(kind, _)| kind);
    let native = glibc(&kinds).into_iter().chain(current(&kinds)).chain([musl()]);
    native.chain(LINKERS.map(|(linker, _)| static_musl(linker))).chain(cross("bfd")).chain(cross("lld")).collect()
}

pub type Case = fn(&crate::support::Scratch, &Toolchain);

/// Adds `case` once for each toolchain.
pub fn each(suite: &mut crate::support::Suite, name: &str, needs: &str, toolchains: Vec<Toolchain>, case: Case) {
    for toolchain in toolchains {
        let (name, needs) = (format!("elf::{name}::{}", toolchain.name), format!("{} {needs}", toolchain.needs));
        suite.add(&name, &needs, move |dir| case(dir, &toolchain));
    }
}
