//! The parts of a Wasm module or object that concern data. Code is never read.

use std::ops::Range;

use super::reader::FieldReader;
use crate::base::error::{IfSound, Result, fail};
use crate::format::wasm::object::{
    CUSTOM_SECTION, DATA_SECTION, DATA_SYMBOL, END, I32_CONST, LINKING_VERSION, MAGIC, SEGMENT_INFO, SYMBOL_TABLE,
};
use crate::io::plan::View;

const SECTION_NAMES: [&str; 14] = [
    "CUSTOM",
    "TYPE",
    "IMPORT",
    "FUNCTION",
    "TABLE",
    "MEMORY",
    "GLOBAL",
    "EXPORT",
    "START",
    "ELEM",
    "CODE",
    "DATA",
    "DATACOUNT",
    "TAG",
];
/// Where each kind of import or export is defined.
pub(super) const IMPORT_SECTIONS: [&str; 5] = ["CODE", "TABLE", "MEMORY", "GLOBAL", "TAG"];
pub(crate) const DATA_COUNT_SECTION: u8 = 12;
/// The subsection of "name" that names data segments.
const SEGMENT_NAMES: u8 = 9;
pub(crate) const SECTION_SYMBOL: u8 = 3;
pub(crate) const SYMBOL_UNDEFINED: u64 = 0x10;
const SYMBOL_EXPLICIT_NAME: u64 = 0x40;

pub(crate) struct File {
    pub bytes: View,
    pub sections: Vec<Section>,
    pub segments: Vec<Segment>,
    /// `None` in a linked module.
    pub symbols: Option<Vec<Symbol>>,
}

pub(crate) struct Section {
    pub id: u8,
    /// A custom section's own name, or the specification's name in capitals.
    pub name: String,
    /// With the id and the size.
    pub whole: Range<u64>,
    /// After a custom section's name.
    pub body: Range<u64>,
}

pub(crate) struct Segment {
    /// `None` if it is chosen at start-up, as in a module with threads or a shared library.
    pub address: Option<u64>,
    pub bytes: Range<u64>,
    /// `None` in a stripped module.
    pub name: Option<String>,
}

pub(crate) struct Symbol {
    pub kind: u8,
    pub flags: u64,
    /// `None` if the symbol takes its name from an import or a section.
    pub name: Option<String>,
    /// For data, the index of its segment. Otherwise the index of the function, global, table, tag or section.
    pub index: u64,
    /// For data, within the segment.
    pub offset: u64,
    pub size: u64,
}

pub(super) struct Import {
    /// Its entry in [`IMPORT_SECTIONS`].
    pub defined_in: &'static str,
    pub name: String,
    /// Whether it is a memory or a table with 64-bit addresses.
    pub is_64: bool,
}

impl File {
    pub fn parse(bytes: &View) -> Result<Self> {
        if bytes.read(0, MAGIC.len() as u64)? != MAGIC {
            fail!(Unsupported, "is a Wasm component; use the core module that it is made from");
        }
        let mut file = Self { bytes: bytes.clone(), sections: sections(bytes)?, segments: Vec::new(), symbols: None };
        if let Some(data) = file.section(DATA_SECTION) {
            file.segments = FieldReader::new(bytes, data.body.clone()).list(segment)?;
        }
        let mut names = Vec::new();
        if let Some(body) = file.custom("linking") {
            let mut linking = FieldReader::new(bytes, body);
            if linking.number()? != LINKING_VERSION {
                fail!(Unsupported, "is a Wasm object of a version that ingrain does not know");
            }
            let table = subsection(bytes, linking.rest(), SYMBOL_TABLE)?;
            file.symbols = Some(table.map_or(Ok(Vec::new()), |mut table| table.list(symbol))?);
            if let Some(mut info) = subsection(bytes, linking.rest(), SEGMENT_INFO)? {
                let records = info.list(|info| Ok((info.name()?, info.number()?, info.number()?)))?;
                names = (0..).zip(records).map(|(index, (name, _align, _flags))| (index, name)).collect();
            }
        } else if let Some(body) = file.custom("name") {
            // Engines ignore damage in this section, and so do we.
            let map = subsection(bytes, body, SEGMENT_NAMES).if_sound()?.flatten();
            let list = map.map_or(Ok(Vec::new()), |mut map| map.list(|map| Ok((map.number()?, map.name()?))));
            names = list.if_sound()?.unwrap_or_default();
        }
        for (index, name) in names {
            if let Some(segment) = file.segments.get_mut(index as usize) {
                segment.name = Some(name);
            }
        }
        Ok(file)
    }

    pub fn section(&self, id: u8) -> Option<&Section> {
        self.sections.iter().find(|section| section.id == id)
    }

    fn custom(&self, name: &str) -> Option<Range<u64>> {
        let found = self.sections.iter().find(|section| section.id == CUSTOM_SECTION && section.name == name);
        found.map(|section| section.body.clone())
    }

    pub fn reader(&self, section: &Section) -> FieldReader<'_> {
        FieldReader::new(&self.bytes, section.body.clone())
    }
}

impl Segment {
    pub fn len(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    pub fn addresses(&self) -> Option<Range<u64>> {
        self.address.map(|start| start..start + self.len())
    }
}

impl Import {
    pub fn read(reader: &mut FieldReader) -> Result<Self> {
        let _module = reader.sized()?;
        let name = reader.name()?;
        let kind = reader.byte()?;
        let Some(&defined_in) = IMPORT_SECTIONS.get(usize::from(kind)) else {
            fail!(Unsupported, "has an import of an unknown kind, {kind}")
        };
        // A type is one byte, unless it is a reference that names what it refers to.
        if matches!(defined_in, "TABLE" | "GLOBAL" | "TAG") && matches!(reader.byte()?, 0x63 | 0x64) {
            reader.signed()?;
        }
        let is_64 = match defined_in {
            "TABLE" | "MEMORY" => has_64_bit_limits(reader)?,
            _ => reader.number().map(|_| false)?,
        };
        Ok(Self { defined_in, name, is_64 })
    }
}

/// Passes over the least size of a memory or a table, and perhaps its greatest and its page size.
pub(super) fn has_64_bit_limits(reader: &mut FieldReader) -> Result<bool> {
    const HAS_MAXIMUM: u8 = 1;
    const IS_64: u8 = 4;
    const HAS_PAGE_SIZE: u8 = 8;
    let flags = reader.byte()?;
    for _ in 0..=(flags & (HAS_MAXIMUM | HAS_PAGE_SIZE)).count_ones() {
        reader.number()?;
    }
    Ok(flags & IS_64 != 0)
}

pub(super) fn sections(file: &View) -> Result<Vec<Section>> {
    let mut reader = FieldReader::new(file, MAGIC.len() as u64..file.len());
    let mut sections = Vec::new();
    while !reader.rest().is_empty() {
        let start = reader.rest().start;
        let id = reader.byte()?;
        let mut body = FieldReader::new(file, reader.sized()?);
        let name = match SECTION_NAMES.get(usize::from(id)) {
            _ if id == CUSTOM_SECTION => body.name()?,
            Some(name) => (*name).to_owned(),
            None => format!("section {id}"),
        };
        sections.push(Section { id, name, whole: start..body.rest().end, body: body.rest() });
    }
    Ok(sections)
}

fn subsection(file: &View, among: Range<u64>, wanted: u8) -> Result<Option<FieldReader<'_>>> {
    let mut reader = FieldReader::new(file, among);
    while !reader.rest().is_empty() {
        let id = reader.byte()?;
        let body = reader.sized()?;
        if id == wanted {
            return Ok(Some(FieldReader::new(file, body)));
        }
    }
    Ok(None)
}

fn segment(reader: &mut FieldReader) -> Result<Segment> {
    let address = match reader.number()? {
        0 => constant(reader)?,
        1 => None,
        2 => {
            let memory = reader.number()?;
            constant(reader)?.filter(|_| memory == 0)
        }
        flags => fail!(Unsupported, "has a data segment of an unknown kind, {flags}"),
    };
    Ok(Segment { address, bytes: reader.sized()?, name: None })
}

/// Passes over an expression, and returns its value if it is a plain 32-bit number.
fn constant(reader: &mut FieldReader) -> Result<Option<u64>> {
    const GLOBAL_GET: u8 = 0x23;
    const I64_CONST: u8 = 0x42;
    let mut value = None;
    let mut steps = 0;
    loop {
        value = match reader.byte()? {
            END => return Ok(value.filter(|_| steps == 1)),
            I32_CONST => Some(u64::from(reader.signed()? as u32)),
            I64_CONST | GLOBAL_GET => reader.number().map(|_| None)?,
            // Adding, subtracting and multiplying, in each width.
            0x6a..=0x6c | 0x7c..=0x7e => None,
            other => fail!(Unsupported, "places a data segment with an unknown instruction, {other:#x}"),
        };
        steps += 1;
    }
}

fn symbol(reader: &mut FieldReader) -> Result<Symbol> {
    let kind = reader.byte()?;
    let flags = reader.number()?;
    let is_defined = flags & SYMBOL_UNDEFINED == 0;
    let mut symbol = Symbol { kind, flags, name: None, index: 0, offset: 0, size: 0 };
    if kind == DATA_SYMBOL {
        symbol.name = Some(reader.name()?);
        if is_defined {
            symbol.index = reader.number()?;
            symbol.offset = reader.number()?;
            symbol.size = reader.number()?;
        }
    } else {
        symbol.index = reader.number()?;
        if kind != SECTION_SYMBOL && (is_defined || flags & SYMBOL_EXPLICIT_NAME != 0) {
            symbol.name = Some(reader.name()?);
        }
    }
    Ok(symbol)
}
