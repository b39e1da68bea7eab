//! The target that a Wasm file was made for.

use super::file::{Import, Section, has_64_bit_limits, sections};
use super::reader::FieldReader;
use crate::base::error::{Result, fail};
use crate::io::plan::View;
use crate::model::target::table::{ARCHES, WASM32};
use crate::model::target::{Format, Target};

pub(crate) fn target(file: &View) -> Result<Option<Target>> {
    for Section { name, body, .. } in sections(file)? {
        let mut reader = FieldReader::new(file, body);
        // An object imports its memory, if it uses any, and a linked module may define its own.
        let signs = match &*name {
            "IMPORT" => reader.list(|it| Ok(Import::read(it)?.is_64))?,
            "MEMORY" => reader.list(has_64_bit_limits)?,
            "target_features" => reader.list(|it| Ok((it.byte()?, &*it.name()?) == (b'+', "memory64")))?,
            _ => continue,
        };
        if signs.contains(&true) {
            fail!(Unsupported, "is for wasm64, which ingrain does not write; use a .c output");
        }
    }
    Ok(ARCHES.iter().find(|arch| arch.is_named(WASM32)).map(|arch| arch.target(Format::Wasm)))
}
