//! The target that a Wasm file was made for.

use crate::base::error::{Result, fail};
use crate::base::size::KIB;
use crate::io::plan::View;
use crate::model::target::table::{ARCHES, WASM32};
use crate::model::target::{Format, Target};

/// An object says how wide its addresses are in the import of its memory, which comes early.
pub(crate) fn target(file: &View) -> Result<Option<Target>> {
    const IMPORT: &[u8] = b"__linear_memory\x02";
    const IS_64: u8 = 4;
    let start = file.read(0, file.len().min(64 * KIB))?;
    if start.windows(IMPORT.len() + 1).any(|bytes| bytes.starts_with(IMPORT) && bytes[IMPORT.len()] & IS_64 != 0) {
        fail!(Unsupported, "is for wasm64, which ingrain does not write; use a .c output");
    }
    Ok(ARCHES.iter().find(|arch| arch.is_named(WASM32)).map(|arch| arch.target(Format::Wasm)))
}
