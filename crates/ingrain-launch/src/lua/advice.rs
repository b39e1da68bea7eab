//! Advice on Lua programs.

use ingrain::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum LuaAdvice {
    /// Mend the script, or exclude it.
    Fix,
    /// Mend the script, exclude it, or say that it is data.
    FixOrExclude,
    /// Use a codec that the launcher has, or build one with this codec, if there is a library for it.
    MatchLauncher { codec: String, library: Option<&'static str>, available: Option<&'static str> },
    /// Build a launcher from the runtime's sources.
    BuildLauncher,
    /// Link the C module in, or make a program that is not static.
    LinkModule,
}

impl Advice for LuaAdvice {}
