//! Makes one-file programs. Each is a copy of a launcher: a small C program with a bundle, which is filled with the
//! user's files.
//!
//! - [`LuaProgram`] writes a Lua program.
//! - [`Wrap`] writes any built program, with its libraries and data.
//! - [`update`] changes any program as [`Update::run`] does, and keeps to the rules of one that was made here.
//!
//! A launcher for this machine is compiled when the crate is built, and any other when it is first needed. Both follow
//! one `Recipe`, so the build script shares the modules `cache`, `compiler`, `platform`, `recipe` and `zig`.

mod cache;
mod choose;
mod compiler;
mod lua;
mod machine;
mod platform;
mod recipe;
mod wrap;
mod zig;

use ingrain::{Report, Result, Update};
#[doc(hidden)]
pub use lua::advice::LuaAdvice;
pub use lua::{Launcher, LuaProgram, ScriptForm};
pub use recipe::{Event, Observer};
pub use wrap::Wrap;
#[doc(hidden)]
pub use wrap::advice::WrapAdvice;

/// Runs the update. In a Lua program, new scripts are checked and stored as the old ones were.
pub fn update(update: &Update) -> Result<Report> {
    update.run_with(|edit| {
        if lua::update::prepare(edit, update)? || wrap::update::prepare(edit, update)? {
            Ok(())
        } else {
            edit.select(&update.inputs, None)
        }
    })
}
