//! Lua inside a program: `ingrain_lua.h`, the launcher and `ingrain lua`.

mod difference;
mod embedding;
mod macho;
mod ports;
#[cfg(feature = "lua")]
mod programs;
mod versions;

use crate::support::Suite;

pub fn register(suite: &mut Suite) {
    difference::register(suite);
    embedding::register(suite);
    macho::register(suite);
    ports::register(suite);
    #[cfg(feature = "lua")]
    programs::register(suite);
}
