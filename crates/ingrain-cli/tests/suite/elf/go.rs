//! Programs from Go's own linker.

use super::inject::FUSE;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux-x86_64 go-current strip": a_static_program_takes_injected_data, a_linked_object_is_updated);
}

/// `body` can read memory with `at`, and print it with `write`.
fn build(dir: &Scratch, declarations: &str, body: &str, flags: &str) {
    dir.write("go.mod", "module app\ngo 1.21\n");
    dir.write(
        "main.go",
        format!(
            "package main\nimport (\"syscall\"; \"unsafe\")\n{declarations}\n\
             func at[T any](address uintptr) T {{ return *(*T)(unsafe.Pointer(address)) }}\n\
             func write(address, size uintptr) {{ syscall.Write(1, unsafe.Slice((*byte)(unsafe.Pointer(address)), size)) }}\n\
             func main() {{\n{body}\n}}\n"
        ),
    );
    dir.sh(&format!("CGO_ENABLED=0 GOTOOLCHAIN=local GOPROXY=off go-current build -buildvcs=false {flags} -o app ."));
}

fn a_static_program_takes_injected_data(dir: &Scratch) {
    // Prints each mapped note of type 0 whose name has 4 bytes.
    let find = "const base = 0x400000
        if fuse[len(fuse)-1] != '1' { syscall.Exit(3) }
        for n := uintptr(0); n < uintptr(at[uint16](base + 56)); n++ {
            header := base + at[uintptr](base + 32) + 56*n
            if note := at[uintptr](header + 16); at[uint32](header) == 4 && at[uint32](note + 8) == 0 {
                write(note + 16, uintptr(at[uint32](note + 4)))
            }
        }";
    for flags in ["", "-ldflags=-s"] {
        build(dir, &format!("var fuse = []byte(\"{FUSE}:0\")"), find, flags);
        for size in [50_000, 30] {
            dir.write("data", noise(1, size));
            assert!(dir.sh_bytes("ingrain inject app one data --overwrite && ./app") == dir.read("data"));
        }
        assert!(dir.sh_bytes("strip app && ./app") == dir.read("data"));
    }
}

/// Go applies an object's relocations only in a dynamic program.
fn a_linked_object_is_updated(dir: &Scratch) {
    dir.write("a", "old contents");
    dir.write("anchor_amd64.s", "TEXT ·anchor(SB),4,$0-8\n\tMOVQ a_anchor(SB), AX\n\tMOVQ AX, ret+0(FP)\n\tRET\n");
    dir.sh("ingrain embed a --updatable -o data.o && mv data.o data.syso");
    let print = "write(anchor() + at[uintptr](anchor() + 16), at[uintptr](anchor() + 24))";
    build(dir, "func anchor() uintptr", print, "-buildmode=pie");
    assert_eq!(dir.sh("./app"), "old contents");
    for size in [5, 50_000, 70_000] {
        dir.write("a", noise(1, size));
        assert!(dir.sh_bytes("ingrain update app --name a a && ./app") == dir.read("a"));
    }
}
