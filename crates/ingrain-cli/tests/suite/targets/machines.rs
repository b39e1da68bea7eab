//! One row for each machine: how to compile for it, who links it, and what runs it.

pub struct Machine {
    /// As ingrain is told it.
    pub target: &'static str,
    /// The compiler, with its flags.
    pub cc: &'static str,
    /// Commands. Under [`Run::Libc`] they are programs, which the compiler drives.
    pub linkers: &'static [&'static str],
    pub run: Run,
}

pub enum Run {
    /// qemu's name for the machine, and the folder of glibc.
    Libc(&'static str, &'static str),
    /// No C library is packaged: a qemu command, and the system calls to print and exit with.
    Raw(&'static str, SystemCalls),
    /// Under `firmware.ld`, in Unicorn, which has this name for the processor.
    Firmware(&'static str),
    Node,
    /// Nothing here runs it.
    OnlyLinked,
}

pub struct SystemCalls {
    pub write: u32,
    pub exit: u32,
    /// Defines `system_call` of program.c, and `entry`.
    pub code: &'static str,
}

const fn generic(code: &'static str) -> SystemCalls {
    SystemCalls { write: 64, exit: 93, code }
}

const LLD: &str = "ld.lld-19";

/// Position-independent MIPS code expects its own address in register 25.
const O32: SystemCalls = SystemCalls {
    write: 4004,
    exit: 4001,
    code: "system_call: move $2, $7; syscall; jr $31
           entry: lui $25, %hi(start); addiu $25, $25, %lo(start); jr $25",
};
const N64: SystemCalls = SystemCalls {
    write: 5001,
    exit: 5058,
    code: "system_call: move $2, $7; syscall; jr $31
           entry: lui $25, %highest(start); daddiu $25, $25, %higher(start); dsll $25, $25, 16
           daddiu $25, $25, %hi(start); dsll $25, $25, 16; daddiu $25, $25, %lo(start); jr $25",
};

const fn row(target: &'static str, cc: &'static str, linkers: &'static [&'static str], run: Run) -> Machine {
    Machine { target, cc, linkers, run }
}

#[rustfmt::skip]
pub const MACHINES: &[Machine] = &[
    row("x86_64-unknown-linux-gnu", "clang-19 --target=x86_64-linux-gnu",
        &["ld.bfd", "ld.gold", LLD, "mold"], Run::Libc("x86_64", "/")),
    row("i686-unknown-linux-gnu", "clang-19 --target=i686-linux-gnu",
        &["i686-linux-gnu-ld", "i686-linux-gnu-ld.gold", LLD, "mold"], Run::Libc("i386", "/usr/i686-linux-gnu")),
    row("aarch64-unknown-linux-gnu", "clang-19 --target=aarch64-linux-gnu",
        &["aarch64-linux-gnu-ld", "aarch64-linux-gnu-ld.gold", LLD, "mold"],
        Run::Libc("aarch64", "/usr/aarch64-linux-gnu")),
    row("armv7-unknown-linux-gnueabihf", "clang-19 --target=arm-linux-gnueabihf",
        &["arm-linux-gnueabihf-ld", "arm-linux-gnueabihf-ld.gold", LLD, "mold"],
        Run::Libc("arm", "/usr/arm-linux-gnueabihf")),
    row("riscv64gc-unknown-linux-gnu", "clang-19 --target=riscv64-linux-gnu",
        &["riscv64-linux-gnu-ld", LLD, "mold"], Run::Libc("riscv64", "/usr/riscv64-linux-gnu")),
    row("powerpc-unknown-linux-gnu", "clang-19 --target=powerpc-linux-gnu -msecure-plt",
        &["powerpc-linux-gnu-ld", "powerpc-linux-gnu-ld.gold", LLD, "mold"], Run::Libc("ppc", "/usr/powerpc-linux-gnu")),
    row("powerpc64le-unknown-linux-gnu", "clang-19 --target=powerpc64le-linux-gnu",
        &["powerpc64le-linux-gnu-ld", "powerpc64le-linux-gnu-ld.gold", LLD, "mold"],
        Run::Libc("ppc64le", "/usr/powerpc64le-linux-gnu")),
    row("s390x-unknown-linux-gnu", "clang-19 --target=s390x-linux-gnu",
        &["s390x-linux-gnu-ld", "s390x-linux-gnu-ld.gold", LLD, "mold"], Run::Libc("s390x", "/usr/s390x-linux-gnu")),
    row("sparc64-unknown-linux-gnu", "clang-19 --target=sparc64-linux-gnu",
        &["sparc64-linux-gnu-ld", "sparc64-linux-gnu-ld.gold", "mold"], Run::Libc("sparc64", "/usr/sparc64-linux-gnu")),
    row("mips-unknown-linux-gnu", "clang-19 --target=mips-linux-gnu",
        &["mips-linux-gnu-ld", LLD], Run::Libc("mips", "/usr/mips-linux-gnu")),

    row("aarch64_be-unknown-linux-gnu", "clang-19 --target=aarch64_be-linux-gnu", &["aarch64-linux-gnu-ld -EB", LLD],
        Run::Raw("qemu-aarch64_be", generic("system_call: mov x8, x3; svc 0; ret; entry: b start"))),
    row("armeb-unknown-linux-gnueabi", "clang-19 --target=armebv7-linux-gnueabi",
        &["arm-linux-gnueabihf-ld -EB --be8", "ld.lld-19 --be8"],
        Run::Raw("qemu-armeb", SystemCalls {
            write: 4, exit: 1, code: "system_call: push {r7, lr}; mov r7, r3; svc 0; pop {r7, pc}; entry: b start",
        })),
    row("riscv32gc-unknown-linux-gnu", "clang-19 --target=riscv32-linux-gnu -mno-relax",
        &["riscv64-linux-gnu-ld -m elf32lriscv --no-relax", LLD, "mold"],
        Run::Raw("qemu-riscv32", generic("system_call: mv a7, a3; ecall; ret; entry: j start"))),
    row("powerpc64-unknown-linux-musl", "clang-19 --target=powerpc64-linux-musl -nostdlibinc",
        &["powerpc64le-linux-gnu-ld -m elf64ppc", LLD],
        Run::Raw("qemu-ppc64", SystemCalls {
            write: 4, exit: 1,
            code: ".abiversion 2; system_call: mr 0, 6; sc; blr
                   entry: lis 12, start@ha; addi 12, 12, start@l; mtctr 12; bctr",
        })),
    row("loongarch64-unknown-linux-gnu", "clang-19 --target=loongarch64-linux-gnu -mno-lsx", &[LLD],
        Run::Raw("qemu-loongarch64", generic("system_call: move $a7, $a3; syscall 0; ret; entry: b start"))),
    row("mipsel-unknown-linux-gnu", "clang-19 --target=mipsel-linux-gnu",
        &["mips-linux-gnu-ld -EL", LLD], Run::Raw("qemu-mipsel", O32)),
    row("mips64-unknown-linux-gnuabi64", "clang-19 --target=mips64-linux-gnuabi64",
        &["mips-linux-gnu-ld -m elf64btsmip", LLD], Run::Raw("qemu-mips64", N64)),
    row("mips64el-unknown-linux-gnuabi64", "clang-19 --target=mips64el-linux-gnuabi64",
        &["mips-linux-gnu-ld -m elf64ltsmip", LLD], Run::Raw("qemu-mips64el", N64)),
    row("mipsisa32r6-unknown-linux-gnu", "clang-19 --target=mipsisa32r6-linux-gnu",
        &["mips-linux-gnu-ld", LLD], Run::Raw("qemu-mips", O32)),
    row("mipsisa32r6el-unknown-linux-gnu", "clang-19 --target=mipsisa32r6el-linux-gnu",
        &["mips-linux-gnu-ld -EL", LLD], Run::Raw("qemu-mipsel", O32)),
    row("mipsisa64r6-unknown-linux-gnuabi64", "clang-19 --target=mipsisa64r6-linux-gnuabi64",
        &["mips-linux-gnu-ld -m elf64btsmip", LLD], Run::Raw("qemu-mips64", N64)),
    row("mipsisa64r6el-unknown-linux-gnuabi64", "clang-19 --target=mipsisa64r6el-linux-gnuabi64",
        &["mips-linux-gnu-ld -m elf64ltsmip", LLD], Run::Raw("qemu-mips64el", N64)),
    row("x86_64-unknown-linux-gnux32", "clang-19 --target=x86_64-linux-gnux32",
        &["ld.bfd -m elf32_x86_64", LLD], Run::OnlyLinked),
    row("x86_64-unknown-freebsd", "clang-19 --target=x86_64-unknown-freebsd", &[LLD], Run::OnlyLinked),
    row("aarch64-linux-android21", "clang-19 --target=aarch64-linux-android21", &["ld.lld-19 -pie"], Run::OnlyLinked),

    row("thumbv7em-none-eabihf", "clang-19 --target=thumbv7em-none-eabihf",
        &["arm-none-eabi-ld", LLD], Run::Firmware("thumb")),
    row("riscv32imac-unknown-none-elf", "clang-19 --target=riscv32-unknown-elf",
        &["riscv64-unknown-elf-ld -m elf32lriscv", LLD], Run::Firmware("riscv32")),
    row("riscv32imafc-unknown-none-elf", "clang-19 --target=riscv32-unknown-elf -march=rv32imafc -mabi=ilp32f",
        &["riscv64-unknown-elf-ld -m elf32lriscv", LLD], Run::Firmware("riscv32")),
    row("riscv32em-unknown-none-elf", "clang-19 --target=riscv32-unknown-elf -march=rv32em -mabi=ilp32e",
        &["riscv64-unknown-elf-ld -m elf32lriscv", LLD], Run::Firmware("riscv32")),
    row("riscv64imac-unknown-none-elf", "clang-19 --target=riscv64-unknown-elf",
        &["riscv64-unknown-elf-ld", LLD], Run::Firmware("riscv64")),
    row("aarch64-unknown-none", "clang-19 --target=aarch64-none-elf -mgeneral-regs-only",
        &["aarch64-linux-gnu-ld", LLD], Run::Firmware("aarch64")),
    row("mipsel-unknown-none", "clang-19 --target=mipsel-none-elf -mno-abicalls -G0",
        &["mips-linux-gnu-ld -EL", LLD], Run::Firmware("mipsel")),
    row("x86_64-unknown-none", "clang-19 --target=x86_64-unknown-none -fPIE",
        &["ld.bfd -pie -z text", "ld.lld-19 -pie"], Run::OnlyLinked),
    row("xtensa-lx106-elf", "xtensa-lx106-elf-gcc", &["xtensa-lx106-elf-ld"],
        Run::Raw("qemu-xtensa -xtensa-abi-call0", SystemCalls {
            write: 13, exit: 118,
            code: ".align 4; system_call: mov a6, a2; mov a2, a5; syscall; ret; .align 4; entry: call0 start",
        })),

    row("wasm32-wasip1", "clang-19 --target=wasm32-wasi", &["wasm-ld-19"], Run::Node),
];

impl Machine {
    /// The tools that its cases need.
    pub fn needs(&self) -> String {
        let program = |command: &&'static str| command.split(' ').next().unwrap();
        let runner = match &self.run {
            Run::Libc(qemu, _) => format!("qemu-{qemu} links:{}", self.cc.replace(' ', ",")),
            Run::Raw(qemu, _) => program(qemu).to_owned(),
            Run::Firmware(_) => "python:unicorn llvm-objcopy-19".to_owned(),
            Run::Node => "node:20 links:clang-19,--target=wasm32-wasi".to_owned(),
            Run::OnlyLinked => String::new(),
        };
        let linkers: Vec<_> = self.linkers.iter().map(program).collect();
        format!("host:linux-x86_64 llvm-readobj-19 {} {} {runner}", program(&self.cc), linkers.join(" "))
    }
}
