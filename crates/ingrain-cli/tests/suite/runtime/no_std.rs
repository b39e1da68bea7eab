//! The Rust reader with no features.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux rustc cc": the_core_needs_no_std_heap_or_decoder);
}

/// It has no allocator, and a panic handler that would clash with `std`'s.
const PROGRAM: &str = r#"#![no_std]
#![no_main]
use ingrain_runtime::{Bundle, Error};

static ASSETS: Bundle = ingrain_runtime::__linked_bundle!("assets", "assets_anchor");

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" { safe fn abort() -> !; }
    abort()
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let packed = ASSETS.find("packed").unwrap();
    assert!(packed.data().is_none() && packed.read_into(&mut [0; 500]) == Err(Error::NoDecoder));
    assert!(packed.stream().err() == Some(Error::NoDecoder));
    let mut streamed = [0; 2];
    assert!(ASSETS.stream("plain").unwrap().read_bytes(&mut streamed) == Ok(1) && streamed == [42, 0]);
    ASSETS.find("plain").unwrap().data().unwrap()[0].into()
}
"#;

fn the_core_needs_no_std_heap_or_decoder(dir: &Scratch) {
    dir.write("packed", [0; 500]);
    dir.write("plain", [42]);
    dir.write("main.rs", PROGRAM);
    let runtime = Scratch::repository().join("crates/ingrain-runtime");
    let rustc = "rustc --edition 2024 -D warnings -C panic=abort -C opt-level=1";
    dir.sh(&format!(
        "ingrain pack packed plain -o libassets.a --name assets --compress gzip; mkdir out; export OUT_DIR=$PWD/out
         rustc --edition 2024 {runtime:?}/build/main.rs -o join; (cd {runtime:?}; $OUT_DIR/../join >/dev/null)
         {rustc} --crate-type rlib --crate-name ingrain_runtime {runtime:?}/src/lib.rs
         {rustc} -C lto --extern ingrain_runtime -L. -lc main.rs"
    ));
    assert_eq!(dir.try_sh("./main").status.code(), Some(42));
}
