//! Advice on wrapping a program.

use ingrain::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum WrapAdvice {
    /// Say where the library is, or take it from the host. A file that is only an input can be left out instead.
    FindLibrary { name: String, can_exclude: bool },
    /// Take the excluded library from the host.
    TakeFromHost { name: String },
    /// Wrap the interpreter, and give it the script.
    WrapInterpreter { interpreter: String, script: String },
    /// Give the data a path in the program's own folder.
    MoveData,
    /// Leave the file out.
    Exclude,
    /// Take the libraries from a newer system.
    UseNewerSystem,
    /// Add the library in the same update.
    AddLibrary,
}

impl Advice for WrapAdvice {}
