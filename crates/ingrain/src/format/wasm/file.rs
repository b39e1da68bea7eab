//! The parts of a Wasm module or object that concern data. Code is never read.

use std::ops::Range;

use super::stream::Stream;
use crate::base::error::{IfSound, Result, fail};
use crate::format::wasm::object::{
    CUSTOM_SECTION, DATA_SECTION, DATA_SYMBOL, END, I32_CONST, LINKING_VERSION, MAGIC, SEGMENT_INFO, SYMBOL_TABLE,
};
use crate::io::plan::Plan;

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
pub(crate) const DATA_COUNT_SECTION: u8 = 12;
/// The subsection of "name" that names data segments.
const SEGMENT_NAMES: u8 = 9;
pub(crate) const SECTION_SYMBOL: u8 = 3;
pub(crate) const SYMBOL_UNDEFINED: u64 = 0x10;
const SYMBOL_EXPLICIT_NAME: u64 = 0x40;

pub(crate) struct File {
    pub bytes: Plan,
    pub sections: Vec<Section>,
    pub segments: Vec<Segment>,
    /// `None` once it is linked.
    pub symbols: Option<Vec<Symbol>>,
}

pub(crate) struct Section {
    pub id: u8,
    /// A custom section's own, or the usual one in capitals.
    pub name: String,
    /// With the id and the size.
    pub whole: Range<u64>,
    /// After a custom section's name.
    pub body: Range<u64>,
}

pub(crate) struct Segment {
    /// `None` where the program decides as it starts: with threads, or as a shared library.
    pub address: Option<u64>,
    pub bytes: Range<u64>,
    /// Stripping removes it.
    pub name: Option<String>,
}

pub(crate) struct Symbol {
    pub kind: u8,
    pub flags: u64,
    /// `None` if it is that of an import or a section.
    pub name: Option<String>,
    /// Of a segment for data; else among the things of its kind.
    pub index: u64,
    /// For data, within the segment.
    pub offset: u64,
    pub size: u64,
}

impl File {
    pub fn parse(bytes: &Plan) -> Result<Self> {
        if bytes.read(0, MAGIC.len() as u64)? != MAGIC {
            fail!(Unsupported, "is a Wasm component; use the core module that it is made from");
        }
        let mut file = Self { bytes: bytes.clone(), sections: sections(bytes)?, segments: Vec::new(), symbols: None };
        if let Some(data) = file.section(DATA_SECTION) {
            file.segments = Stream::new(bytes, data.body.clone()).list(segment)?;
        }
        let mut names = Vec::new();
        if let Some(body) = file.custom("linking") {
            let mut linking = Stream::new(bytes, body);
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

    pub fn stream(&self, section: &Section) -> Stream<'_> {
        Stream::new(&self.bytes, section.body.clone())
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

fn sections(file: &Plan) -> Result<Vec<Section>> {
    let (mut stream, mut sections) = (Stream::new(file, MAGIC.len() as u64..file.len()), Vec::new());
    while !stream.rest().is_empty() {
        let (start, id) = (stream.rest().start, stream.byte()?);
        let mut body = Stream::new(file, stream.sized()?);
        let name = match SECTION_NAMES.get(usize::from(id)) {
            _ if id == CUSTOM_SECTION => body.name()?,
            Some(name) => (*name).to_owned(),
            None => format!("section {id}"),
        };
        sections.push(Section { id, name, whole: start..body.rest().end, body: body.rest() });
    }
    Ok(sections)
}

fn subsection(file: &Plan, among: Range<u64>, wanted: u8) -> Result<Option<Stream<'_>>> {
    let mut stream = Stream::new(file, among);
    while !stream.rest().is_empty() {
        let (id, body) = (stream.byte()?, stream.sized()?);
        if id == wanted {
            return Ok(Some(Stream::new(file, body)));
        }
    }
    Ok(None)
}

fn segment(stream: &mut Stream) -> Result<Segment> {
    let address = match stream.number()? {
        0 => constant(stream)?,
        1 => None,
        2 => {
            let memory = stream.number()?;
            constant(stream)?.filter(|_| memory == 0)
        }
        flags => fail!(Unsupported, "has a data segment of an unknown kind, {flags}"),
    };
    Ok(Segment { address, bytes: stream.sized()?, name: None })
}

/// Passes over an expression, and returns its value if it is a plain 32-bit number.
fn constant(stream: &mut Stream) -> Result<Option<u64>> {
    const GLOBAL_GET: u8 = 0x23;
    const I64_CONST: u8 = 0x42;
    let (mut value, mut steps) = (None, 0);
    loop {
        value = match stream.byte()? {
            END => return Ok(value.filter(|_| steps == 1)),
            I32_CONST => Some(u64::from(stream.signed()? as u32)),
            I64_CONST | GLOBAL_GET => stream.number().map(|_| None)?,
            // Adding, subtracting and multiplying, in each width.
            0x6a..=0x6c | 0x7c..=0x7e => None,
            other => fail!(Unsupported, "places a data segment with an unknown instruction, {other:#x}"),
        };
        steps += 1;
    }
}

fn symbol(stream: &mut Stream) -> Result<Symbol> {
    let (kind, flags) = (stream.byte()?, stream.number()?);
    let is_defined = flags & SYMBOL_UNDEFINED == 0;
    let mut symbol = Symbol { kind, flags, name: None, index: 0, offset: 0, size: 0 };
    if kind == DATA_SYMBOL {
        symbol.name = Some(stream.name()?);
        if is_defined {
            (symbol.index, symbol.offset, symbol.size) = (stream.number()?, stream.number()?, stream.number()?);
        }
    } else {
        symbol.index = stream.number()?;
        if kind != SECTION_SYMBOL && (is_defined || flags & SYMBOL_EXPLICIT_NAME != 0) {
            symbol.name = Some(stream.name()?);
        }
    }
    Ok(symbol)
}
