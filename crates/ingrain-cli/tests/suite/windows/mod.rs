//! COFF objects, PE images, resource files and DLLs.

mod checksums;
mod dll;
mod inject;
mod moving;
mod objects;
mod res;
mod toolchain;
mod update;
mod winres;

use toolchain::Toolchain;

use crate::support::{Scratch, Suite, noise};

const TOOLS: &str = "host:linux clang-19 lld-link-19 ld.lld-19 llvm-cvtres-19 llvm-dlltool-19 llvm-nm-19 llvm-rc-19 \
    llvm-readobj-19 llvm-strip-19 x86_64-w64-mingw32-gcc i686-w64-mingw32-ld wine osslsigncode openssl python:lief";

pub fn register(suite: &mut Suite) {
    objects::register(suite);
    checksums::register(suite);
    res::register(suite);
    dll::register(suite);
    update::register(suite);
    inject::register(suite);
    moving::register(suite);
    winres::register(suite);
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

/// Makes `app.exe`, which prints the updatable samples, and has postject's fuse and a program's usual resources.
fn link_with_resources(dir: &Scratch, toolchain: Toolchain) {
    // One icon of one pixel: the directory, its entry, a bitmap's header, the pixel and its mask.
    let numbers: [u32; 12] = [40, 1, 2, 1 | 32 << 16, 0, 0, 0, 0, 0, 0, 0xff20_4080, 0];
    let directory = [0, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 0, 32, 0, 48, 0, 0, 0, 22, 0, 0, 0];
    dir.write("app.ico", [&directory[..], &numbers.map(u32::to_le_bytes).concat()].concat());
    dir.write("app.manifest", r#"<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0"/>"#);
    dir.write("app.rc", include_str!("app.rc"));
    dir.write("fuse", "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2:0");
    dir.sh("x86_64-w64-mingw32-windres app.rc -o app.res && x86_64-w64-mingw32-windres app.res -o res.o");
    toolchain.embed(dir, "fuse --section .fuse -o fuse.o");
    embed_samples(dir, toolchain, "-o data.o --updatable");
    let resources = toolchain.pick(["res.o", "app.res", "app.res"]);
    toolchain.link_printer(dir, &SAMPLES, "", &format!("data.o fuse.o {resources}"));
}

/// Signs with a key made for the purpose, and checks the signature.
fn sign(dir: &Scratch, image: &str) {
    dir.sh(&format!(
        "[ -e key.pem ] || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes \
             -subj '/CN=Test Signer' -addext extendedKeyUsage=codeSigning -keyout key.pem -out cert.pem 2>&1
         osslsigncode sign -certs cert.pem -key key.pem -in {image} -out signed 2>&1 && mv signed {image}
         osslsigncode verify -CAfile cert.pem -in {image} 2>&1"
    ));
}

/// `words` are a file, which must obey the specification, and perhaps a question for `judge.py`.
#[track_caller]
fn judge(dir: &Scratch, words: &str) -> Vec<u8> {
    dir.with_lief(&format!("windows/judge.py {words}"))
}
