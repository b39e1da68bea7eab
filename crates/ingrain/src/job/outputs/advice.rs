//! Advice on naming outputs and symbols.

use std::path::PathBuf;

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum OutputAdvice {
    /// Use one of these extensions, or say what kind of file to write.
    ChooseKind { extensions: Vec<&'static str> },
    /// Move the file that is in the header's way, put the header elsewhere, or write none.
    FreeHeaderPath,
    /// Move the file that is in the runtime's way, or write no runtime.
    FreeRuntimePath,
    /// Move the file that is in the output's way, or name another output.
    FreeOutputPath,
    /// Move the file that is in the way, or write to another folder.
    FreeFolder,
    /// Put the header elsewhere.
    RenameHeader,
    /// Give the resource another symbol.
    RenameSymbol,
    /// Give this input a symbol, since none can be derived or the derived one is taken.
    GiveSymbol { input: PathBuf },
    /// Choose other symbol patterns, or another prefix.
    ChangeSymbols,
}

impl Advice for OutputAdvice {}
