//! The readers that go inside users' programs, and their examples.
//!
//! To add a reader, write a driver (reader.rs) and pass it to `conformance::register`.

pub mod cargo;
pub mod conformance;
mod damage;
mod driver;
mod examples;
mod header;
mod lifetimes;
mod no_std;
mod parts;
pub mod reader;
mod rust_layers;
mod rust_streams;
pub mod twin;
mod version_2;
mod warnings;

use reader::{ALL_VERBS, Driver, Reader};

use crate::support::Suite;

macro_rules! checked {
    ($compiler:literal, $source:literal) => {
        concat!(
            $compiler,
            " -Wall -Wextra -pedantic -Werror -fsanitize=address,undefined -fno-sanitize-recover=all",
            " -DINGRAIN_WITH_ZSTD -DINGRAIN_WITH_GZIP -DWITH_BROTLI -I. $SUITE/runtime/",
            $source,
            " -lzstd -lz -lbrotlidec -o $DRIVER"
        )
    };
}

/// Another machine's C reader. No codec library is installed for it.
macro_rules! foreign {
    ($name:literal, $needs:literal, $compiler:literal, $run:literal) => {
        Reader {
            name: $name,
            needs: concat!("host:linux ", $needs),
            verbs: ALL_VERBS,
            has_decoders: false,
            driver: Driver::program(
                concat!($compiler, " -O1 -Wall -Werror -I. $SUITE/runtime/driver.c -o $DRIVER"),
                $run,
            ),
        }
    };
}

const fn native(name: &'static str, needs: &'static str, driver: Driver) -> Reader {
    Reader { name, needs, verbs: ALL_VERBS, has_decoders: true, driver }
}

const C_NEEDS: &str = "host:linux sanitizers:cc c++ /usr/include/zstd.h /usr/include/zlib.h /usr/include/brotli";

static READERS: [Reader; 6] = [
    native("rust", "host:linux", Driver::Function(driver::answer_all)),
    native("c", C_NEEDS, Driver::program(checked!("cc -std=c99", "driver.c"), "$DRIVER")),
    native("cpp", C_NEEDS, Driver::program(checked!("c++ -std=c++17 -fno-exceptions", "driver.cpp"), "$DRIVER")),
    foreign!(
        "big_endian_32",
        "powerpc-linux-gnu-ld qemu-ppc links:clang-19,--target=powerpc-linux-gnu",
        "clang-19 --target=powerpc-linux-gnu -msecure-plt -static",
        "qemu-ppc $DRIVER"
    ),
    foreign!(
        "big_endian_64",
        "s390x-linux-gnu-ld qemu-s390x links:clang-19,--target=s390x-linux-gnu",
        "clang-19 --target=s390x-linux-gnu -static",
        "qemu-s390x $DRIVER"
    ),
    foreign!("windows", "x86_64-w64-mingw32-gcc wine", "x86_64-w64-mingw32-gcc", "wine $DRIVER"),
];

pub fn register(suite: &mut Suite) {
    READERS.iter().for_each(|reader| conformance::register(suite, reader));
    header::register(suite);
    lifetimes::register(suite);
    parts::register(suite);
    warnings::register(suite);
    no_std::register(suite);
    cargo::register(suite);
    rust_layers::register(suite);
    rust_streams::register(suite);
    examples::register(suite);
}
