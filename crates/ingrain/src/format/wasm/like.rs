//! The target that a Wasm file was made for.

use super::file::{Section, sections};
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
            "IMPORT" => reader.list(is_64_bit_import)?,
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

fn is_64_bit_import(reader: &mut FieldReader) -> Result<bool> {
    const FUNCTION: u8 = 0;
    const TABLE: u8 = 1;
    const MEMORY: u8 = 2;
    const GLOBAL: u8 = 3;
    const TAG: u8 = 4;
    let _module_and_name = (reader.sized()?, reader.sized()?);
    match reader.byte()? {
        FUNCTION => reader.number().map(|_| false),
        TABLE => skip_type(reader).and_then(|()| has_64_bit_limits(reader)),
        MEMORY => has_64_bit_limits(reader),
        GLOBAL | TAG => skip_type(reader).and_then(|()| reader.number()).map(|_| false),
        kind => fail!(Unsupported, "has an import of an unknown kind, {kind}"),
    }
}

/// A type is one byte, unless it is a reference that names what it refers to.
fn skip_type(reader: &mut FieldReader) -> Result<()> {
    if let 0x63 | 0x64 = reader.byte()? {
        reader.signed()?;
    }
    Ok(())
}

fn has_64_bit_limits(reader: &mut FieldReader) -> Result<bool> {
    const HAS_MAXIMUM: u8 = 1;
    const IS_64: u8 = 4;
    const HAS_PAGE_SIZE: u8 = 8;
    let flags = reader.byte()?;
    for _ in 0..=(flags & (HAS_MAXIMUM | HAS_PAGE_SIZE)).count_ones() {
        reader.number()?;
    }
    Ok(flags & IS_64 != 0)
}
