//! Lua inside a program: `ingrain_lua.h`, the launcher and `ingrain lua`.

#[cfg(feature = "lua")]
mod bytecode;
#[cfg(feature = "lua")]
mod compiling;
#[cfg(feature = "lua")]
mod cross;
mod difference;
mod embedding;
mod hooks;
mod interpreter;
mod isolated;
mod libraries;
mod macho;
mod ports;
#[cfg(feature = "lua")]
mod programs;
#[cfg(feature = "lua")]
mod real;
#[cfg(feature = "lua")]
mod updating;
mod versions;

use crate::runtime::conformance;
use crate::runtime::reader::{Driver, Reader};
use crate::support::Suite;

static READER: Reader = Reader {
    name: "lua",
    needs: "host:linux cc sanitizers:cc pkg-config lua5.4 /usr/include/zstd.h /usr/include/zlib.h /usr/include/brotli",
    verbs: "load overlay open list",
    has_decoders: true,
    driver: Driver::program(
        "cc -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -I. $SUITE/lua/driver.c \
           -DINGRAIN_WITH_ZSTD -DINGRAIN_WITH_GZIP -DWITH_BROTLI $(pkg-config --cflags --libs lua5.4) \
           -DSCRIPT='\"'$SUITE/lua/scripts/driver.lua'\"' -lzstd -lz -lbrotlidec -o $DRIVER",
        "$DRIVER",
    ),
};

pub fn register(suite: &mut Suite) {
    conformance::register(suite, &READER);
    difference::register(suite);
    embedding::register(suite);
    hooks::register(suite);
    interpreter::register(suite);
    isolated::register(suite);
    libraries::register(suite);
    macho::register(suite);
    ports::register(suite);
    #[cfg(feature = "lua")]
    for register in [
        bytecode::register,
        compiling::register,
        cross::register,
        programs::register,
        real::register,
        updating::register,
    ] {
        register(suite);
    }
}
