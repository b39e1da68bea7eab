//! COFF objects, PE images, resource files and DLLs.

mod objects;
mod res;
mod toolchain;

use toolchain::Toolchain;

use crate::support::{Scratch, Suite, noise};

const TOOLS: &str = "clang-19 lld-link-19 ld.lld-19 llvm-dlltool-19 llvm-readobj-19 x86_64-w64-mingw32-gcc wine \
    i686-w64-mingw32-ld python:lief";

pub fn register(suite: &mut Suite) {
    objects::register(suite);
    res::register(suite);
}

/// Adds each function as a case for each toolchain.
macro_rules! matrix {
    ($suite:expr, $toolchains:expr; $($case:ident),+ $(,)?) => {
        for toolchain in $toolchains {
            $($suite.add(
                &format!("{}::{}::{}", module_path!(), stringify!($case), toolchain.name()),
                super::TOOLS,
                move |dir| $case(dir, toolchain),
            );)+
        }
    };
}
use matrix;

const SAMPLES: [&str; 6] = ["f0", "f1", "f2", "f3", "f4", "f5"];

/// Embeds [`SAMPLES`], whose sizes lie about the alignment, and returns all their bytes.
fn embed_samples(dir: &Scratch, toolchain: Toolchain, flags: &str) -> Vec<u8> {
    let contents: Vec<_> = (0..).zip([0, 1, 13, 16, 70_000, 1_300_001]).map(|(seed, len)| noise(seed, len)).collect();
    SAMPLES.iter().zip(&contents).for_each(|(name, bytes)| dir.write(name, bytes));
    toolchain.embed(dir, &format!("{} {flags}", SAMPLES.join(" ")));
    contents.concat()
}

/// Runs `judge.py`, which reads PE files with LIEF.
#[track_caller]
fn judge(dir: &Scratch, arguments: &str) -> Vec<u8> {
    let script = Scratch::repository().join("crates/ingrain-cli/tests/suite/windows/judge.py");
    dir.sh_bytes(&format!("python3 '{}' {arguments}", script.display()))
}
